// What comes of one function.
#pragma once

#include "driver/Diagnostic.h"
#include "report/Stats.h"

namespace mcr {

struct StepTime {
  std::string_view step; ///< A pass, `parse`, `check` or the like.
  double seconds;
};

struct FunctionResult {
  std::string_view name;
  std::string text; ///< The function's MIR document.
  std::string log;  ///< What `printAfterAll` and `dumpDefs` show.
  std::vector<Diagnostic> warnings;
  std::optional<Diagnostic> error; ///< If set, there is no text.
  bool dumpedDefinitions = false;
  std::optional<Stats> stats;
  std::string report; ///< The function's entry in the page of `report/Page.h`.
  std::vector<StepTime> times;
};

} // namespace mcr
