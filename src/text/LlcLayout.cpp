// The subset of YAML that llc prints: block mappings and sequences, flow collections, one-line scalars that
// are plain or in single quotes, and a literal block under a key in the first column. Every function here
// returns false on anything else, and the library then reads the whole document.
#include "text/Lines.h"
#include "text/Yaml.h"

#include <utility>

namespace mcr {
namespace {

class LayoutReader {
public:
  LayoutReader(std::string_view text, SourcePos where, Arena& arena)
      : begin_(text.data()), end_(endOf(text)), at_(begin_), where_(where), arena_(arena) {
    pending_.reserve(64);
  }

  std::optional<YamlDocument> read() {
    findContent();
    if (column_ != 0 || !blockMapping(document_.root, 0) || at_ != end_)
      return std::nullopt;
    return std::move(document_);
  }

private:
  static constexpr unsigned kMaxDepth = 8;

  char peek(std::ptrdiff_t ahead = 0) const { return end_ - at_ > ahead ? at_[ahead] : '\n'; }
  SourcePos here() const { return static_cast<SourcePos>(index(where_) + (at_ - begin_)); }
  static bool isBlank(char c) { return c == ' ' || c == '\r' || c == '\n'; }
  bool atItem() const { return peek() == '-' && peek(1) == ' '; }
  [[gnu::always_inline]] bool take(std::string_view text) {
    if (static_cast<std::size_t>(end_ - at_) < text.size() || std::memcmp(at_, text.data(), text.size()) != 0)
      return false;
    at_ += text.size();
    return true;
  }
  void skipSpaces() {
    const char* stop = at_;
    while (stop < end_ && *stop == ' ')
      ++stop;
    at_ = stop;
    if (peek() == '\r' && peek(1) == '\n')
      ++at_;
  }
  void skipFlowSpace() {
    for (skipSpaces(); take("\n");)
      skipSpaces();
  }
  std::string_view takeRun(CharClass of) {
    const char* stop = at_;
    while (stop < end_ && isIn(of, *stop))
      ++stop;
    return {std::exchange(at_, stop), stop};
  }

  /// From the start of a line to the next token that is no comment. The end has column -1.
  void findContent() {
    for (; at_ < end_; at_ = nextLine(at_, end_)) {
      const char* line = at_;
      skipSpaces();
      column_ = at_ - line;
      if (peek() == '#') {
        // To YAML, a carriage return ends a comment even with no line feed.
        while (peek() != '\r' && peek() != '\n')
          ++at_;
        skipSpaces();
      }
      if (peek() != '\n')
        return;
    }
    column_ = -1;
  }

  bool finishLine() {
    skipSpaces();
    if (peek() != '\n')
      return false;
    at_ += at_ < end_ ? 1 : 0;
    findContent();
    return true;
  }

  /// Makes the pending nodes from `first` on the children of `node`.
  bool adopt(YamlNode& node, YamlNode::Kind kind, std::size_t first) {
    node.kind = kind;
    node.firstChild = arena_.copy<YamlNode>(std::span(pending_).subspan(first)).data();
    node.numChildren = pending_.size() - first;
    pending_.resize(first);
    return true;
  }

  bool key(YamlNode& entry) {
    entry.keyWhere = entry.where = here();
    entry.key = takeRun(CharClass::Word);
    if (entry.key.empty() || !take(":") || !isBlank(peek()))
      return false;
    skipSpaces();
    return true;
  }

  bool blockMapping(YamlNode& node, unsigned depth) {
    node.where = here();
    const std::size_t first = pending_.size();
    const std::ptrdiff_t indent = column_;
    while (column_ == indent) {
      YamlNode entry;
      if (!key(entry) || !blockValue(entry, depth + 1))
        return false;
      pending_.push_back(entry);
    }
    return column_ < indent && adopt(node, YamlNode::Kind::Mapping, first);
  }

  bool blockValue(YamlNode& entry, unsigned depth) {
    const std::ptrdiff_t indent = column_;
    if (depth > kMaxDepth)
      return false;
    if (depth == 1 && entry.key == "body" && take("|"))
      return literalBlock(entry);
    if (!finishLine())
      return value(entry, depth, false) && finishLine();
    if (column_ >= indent && atItem())
      return blockSequence(entry, depth);
    return column_ <= indent || blockMapping(entry, depth);
  }

