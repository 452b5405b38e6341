#pragma once

#include <llvm/ADT/DenseMap.h>

#include <algorithm>
#include <vector>

namespace mcr {

/// Maps the numbers that a text gives to things. Those that are small for the text's size index an array, and
/// the rest are hashed, so that memory follows the text and not the numbers in it.
class NumberMap {
public:
  static constexpr std::uint32_t kAbsent = 0xffffffff;

  explicit NumberMap(std::size_t textSize) : directLimit_((textSize / 8) + 64) {}

  std::uint32_t find(std::uint32_t number) const {
    return number < direct_.size() ? direct_[number] : hashed_.lookup_or(number, kAbsent);
  }
  bool contains(std::uint32_t number) const { return find(number) != kAbsent; }

  /// False, with nothing changed, if the number is taken.
  bool insert(std::uint32_t number, std::uint32_t value) {
    if (number >= directLimit_)
      return hashed_.try_emplace(number, value).second;
    if (number >= direct_.size())
      direct_.resize(std::min((std::size_t{number} * 2) + 64, directLimit_), kAbsent);
    if (direct_[number] != kAbsent)
      return false;
    direct_[number] = value;
    return true;
  }

private:
  std::size_t directLimit_;
  std::vector<std::uint32_t> direct_;
  llvm::DenseMap<std::uint64_t, std::uint32_t> hashed_;
};

} // namespace mcr
