// The order in which functions are rewritten.
#pragma once

#include "driver/Workers.h"
#include "target/Description.h"
#include "text/Module.h"

namespace mcr {

/// One task for each function of the module, and an order in which they can run.
struct WorkPlan {
  std::vector<Task> tasks;
  std::vector<std::uint32_t> order;
};

/// No function waits for another.
WorkPlan planInSourceOrder(const Module& module);

/// Each function waits for the final functions that it calls, in ascending order of their index, except
/// where that would close a cycle.
WorkPlan planCalleesFirst(const Module& module, const Description& description, unsigned threads);

} // namespace mcr
