#include "InputFile.h"

#include <llvm/ADT/ScopeExit.h>

#include <sys/mman.h>
#include <unistd.h>

namespace mcr {
namespace {

namespace fs = llvm::sys::fs;

/// Positions in the input have 32 bits.
constexpr std::uint64_t kLargestInput = std::uint64_t{2} << 30;
constexpr const char* kTooLarge = "it is larger than the limit of 2 GiB";
constexpr std::size_t kReadBytes = std::size_t{128} << 10;

} // namespace

InputFile::InputFile(const std::string& path) : name(path == "-" ? "<stdin>" : path) {
  llvm::Expected<fs::file_t> file = path == "-" ? fs::getStdinHandle() : fs::openNativeFileForRead(path);
  if (!file)
    fail(llvm::toString(file.takeError()));
  const llvm::scope_exit close([&] {
    if (path != "-")
      ::close(*file);
  });
  fs::file_status status;
  if (fs::status(*file, status) || !fs::is_regular_file(status) || status.getSize() == 0 ||
      ::lseek(*file, 0, SEEK_CUR) != 0) {
    readStream(*file);
    return;
  }
  if (status.getSize() > kLargestInput)
    fail(kTooLarge);
  auto buffer = llvm::MemoryBuffer::getOpenFile(*file, name, status.getSize());
  if (!buffer)
    fail(buffer.getError().message());
  mapped_ = std::move(*buffer);
}

void InputFile::dropPages() const {
  if (mapped_ && mapped_->getBufferKind() == llvm::MemoryBuffer::MemoryBuffer_MMap)
    ::madvise(const_cast<char*>(mapped_->getBufferStart()), mapped_->getBufferSize(), MADV_DONTNEED);
}

void InputFile::readStream(fs::file_t file) {
  std::string chunk(kReadBytes, '\0');
  for (;;) {
    llvm::Expected<std::size_t> count = fs::readNativeFile(file, {chunk.data(), chunk.size()});
    if (!count)
      fail(llvm::toString(count.takeError()));
    const std::string_view got(chunk.data(), *count);
    read_ += got;
    if (read_.size() > kLargestInput)
      fail(kTooLarge);
    // The parser refuses a zero byte, so there is no point in waiting for the end of a binary stream.
    if (got.empty() || got.find('\0') != std::string_view::npos)
      return;
  }
}

void InputFile::fail(const std::string& cause) const {
  throw FileError{"cannot read '" + name + "': " + cause};
}

} // namespace mcr
