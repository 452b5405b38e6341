#include "target/FrameLowering.h"

#include "ir/Error.h"

#include <algorithm>

namespace mcr {

void FrameLowering::lowerCallFrame(Emitter& emit, const Instr& pseudo, FramePoint& point) {
  if (reservesCallFrame())
    return;
  const bool opens = description.is(pseudo, OpcodeFlag::CallFrameSetup);
  const std::int64_t shift = opens ? alignUp(pseudo[0].imm(), stackAlignment) : 0;
  if (shift != point.shift)
    stepStackPointer(emit, point.shift - shift);
  point.shift = shift;
}

std::vector<PhysReg> FrameLowering::writtenCalleeSaved(const FrameUsage& usage) const {
  std::vector<PhysReg> written;
  for (const PhysReg reg : target.calleeSaved(fn))
    if (fn.callsUnwindInit || usage.written.containsAny(description.units(reg)))
      written.push_back(reg);
  return written;
}

FrameId FrameLowering::addSave(PhysReg reg, std::int64_t offset, std::uint32_t bytes) {
  const auto misalignment = static_cast<std::uint64_t>(offset) | stackAlignment;
  const FrameId slot = fn.frame.add({.kind = FrameObjectKind::SpillSlot,
                                     .isFixed = true,
                                     .calleeSaved = reg,
                                     .offset = offset,
                                     .size = bytes,
                                     .alignment = misalignment & -misalignment});
  saves.push_back({reg, slot});
  return slot;
}

FrameId FrameLowering::addSave(PhysReg reg, RegClassId regClass) {
  const SlotShape shape = target.slotShape(fn, regClass);
  const FrameId slot = fn.frame.addSpillSlot(shape.size, std::min(shape.alignment, stackAlignment));
  fn.frame.objects[slot].calleeSaved = reg;
  saves.push_back({reg, slot});
  return slot;
}

void FrameLowering::addEmergencySlot(RegClassId regClass) {
  const SlotShape shape = target.slotShape(fn, regClass);
  emergencySlots.push_back(fn.frame.addSpillSlot(shape.size, shape.alignment));
}

/// The first allocatable class that holds the register and fills its slot.
RegClassId FrameLowering::classOfSave(const SavedRegister& save) const {
  for (const RegClassId regClass : IdRange<RegClassId>(description.classes.size())) {
    const RegClassInfo& info = description.info(regClass);
    if (info.isAllocatable && info.members.contains(save.reg) &&
        info.spillSize == fn.frame.objects[save.slot].size)
      return regClass;
  }
  return description.info(save.reg).minimalClass;
}

void FrameLowering::storeSaves(Emitter& emit, std::span<const SavedRegister> list,
                               const UnitSet& live) const {
  for (const SavedRegister& save : list)
    if (!target.storeToSlot(emit, save.reg, diesWhenSaved(save.reg, live), classOfSave(save), {save.slot}))
      refuse(fn.where, "'$" + std::string(description.nameOf(save.reg)) + "' cannot be saved");
}

void FrameLowering::loadSaves(Emitter& emit, std::span<const SavedRegister> list) const {
  for (auto save = list.rbegin(); save != list.rend(); ++save)
    if (!target.loadFromSlot(emit, save->reg, classOfSave(*save), {save->slot}))
      refuse(fn.where, "'$" + std::string(description.nameOf(save->reg)) + "' cannot be restored");
}

void FrameLowering::cfi(Emitter& emit, std::string_view directive, PhysReg reg,
                        std::optional<std::int64_t> offset) const {
  if (!fn.declaration.needsUnwindInfo())
    return;
  std::string text(directive);
  if (reg != PhysReg::None)
    text.append(" $").append(description.nameOf(reg)).append(offset ? "," : "");
  if (offset)
    text.append(" ").append(std::to_string(*offset));
  emit.cfi(text);
}

void FrameLowering::cfiDefCfa(Emitter& emit, PhysReg reg, std::int64_t offset) const {
  cfi(emit, "def_cfa", reg, offset);
}

void FrameLowering::cfiDefCfaOffset(Emitter& emit, std::int64_t offset) const {
  // The most that MIR lets one directive say.
  constexpr std::int64_t kLongestStep = 0x7fffffff;
  constexpr std::int64_t kMostSteps = 4096;
  if (!fn.declaration.needsUnwindInfo())
    return;
  if (offset / kLongestStep > kMostSteps)
    refuse(fn.where, "without a frame pointer, unwind directives cannot describe a frame over 8 TiB");
  cfi(emit, "def_cfa_offset", PhysReg::None, std::min(offset, kLongestStep));
  for (std::int64_t rest = offset - kLongestStep; rest > 0; rest -= kLongestStep)
    cfi(emit, "adjust_cfa_offset", PhysReg::None, std::min(rest, kLongestStep));
}

void FrameLowering::cfiDefCfaRegister(Emitter& emit, PhysReg reg) const {
  cfi(emit, "def_cfa_register", reg, std::nullopt);
}

void FrameLowering::cfiOffset(Emitter& emit, PhysReg reg, std::int64_t offset) const {
  cfi(emit, "offset", reg, offset);
}

void FrameLowering::cfiRestore(Emitter& emit, PhysReg reg) const { cfi(emit, "restore", reg, std::nullopt); }

} // namespace mcr
