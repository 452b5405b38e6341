// What is known about registers and the stack at one point of a function with a frame.
#pragma once

#include "check/Comparison.h"
#include "target/Semantics.h"

namespace mcr::check {

/// `offset` bytes from `anchor` rounded down to `alignment`, in the coordinates of fixed objects. An address
/// that needed no rounding has an alignment of 1 and an anchor of 0.
struct StackAddress {
  bool sharesBase(const StackAddress& other) const {
    return alignment == other.alignment && anchor == other.anchor;
  }
  StackAddress operator+(std::int64_t bytes) const { return {alignment, anchor, offset + bytes}; }
  auto operator<=>(const StackAddress&) const = default;

  std::int64_t alignment = 1, anchor = 0, offset = 0;
};

struct FrameValue {
  enum class Kind : std::uint8_t {
    Number, ///< In `address.offset`.
    Address,
    Distance, ///< What must be added to offset 0 to reach the address.
    Shifted,  ///< The address, shifted right by `detail` bits.
    OnEntry,  ///< What the callee-saved register `detail` held on entry.
    Current,  ///< What the register `detail` would now hold in the input.
  };
  bool operator==(const FrameValue&) const = default;

  Kind kind;
  std::uint32_t detail = 0;
  StackAddress address = {};
};

/// A register, or if there is none `bytes` bytes of the stack, holds a value. It may hold several.
struct Fact {
  bool operator==(const Fact&) const = default;

  PhysReg reg;
  std::uint32_t bytes;
  StackAddress cell;
  FrameValue value;
};

class FrameState {
public:
  /// The state on entry.
  FrameState(const Comparison& comparison, const StackRules& rules, const UnitSet& calleeSaved);

  std::optional<StackAddress> addressOf(const Sum& sum) const;
  /// Wraps around as a pointer does.
  StackAddress moved(StackAddress address, std::uint64_t bytes) const {
    address.offset = wrapped(address.offset + bytes);
    return address;
  }
  std::optional<StackAddress> stackPointer() const { return addressOf({rules_.pointer}); }

  /// Runs an instruction that the frame pass has made or changed. Appends the cells in which it saves
  /// registers to `saves`. Without that, its stores are the input's own, and save nothing.
  void run(const Instr& instr, std::span<const Effect> effects, std::vector<Fact>* saves = nullptr);
  /// The input itself writes the units.
  void define(const UnitList& units, bool isLive) {
    displaced.eraseAll(units);
    if (isLive)
      defined.insertAll(units);
    noteWrite(units, true);
  }
  void clobber(const UnitSet& units);
  /// The input's register has a new value, which instructions given to `run` have put there.
  void adopt(PhysReg reg);
  void loseStackPointer();
  /// Forgets what was stored relative to an unknown stack pointer.
  void loseMovingCells();
  void overwrite(const StackAddress& start, std::int64_t bytes);
  void loseCellsBelow(const StackAddress& limit);

  std::span<const Fact> facts() const { return facts_; }
  void setFacts(std::span<const Fact> facts);

  UnitSet defined;     ///< Hold a value in the input.
  UnitSet displaced;   ///< Hold something else in the output.
  UnitSet overwritten; ///< Are callee-saved, and may not hold what they held on entry.
  bool factsChanged = false;

private:
  /// Null if it is not known.
  const FrameValue* numberIn(PhysReg reg) const;
  std::optional<FrameValue> sum(const Sum& sum) const;
  std::optional<FrameValue> alignDown(const StackAddress& address, std::int64_t mask) const;
  std::optional<FrameValue> shift(const FrameValue& value, std::int64_t count) const;
  std::optional<FrameValue> compute(const Effect& effect) const;
  std::int64_t wrapped(std::uint64_t bits) const {
    return static_cast<std::int64_t>(bits << unusedBits_) >> unusedBits_;
  }
  FrameValue number(std::uint64_t bits) const {
    return {FrameValue::Kind::Number, 0, {.offset = wrapped(bits)}};
  }
  std::optional<StackAddress> cellAt(const Sum& sum, std::uint32_t bytes) const;
  void gatherContents(PhysReg reg, Fact place);
  void gather(const Effect& effect);
  void wipe(PhysReg reg);
  void record(const Fact& fact);
  void noteWrite(const UnitList& units, bool byInput) {
    overwritten.insertCommon(units, calleeSaved_);
    if (mentioned_.containsAny(units))
      forget(units, byInput);
  }
  void forget(const UnitList& units, bool alsoCopies);
  void forget(const UnitSet& units, bool alsoCopies);
  template <class Predicate>
  void dropFacts(Predicate isDropped) {
    factsChanged |= std::erase_if(facts_, isDropped) != 0;
  }
  void mention(const Fact& fact);

  const Comparison& c_;
  const StackRules& rules_;
  const UnitSet& calleeSaved_;
  unsigned unusedBits_; ///< Of 64, in a pointer.
  std::vector<Fact> facts_, arriving_;
  std::vector<std::pair<StackAddress, std::uint32_t>> stores_;
  UnitSet mentioned_; ///< At least the units that facts depend on.
};

} // namespace mcr::check
