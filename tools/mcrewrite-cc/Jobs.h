// The commands that clang would run, as `clang -###` lists them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mcr::cc {

using Command = std::vector<std::string>;

struct JobList {
  std::vector<Command> jobs;
  std::string warnings; ///< The lines that clang prints in any case.
  std::string banner;   ///< Those that it prints with `-v`, warnings included.
  /// False if a command is not listed in a form that can be run.
  bool isComplete = true;
};

JobList parseJobs(std::string_view listing);

/// The word after the last `-o`; empty if there is none.
std::string outputOf(const Command& job);

} // namespace mcr::cc
