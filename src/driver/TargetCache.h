// Chooses the back end, and sets it up for each function's CPU and features.
#pragma once

#include "driver/Pipeline.h"
#include "text/Module.h"

#include <map>
#include <mutex>

namespace mcr {

using Backends = std::span<const Backend* const>;

struct ConfiguredTarget {
  ConfiguredTarget(std::unique_ptr<Target> made, const Options& options)
      : target(std::move(made)), pipeline(*target, options) {}

  std::unique_ptr<Target> target;
  Pipeline pipeline;
};

class TargetCache {
public:
  /// Throws `UsageError` if the options are at fault, and `InputError` if the module is.
  TargetCache(const Module& module, const Options& options, Backends backends);

  /// For functions that name no CPU or features of their own.
  const ConfiguredTarget& plain() const { return *plain_; }
  /// Any thread may call it. Throws `InputError`.
  const ConfiguredTarget& forFunction(const Declaration& declaration);

private:
  const ConfiguredTarget& get(std::string_view cpu, std::string_view features);

  const Options& options_;
  const Backend* backend_ = nullptr;
  TargetSpec spec_;
  const ConfiguredTarget* plain_ = nullptr;
  std::mutex mutex_;
  std::map<std::pair<std::string_view, std::string_view>, ConfiguredTarget> made_;
};

} // namespace mcr
