#pragma once

#include "ir/Ids.h"

#include <algorithm>

namespace mcr {

enum class OperandKind : std::uint8_t {
  Register,
  Immediate,     ///< Fits in 32 signed bits.
  WideImmediate, ///< Does not; see `Function::immediateOf`.
  Block,
  Frame,
  JumpTable, ///< The payload indexes `Function::jumpTables`.
  CallMask,
  SubRegIndex,
  // The payload of each kind below is the `TextId` of its spelling, offset included, target flags excluded.
  Global,         ///< `@g + 4`
  ExternalSymbol, ///< `&memcpy`; also the text of inline assembly
  ConstantPool,   ///< `%const.0`
  BlockAddress,
  Cfi,      ///< `def_cfa_offset 16`
  Metadata, ///< `!12`, `!DIExpression()`
  Other,    ///< Typed constants, MC symbols, intrinsics and whatever else no pass looks into.
};

using RegFlags = std::uint8_t;
namespace RegFlag {
inline constexpr RegFlags Def = 1;
inline constexpr RegFlags Implicit = 2;
/// Nothing reads the value afterwards: `killed` on a use, `dead` on a definition.
inline constexpr RegFlags Last = 4;
inline constexpr RegFlags Undef = 8;
inline constexpr RegFlags Internal = 16;
inline constexpr RegFlags EarlyClobber = 32;
/// Set on every register operand of a debug instruction.
inline constexpr RegFlags Debug = 64;
inline constexpr RegFlags Renamable = 128;
} // namespace RegFlag

/// An interned `target-flags(...)` list of one function.
enum class TargetFlagsId : std::uint8_t { None };

struct Operand {
  static constexpr std::uint8_t kNotTied = 0xff;

  OperandKind kind = OperandKind::Register;
  RegFlags flags = 0;
  /// A `SubRegIdx` for registers, a `TargetFlagsId` for the rest.
  std::uint8_t qualifier = 0;
  /// The partner's position, on both the definition and the use.
  std::uint8_t tiedTo = kNotTied;
  std::uint32_t payload = 0;

  static constexpr Operand of(OperandKind kind, std::uint32_t payload) {
    return {.kind = kind, .payload = payload};
  }
  static constexpr Operand use(Reg reg, RegFlags flags = 0) {
    return {.flags = flags, .payload = reg.bits()};
  }
  static constexpr Operand kill(Reg reg, bool killed = true) { return use(reg, killed ? RegFlag::Last : 0); }
  static constexpr Operand def(Reg reg, RegFlags flags = 0) { return use(reg, flags | RegFlag::Def); }
  static constexpr Operand implicitUse(Reg reg, RegFlags flags = 0) {
    return use(reg, flags | RegFlag::Implicit);
  }
  static constexpr Operand implicitDef(Reg reg, RegFlags flags = 0) {
    return def(reg, flags | RegFlag::Implicit);
  }
  static constexpr Operand noReg() { return {}; }
  /// The value must fit; `Function::immediate` takes any.
  static constexpr Operand immediate(std::int64_t value) {
    assert(value == static_cast<std::int32_t>(value));
    return of(OperandKind::Immediate, static_cast<std::uint32_t>(value));
  }
  static constexpr Operand to(BlockId block) { return of(OperandKind::Block, index(block)); }
  static constexpr Operand to(FrameId object) { return of(OperandKind::Frame, index(object)); }

  bool isReg() const { return kind == OperandKind::Register; }
  bool isVirtual() const { return regIfAny().isVirtual(); }
  bool isPhysical() const { return regIfAny().isPhysical(); }
  bool isImm() const { return kind == OperandKind::Immediate; }
  bool isBlock() const { return kind == OperandKind::Block; }
  bool isFrame() const { return kind == OperandKind::Frame; }
  bool isMask() const { return kind == OperandKind::CallMask; }
  bool hasText() const { return kind >= OperandKind::Global; }

  Reg reg() const { return Reg::fromBits(payload); }
  /// None for other kinds. It takes no branch: walks over operands spend most of their time on mispredicted
  /// ones.
  Reg regIfAny() const { return Reg::fromBits(payload & -static_cast<std::uint32_t>(isReg())); }
  /// Likewise, and none for a virtual register.
  PhysReg physIfAny() const {
    return static_cast<PhysReg>(std::max(static_cast<std::int32_t>(regIfAny().bits()), 0));
  }
  PhysReg phys() const { return reg().phys(); }
  VReg virt() const { return reg().virt(); }
  SubRegIdx sub() const { return static_cast<SubRegIdx>(qualifier); }
  std::int32_t imm() const { return static_cast<std::int32_t>(payload); }
  BlockId block() const { return static_cast<BlockId>(payload); }
  FrameId frame() const { return static_cast<FrameId>(payload); }
  MaskId mask() const { return static_cast<MaskId>(payload); }
  TextId text() const { return static_cast<TextId>(payload); }
  TargetFlagsId targetFlags() const { return static_cast<TargetFlagsId>(qualifier); }

  void setReg(Reg reg, SubRegIdx sub = SubRegIdx::None) {
    payload = reg.bits();
    qualifier = static_cast<std::uint8_t>(sub);
  }
  bool has(RegFlags any) const { return (flags & any) != 0; }
  void set(RegFlags which, bool on = true) { flags = on ? flags | which : flags & ~which; }

  bool isDef() const { return has(RegFlag::Def); }
  bool isUse() const { return isReg() && !isDef(); }
  bool isImplicit() const { return has(RegFlag::Implicit); }
  bool isKill() const { return has(RegFlag::Last) && !isDef(); }
  bool isDead() const { return has(RegFlag::Last) && isDef(); }
  bool isUndef() const { return has(RegFlag::Undef); }
  bool isTied() const { return tiedTo != kNotTied; }
  /// Whether this register operand needs the value from before the instruction or its bundle. Writing a
  /// sub-register does, as the other lanes pass through.
  bool readsReg() const {
    return !has(RegFlag::Undef | RegFlag::Internal | RegFlag::Debug | (qualifier == 0 ? RegFlag::Def : 0));
  }
  /// Equal but for flags and ties.
  bool sameValue(const Operand& other) const {
    return kind == other.kind && payload == other.payload && qualifier == other.qualifier;
  }
};
static_assert(sizeof(Operand) == 8);

} // namespace mcr
