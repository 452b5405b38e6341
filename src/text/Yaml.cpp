#include "text/Yaml.h"

#include "ir/Error.h"
#include "text/Suggest.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/YAMLParser.h>

#include <algorithm>
#include <bit>

namespace mcr {
namespace {

namespace yaml = llvm::yaml;

/// Copies the library's nodes, which can be visited only once.
class TreeBuilder {
public:
  TreeBuilder(std::string_view text, SourcePos where, Arena& arena)
      : text_(text), where_(where), arena_(arena) {}

  YamlNode build() {
    llvm::SourceMgr sources;
    sources.setDiagHandler(noteError, this);
    yaml::Stream stream(llvm::StringRef(text_), sources);
    yaml::Document& document = *stream.begin();
    const YamlNode root = convert(document.getRoot(), {}, 0);
    const bool hasMore = document.skip();
    checkErrors();
    if (hasMore)
      refuse(root.where, "a later line is indented less than this first key");
    return root;
  }

private:
  static constexpr unsigned kMaxDepth = 32;

  static void noteError(const llvm::SMDiagnostic& diagnostic, void* context) {
    auto& self = *static_cast<TreeBuilder*>(context);
    if (!self.error_)
      self.error_ = {self.positionOf(diagnostic.getLoc()), "invalid YAML: " + diagnostic.getMessage().str()};
  }

  void checkErrors() const {
    if (error_)
      refuse(error_->where, error_->message);
  }

  SourcePos positionOf(llvm::SMLoc location) const {
    const std::ptrdiff_t offset = location.isValid() ? location.getPointer() - text_.data() : 0;
    return static_cast<SourcePos>(index(where_) + std::clamp<std::ptrdiff_t>(offset, 0, std::ssize(text_)));
  }

  /// With the terminator that a `Cursor` needs.
  std::string_view keep(llvm::StringRef value) {
    const std::span<char> copy = arena_.allocate<char>(value.size() + 1);
    *std::ranges::copy(value, copy.begin()).out = '\n';
    return {copy.data(), value.size()};
  }

  YamlNode convert(yaml::Node* from, const YamlNode& key, unsigned depth) {
    checkErrors();
    YamlNode node{.key = key.value, .keyWhere = key.where, .where = depth == 0 ? where_ : key.where};
    if (from == nullptr || llvm::isa<yaml::NullNode>(from))
      return node;
    node.where = positionOf(from->getSourceRange().Start);
    if (depth > kMaxDepth)
      refuse(node.where, "the YAML is nested more than " + std::to_string(kMaxDepth) + " deep");
    if (auto* scalar = llvm::dyn_cast<yaml::ScalarNode>(from))
      convertScalar(*scalar, node);
    else if (auto* block = llvm::dyn_cast<yaml::BlockScalarNode>(from))
      convertBlock(*block, node);
    else
      convertCollection(*from, node, depth + 1);
    return node;
  }

  void convertScalar(yaml::ScalarNode& from, YamlNode& node) {
    llvm::SmallString<64> storage;
    node.value = keep(from.getValue(storage));
    node.isQuoted = from.getRawValue().starts_with("'") || from.getRawValue().starts_with("\"");
    if (node.isQuoted)
      node.where = static_cast<SourcePos>(index(node.where) + 1);
  }

  void convertBlock(yaml::BlockScalarNode& from, YamlNode& node) {
    // The body is read where it lies, so that its positions are exact.
    const llvm::SMRange range = from.getSourceRange();
    node.value = node.key == "body" ? std::string_view(range.Start.getPointer(), range.End.getPointer())
                                    : keep(from.getValue().rtrim());
    node.isQuoted = true;
  }

  void convertCollection(yaml::Node& from, YamlNode& node, unsigned depth) {
    std::vector<YamlNode> children;
    if (auto* mapping = llvm::dyn_cast<yaml::MappingNode>(&from)) {
      node.kind = YamlNode::Kind::Mapping;
      for (yaml::KeyValueNode& entry : *mapping) {
        const YamlNode key = convert(entry.getKey(), {.where = node.where}, depth);
        if (key.value.empty())
          refuse(key.where, "expected a key");
        children.push_back(convert(entry.getValue(), key, depth));
      }
    } else if (auto* sequence = llvm::dyn_cast<yaml::SequenceNode>(&from)) {
      node.kind = YamlNode::Kind::Sequence;
      for (yaml::Node& item : *sequence)
        children.push_back(convert(&item, {.where = node.where}, depth));
    } else {
      refuse(node.key.empty() ? node.where : node.keyWhere, "YAML aliases are not supported");
    }
    node.firstChild = arena_.copy<YamlNode>(children).data();
    node.numChildren = children.size();
  }

