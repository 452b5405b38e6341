#pragma once

#include "ir/Location.h"

#include <memory>
#include <string>
#include <string_view>

namespace llvm {
class SourceMgr;
}

namespace mcr {

struct Diagnostic {
  enum class Kind : std::uint8_t { Warning, Error, InternalError };

  Kind kind;
  SourcePos where;
  std::string message;
};

/// Spells diagnostics as `FILE:LINE:COL: error: MESSAGE`, followed by the line and a caret.
class DiagnosticFormatter {
public:
  DiagnosticFormatter(std::string_view fileName, std::string_view input);
  ~DiagnosticFormatter();

  std::string format(const Diagnostic& diagnostic, bool colours = false) const;

private:
  std::string_view fileName_, input_;
  std::unique_ptr<llvm::SourceMgr> sources_;
};

} // namespace mcr
