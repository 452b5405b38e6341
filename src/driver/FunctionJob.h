#pragma once

#include "driver/Clobbers.h"
#include "driver/Result.h"
#include "driver/TargetCache.h"
#include "text/LinePatterns.h"

namespace mcr {

/// What the workers share.
struct ModuleContext {
  const Module& module;
  const Options& options;
  TargetCache& targets;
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

/// Reads, rewrites, checks and prints the function at position `at`. `finished` lists the functions whose
/// clobber sets it may read. Errors end up in the result.
FunctionResult rewriteFunction(const ModuleContext& context, std::uint32_t at,
                               std::span<const std::uint32_t> finished, WorkerKnowledge& knowledge);

} // namespace mcr
