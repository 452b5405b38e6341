#include "text/LinePatterns.h"

#include "text/Bytes.h"
#include "text/Cursor.h"
#include "text/Lines.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>

#include <algorithm>

namespace mcr {
namespace {

using Hole = LinePatterns::Hole;
using Halves = std::uint16_t __attribute__((vector_size(16)));

constexpr std::ptrdiff_t kLongestLine = 512;
constexpr std::ptrdiff_t kMostDigits = 8, kStretch = 2 * kBytes;

/// The first number in the text that is no part of a word; empty and at its start if there is none.
std::string_view firstNumberIn(std::string_view text) {
  for (const char* at = text.data(); at != endOf(text); ++at) {
    if (!isDigit(*at) || (at != text.data() && llvm::isAlnum(at[-1])))
      continue;
    const char* end = std::find_if_not(at, endOf(text), isDigit);
    if (end - at > kMostDigits)
      break;
    return {at, end};
  }
  return text.substr(0, 0);
}

/// Both texts must have 32 bytes to spare after the first difference.
inline bool skipEqual(const char*& at, const char*& fixed, std::ptrdiff_t count) {
  const auto differences = [&](std::ptrdiff_t offset) {
    return loadBytes(at + offset) ^ loadBytes(fixed + offset);
  };
  for (; count > kStretch; count -= kStretch, at += kStretch, fixed += kStretch)
    if (anySet(differences(0) | differences(kBytes)))
      return false;
  const bool isEqual = !anySet(firstOf(differences(0), count) | firstOf(differences(kBytes), count - kBytes));
  at += count;
  fixed += count;
  return isEqual;
}

/// Reads up to 8 digits, without a branch that depends on how many there are.
inline std::uint32_t takeNumber(const char*& at) {
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  std::uint64_t word = llvm::support::endian::read64le(at) ^ ('0' * kOnes);
  const int digits = std::countr_zero((word | (word + (6 * kOnes))) & (0xf0 * kOnes)) / 8;
  at += digits;
  word = word << (4 * (8 - digits)) << (4 * (8 - digits));
  word = ((word * 10) + (word >> 8)) & 0x00ff00ff00ff00ff;
  word = ((word * 100) + (word >> 16)) & 0x0000ffff0000ffff;
  return (word * 10000) + (word >> 32);
}

} // namespace

// The key sums a square for each byte but the digits, so it does not depend on how long the numbers are. A
// digit after a letter counts, as it belongs to a name.
LinePatterns::Line::Line(std::string_view text) : start(text.data()) {
  const std::ptrdiff_t room = std::min(std::ssize(text) - kBytes - kStretch, kLongestLine);
  Halves sums{};
  for (std::ptrdiff_t at = 0; at < room; at += kBytes) {
    const Bytes here = loadBytes(start + at), next = loadBytes(start + at + 1);
    const auto ends = (next == '\n') | ((next == ':') & (here == ':'));
    const auto counts = (Bytes(next - '0') > 9) | (here >= 'A');
    const std::ptrdiff_t count = anySet(ends) ? firstSet(ends) : kBytes;
    const auto pairs = std::bit_cast<Halves>(firstOf(next & std::bit_cast<Bytes>(counts), count));
    sums += ((pairs & 0xff) * (pairs & 0xff)) + ((pairs >> 8) * (pairs >> 8));
    if (count < kBytes) {
      length = at + count + 1;
      break;
    }
  }
  for (int lane = 0; lane < kBytes / 2; ++lane)
    key += sums[lane];
}

// Fixed text holds neither a line feed nor `::`, so a difference shows by the end of the line.
const char* LinePatterns::match(const Pattern& pattern, const char* at, Fillings& fillings) {
  const char* fixed = pattern.fixedText;
  Filling* filling = fillings.data();
  for (const Hole& hole : pattern.holes) {
    if (!skipEqual(at, fixed, hole.skipped))
      return nullptr;
    const char* digits = at;
    const std::uint32_t number = takeNumber(at);
    if ((at != digits) != hole.hasDigits)
      return nullptr;
    *filling++ = {digits, at, number};
  }
  return skipEqual(at, fixed, pattern.rest) ? at : nullptr;
}

void LinePatterns::add(const Line& line, const char* end, bool hasTrailer, const Function& fn,
                       const Instr& instr, std::span<const std::string_view> spellings) {
  if (end > line.start + line.length || instr.numOperands > UINT8_MAX)
    return;
  llvm::SmallVector<Hole, kMostHoles> holes;
  llvm::SmallString<256> fixed;
  const char* copied = line.start;
  for (std::size_t at = 0; at < spellings.size(); ++at) {
    const Operand& operand = instr[at];
    const std::string_view text = spellings[at];
    if (operand.isReg() ? !operand.isVirtual() : operand.kind == OperandKind::SubRegIndex)
      continue;
    const std::string_view digits = firstNumberIn(text);
    if (digits.empty() && isDigit(text.front()))
      return;
    Hole hole{.skipped = static_cast<std::uint16_t>(digits.data() - copied),
              .lead = static_cast<std::uint16_t>(digits.data() - text.data()),
              .tail = static_cast<std::uint16_t>(endOf(text) - endOf(digits)),
              .regClass = RegClassId::None,
              .operand = static_cast<std::uint8_t>(at),
              .kind = Hole::Kind::Other,
              .hasDigits = !digits.empty()};
    if (operand.isVirtual()) {
      const RegClassId regClass = fn.vregs[operand.virt()].regClass;
      const bool namesClass = text.find(':') != std::string_view::npos;
      // Names, types, banks and comments are too rare to be worth a pattern.
      if (digits.empty() || digits.data()[-1] != '%' || text.find_first_of("(/") != std::string_view::npos ||
          (namesClass && regClass == RegClassId::None))
        return;
      hole.kind = Hole::Kind::Virtual;
      hole.regClass = namesClass ? regClass : RegClassId::None;
    } else if (operand.isImm() && hole.tail == 0 && hole.lead == (text.front() == '-' ? 1 : 0)) {
      hole.kind = hole.lead == 0 ? Hole::Kind::Number : Hole::Kind::Negative;
    }
    holes.push_back(hole);
    fixed.append(copied, digits.data());
    copied = endOf(digits);
  }
  if (holes.size() > kMostHoles)
    return;
  fixed.append(copied, end);
  fixed.append(kStretch, '\0');

  if (patterns_.size() == kMostPatterns)
    *this = {};
  std::uint16_t& newest = newest_[line.key % kBuckets];
  patterns_.push_back({arena_.copy<char>(fixed).data(), arena_.copy<Hole>(holes),
                       arena_.copy(instr.operands()), instr.flags, instr.opcode,
                       static_cast<std::uint16_t>(end - copied), line.key, newest, hasTrailer});
  newest = patterns_.size();
}

} // namespace mcr
