#pragma once

#include "text/Yaml.h"

#include <llvm/ADT/SmallVector.h>

namespace mcr {

/// Hands out a mapping's entries by key, and knows afterwards which ones nobody asked for.
class Fields {
public:
  explicit Fields(const YamlNode& mapping);

  const YamlNode* find(std::string_view key);
  const YamlNode& require(std::string_view key);

  // These give the default for a missing key.
  std::optional<bool> optionalFlag(std::string_view key);
  bool flag(std::string_view key) { return optionalFlag(key).value_or(false); }
  std::uint64_t unsignedInteger(std::string_view key, std::uint64_t max = UINT32_MAX);
  std::int64_t signedInteger(std::string_view key, unsigned bits = 64);
  std::uint64_t alignment(std::string_view key);
  std::span<const YamlNode> items(std::string_view key);
  /// Null also for an empty value.
  const YamlNode* nonEmpty(std::string_view key);

  /// Refuses the entries that are left.
  void finish() { finish(nullptr); }
  /// Adds them to `unknown` instead, unless they repeat a key or look like a misspelling of one.
  void finish(std::vector<YamlNode>* unknown);

private:
  SourcePos where_;
  std::span<const YamlNode> entries_;
  llvm::SmallVector<bool, 48> taken_;
  llvm::SmallVector<std::string_view, 48> asked_;
  std::size_t next_ = 0;
};

} // namespace mcr
