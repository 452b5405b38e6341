// What the command line means.
#pragma once

#include "driver/Options.h"
#include "target/Backend.h"

namespace mcr {

struct Invocation {
  Options options;
  std::string input = "-", output = "-";
  bool printsStats = false;
  std::string statsJson, report;
  /// If set, the help or the version: it is printed and nothing else happens.
  std::string answer;
};

/// `words` leaves out the program's name. Throws `UsageError`.
Invocation parseCommandLine(std::span<const char* const> words, std::span<const Backend* const> backends);

} // namespace mcr
