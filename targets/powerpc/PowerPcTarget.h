// The PowerPC back end, for 32 and 64 bits and the ELF ABIs.
#pragma once

#include "Subtarget.h"
#include "target/Target.h"

namespace mcr::powerpc {

class PowerPcTarget final : public Target {
public:
  explicit PowerPcTarget(const Subtarget& subtarget);
  ~PowerPcTarget() override;

  // PowerPcTarget.cpp
  void requireSupported(const Function& fn) const override;
  std::span<const TargetPass> passes() const override;
  std::unique_ptr<FrameLowering> frameLowering(Function& fn) const override;
  const Semantics* semantics() const override { return semantics_.get(); }
  bool isRematerializable(const Function& fn, const Instr& instr) const override;
  void emitJump(Emitter& emit, BlockId to) const override { emit(op::B, {Operand::to(to)}); }

  // Interop.cpp
  std::string_view whyLlcCannotLowerFrame(const Function& fn) const override;
  void annotateForLlc(Function& fn) const override;
  /// Where the prologue must store the TOC pointer, if calls reload it from there and nothing stores it.
  std::optional<std::int64_t> missingTocSave(const Function& fn) const;

  // Registers.cpp
  RegSet reservedRegisters(const Function& fn) const override;
  std::span<const PhysReg> allocationOrder(RegClassId regClass) const override;
  PhysReg footprint(PhysReg reg) const override;
  bool tracksLanes() const override { return true; }
  std::optional<UnitSet> hiddenClobbers(const Function& callee) const override;

  // SpillCode.cpp
  bool storeToSlot(Emitter& emit, PhysReg reg, bool kill, RegClassId regClass, SlotRef slot) const override;
  bool loadFromSlot(Emitter& emit, PhysReg reg, RegClassId regClass, SlotRef slot) const override;
  std::optional<SlotAccess> slotAccess(const Function& fn, const Instr& instr) const override;
  std::optional<CopyOperands> moveOperands(const Instr& instr) const override;
  std::optional<FoldForm> foldForm(const Function& fn, const Instr& instr, OperandMask operands,
                                   SlotShape shape) const override;
  Instr foldSlot(Function& fn, const Instr& instr, OperandMask operands, FoldForm form,
                 SlotRef slot) const override;

  const Subtarget subtarget;

private:
  std::span<const PhysReg> conventionCalleeSaved(const Function& fn) const override;
  void prepareRegisterTables();

  std::unique_ptr<Semantics> semantics_;
  RegSet alwaysReserved_;
  UnitSet hiddenClobbers_;
  std::vector<PhysReg> wordOrder_, doublewordOrder_, calleeSaved_, coldCalleeSaved_;
};

} // namespace mcr::powerpc
