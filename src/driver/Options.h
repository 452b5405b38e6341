// What a run is asked to do.
#pragma once

#include "passes/spill/Spill.h"

#include <string>

namespace mcr {

/// The options contradict each other or name something that does not exist.
struct UsageError {
  std::string message;
};

/// A part of the pipeline. Empty names set no limit.
struct PassSelection {
  /// Exactly these passes, in this order.
  std::optional<std::vector<std::string>> only;
  std::string startBefore, startAfter, stopBefore, stopAfter;
};

struct Options {
  std::string march, triple, cpu, features;
  std::vector<std::string> switches; ///< The back ends' own flags.
  PassSelection passes;
  SpillOptions spill;
  unsigned jobs = 0; ///< 0: as many as the machine and the input make worthwhile.
  bool check = true;
  bool clobberSets = true;
  bool stats = false;
  bool report = false; ///< Implies `stats`.
  bool timePasses = false;
  bool printAfterAll = false;
  std::string dumpDefs; ///< A virtual register as MIR spells it.
};

} // namespace mcr
