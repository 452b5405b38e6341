// The 32-bit SPARC back end.
#pragma once

#include "sparc/Tables.h"
#include "target/Target.h"

namespace mcr::sparc {

class SparcTarget final : public Target {
public:
  SparcTarget(const FeatureSet& features, bool isBigEndian);

  // SparcTarget.cpp
  void requireSupported(const Function& fn) const override;
  std::unique_ptr<FrameLowering> frameLowering(Function& fn) const override;
  const Semantics* semantics() const override;
  RegSet reservedRegisters(const Function&) const override { return reserved_; }
  std::optional<UnitSet> hiddenClobbers(const Function& callee) const override;
  bool isRematerializable(const Function& fn, const Instr& instr) const override;
  void emitJump(Emitter& emit, BlockId to) const override { emit(op::BA, {Operand::to(to)}); }

  // SpillCode.cpp
  SlotShape slotShape(const Function& fn, RegClassId regClass) const override;
  bool storeToSlot(Emitter& emit, PhysReg reg, bool kill, RegClassId regClass, SlotRef slot) const override;
  bool loadFromSlot(Emitter& emit, PhysReg reg, RegClassId regClass, SlotRef slot) const override;
  std::optional<SlotAccess> slotAccess(const Function& fn, const Instr& instr) const override;
  std::optional<std::int32_t> partOffset(RegClassId regClass, SubRegIdx idx) const override;
  std::optional<CopyOperands> moveOperands(const Instr& instr) const override;

  bool hasQuadAccesses() const {
    return features_.contains(feature::v9) && features_.contains(feature::hard_quad_float);
  }

  static constexpr std::uint32_t kStackAlignment = 8;

private:
  /// The register window keeps the caller's registers, so a function saves none.
  std::span<const PhysReg> conventionCalleeSaved(const Function&) const override { return {}; }

  FeatureSet features_;
  bool isBigEndian_;
  RegSet reserved_;
};

} // namespace mcr::sparc
