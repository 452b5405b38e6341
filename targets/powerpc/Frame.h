// A frame, from high addresses to low:
//
//   the caller's linkage area   offset 0 and up; takes the link register and, in 64 bits, the condition
//   register r31                         if it is the frame pointer saved registers floating-point, general,
//   in 32 bits the condition register, vector locals and spill slots      in a realigned frame, after a gap
//   dynamic allocations
//   outgoing arguments
//   linkage area                starts with the back chain, which the store that makes the frame writes
//
// A 64-bit leaf whose frame would fit in the red zone keeps it there, and leaves the stack pointer alone.
#pragma once

#include "FrameRules.h"
#include "PowerPcTarget.h"
#include "target/FrameLowering.h"

namespace mcr::powerpc {

class PowerPcFrame final : public FrameLowering {
public:
  PowerPcFrame(Function& fn, const PowerPcTarget& target);

  // Frame.cpp
  void plan(const FrameUsage& usage) override;
  bool reservesCallFrame() const override { return true; }
  void stepStackPointer(Emitter& emit, std::int64_t bytes) override;
  void lowerCallFrame(Emitter& emit, const Instr& pseudo, FramePoint& point) override;
  bool savesPerPath() const override;
  std::optional<StagingRules> staging() const override;
  void finish() override;

  // Prologue.cpp
  void emitTransition(Emitter& emit, FrameState from, FrameState to, const UnitSet& live) override;
  void emitEpilogue(Emitter& emit, Instr exit, const UnitSet& live) override;

  // FrameIndices.cpp
  void eliminate(Emitter& emit, Instr instr, std::size_t at, const FramePoint& point) override;
  FrameAddress locate(FrameId object, const FramePoint& point) const override;

  // Pseudos.cpp
  bool expand(Emitter& emit, const Instr& instr, const FramePoint& point) override;

private:
  class Transition;

  // Frame.cpp
  void scanBody();
  std::int64_t placeSaves(const FrameUsage& usage);
  void placeBody(std::int64_t savesDepth, const FrameUsage& usage);
  void planProbes();
  /// Whether one store can make the frame, and displacements from the stack pointer reach all saves.
  bool isPlain() const;

  // FrameIndices.cpp
  /// What the instruction adds to the object's address, if it needs no temporary while that sum is near.
  std::optional<std::int64_t> directDisplacement(const Instr& instr, std::size_t at) const;

  // Pseudos.cpp
  void allocate(Emitter& emit, const Instr& pseudo) const;
  void loadBackChain(Emitter& emit, Operand to) const;

  const PowerPcTarget& powerPc_;
  const Subtarget& subtarget_;
  const Words& words_;
  const FrameRules rules_;
  const bool hasAlloca_;
  const std::uint64_t alignment_;
  std::optional<std::int64_t> tocSave_;
  std::int64_t depth_ = 0, outgoingBytes_ = 0;
  std::int64_t probeInterval_ = 0;
  /// How far references reach past the start of their locals, and past offset 0.
  std::int64_t farthestReach_ = 0;
  /// As part of a condition field or a tuple, not all of which need be defined.
  UnitSet readAsParts_;
  bool savesLink_ = false;
  bool needsTemporaries_ = false;
  /// The link register stands in for the first emergency slot.
  bool sheltersInLink_ = false;
  /// Something outside call sequences and locals relies on the frame.
  bool isPinned_ = false;
};

} // namespace mcr::powerpc
