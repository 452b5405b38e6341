// Says in llc's and mcrewrite's words what a `clang -cc1` command asks of the code generator.
#pragma once

#include "Jobs.h"

#include <optional>

namespace mcr::cc {

struct Translation {
  std::string source; ///< As the user named it.
  std::string output;
  bool wantsAssembly = false;
  std::string triple;
  std::string relocationModel = "pic";
  char optimisation = '0';
  Command llcOptions;       ///< For both of llc's runs.
  Command llcOutputOptions; ///< For its last run only.
  std::string features;     ///< `+a,-b`
  /// If set, why clang must compile the file alone.
  std::string obstacle;
};

/// Nothing for a job that generates no code from a source file.
std::optional<Translation> translate(const Command& job);

/// The job, changed to write optimised bitcode to `path`.
Command bitcodeJob(Command job, const std::string& path);

} // namespace mcr::cc
