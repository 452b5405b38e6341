// A frame, from high addresses to low:
//
//   stack arguments           offset 0 and up
//   argument registers        of a variadic function, or of a structure that is partly in registers
//   core registers            one push; the frame pointer points at its own slot
//   r8 to r12                 a second push, where the first must hold low registers and lr only
//   D registers               one push for each run
//   locals and spill slots    then, in a realigned frame, a gap
//   outgoing arguments        unless they are made room for at each call
#pragma once

#include "Addressing.h"
#include "Arithmetic.h"
#include "ArmTarget.h"
#include "FrameRules.h"
#include "target/FrameLowering.h"

namespace mcr::arm {

class ArmFrame final : public FrameLowering {
public:
  ArmFrame(Function& fn, const ArmTarget& target);

  // ArmFrame.cpp
  void plan(const FrameUsage& usage) override;
  bool reservesCallFrame() const override { return rules_.reservesCallFrame; }
  void stepStackPointer(Emitter& emit, std::int64_t bytes) override;
  void lowerCallFrame(Emitter& emit, const Instr& pseudo, FramePoint& point) override;
  void finish() override;

  // Prologue.cpp
  void emitPrologue(Emitter& emit, const UnitSet& live) override;
  void emitEpilogue(Emitter& emit, Instr exit, const UnitSet& live) override;

  // FrameIndices.cpp
  void eliminate(Emitter& emit, Instr instr, std::size_t at, const FramePoint& point) override;
  FrameAddress locate(FrameId object, const FramePoint& point) const override;

private:
  /// Registers by their numbers, as bits.
  struct SaveSet {
    std::uint32_t core = 0, doubles = 0;
  };
  /// The registers of one push, in ascending order.
  struct Push {
    std::vector<PhysReg> regs;
    std::int64_t depth; ///< Once it is done.
  };
  /// How one frame index will be replaced.
  struct Reference {
    FrameAddress address; ///< With what `field` held.
    std::optional<OffsetField> field;
    bool isDirect; ///< The instruction can hold the address as it is.
  };

  // ArmFrame.cpp
  SaveSet chooseSaves(const FrameUsage& usage);
  bool needsTemporary(SaveSet set) const;
  bool mayBranchFar() const;
  std::uint32_t paddingRegister(SaveSet set) const;
  void placeSaves(SaveSet set);
  void placeBody(const FrameUsage& usage);
  std::uint64_t alignment() const;
  bool restoresFromFramePointer() const { return rules_.realigns || hasAlloca_; }
  void requireLowerable() const;

  // Prologue.cpp
  void push(Emitter& emit, const Push& push, const UnitSet& live) const;
  void pop(Emitter& emit, std::span<const PhysReg> regs) const;
  void popAndReturn(Emitter& emit, std::span<const PhysReg> regs, const Instr& exit) const;
  void popFirstInThumb1(Emitter& emit, std::span<const PhysReg> regs, const UnitSet& live) const;
  void releaseBody(Emitter& emit, const UnitSet& live) const;
  bool canPopIntoPc(const Instr& exit) const;
  PhysReg temporary(const Emitter& emit, const UnitSet& live) const;

  // FrameIndices.cpp
  template <class Fits>
  FrameAddress chooseBase(FrameId object, std::int64_t extra, std::int64_t shift, Fits fits) const;
  Reference resolve(const Instr& instr, std::size_t at, std::int64_t shift) const;
  bool anyReferenceNeedsScratch() const;
  std::optional<std::int64_t> addressOffset(const Instr& instr, std::size_t at) const;
  PhysReg reusableResult(const Instr& instr, const Reference& reference) const;
  void formAddress(Emitter& emit, const Instr& instr, std::int64_t extra, std::int64_t shift) const;
  void reachInThumb1(Emitter& emit, Instr& instr, FrameAddress address, Reg temporary) const;

  const ArmTarget& arm_;
  const Subtarget& subtarget_;
  const FrameRules rules_;
  const bool hasAlloca_;
  const std::int64_t argumentBytes_;
  std::vector<Push> pushes_;
  mutable WordPool pool_;
  /// A saved low register, which Thumb prologues and epilogues may use.
  PhysReg temporary_ = PhysReg::None;
  std::int64_t framePointerDepth_ = 0, savesDepth_ = 0, depth_ = 0;
  bool popsIntoPc_ = false;
};

} // namespace mcr::arm
