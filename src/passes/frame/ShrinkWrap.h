// Decides how much of the frame stands in each block.
#pragma once

#include "analysis/EdgeCode.h"
#include "passes/frame/Survey.h"

namespace mcr::frame {

struct Stages {
  FrameState outside; ///< Before the prologue and after the epilogue.
  std::int64_t bodyDepth;
  IdVector<BlockId, FrameState> states;
};

/// The whole frame in every block.
Stages classicStages(const FrameLowering& hooks, const StagingRules& rules);

/// Whether the entry block can do without some of the frame.
bool mayShrinkWrap(const FrameLowering& hooks, const StagingRules& rules, const Survey& survey);

/// The cheapest stages found, which are never dearer than the classic ones. Reorders the pushable saves.
Stages shrinkWrap(FrameLowering& hooks, const StagingRules& rules, const Survey& survey,
                  const FlowGraph& flow, const EdgeCode& edges, const RegSet& reserved);

} // namespace mcr::frame
