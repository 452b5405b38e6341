// The MIPS32 back end, for the o32 convention.
#pragma once

#include "mips/Tables.h"
#include "target/Target.h"

namespace mcr::mips {

/// What o32 promises. A module may ask for more.
inline constexpr std::uint32_t kStackAlignment = 8;
inline constexpr std::int32_t kWordBytes = 4;

class MipsTarget final : public Target {
public:
  MipsTarget(const FeatureSet& features, bool isBigEndian, std::uint32_t stackAlignment);
  ~MipsTarget() override;

  bool has(Feature feature) const { return features_.contains(feature); }

  // MipsTarget.cpp
  void requireSupported(const Function& fn) const override;
  std::unique_ptr<FrameLowering> frameLowering(Function& fn) const override;
  const Semantics* semantics() const override { return semantics_.get(); }
  bool isRematerializable(const Function& fn, const Instr& instr) const override;
  void emitJump(Emitter& emit, BlockId to) const override;

  // Registers.cpp
  RegSet reservedRegisters(const Function& fn) const override;
  std::span<const PhysReg> allocationOrder(RegClassId regClass) const override { return orders_[regClass]; }
  std::optional<UnitSet> hiddenClobbers(const Function& callee) const override;

  // SpillCode.cpp
  SlotShape slotShape(const Function& fn, RegClassId regClass) const override;
  bool storeToSlot(Emitter& emit, PhysReg reg, bool kill, RegClassId regClass, SlotRef slot) const override;
  bool loadFromSlot(Emitter& emit, PhysReg reg, RegClassId regClass, SlotRef slot) const override;
  std::optional<SlotAccess> slotAccess(const Function& fn, const Instr& instr) const override;
  std::optional<std::int32_t> partOffset(RegClassId regClass, SubRegIdx idx) const override;
  std::optional<CopyOperands> moveOperands(const Instr& instr) const override;
  std::optional<FoldForm> foldForm(const Function& fn, const Instr& instr, OperandMask operands,
                                   SlotShape shape) const override;
  Instr foldSlot(Function& fn, const Instr& instr, OperandMask operands, FoldForm form,
                 SlotRef slot) const override;

  const bool isBigEndian;
  const std::uint32_t stackAlignment;

private:
  std::span<const PhysReg> conventionCalleeSaved(const Function& fn) const override;
  void prepareRegisterTables();

  FeatureSet features_;
  std::unique_ptr<Semantics> semantics_;
  RegSet alwaysReserved_;
  IdVector<RegClassId, std::vector<PhysReg>> orders_;
};

} // namespace mcr::mips
