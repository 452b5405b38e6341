// Runs programs, without a shell, and keeps their temporary files.
#pragma once

#include "Jobs.h"

#include <memory>

namespace llvm {
class MemoryBuffer;
}

namespace mcr::cc {

/// The run cannot go on.
struct Fatal {
  std::string message;
};

/// A signal asks the run to end. It is raised again once the temporary files are gone.
struct Interrupted {
  int signal;
};

/// Files to put in place of the standard streams; an empty name leaves the stream as it is.
struct Streams {
  std::string input, output, errors;
};

/// From now on, a signal that would end the process goes to the running command, and `run` throws
/// `Interrupted`.
void catchSignals();
void throwIfInterrupted();

/// The command's exit status; not zero if it crashed. `tmpdir`, if given, becomes its `TMPDIR`.
int run(const Command& command, const Streams& streams = {}, const std::string& tmpdir = "");

/// Becomes the command.
[[noreturn]] void execute(const Command& command);

/// `-` is standard input.
std::unique_ptr<llvm::MemoryBuffer> readFile(const std::string& path);
std::string textOf(const std::string& path);
/// Leaves devices, links and `-` alone.
void removeOutput(const std::string& path);
/// `-` is standard output.
void copyFile(const std::string& from, const std::string& to);
void writeFile(const std::string& to, std::string_view contents);

/// A private folder that is removed with all that is in it.
class Scratch {
public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::string& folder() const { return folder_; }
  std::string file(std::string_view name) const { return folder_ + "/" + std::string(name); }

private:
  std::string folder_;
};

} // namespace mcr::cc
