// A frame, from high addresses to low:
//
//   the caller's 92 bytes, then stack arguments    offset 0 and up, from the frame pointer i6
//   locals and spill slots                         the busiest first
//   outgoing arguments past the sixth word         unless they are made room for at each call
//   92 bytes: room for the window, a structure's address and six argument words, from the stack pointer o6
#pragma once

#include "SparcTarget.h"
#include "target/FrameLowering.h"

namespace mcr::sparc {

class SparcFrame final : public FrameLowering {
public:
  SparcFrame(Function& fn, const SparcTarget& target)
      : FrameLowering(fn, target, SparcTarget::kStackAlignment), sparc_(target),
        hasAlloca_(fn.frame.hasVariableSizedObjects()) {}

  void plan(const FrameUsage& usage) override;
  void emitPrologue(Emitter& emit, const UnitSet& live) override;
  void emitEpilogue(Emitter& emit, Instr exit, const UnitSet& live) override;
  bool reservesCallFrame() const override { return !hasAlloca_; }
  void stepStackPointer(Emitter& emit, std::int64_t bytes) override;
  bool expand(Emitter& emit, const Instr& instr, const FramePoint& point) override;
  void eliminate(Emitter& emit, Instr instr, std::size_t at, const FramePoint& point) override;
  FrameAddress locate(FrameId object, const FramePoint&) const override { return chooseBase(object, 0); }

private:
  void placeBody(const FrameUsage& usage);
  std::uint64_t alignment() const;
  FrameAddress chooseBase(FrameId object, std::int64_t extra) const;
  Reg temporary(Emitter& emit) const { return isG1Taken_ ? emit.scratch(rc::IntRegs) : Reg(reg::G1); }

  const SparcTarget& sparc_;
  const bool hasAlloca_;
  bool hasWindow_ = false, realigns_ = false;
  /// Temporaries come from the scavenger, not from g1.
  bool isG1Taken_ = false;
  std::int64_t depth_ = 0;
};

} // namespace mcr::sparc
