// The hash behind a description's name indices. The table generator fills them with the same function.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace mcr {

inline std::uint32_t hashName(std::string_view name) {
  const std::size_t size = name.size();
  std::uint64_t hash = size;
  const auto mix = [&](std::uint64_t word) { hash = ((hash >> 29) ^ hash ^ word) * 0x9e3779b97f4a7c15; };
  const auto load = [&]<class Word>(Word word, std::size_t at) {
    std::memcpy(&word, name.data() + at, sizeof word);
    return std::uint64_t{word};
  };
  // The last word overlaps the one before it, so that there is no loop over single bytes.
  if (size >= 8) {
    for (std::size_t at = 0; at + 8 < size; at += 8)
      mix(load(std::uint64_t{}, at));
    mix(load(std::uint64_t{}, size - 8));
  } else if (size >= 4) {
    mix((load(std::uint32_t{}, 0) << 32) | load(std::uint32_t{}, size - 4));
  } else if (size > 0) {
    mix((load(std::uint8_t{}, 0) << 24) | (load(std::uint8_t{}, size / 2) << 16) |
        (load(std::uint8_t{}, size - 1) << 8));
  }
  mix(0);
  return static_cast<std::uint32_t>(hash >> 32);
}

} // namespace mcr
