// Writing an output so that a failed run leaves no trace.
#pragma once

#include "FileError.h"

#include <llvm/Support/FileSystem.h>

#include <optional>

namespace mcr {

/// Nothing reaches the destination before `commit`. A regular file is written beside its place and renamed.
/// Text for a pipe or a device is held back: in memory at first, then in a temporary file.
class OutputFile {
public:
  /// `-` is standard output. All methods throw `FileError`.
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view text);
  void commit();

private:
  void prepareReplacement(const llvm::sys::fs::file_status& old);
  void store(std::string_view text);
  void copyToDestination();
  void writeAll(int descriptor, std::string_view text) const;
  void check(std::error_code error) const;

  std::string path_;
  std::string replaced_; ///< The file that `temporary_` is to become; empty if it is only to be copied.
  std::optional<llvm::sys::fs::TempFile> temporary_;
  std::string pending_;
};

} // namespace mcr