  bool literalBlock(YamlNode& entry) {
    skipSpaces();
    if (peek() != '\n')
      return false;
    entry.where = here();
    entry.value = {at_, nextUnindentedLine(at_, end_)};
    entry.isQuoted = true;
    at_ = endOf(entry.value);
    findContent();
    return true;
  }

  bool blockSequence(YamlNode& node, unsigned depth) {
    node.where = here();
    const bool hasRows = depth == 1 && node.key == "registers";
    const std::size_t first = pending_.size();
    const std::ptrdiff_t indent = column_;
    while (column_ == indent && atItem()) {
      if (hasRows && registerRow())
        continue;
      YamlNode item;
      if (!blockItem(item, depth + 1))
        return false;
      pending_.push_back(item);
    }
    return column_ <= indent && adopt(node, YamlNode::Kind::Sequence, first);
  }

  bool blockItem(YamlNode& item, unsigned depth) {
    const char* dash = at_++;
    skipSpaces();
    if (peek() == '{' || peek() == '\'')
      return value(item, depth, false) && finishLine();
    column_ += at_ - dash;
    return blockMapping(item, depth);
  }

  /// Moves only if it succeeds.
  bool registerRow() {
    constexpr std::size_t kMaxDigits = 9;
    const char* start = at_;
    if (take("- { id: ")) {
      const std::string_view digits = takeRun(CharClass::Digit);
      if (!digits.empty() && digits.size() <= kMaxDigits && take(", class: ")) {
        RegisterRow row{.number = 0, .where = here()};
        row.regClass = takeRun(CharClass::Word);
        for (const char digit : digits)
          row.number = (row.number * 10) + (digit - '0');
        if ((take(", preferred-register: '', flags: [  ] }") || take(", preferred-register: '' }")) &&
            finishLine()) {
          document_.registerRows.push_back(row);
          return true;
        }
      }
    }
    at_ = start;
    return false;
  }

  bool value(YamlNode& node, unsigned depth, bool inFlow) {
    node.where = here();
    if (take("{"))
      return flowCollection(node, YamlNode::Kind::Mapping, "}", depth);
    if (take("["))
      return flowCollection(node, YamlNode::Kind::Sequence, "]", depth);
    if (take("'"))
      return quotedScalar(node);
    // The caller checks what follows a plain scalar, and so gives up on one with other characters.
    node.value = takeRun(CharClass::Word);
    if (node.value.empty() || node.value == "-")
      return false;
    while (!inFlow && peek() == ' ' && isIn(CharClass::Word, peek(1))) {
      ++at_;
      node.value = {node.value.data(), endOf(takeRun(CharClass::Word))};
    }
    return true;
  }

  bool quotedScalar(YamlNode& node) {
    node.where = here();
    node.isQuoted = true;
    const char* start = at_;
    while (peek() != '\'' && peek() != '\n' && peek() != '\r')
      ++at_;
    node.value = {start, at_};
    return take("'");
  }

  bool flowCollection(YamlNode& node, YamlNode::Kind kind, std::string_view close, unsigned depth) {
    const std::size_t first = pending_.size();
    for (skipFlowSpace(); !take(close); skipFlowSpace()) {
      if (depth > kMaxDepth || (pending_.size() != first && !take(",")))
        return false;
      skipFlowSpace();
      YamlNode child;
      if ((kind == YamlNode::Kind::Mapping && !key(child)) || !value(child, depth + 1, true))
        return false;
      pending_.push_back(child);
    }
    return adopt(node, kind, first);
  }

  const char *begin_, *end_, *at_;
  std::ptrdiff_t column_ = 0;
  SourcePos where_;
  Arena& arena_;
  std::vector<YamlNode> pending_;
  YamlDocument document_;
};

} // namespace

std::optional<YamlDocument> readLlcLayout(std::string_view text, SourcePos where, Arena& arena) {
  return LayoutReader(text, where, arena).read();
}

} // namespace mcr
