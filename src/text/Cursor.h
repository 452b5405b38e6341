// The lexer. Parsers ask for the token that they expect, so no token is ever stored.
#pragma once

#include "ir/Location.h"

#include <array>
#include <cstring>
#include <string>
#include <string_view>

namespace mcr {

enum class CharClass : std::uint8_t {
  Space = 1,
  Digit = 2,
  Register = 4, ///< May be in a register's name: a word's characters but the dot.
  Word = 8,
};

inline constexpr std::array<std::uint8_t, 256> kCharClasses = [] {
  std::array<std::uint8_t, 256> classes{};
  const auto add = [&](CharClass which, std::string_view members) {
    for (const char c : members)
      classes[static_cast<unsigned char>(c)] |= index(which);
  };
  const std::string_view name = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_-$";
  add(CharClass::Space, " \t\r");
  add(CharClass::Digit, name.substr(0, 10));
  add(CharClass::Register, name);
  add(CharClass::Word, name);
  add(CharClass::Word, ".");
  return classes;
}();

inline bool isIn(CharClass which, char c) {
  return (kCharClasses[static_cast<unsigned char>(c)] & index(which)) != 0;
}
inline bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isWord(std::string_view text);

/// The largest number of a register, block or stack object. Passes number what they add from there up.
inline constexpr std::uint32_t kMaxNumber = 4'200'000'000;

/// Rests on the start of a token, or inside one after a `take` function; `endToken` then moves on. Line
/// feeds are tokens.
class Cursor {
public:
  /// A byte that is no word character must end `text` or follow it.
  Cursor(std::string_view text, SourcePos where)
      : at_(text.data()), end_(at_ + text.size()), tokenEnd_(at_), begin_(at_), base_(index(where)) {
    skipSpace();
  }

  const char* at() const { return at_; }
  std::string_view rest() const { return {at_, end_}; }
  SourcePos where() const { return where(at_); }
  SourcePos where(const char* at) const { return static_cast<SourcePos>(base_ + (at - begin_)); }
  /// The tokens read since `start`.
  std::string_view since(const char* start) const { return {start, tokenEnd_}; }
  void moveTo(const char* at) { at_ = at; }

  bool atEnd() const { return at_ == end_; }
  /// The end of the text reads as a line feed.
  char peek() const { return at_ < end_ ? *at_ : '\n'; }
  char peekSecond() const { return end_ - at_ > 1 ? at_[1] : '\n'; }
  bool atLineEnd() const { return peek() == '\n' || peek() == ';'; }
  bool sees(std::string_view prefix) const { return rest().starts_with(prefix); }
  std::string_view peekWord(CharClass of = CharClass::Word) const {
    const char* stop = at_;
    if (stop < end_)
      while (isIn(of, *stop))
        ++stop;
    return {at_, stop};
  }

  // Parts of a token

  bool take(char c) {
    if (at_ == end_ || *at_ != c)
      return false;
    ++at_;
    return true;
  }
  bool take(std::string_view prefix) {
    if (!sees(prefix))
      return false;
    at_ += prefix.size();
    return true;
  }
  std::string_view takeWord(CharClass of = CharClass::Word) {
    const std::string_view word = peekWord(of);
    at_ += word.size();
    return word;
  }
  /// A word, or what stands between double quotes, with its escapes.
  std::string_view takeName() { return peek() == '"' ? takeQuoted() : takeWord(); }
  /// Decimal digits. `what` completes "expected ...".
  std::uint64_t takeDigits(std::string_view what, std::uint64_t max) {
    constexpr std::ptrdiff_t kSafeDigits = 19;
    const char* start = at_;
    if (!isDigit(peek()))
      expected(what);
    const char* stop = start;
    std::uint64_t value = 0;
    for (; isDigit(*stop); ++stop)
      value = (value * 10) + (*stop - '0');
    at_ = stop;
    if (stop - start > kSafeDigits || value > max)
      checkRange(start, 10, max);
    return value;
  }
  std::uint32_t takeNumber(std::string_view what) { return takeDigits(what, kMaxNumber); }
  void endToken() {
    tokenEnd_ = at_;
    skipSpace();
  }

  // Whole tokens

  bool eat(char c) {
    if (!take(c))
      return false;
    endToken();
    return true;
  }
  /// Passes a token that was just peeked.
  void pass(std::string_view token) {
    at_ += token.size();
    endToken();
  }
  bool eatWord(std::string_view word) {
    if (!sees(word) || isIn(CharClass::Word, at_[word.size()]))
      return false;
    pass(word);
    return true;
  }
  void expect(char c) {
    if (!eat(c))
      expected(c);
  }
  std::string_view word(CharClass of = CharClass::Word) {
    const std::string_view result = takeWord(of);
    endToken();
    return result;
  }
  std::string_view name(std::string_view what);
  /// Decimal or hexadecimal.
  std::uint64_t unsignedInteger(std::string_view what, std::uint64_t max = UINT64_MAX) {
    const std::uint64_t value = peekSecond() == 'x' && take("0x") ? takeHex(max) : takeDigits(what, max);
    endToken();
    return value;
  }
  /// One that fits in `bits` signed bits.
  std::int64_t signedInteger(std::string_view what, unsigned bits = 64);
  /// `+ 8`, `- 8` or nothing.
  std::int64_t offset();
  /// From an opening bracket to the one that closes it on the same line; gives what stands between them.
  std::string_view bracketed(char open, char close);
  /// Passes line ends, blank lines and comments.
  void skipBlankLines() {
    // Nearly always an instruction follows, indented as llc does it.
    if (end_ - at_ > 5 && std::memcmp(at_, "\n    ", 5) == 0 && at_[5] > '#' && at_[5] != ';' &&
        at_[5] != '/')
      at_ += 5;
    else
      skipAnyBlankLines();
  }
  void expectEnd(std::string_view after);

  [[noreturn]] void fail(std::string message) const { fail(at_, std::move(message)); }
  [[noreturn]] void fail(const char* at, std::string message) const;
  /// Also says what is there instead.
  [[noreturn]] void expected(std::string_view what) const;

private:
  void skipSpace() {
    const char* at = at_;
    while (at < end_ && isIn(CharClass::Space, *at))
      ++at;
    at_ = at;
    if (*at == '/')
      skipComments();
  }
  [[noreturn]] void expected(char c) const;
  void skipAnyBlankLines();
  void skipComments();
  std::string_view takeQuoted();
  std::uint64_t takeHex(std::uint64_t max);
  std::uint64_t checkRange(const char* start, int base, std::uint64_t max) const;

  const char *at_, *end_, *tokenEnd_, *begin_;
  std::uint32_t base_;
};

} // namespace mcr