  std::string_view text_;
  SourcePos where_;
  Arena& arena_;
  std::optional<InputError> error_;
};

[[noreturn]] void refuseType(const YamlNode& node, std::string_view what) {
  refuse(node.where, "expected " + std::string(what) + (node.key.empty() ? "" : " for " + quote(node.key)) +
                         (node.value.empty() ? "" : ", found " + quote(node.value)));
}

std::span<const YamlNode> childrenOf(const YamlNode& node, YamlNode::Kind kind, std::string_view what) {
  const bool isNull = node.isScalar() && (node.value.empty() || node.value == "~" || node.value == "null");
  if (node.kind != kind && !isNull)
    refuseType(node, what);
  return node.children();
}

} // namespace

YamlDocument readAnyYaml(std::string_view text, SourcePos where, Arena& arena) {
  // The library would blame whatever follows such a character.
  const auto stray = std::ranges::find_if(text, [](unsigned char c) { return c < ' ' && !llvm::isSpace(c); });
  if (stray != text.end())
    refuse(static_cast<SourcePos>(index(where) + (stray - text.begin())),
           "the control character " + quote({stray, stray + 1}) + " cannot be in MIR");
  return {.root = TreeBuilder(text, where, arena).build()};
}

YamlDocument readYaml(std::string_view text, SourcePos where, Arena& arena) {
  if (std::optional<YamlDocument> document = readLlcLayout(text, where, arena))
    return std::move(*document);
  return readAnyYaml(text, where, arena);
}

std::string spellScalar(std::string_view value, bool quoted) {
  if (!std::ranges::all_of(value, llvm::isPrint)) {
    // Only double quotes take any byte. The library's escapes would drop what is not UTF-8.
    std::string result = "\"";
    for (const char c : value)
      result += llvm::isASCII(c) ? yaml::escape({&c, 1}) : std::string(1, c);
    return result + '"';
  }
  if (!quoted)
    return std::string(value);
  std::string result = "'";
  for (const char c : value)
    result.append(c == '\'' ? 2 : 1, c);
  return result + "'";
}

std::string_view YamlNode::text() const {
  if (!isScalar())
    refuseType(*this, "a single value");
  return value.data() != nullptr ? value : "";
}

bool YamlNode::boolean() const {
  const std::optional<bool> result = yaml::parseBool(text());
  if (!result)
    refuseType(*this, "true or false");
  return *result;
}

std::uint64_t YamlNode::unsignedInteger(std::uint64_t max) const {
  Cursor in = cursor();
  const std::uint64_t result = in.unsignedInteger("a number", max);
  in.expectEnd("the number");
  return result;
}

std::int64_t YamlNode::signedInteger(unsigned bits) const {
  Cursor in = cursor();
  const std::int64_t result = in.signedInteger("a number", bits);
  in.expectEnd("the number");
  return result;
}

std::uint64_t YamlNode::alignment() const {
  const std::uint64_t result = std::max<std::uint64_t>(unsignedInteger(std::uint64_t{1} << 32), 1);
  if (!std::has_single_bit(result))
    refuseType(*this, "a power of two");
  return result;
}

std::size_t YamlNode::oneOf(std::span<const std::string_view> choices) const {
  const auto found = std::ranges::find(choices, text());
  if (found == choices.end())
    refuse(where,
           "unknown " + std::string(key) + " " + quote(value) + Suggestion(value).among(choices).hint());
  return found - choices.begin();
}

std::span<const YamlNode> YamlNode::items() const { return childrenOf(*this, Kind::Sequence, "a list"); }

std::span<const YamlNode> YamlNode::entries() const {
  return childrenOf(*this, Kind::Mapping, "'key: value' entries");
}

} // namespace mcr
