#include "text/Cursor.h"

#include "ir/Error.h"
#include "text/Lines.h"
#include "text/Suggest.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <charconv>

namespace mcr {

bool isWord(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return isIn(CharClass::Word, c); });
}

std::string_view Cursor::name(std::string_view what) {
  const char* start = at_;
  const std::string_view result = takeName();
  if (at_ == start)
    expected(what);
  endToken();
  return result;
}

std::int64_t Cursor::signedInteger(std::string_view what, unsigned bits) {
  const std::uint64_t limit = std::uint64_t{1} << (bits - 1);
  return static_cast<std::int64_t>(take('-') ? -unsignedInteger(what, limit)
                                             : unsignedInteger(what, limit - 1));
}

std::int64_t Cursor::offset() {
  if (eat('+'))
    return signedInteger("an offset");
  if (eat('-'))
    return static_cast<std::int64_t>(-unsignedInteger("an offset", std::uint64_t{1} << 63));
  return 0;
}

std::string_view Cursor::bracketed(char open, char close) {
  if (!take(open))
    expect(open);
  const char* start = at_;
  for (std::size_t depth = 1; depth != 0;) {
    const char c = peek();
    if (c == '\n')
      expect(close);
    if (c == '"') {
      takeQuoted();
      continue;
    }
    if (c == close)
      --depth;
    else if (c == open)
      ++depth;
    ++at_;
  }
  const std::string_view inside{start, at_ - 1};
  endToken();
  return inside;
}

void Cursor::skipAnyBlankLines() {
  while (at_ < end_) {
    if (*at_ == '\n')
      ++at_;
    else if (*at_ == ';' || *at_ == '#')
      at_ = lineEnd(at_, end_);
    else
      return;
    skipSpace();
  }
}

void Cursor::expectEnd(std::string_view after) {
  skipBlankLines();
  if (!atEnd())
    expected("nothing after " + std::string(after));
}

void Cursor::fail(const char* at, std::string message) const { refuse(where(at), std::move(message)); }

void Cursor::expected(std::string_view what) const {
  std::string found = "the end of the line";
  if (atEnd() && *at_ == '\0') {
    found = "the end of the file";
  } else if (sees("\xc2\xa0")) {
    found = "a no-break space";
  } else if (sees("\x1b")) {
    found = "a terminal's colour code";
  } else if (!atLineEnd()) {
    Cursor token = *this;
    ++token.at_;
    token.takeWord();
    found = quote({at_, token.at_});
  }
  fail("expected " + std::string(what) + ", found " + found);
}

void Cursor::expected(char c) const { expected(quote({&c, 1})); }

void Cursor::skipComments() {
  while (sees("/*")) {
    std::size_t length = 2;
    for (; !rest().substr(length).starts_with("*/"); ++length)
      if (length == rest().size() || at_[length] == '\n')
        fail("the comment is not closed on its line");
    at_ += length + 2;
    takeWord(CharClass::Space);
  }
}

std::string_view Cursor::takeQuoted() {
  const char* start = at_++;
  for (; peek() != '"'; ++at_)
    if (peek() == '\n')
      fail(start, "the string is not closed on its line");
  return {start + 1, at_++};
}

std::uint64_t Cursor::takeHex(std::uint64_t max) {
  const char* start = at_;
  constexpr std::ptrdiff_t kSafeDigits = 16;
  const char* stop = start;
  std::uint64_t value = 0;
  for (; stop < end_ && llvm::isHexDigit(*stop); ++stop)
    value = (value * 16) + llvm::hexDigitValue(*stop);
  at_ = stop;
  if (stop == start)
    expected("hexadecimal digits");
  return stop - start > kSafeDigits || value > max ? checkRange(start, 16, max) : value;
}

std::uint64_t Cursor::checkRange(const char* start, int base, std::uint64_t max) const {
  std::uint64_t value = 0;
  if (std::from_chars(start, at_, value, base).ec != std::errc{} || value > max)
    fail(start, "the number " + quote({start, at_}) + " is too large; the limit is " + std::to_string(max));
  return value;
}

} // namespace mcr
