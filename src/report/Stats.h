// Counts a function's spill code from its instructions alone, so that any allocator's output can be measured.
#pragma once

#include "target/Target.h"

#include <array>

namespace mcr {

enum class Counter : std::uint8_t { Spills, Reloads, Folds, Saves, Restores, Remats, Copies, Instructions };
inline constexpr std::array<std::string_view, 8> kCounterNames = {
    "spills", "reloads", "folds", "saves", "restores", "rematerialisations", "copies", "instructions"};

struct Count {
  Count& operator+=(const Count& other) {
    plain += other.plain;
    weighted += other.weighted;
    return *this;
  }

  std::uint64_t plain = 0;
  double weighted = 0; ///< Expected runs per call of the function.
};

struct Stats {
  Count& operator[](Counter counter) { return counts[index(counter)]; }
  const Count& operator[](Counter counter) const { return counts[index(counter)]; }
  Stats& operator+=(const Stats& other);
  /// Spills, reloads, folds, saves and restores together.
  Count traffic() const;
  /// Visits each counter, and then the traffic, with its name.
  template <class Visit>
  void forEach(Visit visit) const {
    for (std::size_t at = 0; at < kCounterNames.size(); ++at)
      visit(kCounterNames[at], counts[at]);
    visit("traffic", traffic());
  }

  std::array<Count, kCounterNames.size()> counts;
  std::uint64_t frameBytes = 0;
};

struct SpillCode {
  Counter kind;
  unsigned count; ///< Above one where an instruction moves several registers.
};

/// What the instruction counts as, other than as an instruction. The function only lends its arena.
std::optional<SpillCode> classify(Function& fn, const Target& target, const Instr& instr);

Stats countSpillCode(Function& fn, const Target& target);

} // namespace mcr
