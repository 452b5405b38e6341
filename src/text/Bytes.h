// Sixteen bytes of text at a time, in the compiler's portable vectors.
#pragma once

#include <algorithm>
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
  const int first = zeros(words[0]);
  return (first + (zeros(words[1]) & -(first / 64))) / 8;
}

/// Zeroes all but the first `count`, which is from -16 to 32.
inline Bytes firstOf(Bytes bytes, std::ptrdiff_t count) {
  static constexpr auto kWindow = [] {
    std::array<char, 4 * kBytes> window{};
    std::fill_n(window.begin(), 2 * kBytes, '\xff');
    return window;
  }();
  return bytes & loadBytes(kWindow.data() + (2 * kBytes) - count);
}

} // namespace mcr
