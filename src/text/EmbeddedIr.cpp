#include "text/EmbeddedIr.h"

#include "text/Lines.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace mcr {
namespace {

constexpr std::string_view kReplaceableLinkages[] = {
    "weak", "weak_odr", "linkonce", "linkonce_odr", "available_externally", "extern_weak"};
/// What may follow a parameter list and takes one more token.
constexpr std::string_view kPropertiesWithValue[] = {"section", "partition", "align", "gc"};

void skipToken(Cursor& in) {
  const char* start = in.at();
  in.takeName();
  if (in.at() == start && !in.atEnd())
    in.moveTo(start + 1);
  in.endToken();
}

/// Moves on to the next token, across lines; there must be one.
void continueHeader(Cursor& in, const char* start) {
  while (in.atLineEnd()) {
    in.moveTo(nextLine(in.at(), endOf(in.rest())));
    in.endToken();
    if (in.atEnd())
      in.fail(start, "the LLVM IR ends inside this line's function or attributes; is the file cut short?");
  }
}

/// What stands before a function's name.
struct NamePrefix {
  bool isLocal = false, isReplaceable = false, bindsLocally = false;
  std::string_view callingConvention;
};

NamePrefix readPrefix(Cursor& in) {
  NamePrefix prefix;
  const char* start = in.at();
  for (continueHeader(in, start); in.peek() != '@'; continueHeader(in, start)) {
    if (in.peek() == '%' || in.peek() == '!')
      in.moveTo(in.at() + 1);
    else if (const std::string_view word = in.peekWord(); word == "internal" || word == "private")
      prefix.isLocal = true;
    else if (word == "dso_local" || word == "hidden" || word == "protected")
      prefix.bindsLocally = true;
    else if (llvm::is_contained(kReplaceableLinkages, word))
      prefix.isReplaceable = true;
    else if (word == "cc" && in.eatWord(word))
      prefix.callingConvention = {word.data(), endOf(in.peekWord())};
    else if (word != "ccc" && (word.starts_with("cc") || word.ends_with("cc")))
      prefix.callingConvention = word;
    skipToken(in);
  }
  return prefix;
}

std::string_view readParameters(Cursor& in) {
  const char* start = in.at();
  in.expect('(');
  for (std::size_t depth = 1;; skipToken(in)) {
    continueHeader(in, start);
    depth += in.peek() == '(' ? 1 : 0;
    if (in.peek() == ')' && --depth == 0)
      break;
  }
  const std::string_view parameters{start + 1, in.at()};
  in.expect(')');
  return parameters;
}

/// Reads `name`, `name(value)`, `name=value` or `#N`, or else skips a token.
void readAttribute(Cursor& in, std::vector<Attribute>& attributes) {
  if (in.take('#')) {
    attributes.push_back({"#", in.word()});
  } else if (in.peek() == '"' || isIn(CharClass::Word, in.peek())) {
    Attribute attribute{.name = in.name("an attribute")};
    if (in.peek() == '(')
      attribute.value = in.bracketed('(', ')');
    else if (in.eat('='))
      attribute.value = in.name("the attribute's value");
    attributes.push_back(attribute);
  } else {
    skipToken(in);
  }
}

/// Prefix data may have braces of its own, so the body's is taken to be the last on the line.
void skipPrefixData(Cursor& in) {
  const std::string_view line{in.at(), lineEnd(in.at(), endOf(in.rest()))};
  in.moveTo(line.data() + std::min(line.rfind('{'), line.size()));
}

/// Reads from the parameters to the body or, in a declaration, to the end of the line.
void readSuffix(Cursor& in, Declaration& declaration, std::vector<Attribute>& attributes) {
  for (const char* start = in.at(); in.peek() != '{';) {
    if (in.atLineEnd()) {
      if (!declaration.isDefinition)
        return;
      continueHeader(in, start);
    } else if (in.take('!') || in.take('@')) {
      declaration.hasDebugInfo |= in.at()[-1] == '!' && in.peekWord() == "dbg";
      skipToken(in);
    } else if (in.eatWord("personality")) {
      declaration.hasPersonality = true;
      skipToken(in);
    } else if (in.eatWord("prefix") || in.eatWord("prologue")) {
      const char* data = in.at();
      skipPrefixData(in);
      const std::string_view skipped{data, in.at()};
      declaration.hasPersonality |= skipped.find(" personality ") != std::string_view::npos;
      declaration.hasDebugInfo |= skipped.find(" !dbg ") != std::string_view::npos;
    } else if (llvm::is_contained(kPropertiesWithValue, in.peekWord())) {
      skipToken(in);
      skipToken(in);
    } else {
      readAttribute(in, attributes);
    }
  }
}

/// The brace on this line that closes one from an earlier line, if any.
const char* unmatchedBrace(std::string_view line) {
  std::size_t depth = 0;
  bool inString = false;
  for (const char& c : line) {
    inString ^= c == '"';
    if (inString)
      continue;
    if (c == ';')
      break;
    depth += c == '{' ? 1 : 0;
    if (c == '}' && depth-- == 0)
      return &c;
  }
  return nullptr;
}

/// Few lines of a body have a closing brace, and only those are looked at.
std::string_view readBody(Cursor& in, const char* header) {
  const std::string_view text = in.rest().substr(1);
  for (std::size_t at = text.find('}'); at != std::string_view::npos; at = text.find('}', at)) {
    const std::size_t lineStart = text.rfind('\n', at) + 1;
    at = std::min(text.find('\n', at), text.size());
    if (const char* close = unmatchedBrace(text.substr(lineStart, at - lineStart))) {
      in.moveTo(close + 1);
      return {text.data(), close};
    }
  }
  in.fail(header, "the LLVM IR ends inside this function; is the file cut short?");
}

} // namespace

