#pragma once

#include "FileError.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

namespace mcr {

class InputFile {
public:
  /// `-` is standard input. Throws `FileError`.
  explicit InputFile(const std::string& path);

  /// A zero byte follows it.
  std::string_view text() const { return mapped_ ? std::string_view(mapped_->getBuffer()) : read_; }
  /// Takes a mapped file's pages out of the process until they are read again. The text stays valid.
  void dropPages() const;
  const std::string name;

private:
  void readStream(llvm::sys::fs::file_t file);
  [[noreturn]] void fail(const std::string& cause) const;

  std::unique_ptr<llvm::MemoryBuffer> mapped_;
  std::string read_;
};

} // namespace mcr
