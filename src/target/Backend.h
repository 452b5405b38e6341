// How the driver finds a back end and sets it up.
#pragma once

#include "target/Target.h"

#include <string>

namespace mcr {

/// Everything that selects a `Target`.
struct TargetSpec {
  bool hasSwitch(std::string_view name) const {
    for (const std::string& given : switches)
      if (given == name)
        return true;
    return false;
  }

  std::string triple;   ///< Normalised: `arch-vendor-system[-environment]`.
  std::string cpu;      ///< Empty for the triple's default.
  std::string features; ///< `+a,-b`
  std::vector<std::string> switches;
  unsigned effort = 2; ///< The N of `-ON`.
  /// For names that come from the input's attributes: another release of LLVM may have written them, and llc
  /// ignores those that it does not know.
  bool ignoresUnknownNames = false;
};

/// A command-line flag that belongs to one back end.
struct TargetSwitch {
  std::string_view name, help;
};

struct Architecture {
  std::string_view march;      ///< The name that `-march` takes.
  std::string_view tripleArch; ///< The triple's first part when the file gives none.
};

/// Each folder under `targets/` defines one as `mcr::FOLDER::backend`.
struct Backend {
  std::string_view name;
  std::span<const Architecture> architectures;
  std::span<const TargetSwitch> switches;
  /// The names of the passes that its targets may add.
  std::span<const std::string_view> passNames;
  bool (*ownsTriple)(std::string_view triple);
  /// Refuses an unknown CPU or feature.
  std::unique_ptr<Target> (*makeTarget)(const TargetSpec&);
};

} // namespace mcr
