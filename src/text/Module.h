// A MIR file split into its documents. This is the only serial part of reading, so it looks at little.
#pragma once

#include "ir/Declaration.h"
#include "ir/Location.h"

#include <memory>
#include <string_view>
#include <vector>

namespace mcr {

class EmbeddedIr;
struct IrFunction;

/// One function's document, not yet parsed.
struct FunctionSource {
  std::string_view name;                ///< Without quotes or escapes, as `EmbeddedIr` knows it.
  SourcePos where = SourcePos::Unknown; ///< Of the name.
  Declaration declaration;
  std::string_view text;          ///< Without the `---` and `...` lines.
  const IrFunction* ir = nullptr; ///< Null if the file has no IR.
};

/// Never changes once built, so workers share it.
class Module {
public:
  /// `input` must outlive the module, and a zero byte must follow it, as in a `std::string` or a
  /// `MemoryBuffer`. Throws `InputError`.
  explicit Module(std::string_view input);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module();

  /// The integer value of an entry of `!llvm.module.flags`, such as `PIC Level`.
  std::optional<std::int64_t> flag(std::string_view name) const;
  /// The index in `functions` of the one that a `Global` operand's text (`@f`, `@"a b"`) names, if it has
  /// no offset.
  std::optional<std::size_t> functionNamedBy(std::string_view operand) const;
  /// Null if the file has none.
  const EmbeddedIr* ir() const;

  std::string_view input;
  /// The IR document, to be written before the functions; empty if the file has none.
  std::string_view preamble;
  std::string_view triple; ///< Empty if the file gives none.
  SourcePos tripleWhere = SourcePos::Unknown;
  std::vector<FunctionSource> functions;

private:
  struct Storage;
  std::unique_ptr<Storage> storage_;
};

} // namespace mcr
