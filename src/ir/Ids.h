// Typed ids, and containers indexed by them.
#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace mcr {

// Indices into a target's description.
enum class Opcode : std::uint16_t {};
enum class PhysReg : std::uint16_t { None };
enum class RegUnit : std::uint16_t {};
enum class RegClassId : std::uint16_t { None = 0xffff };
enum class SubRegIdx : std::uint8_t { None };

// Indices into a function. They are dense, whatever numbers the text used.
enum class VReg : std::uint32_t { None = 0xffffffff };
enum class BlockId : std::uint32_t { None = 0xffffffff };
enum class FrameId : std::uint32_t { None = 0xffffffff };
enum class MaskId : std::uint32_t {};
enum class TextId : std::uint32_t { None };
enum class NotesId : std::uint32_t { None };
/// Names an instruction of the input to the pass being checked.
enum class OriginId : std::uint32_t { None };

template <class Id>
  requires std::is_enum_v<Id>
constexpr std::uint32_t index(Id id) {
  return static_cast<std::uint32_t>(id);
}

/// The ids from 0 up to a count, for range-based loops.
template <class Id>
class IdRange {
public:
  struct Iterator {
    std::uint32_t at;
    Id operator*() const { return static_cast<Id>(at); }
    void operator++() { ++at; }
    bool operator==(const Iterator&) const = default;
  };
  explicit IdRange(std::size_t count) : count_(static_cast<std::uint32_t>(count)) {}
  Iterator begin() const { return {0}; }
  Iterator end() const { return {count_}; }

private:
  std::uint32_t count_;
};

/// A vector that only its own kind of id can index.
template <class Id, class T>
class IdVector : public std::vector<T> {
  using Base = std::vector<T>;

public:
  using Base::Base;
  typename Base::reference operator[](Id id) {
    assert(index(id) < this->size());
    return Base::operator[](index(id));
  }
  typename Base::const_reference operator[](Id id) const {
    assert(index(id) < this->size());
    return Base::operator[](index(id));
  }
  Id add(T item) {
    this->push_back(std::move(item));
    return static_cast<Id>(this->size() - 1);
  }
  IdRange<Id> ids() const { return IdRange<Id>(this->size()); }
};

/// A physical register, a virtual register or `$noreg`.
class Reg {
public:
  constexpr Reg() = default;
  constexpr Reg(PhysReg reg) : bits_(index(reg)) {}
  constexpr Reg(VReg reg) : bits_(index(reg) | kVirtual) {}
  static constexpr Reg fromBits(std::uint32_t bits) {
    Reg reg;
    reg.bits_ = bits;
    return reg;
  }

  constexpr bool isNone() const { return bits_ == 0; }
  constexpr bool isVirtual() const { return (bits_ & kVirtual) != 0; }
  constexpr bool isPhysical() const { return static_cast<std::int32_t>(bits_) > 0; }
  constexpr PhysReg phys() const {
    assert(!isVirtual());
    return static_cast<PhysReg>(bits_);
  }
  constexpr VReg virt() const {
    assert(isVirtual());
    return static_cast<VReg>(bits_ & ~kVirtual);
  }
  constexpr std::uint32_t bits() const { return bits_; }
  constexpr bool operator==(const Reg&) const = default;

private:
  static constexpr std::uint32_t kVirtual = 1U << 31;
  std::uint32_t bits_ = 0;
};

using LaneMask = std::uint64_t;
inline constexpr LaneMask kAllLanes = ~LaneMask{0};

} // namespace mcr
