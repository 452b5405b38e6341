// What an instruction says about the memory that it touches.
#pragma once

#include "ir/Ids.h"

#include <bit>
#include <string_view>

namespace mcr {

enum class LoadExtension : std::uint8_t { None, Any, Sign, Zero };
enum class IndexMode : std::uint8_t { Unindexed, PreIncrement, PreDecrement, PostIncrement, PostDecrement };

/// Bits 0-1: load extension, or bit 0: truncating store; 2-4: index mode; 5: volatile; 6 up:
/// log2(alignment)+1.
class MemFlags {
public:
  /// `alignment` is a power of two.
  explicit constexpr MemFlags(std::uint64_t alignment) { put(6, 10, std::bit_width(alignment)); }

  constexpr MemFlags with(LoadExtension extension) const {
    return MemFlags(*this).put(0, 2, index(extension));
  }
  constexpr MemFlags with(IndexMode mode) const { return MemFlags(*this).put(2, 3, index(mode)); }
  constexpr MemFlags withTruncation(bool on) const { return MemFlags(*this).put(0, 1, on ? 1 : 0); }
  constexpr MemFlags withVolatile(bool on) const { return MemFlags(*this).put(5, 1, on ? 1 : 0); }

  constexpr LoadExtension extension() const { return static_cast<LoadExtension>(bits_ & 3); }
  constexpr bool truncates() const { return (bits_ & 1) != 0; }
  constexpr IndexMode mode() const { return static_cast<IndexMode>((bits_ >> 2) & 7); }
  constexpr bool hasOffsetOperand() const { return mode() != IndexMode::Unindexed; }
  /// Atomic accesses count as volatile.
  constexpr bool isVolatile() const { return (bits_ & 32) != 0; }
  constexpr std::uint64_t alignment() const { return std::uint64_t{1} << ((bits_ >> 6) - 1); }
  constexpr std::uint16_t bits() const { return bits_; }
  constexpr bool operator==(const MemFlags&) const = default;

private:
  constexpr MemFlags& put(unsigned shift, unsigned width, unsigned value) {
    bits_ = (bits_ & ~(((1U << width) - 1) << shift)) | (value << shift);
    return *this;
  }

  std::uint16_t bits_ = 0;
};

enum class MemBase : std::uint8_t { Other, Frame, ConstantPool, JumpTable, GlobalOffsetTable };

struct MemOperand {
  /// The spelling without its outer parentheses. If empty, the printer spells a frame access from the fields.
  std::string_view text;
  std::uint32_t bytes = 0;       ///< 0 if unknown.
  FrameId frame = FrameId::None; ///< Set if `base` is `Frame`.
  std::int32_t offset = 0;
  MemFlags flags{1};
  MemBase base = MemBase::Other;
  bool loads : 1 = false;
  bool stores : 1 = false;
  bool invariant : 1 = false;
  bool dereferenceable : 1 = false;
};

} // namespace mcr
