#include "CommandLine.h"
#include "InputFile.h"
#include "OutputFile.h"
#include "Progress.h"
#include "Reports.h"
#include "driver/Driver.h"
#include "report/Page.h"
#include "targets/Backends.h"

#include <llvm/Support/Process.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>

namespace mcr {
namespace {

enum class ExitStatus : std::uint8_t { Done = 0, BadInput = 1, BadUsage = 2, InternalError = 70 };

/// One run, from the input file to the outputs.
class Run : public Consumer {
public:
  explicit Run(const Invocation& invocation)
      : invocation_(invocation), input_(invocation.input), output_(invocation.output),
        formatter_(input_.name, input_.text()) {
    if (!invocation.statsJson.empty())
      statsJson_.emplace(invocation.statsJson);
    if (!invocation.report.empty())
      page_.emplace(invocation.report).write(report::pageStart(input_.name));
  }

  ExitStatus finish() {
    if (const std::optional<Diagnostic> error =
            rewriteModule(input_.text(), invocation_.options, allBackends(), *this)) {
      report(*error);
      return error->kind == Diagnostic::Kind::Error ? ExitStatus::BadInput : ExitStatus::InternalError;
    }
    if (statsJson_) {
      statsJson_->write(reports_.statsJson());
      statsJson_->commit();
    }
    if (page_) {
      page_->write(report::pageEnd());
      page_->commit();
    }
    output_.commit();
    if (invocation_.printsStats)
      progress_.print(reports_.statsTable());
    if (invocation_.options.timePasses)
      progress_.print(reports_.timeTable(std::chrono::duration<double>(Clock::now() - start_).count()));
    return ExitStatus::Done;
  }

  void begin(std::string_view preamble, std::size_t functions) override {
    progress_.begin(functions);
    output_.write(preamble);
    noteRead(input_.text().size());
  }

  /// Keeps a large input from adding to the memory of the functions being worked on.
  void noteRead(std::size_t bytes) override {
    constexpr std::size_t kMostResident = std::size_t{3} << 20;
    if (unreleased_.fetch_add(bytes) + bytes < kMostResident)
      return;
    unreleased_ = 0;
    input_.dropPages();
  }

  void take(const FunctionResult& result) override {
    progress_.print(result.log);
    for (const Diagnostic& warning : result.warnings)
      report(warning);
    output_.write(result.text);
    if (page_)
      page_->write(result.report);
    reports_.add(result);
    progress_.advance();
  }

private:
  using Clock = std::chrono::steady_clock;

  void report(const Diagnostic& diagnostic) {
    const bool colours =
        llvm::sys::Process::StandardErrHasColors() && !llvm::sys::Process::GetEnv("NO_COLOR");
    progress_.print(formatter_.format(diagnostic, colours));
  }

  const Invocation& invocation_;
  const Clock::time_point start_ = Clock::now();
  InputFile input_;
  OutputFile output_;
  std::optional<OutputFile> statsJson_, page_;
  DiagnosticFormatter formatter_;
  Reports reports_;
  Progress progress_;
  std::atomic<std::size_t> unreleased_ = 0;
};

ExitStatus complain(ExitStatus status, const std::string& message) {
  std::fprintf(stderr, "mcrewrite: %serror: %s\n", status == ExitStatus::InternalError ? "internal " : "",
               message.c_str());
  return status;
}

ExitStatus run(std::span<const char* const> words) {
  try {
    const Invocation invocation = parseCommandLine(words, allBackends());
    if (!invocation.answer.empty()) {
      OutputFile output("-");
      output.write(invocation.answer);
      output.commit();
      return ExitStatus::Done;
    }
    if (words.empty() && llvm::sys::Process::StandardInIsUserInput())
      throw UsageError{"no input file; 'mcrewrite -help' lists the options"};
    return Run(invocation).finish();
  } catch (const UsageError& error) {
    return complain(ExitStatus::BadUsage, error.message);
  } catch (const FileError& error) {
    return complain(ExitStatus::BadInput, error.message);
  } catch (const std::bad_alloc&) {
    return complain(ExitStatus::BadInput, "out of memory");
  } catch (const std::exception& error) {
    return complain(ExitStatus::InternalError, error.what());
  }
}

} // namespace
} // namespace mcr

int main(int argc, char** argv) {
  // A closed pipe and a limit on file size become errors of `write`, which get a message and a clean-up.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // A file that is opened later must not land on a closed standard descriptor.
  (void)llvm::sys::Process::FixupStandardFileDescriptors();
  return static_cast<int>(mcr::run({argv + std::min(argc, 1), argv + argc}));
}
