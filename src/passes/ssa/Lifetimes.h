// When registers are live and when they are written, by lane.
#pragma once

#include "analysis/Buckets.h"
#include "passes/ssa/Part.h"
#include "target/Description.h"

namespace mcr::ssa {

/// A point in the code, with the blocks in `FlowGraph::order`. Each block's start takes one step, and so does
/// each instruction but PHIs and debug instructions.
using Time = std::uint32_t;
inline constexpr Time kEarlyWrite = 1; ///< Added to an instruction's time, as is the next.
inline constexpr Time kWrite = 2;      ///< Reads end just before it.
inline constexpr Time kStep = 4;

inline bool takesTime(const Instr& instr) { return !instr.isDebug() && instr.opcode != op::PHI; }

struct Segment {
  Time start, end;
  LaneMask lanes;
};

enum class CopyId : std::uint32_t { None = 0xffffffff };

struct Write {
  Time at;
  CopyId copy; ///< Set if it is a copy, which writes nothing once its two sides share a register.
  LaneMask lanes;
};

struct Copy {
  Part to, from;
  Time at;
  float frequency;
};

struct Lifetimes {
  Lifetimes() = default;
  /// The first copies are `moves`, in their order.
  Lifetimes(Function& fn, const Description& description, const FlowGraph& flow,
            std::span<const EdgeMove> moves);

  IdVector<BlockId, Time> blockStart;
  IdVector<CopyId, Copy> copies;
  /// In order of time, and only for registers that a copy or a tie names.
  Buckets<VReg, Segment> segments;
  Buckets<VReg, Write> writes;
  /// Registers in bundles, whose reads and writes have no order here.
  IdVector<VReg, std::uint8_t> isBundled;
};

/// The lanes of an operand with this index; a whole register has them all.
inline LaneMask lanesOf(const Description& description, SubRegIdx sub) {
  return sub == SubRegIdx::None ? kAllLanes : description.info(sub).lanes;
}

} // namespace mcr::ssa
