#include "OutputFile.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/Path.h>

#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

namespace mcr {
namespace {

namespace fs = llvm::sys::fs;

constexpr std::size_t kChunk = std::size_t{128} << 10;
constexpr std::size_t kMostHeldInMemory = std::size_t{4} << 20;
constexpr int kMostLinks = 40;

/// The file that writing to `path` would create or change.
std::string followLinks(std::string path) {
  std::string target(PATH_MAX, '\0');
  for (int depth = 0; depth < kMostLinks; ++depth) {
    const ssize_t length = ::readlink(path.c_str(), target.data(), target.size());
    if (length <= 0)
      break;
    path = (target[0] == '/' ? "" : path.substr(0, path.rfind('/') + 1)) + target.substr(0, length);
  }
  return path;
}

/// `/dev/stdout` and its like stand for an open descriptor, whatever file is behind it.
bool namesDescriptor(const std::string& path) {
  return (path.starts_with("/dev/") || path.starts_with("/proc/")) && fs::is_symlink_file(path);
}

/// A temporary file that is removed if a signal ends the process.
llvm::ErrorOr<fs::TempFile> createTemporary(const std::string& folder, unsigned mode) {
  // LLVM's handlers would also take over signals that the process was told to ignore, as under nohup.
  std::vector<int> ignored;
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGXFSZ})
    if (struct sigaction action{}; ::sigaction(number, nullptr, &action) == 0 && action.sa_handler == SIG_IGN)
      ignored.push_back(number);
  llvm::Expected<fs::TempFile> file = fs::TempFile::create(folder + ".mcrewrite-%%%%%%%%", mode);
  for (const int number : ignored)
    std::signal(number, SIG_IGN);
  return llvm::expectedToErrorOr(std::move(file));
}

} // namespace

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  if (path_ == "-" || namesDescriptor(path_))
    return;
  fs::file_status status;
  if (const std::error_code error = fs::status(path_, status); error != std::errc::no_such_file_or_directory)
    check(error);
  if (fs::is_directory(status))
    check(std::make_error_code(std::errc::is_a_directory));
  if (fs::exists(status))
    check(fs::access(path_, fs::AccessMode::Write));
  if (!fs::exists(status) || fs::is_regular_file(status))
    prepareReplacement(status);
}

OutputFile::~OutputFile() {
  if (temporary_)
    llvm::consumeError(temporary_->discard());
}

void OutputFile::prepareReplacement(const fs::file_status& old) {
  const std::string file = followLinks(path_);
  llvm::ErrorOr<fs::TempFile> temporary =
      createTemporary(file.substr(0, file.rfind('/') + 1), fs::all_read | fs::all_write);
  // A file that may be written in a folder that may not can only be overwritten in place.
  if (!temporary && fs::exists(old) && temporary.getError() == std::errc::permission_denied)
    return;
  check(temporary.getError());
  temporary_ = std::move(*temporary);
  replaced_ = file;
  if (fs::exists(old))
    (void)fs::setPermissions(temporary_->FD, old.permissions()); // Some file systems have none.
}

void OutputFile::write(std::string_view text) {
  if (pending_.size() + text.size() <= (temporary_ ? kChunk : kMostHeldInMemory)) {
    pending_ += text;
    return;
  }
  store(text);
}

/// Moves the pending text, and `text` after it, to the temporary file.
void OutputFile::store(std::string_view text) {
  if (!temporary_) {
    llvm::SmallString<128> folder;
    llvm::sys::path::system_temp_directory(true, folder);
    llvm::ErrorOr<fs::TempFile> spool =
        createTemporary(std::string(folder) + "/", fs::owner_read | fs::owner_write);
    if (!spool) {
      pending_ += text;
      return;
    }
    temporary_ = std::move(*spool);
  }
  writeAll(temporary_->FD, pending_);
  writeAll(temporary_->FD, text);
  pending_.clear();
}

void OutputFile::commit() {
  if (replaced_.empty()) {
    copyToDestination();
    return;
  }
  store({});
  llvm::Error error = temporary_->keep(replaced_);
  temporary_.reset();
  check(llvm::errorToErrorCode(std::move(error)));
}

void OutputFile::copyToDestination() {
  const int flags = O_WRONLY | O_CLOEXEC | (namesDescriptor(path_) ? O_APPEND : O_TRUNC);
  const int descriptor = path_ == "-" ? STDOUT_FILENO : ::open(path_.c_str(), flags);
  if (descriptor < 0)
    check(llvm::errnoAsErrorCode());
  std::string chunk(temporary_ ? kChunk : 0, '\0');
  for (std::uint64_t offset = 0; temporary_;) {
    const llvm::ErrorOr<std::size_t> count = llvm::expectedToErrorOr(
        fs::readNativeFileSlice(temporary_->FD, {chunk.data(), chunk.size()}, offset));
    check(count.getError());
    if (*count == 0)
      break;
    writeAll(descriptor, {chunk.data(), *count});
    offset += *count;
  }
  writeAll(descriptor, pending_);
  if (path_ != "-" && ::close(descriptor) != 0)
    check(llvm::errnoAsErrorCode());
}

void OutputFile::writeAll(int descriptor, std::string_view text) const {
  while (!text.empty()) {
    const ssize_t count = llvm::sys::RetryAfterSignal(-1, ::write, descriptor, text.data(), text.size());
    if (count >= 0)
      text.remove_prefix(count);
    else if (pollfd wanted{descriptor, POLLOUT, 0}; errno == EAGAIN)
      ::poll(&wanted, 1, -1);
    else
      check(llvm::errnoAsErrorCode());
  }
}

void OutputFile::check(std::error_code error) const {
  if (error)
    throw FileError{"cannot write " + (path_ == "-" ? "to standard output" : "'" + path_ + "'") + ": " +
                    error.message()};
}

} // namespace mcr
