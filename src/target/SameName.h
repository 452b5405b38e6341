#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace mcr {

/// As `==`, but names are too short to be worth a call of `memcmp`.
inline bool sameName(std::string_view a, std::string_view b) {
  const std::size_t size = a.size();
  const auto sameEnds = [&]<class Word>(Word) {
    return std::memcmp(a.data(), b.data(), sizeof(Word)) == 0 &&
           std::memcmp(a.data() + size - sizeof(Word), b.data() + size - sizeof(Word), sizeof(Word)) == 0;
  };
  if (size != b.size())
    return false;
  if (size < 4)
    return size < 2 ? size == 0 || a.front() == b.front() : sameEnds(std::uint16_t{});
  if (size < 8)
    return sameEnds(std::uint32_t{});
  return size <= 16 ? sameEnds(std::uint64_t{}) : a == b;
}

} // namespace mcr
