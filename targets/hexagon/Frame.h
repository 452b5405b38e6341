// Hexagon's frame, from high addresses to low:
//
//   8 and up    stack arguments
//   0           the caller's r30 and r31, if `allocframe` links the frame; r30 then points here
//   below 0     callee-saved pairs, then locals
//   at r29      outgoing arguments, which variable-sized objects push down
//
// Without `allocframe` the locals lie right below the arguments. As in llc, which locates variables for the
// debugger, their offsets still start at 0.
#pragma once

#include "hexagon/BodySurvey.h"
#include "hexagon/HexagonTarget.h"
#include "hexagon/SaveArea.h"
#include "target/FrameLowering.h"

namespace mcr::hexagon {

class HexagonFrame final : public FrameLowering {
public:
  HexagonFrame(Function& fn, const HexagonTarget& target);

  void plan(const FrameUsage& usage) override;
  void emitPrologue(Emitter& emit, const UnitSet& live) override;
  void emitEpilogue(Emitter& emit, Instr exit, const UnitSet& live) override;
  void eliminate(Emitter& emit, Instr instr, std::size_t at, const FramePoint& point) override;
  FrameAddress locate(FrameId object, const FramePoint& point) const override;
  bool expand(Emitter& emit, const Instr& instr, const FramePoint& point) override;
  bool reservesCallFrame() const override { return true; }
  void stepStackPointer(Emitter& emit, std::int64_t bytes) override;
  bool savesPerPath() const override;
  std::optional<StagingRules> staging() const override;
  void emitTransition(Emitter& emit, FrameState from, FrameState to, const UnitSet& live) override;
  void finish() override;

private:
  /// The depth at which no frame stands. At any other, all of it does.
  static constexpr std::int64_t kOutside = -kLinkage;
  FrameState whole() const { return {(std::uint64_t{1} << saves.size()) - 1, size_}; }

  // Frame.cpp: the layout, and access to it.
  void chooseAlignedBase(const BodySurvey& body);
  std::int64_t planSaves(const FrameUsage& usage);
  std::int64_t planEmergencySlots(const BodySurvey& body, std::int64_t depth);
  bool isRealigned() const { return alignment_ > stackAlignment; }
  void expandAlloca(Emitter& emit, const Instr& alloca) const;

  // Linkage.cpp: the prologue and the epilogue.
  void fillSaveArea(Emitter& emit);
  void allocate(Emitter& emit);
  void moveSaves(Emitter& emit, std::uint64_t which, const UnitSet* liveIfStoring);
  void describeForUnwinding(Emitter& emit, FrameState state) const;
  void release(Emitter& emit);

  const Options& options_;
  const PhysReg declaredBase_; ///< What the input's `PS_aligna` defines.
  std::optional<SaveArea> saveArea_;
  /// Points at the top of the aligned locals, where neither r29 nor r30 can.
  PhysReg alignedBase_ = PhysReg::None;
  std::uint64_t alignment_ = 8;
  std::int64_t size_ = 0; ///< Below the linkage.
  std::int64_t outgoingBytes_ = 0;
  bool stackMoves_ = false;
  bool isLinked_ = false;
  bool isStaged_ = false;
  bool livenessIsStale_ = false;
  /// llc would have linked the frame too, and so will describe it to the unwinder.
  bool llcExpectsLink_ = false;
};

} // namespace mcr::hexagon
