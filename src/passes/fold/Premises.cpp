#include "passes/fold/Premises.h"

#include "analysis/UnitLiveness.h"

namespace mcr::fold {
namespace {

/// No register is larger, so a larger slot is some other storage.
constexpr std::uint64_t kLargestSlot = 4096;

bool staysInSlot(Function& fn, const Instr& instr, const Target& target) {
  const auto isInside = [&](SlotRef slot, std::uint64_t bytes) {
    return slot.offset >= 0 && bytes + slot.offset <= fn.frame.objects[slot.object].size;
  };
  if (instr.has(InstrFlag::Bundled))
    return false;
  if (const std::optional<SlotAccess> access = target.slotAccess(fn, instr))
    return isInside(access->slot, access->bytes);
  const std::optional<Unfolded> parts = target.unfold(fn, instr, Reg());
  return parts && parts->slot && isInside(*parts->slot, parts->bytes);
}

} // namespace

IdVector<FrameId, std::uint8_t> findPrivateSlots(Function& fn, const Target& target) {
  IdVector<FrameId, std::uint8_t> isPrivate;
  for (const FrameObject& object : fn.frame.objects)
    isPrivate.push_back(
        object.kind == FrameObjectKind::SpillSlot && !object.isFixed && object.size <= kLargestSlot ? 1 : 0);
  for (const Block& block : fn.blocks)
    for (const Instr& instr : block.instrs)
      for (const Operand& operand : instr.operands())
        if (operand.isFrame() && !instr.isDebug() && isPrivate[operand.frame()] != 0 &&
            !staysInSlot(fn, instr, target))
          isPrivate[operand.frame()] = 0;
  return isPrivate;
}

void dropFalseKills(const Function& fn, Block& block, const Description& description,
                    const RegSet& reserved) {
  LiveUnits live(fn, description, reserved);
  live.addLiveOuts(block);
  for (auto instr = block.instrs.rbegin(); instr != block.instrs.rend(); ++instr) {
    if (instr->isDebug())
      continue;
    UnitSet across = live.units;
    for (const Operand& operand : instr->operands()) {
      if (operand.isMask())
        across -= fn.masks[operand.mask()].clobberedUnits;
      else if (operand.isPhysical() && operand.isDef())
        across.eraseAll(description.units(operand.phys()));
    }
    for (Operand& operand : instr->operands())
      if (operand.isPhysical() && operand.isKill() && across.containsAny(description.units(operand.phys())))
        operand.set(RegFlag::Last, false);
    live.stepBackward(*instr);
  }
}

} // namespace mcr::fold
