#include "driver/Diagnostic.h"

#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>

namespace mcr {
namespace {

/// How much of a line is shown on each side of the caret, and how much of a message.
constexpr std::size_t kContext = 160, kLongestMessage = 4000;

/// Keeps the input's bytes from steering the terminal. The length stays, and with it the caret's place.
std::string harmless(std::string_view text) {
  std::string result(text);
  const auto* bytes = reinterpret_cast<const llvm::UTF8*>(text.data());
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (bytes[at] >= 0x80 && llvm::isLegalUTF8Sequence(bytes + at, bytes + text.size()) != 0)
      at += llvm::getNumBytesForUTF8(bytes[at]) - 1;
    else if (bytes[at] >= 0x7f || (bytes[at] < ' ' && text[at] != '\t' && text[at] != '\n'))
      result[at] = '?';
  }
  return result;
}

struct Excerpt {
  std::string text;
  std::size_t caret;
};

Excerpt excerpt(std::string_view fromLineStart, std::size_t column) {
  std::string_view line = fromLineStart.substr(0, fromLineStart.find('\n'));
  if (line.ends_with('\r'))
    line.remove_suffix(1);
  column = std::min(column, line.size());
  const std::size_t first = column - std::min(column, kContext);
  const std::string_view shown = line.substr(first, column - first + kContext);
  const std::string before = first > 0 ? "..." : "";
  return {before + harmless(shown) + (first + shown.size() < line.size() ? "..." : ""),
          before.size() + column - first};
}

} // namespace

DiagnosticFormatter::DiagnosticFormatter(std::string_view fileName, std::string_view input)
    : fileName_(fileName), input_(input), sources_(std::make_unique<llvm::SourceMgr>()) {
  sources_->AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(input, fileName, false), {});
}

DiagnosticFormatter::~DiagnosticFormatter() = default;

std::string DiagnosticFormatter::format(const Diagnostic& diagnostic, bool colours) const {
  const std::size_t offset = diagnostic.where == SourcePos::Unknown
                                 ? 0
                                 : std::min<std::size_t>(index(diagnostic.where), input_.size());
  const llvm::SMLoc place = llvm::SMLoc::getFromPointer(input_.data() + offset);
  const std::size_t lineStart = input_.substr(0, offset).rfind('\n') + 1;
  const Excerpt shown = excerpt(input_.substr(lineStart), offset - lineStart);

  std::string result;
  llvm::raw_string_ostream out(result);
  out.enable_colors(colours);
  const bool isWarning = diagnostic.kind == Diagnostic::Kind::Warning;
  out.changeColor(llvm::raw_ostream::SAVEDCOLOR, true)
      << fileName_ << ':' << sources_->FindLineNumber(place) << ':' << offset - lineStart + 1 << ": ";
  out.changeColor(isWarning ? llvm::raw_ostream::MAGENTA : llvm::raw_ostream::RED, true);
  if (diagnostic.kind == Diagnostic::Kind::InternalError)
    out << "internal ";
  out << (isWarning ? "warning: " : "error: ");
  out.resetColor() << harmless(std::string_view(diagnostic.message).substr(0, kLongestMessage)) << '\n'
                   << shown.text << '\n';
  for (const char before : std::string_view(shown.text).substr(0, shown.caret))
    if ((before & 0xc0) != 0x80) // The later bytes of a UTF-8 character take no room.
      out << (before == '\t' ? '\t' : ' ');
  out.changeColor(llvm::raw_ostream::GREEN, true) << '^';
  out.resetColor() << '\n';
  return result;
}

} // namespace mcr
