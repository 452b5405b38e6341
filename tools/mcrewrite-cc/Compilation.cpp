// Nothing is shown and no output is written until all four steps have worked. If one fails or has anything to
// say, clang runs the original job, so users see clang's own diagnostics, once.
#include "Compilation.h"

#include "Expressions.h"
#include "Hazards.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

namespace mcr::cc {
namespace {

constexpr int kBadUsage = 2;

struct Obstacle {
  std::string why;
};

Command operator+(Command command, const Command& more) {
  command.insert(command.end(), more.begin(), more.end());
  return command;
}

/// The first message of a tool, without the temporary file's name and place.
std::string firstMessage(llvm::StringRef errors) {
  const std::size_t start = std::min(errors.find("error: "), errors.find("warning: "));
  llvm::StringRef line =
      (start == llvm::StringRef::npos ? errors.ltrim() : errors.substr(start).split(' ').second)
          .split('\n')
          .first;
  // Errors in the embedded IR give their place once more.
  if (const auto [place, message] = line.split(": "); place.contains(".mir:") && !message.empty())
    line = message;
  return line.empty() ? "no message" : line.substr(0, 300).str();
}

class Compilation {
public:
  Compilation(const Settings& settings, const Scratch& scratch, const Command& job,
              const Translation& translation)
      : settings_(settings), scratch_(scratch), job_(job), translation_(translation) {}

  int run() {
    try {
      require(translation_.obstacle);
      require(findHazard(translation_));
      prepareSource();
      const int status =
          runShown(settings_, bitcodeJob(job_, bitcode_), {.input = input_, .errors = clangLog_});
      if (status == 0) {
        selectInstructions();
        rewrite();
        finish();
      }
      llvm::errs() << textOf(clangLog_);
      if (status == 0)
        copyFile(product_, translation_.output);
      return status;
    } catch (const Obstacle& obstacle) {
      if (!mayFallBack(settings_, translation_.source, obstacle.why))
        return 1;
      return runShown(settings_, job_, {.input = input_});
    }
  }

private:
  static void require(const std::string& obstacle) {
    if (!obstacle.empty())
      throw Obstacle{obstacle};
  }

  /// The source may have to be read twice.
  void prepareSource() {
    const std::string& source = translation_.source;
    if (source == "-") {
      input_ = scratch_.file("stdin");
      copyFile("-", input_);
    } else if (source != "/dev/null" && !llvm::sys::fs::is_regular_file(source)) {
      throw Obstacle{"it is not a regular file"};
    }
  }

  void runLlc(const Command& options, const char* task) const {
    const int status =
        runShown(settings_, Command{settings_.llc} + translation_.llcOptions + options, {.errors = log_});
    if (const std::string errors = textOf(log_); status != 0 || !errors.empty())
      throw Obstacle{std::string("llc cannot ") + task + ": " + firstMessage(errors)};
  }

  void selectInstructions() {
    const char* stop = translation_.optimisation == '0' ? "-stop-before=regallocfast" : "-stop-before=greedy";
    runLlc({stop, bitcode_, "-o", selected_}, "select its instructions");
    const std::unique_ptr<llvm::MemoryBuffer> mir = readFile(selected_);
    require(findHazard(translation_, mir->getBuffer()));
    if (!translation_.features.empty() && hasUniformFeatures(mir->getBuffer()))
      features_ = {"-mattr=" + translation_.features};
  }

  void rewrite() const {
    // The build system is already running one compiler on each core.
    const Command options{settings_.mcrewrite, "-j1", std::string("-O") + translation_.optimisation};
    const int status =
        runShown(settings_, options + settings_.mcrewriteOptions + Command{selected_, "-o", rewritten_},
                 {.errors = log_});
    const std::string errors = textOf(log_);
    if (status == kBadUsage)
      throw Fatal{"MCREWRITE_FLAGS: " + firstMessage(errors)};
    if (status != 0)
      throw Obstacle{(status == 1 && !errors.empty() ? "mcrewrite refuses it: " : "mcrewrite failed: ") +
                     firstMessage(errors)};
    llvm::errs() << errors;
  }

  void finish() const {
    writeFile(rewritten_, numberDebugExpressions(readFile(rewritten_)->getBuffer()));
    const Command resume = translation_.llcOutputOptions + features_ +
                           Command{"-start-after=prologepilog", rewritten_, "-o", product_};
    // A label that was lost on the way shows only when the code is assembled.
    runLlc(resume + Command{"-filetype=obj"}, "finish it");
    if (!translation_.wantsAssembly)
      return;
    Command assemble = resume;
    std::erase_if(assemble, [](const std::string& word) { return word.starts_with("-split-dwarf-output="); });
    runLlc(assemble + Command{"-filetype=asm"}, "finish it");
  }

  const Settings& settings_;
  const Scratch& scratch_;
  const Command& job_;
  const Translation& translation_;
  std::string input_;
  Command features_;
  const std::string bitcode_ = scratch_.file("in.bc"), selected_ = scratch_.file("in.mir"),
                    rewritten_ = scratch_.file("out.mir"), product_ = scratch_.file("product"),
                    clangLog_ = scratch_.file("clang.log"), log_ = scratch_.file("log");
};

} // namespace

int runShown(const Settings& settings, const Command& command, const Streams& streams) {
  if (settings.isVerbose) {
    for (const std::string& word : command)
      llvm::sys::printArg(llvm::errs() << ' ', word, &word == &command.front());
    llvm::errs() << '\n';
  }
  return run(command, streams);
}

bool mayFallBack(const Settings& settings, const std::string& what, const std::string& why) {
  if (settings.isStrict)
    llvm::errs() << settings.name + ": error: " + what + " cannot go through mcrewrite: " + why + "\n";
  else
    llvm::errs() << settings.name + ": note: clang alone compiles " + what + ": " + why + "\n";
  return !settings.isStrict;
}

int compile(const Settings& settings, const Scratch& scratch, const Command& job,
            const Translation& translation) {
  return Compilation(settings, scratch, job, translation).run();
}

} // namespace mcr::cc
