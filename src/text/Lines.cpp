#include "text/Lines.h"

#include "text/Bytes.h"

namespace mcr {
namespace {

auto unindentedLinesAfter(const char* at) { return (loadBytes(at) == '\n') & (loadBytes(at + 1) > ' '); }

} // namespace

// Nearly every line of a large file is indented, and the whole file passes through here before any worker can
// start. So it is tested a stretch at a time.
const char* nextUnindentedLine(const char* at, const char* end) {
  constexpr std::ptrdiff_t kStride = 4 * kBytes;
  for (; end - at > kStride; at += kStride)
    if (anySet(unindentedLinesAfter(at) | unindentedLinesAfter(at + kBytes) |
               unindentedLinesAfter(at + (2 * kBytes)) | unindentedLinesAfter(at + (3 * kBytes))))
      break;
  for (; end - at > kBytes; at += kBytes)
    if (const auto found = unindentedLinesAfter(at); anySet(found))
      return at + firstSet(found) + 1;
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
