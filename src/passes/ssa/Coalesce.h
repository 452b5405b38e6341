// The order in which copies and ties get their chance to vanish.
#pragma once

#include "analysis/EdgeCode.h"
#include "passes/ssa/Groups.h"

namespace mcr::ssa {

/// What every step from here on works with.
struct Context {
  Function& fn;
  const Target& target;
  const RegSet& reserved;
  const FlowGraph& flow;
  EdgeCode& edges;
  std::span<const EdgeMove> moves;
  const Lifetimes& lifetimes;
  Groups& groups;
};

/// Joins the groups of copies and open ties, and gives each such instruction the form that suits the result.
void coalesce(const Context& context);

} // namespace mcr::ssa
