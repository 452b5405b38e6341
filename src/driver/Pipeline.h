// The passes, their order, and the part of it that the options select.
#pragma once

#include "check/Check.h"
#include "driver/Options.h"
#include "ir/Staged.h"
#include "target/Backend.h"

#include <functional>

namespace mcr {

/// What must be gone from a function before a pass can work on it.
enum class Needs : std::uint8_t { Nothing, NoSsaForm, NoVirtualRegisters };

struct Pass {
  std::string_view name;
  Needs needs;
  /// Whether the function still has work for the pass. If not, it is left alone.
  bool (*isPending)(const Function&);
  /// Without it, a pass checks itself.
  std::optional<Rewrite> checkedAs;
  std::function<Staged(Function&)> run;
  /// Skipped right after this pass, which does the same work as it goes.
  std::string_view includedIn;
};

/// The selected passes for one target.
class Pipeline {
public:
  /// Throws `UsageError`.
  Pipeline(const Target& target, const Options& options);

  std::span<const Pass> passes() const { return passes_; }
  bool has(std::string_view name) const;

private:
  std::vector<Pass> passes_;
};

/// The names of the passes that every target has.
std::span<const std::string_view> sharedPassNames();

} // namespace mcr
