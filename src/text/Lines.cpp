#include "text/Lines.h"

#include <array>
#include <bit>
#include <cstdint>

namespace mcr {
namespace {

using Bytes = unsigned char __attribute__((vector_size(16)));

Bytes load(const char* at) {
  Bytes bytes;
  std::memcpy(&bytes, at, sizeof bytes);
  return bytes;
}

auto unindentedLinesAfter(const char* at) { return (load(at) == '\n') & (load(at + 1) > ' '); }

} // namespace

// Nearly every line of a large file is indented, and the whole file passes through here before any worker can
// start. So it is tested a stretch at a time.
const char* nextUnindentedLine(const char* at, const char* end) {
  constexpr std::ptrdiff_t kStride = 2 * sizeof(Bytes);
  for (; end - at > kStride; at += kStride) {
    const auto found = std::bit_cast<std::array<std::uint64_t, 2>>(unindentedLinesAfter(at) |
                                                                   unindentedLinesAfter(at + sizeof(Bytes)));
    if ((found[0] | found[1]) != 0)
      break;
  }
  for (; end - at > 1; ++at)
    if (at[0] == '\n' && static_cast<unsigned char>(at[1]) > ' ')
      return at + 1;
  return end;
}

const char* skipYamlBlanks(const char* at, const char* end) {
  while (at < end) {
    if (*at == '#')
      at = lineEnd(at, end);
    else if (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t')
      ++at;
    else
      break;
  }
  return at;
}

} // namespace mcr
