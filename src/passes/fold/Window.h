// The instructions of a block that the fold pass has seen, and what it may ask about the last few of them.
#pragma once

#include "target/Target.h"

namespace mcr::fold {

class Window {
public:
  using Position = std::size_t;

  explicit Window(const Description& description) : description_(description) {}

  Instr& operator[](Position at) { return instrs_[at]; }
  Position end() const { return instrs_.size(); }
  void append(const Instr& instr);
  void remove(Position at) { removed_[at] = 1; }
  /// Hands over what is left, and starts afresh.
  std::vector<Instr> finish();

  /// The nearest instruction before `from` that satisfies `test`. The search ignores debug instructions,
  /// covers a bounded distance, and stops at calls, labels and whatever else hides where control or values
  /// go.
  template <class Test>
  std::optional<Position> findBefore(Position from, Test test) const {
    for (std::size_t budget = kReach; from-- > start_ && budget > 0;) {
      if (removed_[from] != 0 || instrs_[from].isDebug())
        continue;
      if (test(instrs_[from]))
        return from;
      --budget;
    }
    return std::nullopt;
  }

  bool overlaps(const Operand& operand, PhysReg reg) const {
    return operand.isPhysical() && description_.overlap(operand.phys(), reg);
  }
  bool touches(const Instr& instr, PhysReg reg) const;
  bool writes(const Instr& instr, PhysReg reg) const;
  static bool mentions(const Instr& instr, FrameId object);
  /// Whether anything after `at` reads or writes the register.
  bool isTouchedAfter(Position at, PhysReg reg) const;

  /// The register's value, which it has had since `at`, will be read again.
  void extendLife(Position at, PhysReg reg);
  /// After `at`, the register no longer holds what the input's debug instructions say, until it is next
  /// written.
  void forgetVariablesIn(Position at, PhysReg reg);

private:
  static constexpr std::size_t kReach = 32;

  void eraseStaleLocations(Instr& debug) const;

  const Description& description_;
  std::vector<Instr> instrs_;
  std::vector<std::uint8_t> removed_;
  Position start_ = 0;
  UnitSet stale_;
};

} // namespace mcr::fold
