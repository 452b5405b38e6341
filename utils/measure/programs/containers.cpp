// The C++ library's sorting, trees, hash tables and regular expressions.
#include <algorithm>
#include <cstdio>
#include <deque>
#include <map>
#include <regex>
#include <string>
#include <unordered_map>
#include <vector>

#ifndef ROUNDS
#define ROUNDS 1
#endif

int main() {
  std::size_t total = 0;
  for (int round = 0; round < ROUNDS; ++round) {
    std::vector<std::string> words;
    std::deque<unsigned> numbers;
    for (unsigned i = 0, seed = 3; i < 6000; ++i) {
      seed = seed * 1664525 + 1013904223;
      words.push_back(std::string(1 + seed % 3, 'a' + (seed >> 9) % 26) + std::to_string(seed >> 22));
      numbers.push_front(seed >> 8);
    }
    std::map<std::string, int> ordered;
    std::unordered_map<unsigned, std::vector<int>> hashed;
    for (const std::string& word : words)
      hashed[numbers[++ordered[word] * 97 + word[0]] % 701].push_back(word.size());
    std::stable_sort(words.begin(), words.end());
    std::sort(numbers.begin(), numbers.end());
    const std::regex pattern("([a-m]+|z)(1|2[0-4])[0-9]*");
    for (std::size_t i = 0; i < words.size(); i += 3)
      total += std::regex_match(words[i], pattern);
    total += ordered.size() + hashed.size() + numbers[99];
  }
  std::printf("%zu\n", total);
}
