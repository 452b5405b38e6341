// One source file's way through clang, llc, mcrewrite and llc.
#pragma once

#include "Processes.h"
#include "Translation.h"

namespace mcr::cc {

struct Settings {
  std::string name; ///< This program's, for messages.
  std::string clang, llc, mcrewrite;
  Command mcrewriteOptions;
  bool isStrict = false;
  bool isVerbose = false;
};

/// Runs a command, after printing it if `-v` was given.
int runShown(const Settings& settings, const Command& command, const Streams& streams = {});

/// Tells the user that clang compiles `what` alone. False if the settings forbid that.
bool mayFallBack(const Settings& settings, const std::string& what, const std::string& why);

/// Does the work of `job`, and returns the exit status that clang would.
int compile(const Settings& settings, const Scratch& scratch, const Command& job,
            const Translation& translation);

} // namespace mcr::cc
