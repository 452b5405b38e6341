// An o32 frame, from the top: saved registers, locals, outgoing arguments. The frame pointer holds the stack
// pointer's value below all of them, which is also where llc expects it when it describes variables.
#pragma once

#include "Addressing.h"
#include "MipsTarget.h"
#include "target/FrameLowering.h"

namespace mcr::mips {

inline constexpr PhysReg kBasePointer = reg::S7;

/// The registers that a frame takes for itself. llc must agree on the two pointers.
struct FrameRules {
  FrameRules(const Function& fn, std::uint32_t stackAlignment);

  bool realigns, hasFramePointer, hasBasePointer;
  /// Outgoing arguments could put an emergency slot out of reach, so `$at` is kept for forming addresses.
  bool reservesAt;
};

class MipsFrame final : public FrameLowering {
public:
  MipsFrame(Function& fn, const MipsTarget& target);

  // MipsFrame.cpp
  void plan(const FrameUsage& usage) override;
  void emitPrologue(Emitter& emit, const UnitSet& live) override;
  void emitEpilogue(Emitter& emit, Instr exit, const UnitSet& live) override;
  void stepStackPointer(Emitter& emit, std::int64_t bytes) override;
  FrameAddress locate(FrameId object, const FramePoint& point) const override;
  void eliminate(Emitter& emit, Instr instr, std::size_t at, const FramePoint& point) override;

  // Expansion.cpp
  bool expand(Emitter& emit, const Instr& instr, const FramePoint& point) override;

private:
  void placeSaves(const FrameUsage& usage);
  void placeBody(const FrameUsage& usage);
  std::size_t mostTemporaries() const;
  OffsetField fieldOf(const Instr& instr, std::size_t at) const;
  Reg temporary(Emitter& emit) const;
  Reg constant(Emitter& emit, std::int64_t value) const;
  void describeSave(Emitter& emit, const SavedRegister& save) const;
  void moveSave(Emitter& emit, const SavedRegister& save, bool stores, bool kills) const;

  // Expansion.cpp
  void prepareExpansions();
  /// Whether the expansion of `instr` passes a value through a general register.
  bool expandsThroughWord(const Instr& instr) const;
  void moveDoubleThroughMemory(Emitter& emit, const Instr& instr) const;

  const MipsTarget& mips_;
  const FrameRules rules_;
  /// The stack pointer stops here while registers are saved and restored, which keeps their slots in reach.
  std::int64_t savingDepth_ = 0;
  std::int64_t savesDepth_ = 0, depth_ = 0, outgoingBytes_ = 0;
  /// Where doubles pass to and from general registers, in modes that cannot reach their upper halves.
  FrameId crossingSlot_ = FrameId::None;
};

} // namespace mcr::mips
