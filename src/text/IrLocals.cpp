#include "text/IrLocals.h"

#include "text/Lines.h"

#include <llvm/ADT/STLExtras.h>

#include <charconv>

namespace mcr {
namespace {

constexpr std::uint32_t kMentioned = NumberMap::kAbsent - 1;
constexpr std::string_view kArithmetic[] = {"add", "sub",  "mul",  "shl",  "and",   "or",
                                            "xor", "icmp", "zext", "sext", "trunc", "ptrtoint"};

/// Moves `at` past the name that starts there, if any. Unlike `Cursor`, it finds no fault with the text.
std::string_view takeName(const char*& at, const char* end) {
  if (at < end && *at == '"') {
    const char* start = ++at;
    at = std::find(at, end, '"');
    return {start, at < end ? at++ : at};
  }
  const char* start = at;
  while (at < end && isIn(CharClass::Word, *at))
    ++at;
  return {start, at};
}

const char* skipSpaces(const char* at, const char* end) {
  while (at < end && isIn(CharClass::Space, *at))
    ++at;
  return at;
}

int nesting(char c) {
  if (c == '(' || c == '{' || c == '[' || c == '<')
    return 1;
  return c == ')' || c == '}' || c == ']' || c == '>' ? -1 : 0;
}

} // namespace

IrLocals::IrLocals(const IrFunction& function)
    : text_(function.declaration.parameters.data(),
            endOf(function.declaration.isDefinition ? function.body : function.declaration.parameters)),
      numbered_(text_.size()) {
  indexParameters(function.declaration.parameters);
  const char* end = endOf(function.body);
  for (const char* at = function.body.data(); at < end; at = nextLine(at, end), ++maxImplicit_)
    indexLine(skipSpaces(at, end), end);
}

void IrLocals::indexParameters(std::string_view parameters) {
  for (llvm::StringRef rest = parameters; !rest.empty(); ++maxImplicit_) {
    // A comma inside brackets belongs to a type or an attribute.
    std::size_t length = 0;
    for (int depth = 0; length < rest.size() && (depth > 0 || rest[length] != ','); ++length)
      depth += nesting(rest[length]);
    const llvm::StringRef parameter = rest.take_front(length).trim();
    rest = rest.substr(length + 1);
    if (const std::size_t sigil = parameter.rfind(" %"); sigil != llvm::StringRef::npos) {
      const char* at = parameter.data() + sigil + 2;
      add(takeName(at, parameter.end()), parameter.data());
    }
  }
}

void IrLocals::indexLine(const char* at, const char* end) {
  const bool isValue = at < end && *at == '%';
  at += isValue ? 1 : 0;
  // Nearly all that clang defines is numbered.
  constexpr std::ptrdiff_t kSafeDigits = 9;
  std::uint32_t number = 0;
  const char* stop = at;
  for (; stop < end && isDigit(*stop); ++stop)
    number = (number * 10) + (*stop - '0');
  if (isValue && stop != at && stop - at <= kSafeDigits && end - stop > 3 &&
      std::memcmp(stop, " = ", 3) == 0) {
    numbered_.insert(number, skipSpaces(stop + 3, end) - text_.data());
    return;
  }
  const std::string_view name = takeName(at, at < end && *at == '"' ? lineEnd(at, end) : end);
  at = skipSpaces(at, end);
  if (at < end && *at == (isValue ? '=' : ':'))
    add(name, isValue ? skipSpaces(at + 1, end) : at);
}

void IrLocals::add(std::string_view name, const char* definition) {
  const std::uint32_t offset = definition - text_.data();
  std::uint32_t number = 0;
  if (name.data()[-1] != '"' && std::from_chars(name.data(), endOf(name), number).ptr == endOf(name))
    numbered_.insert(number, offset);
  else
    named_.try_emplace(name, offset);
}

/// For IR that is typed with several things on a line.
void IrLocals::indexEveryWord() {
  hasEveryWord_ = true;
  const char* end = endOf(text_);
  for (const char* at = text_.data(); at < end;) {
    const char* start = at;
    const std::string_view name = takeName(at, end);
    if (at == start)
      at = *at == ';' ? lineEnd(at, end) : at + 1;
    else if (start[-1] == '%' || *at == ':')
      named_.try_emplace(name, kMentioned);
  }
}

IrLocals::Kind IrLocals::find(std::string_view name) {
  if (!named_.contains(name) && !hasEveryWord_)
    indexEveryWord();
  const auto found = named_.find(name);
  return found == named_.end() ? Kind::Missing : classify(found->second);
}

IrLocals::Kind IrLocals::find(std::uint32_t number) const {
  if (const std::uint32_t definition = numbered_.find(number); definition != NumberMap::kAbsent)
    return classify(definition);
  return number < maxImplicit_ ? Kind::Unknown : Kind::Missing;
}

IrLocals::Kind IrLocals::classify(std::uint32_t definition) const {
  if (definition == kMentioned)
    return Kind::Unknown;
  std::string_view text = text_.substr(definition);
  if (text.starts_with(':'))
    return Kind::Block;
  if (text.starts_with("getelementptr") || text.starts_with("ptr ") || text.starts_with("load ptr"))
    return Kind::Value;
  if (text.starts_with("load "))
    text.remove_prefix(std::string_view("load ").size());
  const char* at = text.data();
  const std::string_view word = takeName(at, endOf(text));
  const bool isNumberType =
      word == "float" || word == "double" || (word.starts_with('i') && isDigit(word.back()));
  // Before opaque pointers, more followed the type of a pointer to a number.
  const char next = *skipSpaces(at, endOf(text));
  const bool isNumber = isNumberType && (next == ',' || next == '%');
  return isNumber || llvm::is_contained(kArithmetic, word) ? Kind::NonPointer : Kind::Value;
}

} // namespace mcr
