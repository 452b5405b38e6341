#include "text/Suggest.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace mcr {

Suggestion::Suggestion(std::string_view word)
    : word_(word), bestDistance_(std::clamp<std::size_t>((word.size() + 2) / 3, 1, 3) + 1) {}

void Suggestion::consider(std::string_view candidate) {
  unsigned distance = llvm::StringRef(word_).edit_distance_insensitive(candidate, true, bestDistance_);
  // Two letters that traded places are one slip.
  if (distance == 2 && std::ranges::is_permutation(word_, candidate))
    distance = 1;
  if (distance < bestDistance_) {
    bestDistance_ = distance;
    best_ = candidate;
  }
}

std::string Suggestion::hint(std::string_view sigil) const {
  return found() ? "; did you mean '" + std::string(sigil) + std::string(best_) + "'?" : "";
}

std::string quote(std::string_view text) {
  constexpr std::size_t kLongest = 100;
  std::string result = "'";
  for (const char c : text.substr(0, kLongest))
    result += llvm::isPrint(c) ? std::string(1, c) : "\\" + llvm::toHex(llvm::StringRef(&c, 1));
  return result + (text.size() > kLongest ? "...'" : "'");
}

} // namespace mcr
