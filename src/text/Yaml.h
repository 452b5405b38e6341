// A function's YAML document as a tree that says nothing about how it was written.
#pragma once

#include "ir/Arena.h"
#include "text/Cursor.h"

#include <optional>

namespace mcr {

struct YamlNode {
  /// A key with no value has an empty, unquoted scalar.
  enum class Kind : std::uint8_t { Scalar, Mapping, Sequence };

  bool isScalar() const { return kind == Kind::Scalar; }
  std::span<const YamlNode> children() const { return {firstChild, numChildren}; }

  // Each of these refuses a node of another type.
  std::string_view text() const;
  Cursor cursor() const { return {text(), where}; }
  bool boolean() const;
  std::uint64_t unsignedInteger(std::uint64_t max = UINT32_MAX) const;
  std::int64_t signedInteger(unsigned bits = 64) const;
  /// A power of two; 0 stands for 1.
  std::uint64_t alignment() const;
  /// The position of the text among `choices`.
  std::size_t oneOf(std::span<const std::string_view> choices) const;
  std::span<const YamlNode> items() const;
  std::span<const YamlNode> entries() const;

  std::string_view key;   ///< Set on a mapping's entries.
  std::string_view value; ///< A scalar's, without quotes or escapes. A body keeps its indent.
  const YamlNode* firstChild = nullptr;
  std::uint32_t numChildren = 0;
  SourcePos keyWhere = SourcePos::Unknown, where = SourcePos::Unknown;
  Kind kind = Kind::Scalar;
  bool isQuoted = false;
};

/// An entry of `registers:` that has no more than a number and a class.
struct RegisterRow {
  std::string_view regClass;
  std::uint32_t number;
  SourcePos where;
};

struct YamlDocument {
  YamlNode root;
  /// In a large file, `registers:` is a quarter of the text. Its plain entries may come as rows here, and
  /// the list itself then holds only the others, whose places among the rows follow from their positions.
  std::vector<RegisterRow> registerRows;
};

/// `text` starts at `where` in the input. The tree lives in `arena`.
YamlDocument readYaml(std::string_view text, SourcePos where, Arena& arena);

/// The part of `readYaml` that takes the layout llc prints, many times faster than the library. It gives up
/// on everything else, errors included.
std::optional<YamlDocument> readLlcLayout(std::string_view text, SourcePos where, Arena& arena);
/// The part that takes any YAML.
YamlDocument readAnyYaml(std::string_view text, SourcePos where, Arena& arena);

/// A scalar as YAML that reads back the same.
std::string spellScalar(std::string_view value, bool quoted);

} // namespace mcr
