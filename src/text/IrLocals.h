#pragma once

#include "text/EmbeddedIr.h"

namespace mcr {

/// The values and blocks of one IR function, as far as they can be told without parsing it. In doubt it
/// answers `Unknown`, which callers accept.
class IrLocals {
public:
  enum class Kind : std::uint8_t { Missing, Unknown, Block, Value, NonPointer };

  explicit IrLocals(const IrFunction& function);

  /// `name` has no sigil or quotes.
  Kind find(std::string_view name);
  Kind find(std::uint32_t number) const;

private:
  void indexParameters(std::string_view parameters);
  void indexLine(const char* at, const char* end);
  void add(std::string_view name, const char* definition);
  void indexEveryWord();
  Kind classify(std::uint32_t definition) const;

  /// From the parameters to the end of the body.
  std::string_view text_;
  /// Both give the offset of what defines the name: a label's colon, a parameter's type or an opcode.
  NumberMap numbered_;
  llvm::DenseMap<llvm::StringRef, std::uint32_t> named_;
  /// Unnamed things take numbers that need not be written, but there cannot be more of them than this.
  std::size_t maxImplicit_ = 2;
  bool hasEveryWord_ = false;
};

} // namespace mcr
