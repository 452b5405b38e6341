// mcrewrite-cc and mcrewrite-c++. clang itself reads the arguments and lists its jobs. Those that generate
// code are split around mcrewrite, and the rest run unchanged.
#include "Compilation.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <csignal>

namespace mcr::cc {
namespace {

namespace fs = llvm::sys::fs;

std::string setting(llvm::StringRef name) { return llvm::sys::Process::GetEnv(name).value_or(""); }

/// Prefers the LLVM whose tables mcrewrite has.
std::string findLlvmTool(const std::string& name) {
  const std::string chosen = setting("MCREWRITE_LLVM_BIN");
  std::string path = (chosen.empty() ? LLVM_BINDIR : chosen) + "/" + name;
  if (fs::can_execute(path))
    return path;
  if (const llvm::ErrorOr<std::string> found = llvm::sys::findProgramByName(name + "-22");
      found && chosen.empty())
    return *found;
  throw Fatal{"cannot find '" + path +
              "'; install clang-22 and llvm-22, or set MCREWRITE_LLVM_BIN to their folder"};
}

Settings readSettings(const char* self) {
  Settings settings{.name = llvm::sys::path::filename(self).str()};
  settings.clang = findLlvmTool(llvm::StringRef(settings.name).contains("++") ? "clang++" : "clang");
  settings.llc = findLlvmTool("llc");
  const std::string program = fs::getMainExecutable(self, reinterpret_cast<void*>(&readSettings));
  settings.mcrewrite = llvm::sys::path::parent_path(program).str() + "/mcrewrite";
  const std::string flags = setting("MCREWRITE_FLAGS");
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(flags, words);
  settings.mcrewriteOptions = {words.begin(), words.end()};
  const std::string strict = setting("MCREWRITE_STRICT");
  settings.isStrict = !strict.empty() && strict != "0";
  return settings;
}

Command withResponseFilesExpanded(const Command& command) {
  llvm::SmallVector<const char*> words;
  for (const std::string& word : command)
    words.push_back(word.c_str());
  llvm::BumpPtrAllocator storage;
  // clang reports a file that cannot be read.
  llvm::consumeError(
      llvm::cl::ExpansionContext(storage, llvm::cl::TokenizeGNUCommandLine).expandResponseFiles(words));
  return {words.begin(), words.end()};
}

/// As in clang, a failure stops only the jobs that need its output, and leaves no stale output behind.
int runJobs(const Settings& settings, const Scratch& scratch, const std::vector<Command>& jobs) {
  std::vector<std::string> missing;
  int firstFailure = 0;
  for (const Command& job : jobs) {
    const std::string output = outputOf(job);
    if (std::ranges::find_first_of(job, missing) == job.end()) {
      const std::optional<Translation> translation = translate(job);
      const int status =
          translation ? compile(settings, scratch, job, *translation) : runShown(settings, job);
      if (status == 0)
        continue;
      firstFailure = firstFailure != 0 ? firstFailure : status;
      removeOutput(output);
    }
    if (!output.empty() && output != "-")
      missing.push_back(output);
  }
  return firstFailure;
}

/// The exit status, or nothing if the whole command is left to clang.
std::optional<int> build(const Settings& settings, const Command& clang, const Command& expanded) {
  const Scratch scratch;
  Command list = clang;
  list.insert(list.begin() + 1, "-###");
  const Streams listing{.output = scratch.file("stdout"), .errors = scratch.file("jobs")};
  if (run(list, listing, scratch.folder()) != 0)
    return std::nullopt;
  const JobList plan = parseJobs(textOf(listing.errors));
  if (std::ranges::none_of(plan.jobs, [](const Command& job) { return translate(job).has_value(); }))
    return std::nullopt;

  const auto isDriversOwnWork = [](const std::string& word) {
    return word.starts_with("-MJ") || word == "-gen-cdb-fragment-path";
  };
  if (!plan.isComplete || std::ranges::any_of(expanded, isDriversOwnWork))
    return mayFallBack(settings, "this command", "clang does not list all of its work") ? std::nullopt
                                                                                        : std::optional(1);
  llvm::errs() << (settings.isVerbose ? plan.banner : plan.warnings);
  return runJobs(settings, scratch, plan.jobs);
}

int drive(int argc, char** argv) {
  Settings settings = readSettings(argv[0]);
  Command clang(argv, argv + argc);
  clang[0] = settings.clang;
  // A response file that is a pipe can be read only once.
  const Command expanded = withResponseFilesExpanded(clang);
  if (std::ranges::any_of(clang, [](const std::string& word) {
        return word.starts_with('@') && fs::exists(word.substr(1)) && !fs::is_regular_file(word.substr(1));
      }))
    clang = expanded;
  const auto has = [&](std::string_view word) { return std::ranges::count(expanded, word) != 0; };
  settings.isVerbose = has("-v") || has("--verbose");
  catchSignals();
  if (!has("-###"))
    if (const std::optional<int> status = build(settings, clang, expanded))
      return *status;
  execute(clang);
}

} // namespace
} // namespace mcr::cc

int main(int argc, char** argv) {
  try {
    try {
      return mcr::cc::drive(argc, argv);
    } catch (const mcr::cc::Fatal& fatal) {
      mcr::cc::throwIfInterrupted();
      llvm::errs() << llvm::sys::path::filename(argv[0]) << ": error: " << fatal.message << '\n';
    }
  } catch (const mcr::cc::Interrupted& interrupted) {
    std::signal(interrupted.signal, SIG_DFL);
    std::raise(interrupted.signal);
  }
  return 1;
}
