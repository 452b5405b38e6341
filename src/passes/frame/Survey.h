// One look at every instruction, before the frame is planned.
#pragma once

#include "analysis/FlowGraph.h"
#include "target/FrameLowering.h"

namespace mcr::frame {

struct BlockFacts {
  UnitSet written;
  bool startsInCallSequence = false;
  bool needsAlignedStack = false; ///< Calls, parts of call sequences, and assembly that may call.
  bool namesLocal = false;
  bool exposesLocal = false; ///< Names one that is no spill slot, so its address may get about.
  bool touchesMemory = false;
  bool returns = false;
  bool needsLowering = false; ///< Has an instruction that the pass or a hook may replace.
  /// The reserved registers that its instructions name explicitly, outside call sequences.
  UnitSet namedReserved;
};

struct Survey {
  FrameUsage usage;
  IdVector<BlockId, BlockFacts> blocks;
  /// The flags or the like that a call-frame pseudo leaves are live, though the pseudo may vanish.
  bool readsCallFrameResult = false;
};

/// Also brings the frame's facts about calls up to date.
Survey survey(Function& fn, const Description& description, const RegSet& reserved, const FlowGraph& flow);

} // namespace mcr::frame
