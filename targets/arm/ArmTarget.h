// The ARM, Thumb-2 and Thumb-1 back end.
#pragma once

#include "Subtarget.h"
#include "target/Target.h"

namespace mcr::arm {

class ArmTarget final : public Target {
public:
  explicit ArmTarget(const Subtarget& subtarget);
  ~ArmTarget() override;

  // ArmTarget.cpp
  void requireSupported(const Function& fn) const override;
  std::unique_ptr<FrameLowering> frameLowering(Function& fn) const override;
  const Semantics* semantics() const override { return semantics_.get(); }
  std::string_view whyLlcCannotLowerFrame(const Function& fn) const override;
  bool isRematerializable(const Function& fn, const Instr& instr) const override;
  std::optional<Instr> withoutClobbers(Function& fn, const Instr& instr) const override;
  void emitJump(Emitter& emit, BlockId to) const override;
  bool isPredicated(const Instr& instr) const override;

  // Registers.cpp
  RegSet reservedRegisters(const Function& fn) const override;
  std::span<const PhysReg> allocationOrder(RegClassId regClass) const override;
  bool tracksLanes() const override { return subtarget.has(feature::mve); }
  std::optional<UnitSet> hiddenClobbers(const Function& callee) const override;

  // SpillCode.cpp
  SlotShape slotShape(const Function& fn, RegClassId regClass) const override;
  bool storeToSlot(Emitter& emit, PhysReg reg, bool kill, RegClassId regClass, SlotRef slot) const override;
  bool loadFromSlot(Emitter& emit, PhysReg reg, RegClassId regClass, SlotRef slot) const override;
  std::optional<SlotAccess> slotAccess(const Function& fn, const Instr& instr) const override;
  std::optional<std::int32_t> partOffset(RegClassId regClass, SubRegIdx idx) const override;

  // Moves.cpp
  std::optional<CopyOperands> moveOperands(const Instr& instr) const override;
  std::optional<FoldForm> foldForm(const Function& fn, const Instr& instr, OperandMask operands,
                                   SlotShape shape) const override;
  Instr foldSlot(Function& fn, const Instr& instr, OperandMask operands, FoldForm form,
                 SlotRef slot) const override;

  std::optional<Unfolded> unfoldTo(Function& fn, const Instr& instr, Reg standIn, Opcode form) const override;

  const Subtarget subtarget;

private:
  std::span<const PhysReg> conventionCalleeSaved(const Function& fn) const override;
  void prepareRegisterTables();

  std::unique_ptr<Semantics> semantics_;
  RegSet alwaysReserved_;
  /// The allocation orders of all classes, end to end, and where each starts.
  std::vector<PhysReg> orders_;
  std::vector<std::uint32_t> orderStarts_;
};

} // namespace mcr::arm
