// An index of the LLVM IR at the top of a file. The IR is not parsed and is printed as it came: this finds
// only its names, the triple and the functions' headers, and steps over function bodies.
#pragma once

#include "ir/Arena.h"
#include "ir/Declaration.h"
#include "text/Cursor.h"
#include "text/NumberMap.h"

#include <llvm/ADT/StringMap.h>

namespace mcr {

struct IrFunction {
  Declaration declaration;
  std::string_view body; ///< Between its braces.
};

class EmbeddedIr {
public:
  EmbeddedIr(std::string_view text, SourcePos where);

  // Names come without escapes.
  bool hasGlobal(std::string_view name) const { return globals_.contains(name); }
  const IrFunction* function(std::string_view name) const;
  std::vector<std::string_view> globalNames() const;
  /// What follows `!N = ` or `!N = distinct `, to the end of the IR; empty if there is no such node.
  std::string_view metadata(std::uint32_t number) const;
  std::optional<std::int64_t> moduleFlag(std::string_view name) const;

  std::string_view triple;
  SourcePos tripleWhere = SourcePos::Unknown;

private:
  /// An attribute, or a reference to a group if its name is `#`.
  using Attributes = std::vector<Attribute>;

  void readEntity(Cursor& in);
  void readMetadata(Cursor& in);
  void readFunction(Cursor& in, bool isDefinition);
  void expandAttributeGroups();

  std::string_view text_;
  Arena arena_;
  /// Each gives its index in `functions_`, or `NumberMap::kAbsent`.
  llvm::StringMap<std::uint32_t> globals_;
  std::vector<IrFunction> functions_;
  llvm::StringMap<Attributes> groups_;
  NumberMap metadata_;
  std::string_view moduleFlags_;
};

/// An IR name with its `\5C` escapes decoded. The result may lie in `storage`.
std::string_view unescapeName(std::string_view name, std::string& storage);

} // namespace mcr
