#pragma once

#include "Isa.h"

#include <optional>

namespace mcr::interpreter {

/// Little-endian bytes, each of which may be undefined. Accesses are aligned to their size.
class Memory {
public:
  std::optional<Bits> load(std::uint64_t address, unsigned bytes) const {
    const auto line = lines_.find(address / kLineBytes);
    const std::uint32_t wanted = byteMask(address, bytes);
    if (line == lines_.end() || (line->second.defined & wanted) != wanted)
      return std::nullopt;
    return (line->second.bits >> shift(address)) & bitMask(bytes);
  }
  void store(std::uint64_t address, unsigned bytes, std::optional<Bits> value) {
    Line& line = lines_[address / kLineBytes];
    line.bits &= ~(bitMask(bytes) << shift(address));
    line.bits |= (value.value_or(0) & bitMask(bytes)) << shift(address);
    line.defined = value ? line.defined | byteMask(address, bytes) : line.defined & ~byteMask(address, bytes);
  }
  /// Both ends are multiples of 16.
  void forget(std::uint64_t first, std::uint64_t end) {
    lines_.erase(lines_.lower_bound(first / kLineBytes), lines_.lower_bound(end / kLineBytes));
  }

private:
  static constexpr unsigned kLineBytes = 16;
  struct Line {
    Bits bits = 0;
    std::uint32_t defined = 0;
  };

  static unsigned shift(std::uint64_t address) { return 8 * (address % kLineBytes); }
  static Bits bitMask(unsigned bytes) { return ~Bits{0} >> (8 * (kLineBytes - bytes)); }
  static std::uint32_t byteMask(std::uint64_t address, unsigned bytes) {
    return ((1U << bytes) - 1) << (address % kLineBytes);
  }

  std::map<std::uint64_t, Line> lines_;
};

} // namespace mcr::interpreter
