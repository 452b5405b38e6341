#include "text/Fields.h"

#include "ir/Error.h"
#include "text/Suggest.h"

#include <llvm/ADT/STLExtras.h>

namespace mcr {

Fields::Fields(const YamlNode& mapping)
    : where_(mapping.where), entries_(mapping.entries()), taken_(entries_.size()) {}

const YamlNode* Fields::find(std::string_view key) {
  asked_.push_back(key);
  // Keys are mostly asked for in the order in which they stand.
  std::size_t at = next_;
  for (std::size_t tries = entries_.size(); tries != 0; --tries, ++at) {
    if (at == entries_.size())
      at = 0;
    if (entries_[at].key == key) {
      taken_[at] = true;
      next_ = at + 1;
      return &entries_[at];
    }
  }
  return nullptr;
}

const YamlNode& Fields::require(std::string_view key) {
  if (const YamlNode* node = find(key))
    return *node;
  for (const YamlNode& entry : entries_) {
    Suggestion suggestion(entry.key);
    suggestion.consider(key);
    if (suggestion.found())
      refuse(entry.keyWhere, "unknown key " + quote(entry.key) + suggestion.hint());
  }
  refuse(where_, "the key " + quote(key) + " is missing");
}

std::optional<bool> Fields::optionalFlag(std::string_view key) {
  const YamlNode* node = find(key);
  return node != nullptr ? std::optional(node->boolean()) : std::nullopt;
}

std::uint64_t Fields::unsignedInteger(std::string_view key, std::uint64_t max) {
  const YamlNode* node = find(key);
  return node != nullptr ? node->unsignedInteger(max) : 0;
}

std::int64_t Fields::signedInteger(std::string_view key, unsigned bits) {
  const YamlNode* node = find(key);
  return node != nullptr ? node->signedInteger(bits) : 0;
}

std::uint64_t Fields::alignment(std::string_view key) {
  const YamlNode* node = find(key);
  return node != nullptr ? node->alignment() : 1;
}

std::span<const YamlNode> Fields::items(std::string_view key) {
  const YamlNode* node = find(key);
  return node != nullptr ? node->items() : std::span<const YamlNode>();
}

const YamlNode* Fields::nonEmpty(std::string_view key) {
  const YamlNode* node = find(key);
  return node != nullptr && !node->text().empty() ? node : nullptr;
}

void Fields::finish(std::vector<YamlNode>* unknown) {
  for (std::size_t at = 0; at < entries_.size(); ++at) {
    if (taken_[at])
      continue;
    const YamlNode& entry = entries_[at];
    if (llvm::is_contained(asked_, entry.key))
      refuse(entry.keyWhere, "the key " + quote(entry.key) + " is given twice");
    if (entry.key.starts_with("bb."))
      refuse(entry.keyWhere, "blocks must be indented under 'body: |'");
    const Suggestion suggestion = Suggestion(entry.key).among(asked_);
    if (unknown == nullptr || suggestion.found() || !isWord(entry.key))
      refuse(entry.keyWhere, "unknown key " + quote(entry.key) + suggestion.hint());
    unknown->push_back(entry);
  }
}

} // namespace mcr
