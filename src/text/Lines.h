// Moving through text by lines.
#pragma once

#include <cstring>
#include <string_view>

namespace mcr {

/// Where the line that holds `at` ends: its line feed, or `end`.
inline const char* lineEnd(const char* at, const char* end) {
  const void* found = std::memchr(at, '\n', end - at);
  return found != nullptr ? static_cast<const char*>(found) : end;
}

inline const char* nextLine(const char* at, const char* end) {
  at = lineEnd(at, end);
  return at == end ? end : at + 1;
}

/// The first line that starts after `at` with something in its first column, or `end`.
const char* nextUnindentedLine(const char* at, const char* end);

/// The first character that is neither white space nor part of a YAML comment, or `end`.
const char* skipYamlBlanks(const char* at, const char* end);

inline const char* endOf(std::string_view text) { return text.data() + text.size(); }

} // namespace mcr
