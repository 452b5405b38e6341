#pragma once

#include "target/Backend.h"
#include "target/Semantics.h"
#include "x86/Tables.h"

namespace mcr::x86 {

class X86Target;
std::unique_ptr<Semantics> makeSemantics(const X86Target& target);

class X86Target final : public Target {
public:
  X86Target(const TargetSpec& spec, const FeatureSet& features);

  bool has(Feature feature) const { return features_.contains(feature); }
  /// Whether the function follows Microsoft's 64-bit convention, by its system or by its own choice.
  bool usesWin64Convention(const Function& fn) const;
  /// The alignment that a slot has for certain, as the frame may be unable to give what its object asks.
  std::uint32_t alignmentOf(const Function& fn, SlotRef slot) const;

  void requireSupported(const Function& fn) const override;
  std::span<const TargetPass> passes() const override;
  std::unique_ptr<FrameLowering> frameLowering(Function& fn) const override;
  const Semantics* semantics() const override { return semantics_.get(); }
  std::string_view whyLlcCannotLowerFrame(const Function& fn) const override;

  RegSet reservedRegisters(const Function& fn) const override;
  std::span<const PhysReg> allocationOrder(RegClassId regClass) const override;
  PhysReg footprint(PhysReg reg) const override { return footprints_[index(reg)]; }
  std::optional<UnitSet> hiddenClobbers(const Function& callee) const override;

  SlotShape slotShape(const Function& fn, RegClassId regClass) const override;
  bool storeToSlot(Emitter& emit, PhysReg reg, bool kill, RegClassId regClass, SlotRef slot) const override;
  bool loadFromSlot(Emitter& emit, PhysReg reg, RegClassId regClass, SlotRef slot) const override;
  std::optional<SlotAccess> slotAccess(const Function& fn, const Instr& instr) const override;
  std::optional<std::int32_t> partOffset(RegClassId regClass, SubRegIdx idx) const override;

  void variants(const Instr& instr, std::vector<Variant>& out) const override;

  bool isRematerializable(const Function& fn, const Instr& instr) const override;
  std::optional<Instr> withoutClobbers(Function& fn, const Instr& instr) const override;

  std::optional<FoldForm> foldForm(const Function& fn, const Instr& instr, OperandMask operands,
                                   SlotShape shape) const override;
  Instr foldSlot(Function& fn, const Instr& instr, OperandMask operands, FoldForm form,
                 SlotRef slot) const override;
  std::optional<SlotShape> foldableLoad(const Function& fn, const Instr& load) const override;
  Instr foldLoad(Function& fn, const Instr& instr, OperandMask operands, FoldForm form,
                 const Instr& load) const override;
  std::optional<Unfolded> unfold(Function& fn, const Instr& instr, Reg standIn) const override;
  std::optional<Unfolded> unfoldTo(Function& fn, const Instr& instr, Reg standIn, Opcode form) const override;

  void emitJump(Emitter& emit, BlockId to) const override { emit(op::JMP_1, {Operand::to(to)}); }

  bool is64Bit; ///< The processor's mode.
  bool isLp64;  ///< Pointers have 64 bits too, which is not so on x32.
  bool isWindows, isDarwin;
  std::uint32_t stackAlignment;

private:
  std::span<const PhysReg> conventionCalleeSaved(const Function& fn) const override;
  void findFixedRegisters();

  FeatureSet features_;
  std::unique_ptr<Semantics> semantics_;
  RegSet alwaysReserved_;
  std::array<PhysReg, RegSet::kCapacity> footprints_{};
  std::vector<PhysReg> byteOrder_, legacyByteOrder_, byteOrderWithoutRex2_;
};

} // namespace mcr::x86
