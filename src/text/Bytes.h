// Sixteen bytes of text at a time, in the compiler's portable vectors.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace mcr {

using Bytes = unsigned char __attribute__((vector_size(16)));
inline constexpr std::ptrdiff_t kBytes = sizeof(Bytes);

inline Bytes loadBytes(const char* at) {
  Bytes bytes;
  std::memcpy(&bytes, at, sizeof bytes);
  return bytes;
}

/// Takes the result of a comparison.
template <class Flags>
bool anySet(Flags flags) {
  const auto words = std::bit_cast<std::array<std::uint64_t, 2>>(flags);
  return (words[0] | words[1]) != 0;
}

/// The position of the first byte that is not zero, or 16.
template <class Flags>
std::ptrdiff_t firstSet(Flags flags) {
  const auto words = std::bit_cast<std::array<std::uint64_t, 2>>(flags);
  const auto zeros = [](std::uint64_t word) {
    return std::endian::native == std::endian::little ? std::countr_zero(word) : std::countl_zero(word);
  };
  return (zeros(words[0]) + (words[0] == 0 ? zeros(words[1]) : 0)) / 8;
}

/// Zeroes all but the first `count`, which is at most 16.
inline Bytes firstOf(Bytes bytes, std::ptrdiff_t count) {
  static constexpr char kWindow[2 * kBytes + 1] =
      "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff";
  return bytes & loadBytes(kWindow + kBytes - count);
}

} // namespace mcr
