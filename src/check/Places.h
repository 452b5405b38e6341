// Numbers the registers, spill slots and constants of both programs.
#pragma once

#include "check/Comparison.h"
#include "check/Equations.h"

#include <map>

namespace mcr::check {

class Places {
public:
  explicit Places(const Comparison& comparison);

  std::uint32_t count() const { return firstSlot_ + static_cast<std::uint32_t>(isFollowed_.size()); }

  /// The operand must name a register.
  Piece of(Side side, const Operand& operand) {
    if (operand.isVirtual())
      return ofVirtual(side, operand.virt(), operand.sub());
    return layout.of(operand.phys());
  }
  /// The same, but a register that always reads the same is a constant.
  Piece readBy(Side side, const Operand& operand) {
    Piece piece = of(side, operand);
    if (operand.isPhysical() && c_.description.info(operand.phys()).isConstant && piece.count == 0)
      piece.only.place |= kConstant;
    return piece;
  }
  Piece ofVirtual(Side side, VReg reg, SubRegIdx idx) {
    return layout.of(firstVirtual_ + index(reg), function(side).vregs[reg].regClass, idx);
  }
  /// Fails unless the access lies within a slot that is followed.
  Piece ofSlot(const Instr& access, SlotRef slot, std::uint32_t bytes) const;
  /// What a rematerialisable instruction of the input gives.
  Piece resultOf(const Instr& original) const;
  /// Memory that only a rematerialisable load of the input can equal.
  Piece ofMemory(std::span<const Operand> address, std::uint32_t bytes);
  bool sameConstant(const Equation& equation) const;
  /// Whether two instructions have one opcode and the same explicit operands after the first.
  bool computeTheSame(const Instr& a, const Instr& b) const;

  /// Spill slots are followed like registers, unless the input does more than load and store them.
  bool isFollowed(FrameId object) const { return isFollowed_[object] != 0; }
  bool namesFollowedSlot(const Instr& instr) const;
  bool inputHasSlots() const { return inputHasSlots_; }

  bool isPhysical(Place place) const { return place < firstVirtual_; }
  std::string nameOf(Side side, Place place) const;

  RegisterLayout& layout;

private:
  const Function& function(Side side) const { return side == Before ? c_.before : c_.after; }
  void findFollowedSlots();
  bool loadsFrom(const Instr& load, std::span<const Operand> address, std::uint32_t endBit) const;

  const Comparison& c_;
  Place firstVirtual_, firstSlot_;
  /// Constants are numbered in this order: registers, results, memory.
  std::uint32_t firstResult_, firstMemory_;
  IdVector<FrameId, std::uint8_t> isFollowed_;
  bool inputHasSlots_ = false;
  std::vector<std::span<const Operand>> addresses_;
  std::map<std::vector<std::uint64_t>, std::uint32_t> addressNumbers_;
};

/// Takes the place of memory when an instruction is unfolded. Only its position matters.
inline constexpr PhysReg kStandIn{1};

} // namespace mcr::check