std::string_view unescapeName(std::string_view name, std::string& storage) {
  if (name.find('\\') == std::string_view::npos)
    return name;
  storage.clear();
  for (std::size_t at = 0; at < name.size(); ++at) {
    std::uint8_t byte = name[at];
    if (name.substr(at, 2) == "\\\\")
      ++at;
    else if (byte == '\\' && at + 2 < name.size() &&
             llvm::tryGetHexFromNibbles(name[at + 1], name[at + 2], byte))
      at += 2;
    storage += static_cast<char>(byte);
  }
  return storage;
}

EmbeddedIr::EmbeddedIr(std::string_view text, SourcePos where) : text_(text), metadata_(text.size()) {
  Cursor in(text, where);
  for (in.skipBlankLines(); !in.atEnd(); in.skipBlankLines()) {
    readEntity(in);
    in.moveTo(lineEnd(in.at(), endOf(text)));
  }
  expandAttributeGroups();
}

void EmbeddedIr::readEntity(Cursor& in) {
  if (in.take('!')) {
    readMetadata(in);
  } else if (in.take('@')) {
    std::string storage;
    globals_.try_emplace(unescapeName(in.takeName(), storage), NumberMap::kAbsent);
  } else if (in.eatWord("define")) {
    readFunction(in, true);
  } else if (in.eatWord("declare")) {
    readFunction(in, false);
  } else if (in.eatWord("attributes") && in.take('#')) {
    const char* start = in.at();
    Attributes& group = groups_[in.word()];
    for (continueHeader(in, start); in.peek() != '}'; continueHeader(in, start))
      readAttribute(in, group);
  } else if (in.eatWord("target") && in.eatWord("triple") && in.eat('=')) {
    tripleWhere = in.where(in.at() + (in.peek() == '"' ? 1 : 0));
    triple = in.name("a triple");
  }
}

void EmbeddedIr::readMetadata(Cursor& in) {
  if (in.eatWord("llvm.module.flags")) {
    moduleFlags_ = {in.at(), lineEnd(in.at(), endOf(text_))};
  } else if (isDigit(in.peek())) {
    const std::uint32_t number = in.unsignedInteger("a number", UINT32_MAX);
    if (in.eat('=')) {
      in.eatWord("distinct");
      in.skipBlankLines();
      metadata_.insert(number, in.at() - text_.data());
    }
  }
}

void EmbeddedIr::readFunction(Cursor& in, bool isDefinition) {
  const char* header = in.at();
  const NamePrefix prefix = readPrefix(in);
  in.take('@');
  std::string storage;
  globals_[unescapeName(in.name("the function's name"), storage)] = functions_.size();
  continueHeader(in, header);

  IrFunction function;
  Declaration& declaration = function.declaration;
  declaration.callingConvention = prefix.callingConvention;
  declaration.parameters = readParameters(in);
  declaration.isVariadic = llvm::StringRef(declaration.parameters).rtrim().ends_with("...");
  declaration.isDefinition = isDefinition;
  Attributes attributes;
  readSuffix(in, declaration, attributes);
  declaration.attributes = arena_.copy<Attribute>(attributes);
  // The linker keeps one of the comdat groups of a name, which may be another file's.
  const bool isStrong = !prefix.isReplaceable && !declaration.has("comdat");
  declaration.isFinal = isDefinition && (prefix.isLocal || (prefix.bindsLocally && isStrong));
  if (isDefinition)
    function.body = readBody(in, header);
  functions_.push_back(function);
}

void EmbeddedIr::expandAttributeGroups() {
  Attributes all;
  for (IrFunction& function : functions_) {
    all.clear();
    for (const Attribute& attribute : function.declaration.attributes) {
      if (attribute.name != "#")
        all.push_back(attribute);
      else if (const auto group = groups_.find(attribute.value); group != groups_.end())
        llvm::append_range(all, group->second);
    }
    function.declaration.attributes = arena_.copy<Attribute>(all);
  }
}

const IrFunction* EmbeddedIr::function(std::string_view name) const {
  const auto found = globals_.find(name);
  return found == globals_.end() || found->second == NumberMap::kAbsent ? nullptr
                                                                        : &functions_[found->second];
}

std::vector<std::string_view> EmbeddedIr::globalNames() const {
  std::vector<std::string_view> names;
  for (const llvm::StringRef name : globals_.keys())
    names.push_back(name);
  std::ranges::sort(names);
  return names;
}

std::string_view EmbeddedIr::metadata(std::uint32_t number) const {
  const std::uint32_t offset = metadata_.find(number);
  return offset == NumberMap::kAbsent ? std::string_view() : text_.substr(offset);
}

std::optional<std::int64_t> EmbeddedIr::moduleFlag(std::string_view name) const {
  const std::string key = "!\"" + std::string(name) + "\"";
  for (llvm::StringRef reference : llvm::split(moduleFlags_, '!')) {
    std::uint32_t number = 0;
    if (reference.consumeInteger(10, number))
      continue;
    // A flag reads `!{i32 8, !"PIC Level", i32 2}`.
    const llvm::StringRef node = llvm::StringRef(metadata(number)).split('\n').first;
    llvm::StringRef value = node.split(key).second.ltrim(", ").split(' ').second.ltrim();
    if (std::int64_t result = 0; !value.consumeInteger(10, result))
      return result;
  }
  return std::nullopt;
}

} // namespace mcr
