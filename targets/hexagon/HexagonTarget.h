#pragma once

#include "hexagon/Semantics.h"
#include "target/Target.h"

namespace mcr::hexagon {

/// What the triple, the features and the command line decide.
struct Options {
  bool isMusl;
  bool reservesR19;
  bool usesExtenders;
  bool combinesAggressively;
  bool allowsConst64;
};

class HexagonTarget final : public Target {
public:
  HexagonTarget(const Description& description, Options options);

  std::span<const TargetPass> passes() const override;
  std::unique_ptr<FrameLowering> frameLowering(Function& fn) const override;
  std::string_view whyLlcCannotLowerFrame(const Function& fn) const override;
  void prepareForLlc(Function& fn) const override;
  const Semantics* semantics() const override { return &semantics_; }

  RegSet reservedRegisters(const Function& fn) const override;
  std::span<const PhysReg> allocationOrder(RegClassId regClass) const override;
  bool tracksLanes() const override { return true; }
  std::optional<UnitSet> hiddenClobbers(const Function& callee) const override;

  bool storeToSlot(Emitter& emit, PhysReg reg, bool kill, RegClassId regClass, SlotRef slot) const override;
  bool loadFromSlot(Emitter& emit, PhysReg reg, RegClassId regClass, SlotRef slot) const override;
  std::optional<SlotAccess> slotAccess(const Function& fn, const Instr& instr) const override;
  std::optional<std::int32_t> partOffset(RegClassId regClass, SubRegIdx part) const override;
  std::optional<CopyOperands> moveOperands(const Instr& instr) const override;

  void emitJump(Emitter& emit, BlockId to) const override;
  bool canRedirect(const Instr& terminator) const override;
  bool isPredicated(const Instr& instr) const override;

  const Options options;

private:
  std::span<const PhysReg> conventionCalleeSaved(const Function& fn) const override;

  RegSet alwaysReserved_;
  HexagonSemantics semantics_;
};

/// The register that `PS_aligna` defines, or none.
PhysReg alignedBaseOf(const Function& fn);

} // namespace mcr::hexagon
