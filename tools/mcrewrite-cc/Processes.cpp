#include "Processes.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

#include <atomic>
#include <csignal>
#include <unistd.h>

namespace mcr::cc {
namespace {

namespace fs = llvm::sys::fs;

// A signal handler can reach nothing but globals.
std::atomic<int> pendingSignal = 0;
std::atomic<pid_t> runningChild = 0;

void forwardSignal(int number) {
  pendingSignal = number;
  if (const pid_t child = runningChild; child > 0)
    ::kill(child, number);
}

std::optional<llvm::StringRef> redirection(const std::string& path) {
  return path.empty() ? std::nullopt : std::optional<llvm::StringRef>(path);
}

} // namespace

void catchSignals() {
  for (const int number : {SIGHUP, SIGINT, SIGTERM, SIGPIPE}) {
    struct sigaction action{};
    if (::sigaction(number, nullptr, &action) != 0 || action.sa_handler == SIG_IGN)
      continue;
    action.sa_handler = forwardSignal;
    ::sigaction(number, &action, nullptr);
  }
}

void throwIfInterrupted() {
  if (pendingSignal != 0)
    throw Interrupted{pendingSignal};
}

int run(const Command& command, const Streams& streams, const std::string& tmpdir) {
  const std::string setting = "TMPDIR=" + tmpdir;
  std::vector<llvm::StringRef> environment;
  for (char** entry = environ; *entry != nullptr; ++entry)
    if (tmpdir.empty() || !llvm::StringRef(*entry).starts_with("TMPDIR="))
      environment.emplace_back(*entry);
  if (!tmpdir.empty())
    environment.emplace_back(setting);
  // Redirection does not truncate.
  for (const std::string& path : {streams.output, streams.errors})
    if (!path.empty())
      (void)fs::remove(path);

  throwIfInterrupted();
  std::string error;
  bool failedToStart = false;
  const llvm::sys::ProcessInfo child = llvm::sys::ExecuteNoWait(
      command[0], std::vector<llvm::StringRef>(command.begin(), command.end()), environment,
      {redirection(streams.input), redirection(streams.output), redirection(streams.errors)}, 0, &error,
      &failedToStart);
  if (failedToStart)
    throw Fatal{"cannot run '" + command[0] + "': " + error};
  runningChild = child.Pid;
  const int status = llvm::sys::Wait(child, std::nullopt, &error).ReturnCode;
  runningChild = 0;
  throwIfInterrupted();
  if (status < 0 && streams.errors.empty())
    llvm::errs() << command[0] << ": " << error << '\n';
  return status < 0 ? 1 : status;
}

void execute(const Command& command) {
  throwIfInterrupted();
  std::vector<char*> words;
  for (const std::string& word : command)
    words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  ::execv(words[0], words.data());
  throw Fatal{"cannot run '" + command[0] + "': " + llvm::errnoAsErrorCode().message()};
}

std::unique_ptr<llvm::MemoryBuffer> readFile(const std::string& path) {
  auto buffer = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!buffer)
    throw Fatal{"cannot read '" + path + "': " + buffer.getError().message()};
  return std::move(*buffer);
}

std::string textOf(const std::string& path) { return readFile(path)->getBuffer().str(); }

void removeOutput(const std::string& path) {
  if (path != "-" && fs::is_regular_file(path) && !fs::is_symlink_file(path))
    (void)fs::remove(path);
}

void copyFile(const std::string& from, const std::string& to) { writeFile(to, readFile(from)->getBuffer()); }

void writeFile(const std::string& to, std::string_view contents) {
  // A new file, so that hard links to the old one, which ccache may have made, keep their contents.
  removeOutput(to);
  std::error_code error;
  llvm::raw_fd_ostream out(to, error);
  if (!error) {
    (out << contents).flush();
    error = out.error();
    out.clear_error();
  }
  if (error) {
    removeOutput(to);
    throw Fatal{"cannot write '" + to + "': " + error.message()};
  }
}

Scratch::Scratch() {
  llvm::SmallString<128> path;
  if (const std::error_code error = fs::createUniqueDirectory("mcrewrite-cc", path))
    throw Fatal{"cannot make a temporary folder: " + error.message()};
  folder_ = path.str();
}

Scratch::~Scratch() { (void)fs::remove_directories(folder_); }

} // namespace mcr::cc
