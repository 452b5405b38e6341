// Few changes of single bytes get past the parser. Most changes here are of whole lines and words, which
// leave well-formed text that says something odd.
#include <algorithm>
#include <cctype>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t limit);

namespace {

constexpr std::string_view kNumbers[] = {
    "0",     "1",          "2",           "3",          "-1",
    "8",     "255",        "4096",        "32768",      "65536",
    "-4097", "2147483647", "-2147483648", "4294967296", "140737488355327"};
constexpr std::string_view kFlags[] = {"killed ",   "dead ",         "undef ",        "renamable ",
                                       "implicit ", "implicit-def ", "early-clobber "};

bool isWordPart(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
         std::string_view("_$%.-").find(letter) != std::string_view::npos;
}

/// Maximal runs of the characters that `belongs` accepts.
template <class Predicate>
std::vector<std::string_view> runsOf(std::string_view text, Predicate belongs) {
  std::vector<std::string_view> runs;
  for (const auto* at = text.begin(); (at = std::find_if(at, text.end(), belongs)) != text.end();) {
    runs.emplace_back(at, std::find_if_not(at, text.end(), belongs));
    at = runs.back().end();
  }
  return runs;
}

/// Numbers, physical registers, virtual ones, opcodes and other words each take the place of their like.
char sortOf(std::string_view word) {
  const auto first = static_cast<unsigned char>(word.front());
  if (std::isdigit(first) != 0 || first == '-')
    return '0';
  if (std::isalpha(first) != 0)
    return std::isupper(first) != 0 ? 'A' : 'a';
  return word.front();
}

class Mutation {
public:
  Mutation(std::string_view text, unsigned seed)
      : text_(text), random_(seed), words_(runsOf(text, isWordPart)),
        lines_(runsOf(text, [](char letter) { return letter != '\n'; })) {}

  /// Empty where libFuzzer's own mutations are to run.
  std::string make() {
    if (words_.empty())
      return {};
    const std::string_view line = pick(lines_), word = pick(words_);
    switch (random_() % 8) {
    case 0: return replace(line, {});
    case 1: return replace(line.substr(0, 0), std::string(pick(lines_)) + "\n");
    case 2:
      return replace(line.substr(line.size()), ", " + std::string(pick(kFlags)) + std::string(like("%")));
    case 3: return replace(like(random_() % 2 == 0 ? "%" : "$").substr(0, 0), pick(kFlags));
    case 4: return replace(like("0"), pick(kNumbers));
    case 5: return replace(word, random_() % 4 == 0 ? pick(words_) : like(word));
    case 6: return replace(like("%"), like(random_() % 2 == 0 ? "%" : "$"));
    default: return {};
    }
  }

private:
  template <class List>
  std::string_view pick(const List& list) {
    return list[random_() % std::size(list)];
  }
  std::string_view like(std::string_view model) {
    constexpr int kTries = 32;
    std::string_view word = pick(words_);
    for (int tries = 0; tries < kTries && sortOf(word) != sortOf(model); ++tries)
      word = pick(words_);
    return word;
  }
  std::string replace(std::string_view old, std::string_view now) const {
    return std::string(text_).replace(old.data() - text_.data(), old.size(), now);
  }

  std::string_view text_;
  std::minstd_rand random_;
  std::vector<std::string_view> words_, lines_;
};

} // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t limit,
                                               unsigned seed) {
  const std::string text(data, data + size);
  const std::string changed = Mutation(text, seed).make();
  if (changed.empty() || changed.size() > limit)
    return LLVMFuzzerMutate(data, size, limit);
  std::ranges::copy(changed, data);
  return changed.size();
}
