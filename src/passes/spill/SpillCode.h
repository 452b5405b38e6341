// Makes the instructions that take values to memory and bring them back, and gives out the slots.
#pragma once

#include "passes/spill/Problem.h"

namespace mcr::spill {

class SpillCode {
public:
  explicit SpillCode(const Problem& problem)
      : problem_(problem), slots_(problem.fn.vregs.size(), FrameId::None) {}

  void store(Emitter& emit, VReg value, PhysReg from);
  void load(Emitter& emit, VReg value, PhysReg to);
  /// Recomputes the value before `step` if that is possible, or else loads it. True if it read the slot.
  /// `base` is where the base of its recipe is, if anywhere.
  bool restore(Emitter& emit, VReg value, PhysReg to, Step step, PhysReg base);
  /// None if the value has not needed one so far.
  FrameId givenSlot(VReg value) const { return slots_[value]; }

  struct Folded {
    Instr instr;
    bool readsSlot;
  };
  /// `instr` with the value's memory in place of the operands of `ref`. Its other operands stay virtual.
  std::optional<Folded> fold(const Instr& instr, const Ref& ref);
  /// For `a = op a, b`, where `ref` is that of `a`: `reg = op reg, [a]`, with `b` in `reg`.
  std::optional<Instr> foldIntoOtherSource(const Instr& instr, const Ref& ref, PhysReg reg);

private:
  struct Extent {
    Position first = 0xffffffff, last = 0;
  };
  /// The slots of one shape, in a heap with the one that falls free first on top.
  struct Pool {
    SlotShape shape;
    std::vector<std::pair<Position, FrameId>> slots;
  };

  FrameId slotOf(VReg value);
  void findExtents();

  const Problem& problem_;
  IdVector<VReg, FrameId> slots_;
  IdVector<VReg, Extent> extents_;
  std::vector<Pool> pools_;
};

/// Whether the step can do without a register for the reference: it folds, or it is one end of a copy.
bool worksFromMemory(const Problem& problem, BlockId block, const Ref& ref);

/// The operands of an instruction that does best with both in one register.
struct Affinity {
  Reg to, from;
  SubRegIdx toPart, fromPart;
};
std::optional<Affinity> affinityOf(const Instr& instr, const Target& target);
/// The register of `regClass` whose `ownPart` is `otherPart` of `other`, or none. With no part of its own,
/// the result may lie outside the class.
inline PhysReg matchingRegister(const Description& description, PhysReg other, SubRegIdx otherPart,
                                SubRegIdx ownPart, RegClassId regClass) {
  const PhysReg shared = description.subReg(other, otherPart);
  return ownPart == SubRegIdx::None || shared == PhysReg::None
             ? shared
             : description.superReg(shared, ownPart, regClass);
}

} // namespace mcr::spill
