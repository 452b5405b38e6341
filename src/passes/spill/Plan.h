// What an allocator hands to the rewriter. A plan is advice: the rewriter follows it where it can and mends
// it where it cannot, so an allocator may leave any part open.
#pragma once

#include "passes/spill/Problem.h"

namespace mcr::spill {

struct RefPlan {
  /// The register to use; with none, the rewriter folds the reference or picks one.
  PhysReg reg = PhysReg::None;
  /// Whether the value keeps its register after the step.
  bool keep = false;
};

struct PlannedMove {
  Step before;
  VReg value;
  PhysReg to;
};

/// How the rewriter decides what the plan leaves open.
struct Policy {
  enum class Victim : std::uint8_t { FarthestRead, LeastRecentlyUsed };
  enum class Folding : std::uint8_t { Never, WhenFull, Always };
  enum class Stores : std::uint8_t { AfterWrite, OnEviction, Cheapest };

  Victim victim = Victim::FarthestRead;
  Folding folding = Folding::Always;
  Stores stores = Stores::AfterWrite;
  /// A value that is not kept still serves later reads until its register is overwritten, also in successors
  /// that have no other predecessor.
  bool reusesRegisters = true;
  /// A value that must leave its register moves to a free one, not to memory.
  bool relocates = true;
};

struct Plan {
  explicit Plan(const Problem& problem)
      : refs(problem.refs.size()), entries(problem.liveness.liveInCount()), closed(problem.fn.blocks.size()) {
  }

  IdVector<RefId, RefPlan> refs;
  /// Where each live-in value enters its block, by `ValueLiveness::liveInIndex`; none for memory.
  std::vector<PhysReg> entries;
  std::vector<PlannedMove> moves; ///< In order of their steps.
  /// Callee-saved registers that each block should leave alone.
  IdVector<BlockId, Cells> closed;
  /// For each position, the cells that are spoken for. May be empty.
  std::vector<Cells> busy;
  Policy policy;
};

} // namespace mcr::spill
