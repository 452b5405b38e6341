// Nine instructions in ten differ from an earlier one only in their numbers. A pattern is such an earlier
// instruction up to the end of its operands, with holes for the numbers and for all else whose meaning
// depends on the function. Only those need reading again.
#pragma once

#include "ir/Function.h"

namespace mcr {

/// For one description and one thread. It changes no result.
class LinePatterns {
public:
  struct Hole {
    enum class Kind : std::uint8_t { Virtual, Number, Negative, Other };

    std::uint16_t skipped;    ///< The fixed text between the last hole and this one.
    std::uint16_t lead, tail; ///< The operand's text before and after the digits.
    RegClassId regClass;      ///< What a virtual register is spelled with, if anything.
    std::uint8_t operand;
    Kind kind;
    bool hasDigits;
  };
  struct Pattern {
    const char* fixedText;
    std::span<const Hole> holes;
    std::span<const Operand> operands;
    InstrFlags flags;
    Opcode opcode;
    std::uint16_t rest; ///< The fixed text after the last hole.
    std::uint16_t key, older;
    bool hasTrailer;
  };
  /// What a line has in a hole.
  struct Filling {
    const char *start, *end;
    std::uint32_t number;
  };
  static constexpr std::size_t kMostHoles = 12;
  using Fillings = std::array<Filling, kMostHoles>;

  /// The start of an instruction, up to its memory operands.
  struct Line {
    /// `text` may go on past the line.
    explicit Line(std::string_view text);

    const char* start;
    std::size_t length = 0; ///< 0 if it can have no pattern.
    std::uint16_t key = 0;
  };

  /// Calls `accept` with each pattern that the line starts with, and the end of the match, until it says yes.
  template <class Accept>
  const Pattern* find(const Line& line, Fillings& fillings, Accept accept) const {
    std::size_t tries = 0;
    for (std::uint16_t at = line.length == 0 ? 0 : newest_[line.key % kBuckets];
         at != 0 && tries++ < kMostTries;) {
      const Pattern& pattern = patterns_[at - 1];
      if (const char* end = pattern.key == line.key ? match(pattern, line.start, fillings) : nullptr;
          end != nullptr && accept(pattern, end))
        return &pattern;
      at = pattern.older;
    }
    return nullptr;
  }

  /// `spellings` are those of the instruction's operands, which end at `end`.
  void add(const Line& line, const char* end, bool hasTrailer, const Function& fn, const Instr& instr,
           std::span<const std::string_view> spellings);

private:
  static constexpr std::size_t kBuckets = 8192, kMostPatterns = 8192, kMostTries = 12;

  static const char* match(const Pattern& pattern, const char* at, Fillings& fillings);

  /// Positions in `patterns_`, from 1.
  std::array<std::uint16_t, kBuckets> newest_{};
  std::vector<Pattern> patterns_;
  Arena arena_;
};

} // namespace mcr
