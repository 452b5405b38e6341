#pragma once

#include "driver/Clobbers.h"
#include "driver/Result.h"
#include "driver/TargetCache.h"
#include "driver/Workers.h"
#include "text/LinePatterns.h"

namespace mcr {

/// What the workers share.
struct ModuleContext {
  const Module& module;
  const Options& options;
  TargetCache& targets;
  const std::vector<Task>& tasks;
  /// Empty where clobber sets are not used. Each job writes the entry of its own function.
  ClobberSets& clobbers;
  /// The functions whose clobber sets another will read.
  const std::vector<bool>& isAwaited;
};

/// What a worker keeps from one function to the next. It only saves time.
struct Knowledge {
  explicit Knowledge(const Description& description) : layout(description) {}

  LinePatterns patterns;
  check::RegisterLayout layout;
};
using WorkerKnowledge = std::map<const Description*, Knowledge>;

/// Reads, rewrites, checks and prints the functions at the given positions. Each may read the clobber sets of
/// those that its task waits for. Errors end up in the results.
std::vector<FunctionResult> rewriteBatch(const ModuleContext& context, std::span<const std::uint32_t> batch,
                                         WorkerKnowledge& knowledge);

} // namespace mcr
