// Stores and loads of whole registers. The register alone picks the instruction: its class adds nothing.
//
// An instruction that names a pair or a tuple by its parts also names the whole, as its last operand. None
// needs more than word alignment, so no spill ever makes a frame realign.
#include "Addressing.h"
#include "ArmTarget.h"
#include "Operands.h"
#include "target/SlotCode.h"

#include <algorithm>
#include <utility>

namespace mcr::arm {
namespace {

struct Transfer {
  Opcode store, load;
  std::uint32_t bytes;
};

constexpr Transfer kArmWord{op::STRi12, op::LDRi12, 4};
constexpr Transfer kThumb2Word{op::t2STRi12, op::t2LDRi12, 4};
constexpr Transfer kThumb1Word{op::tSTRspi, op::tLDRspi, 4};
constexpr Transfer kSingle{op::VSTRS, op::VLDRS, 4};
constexpr Transfer kDouble{op::VSTRD, op::VLDRD, 8};
constexpr Transfer kQuad{op::VSTMQIA, op::VLDMQIA, 16};

constexpr SubRegIdx kPairParts[] = {sub::gsub_0, sub::gsub_1};
constexpr SubRegIdx kTupleParts[] = {sub::dsub_0, sub::dsub_1, sub::dsub_2, sub::dsub_3,
                                     sub::dsub_4, sub::dsub_5, sub::dsub_6, sub::dsub_7};

/// How many D registers follow each other in a tuple; 0 for spaced tuples and all other registers.
std::size_t tupleLength(const Description& description, PhysReg reg) {
  if (description.contains(rc::DTriple, reg))
    return 3;
  if (description.contains(rc::DQuad, reg))
    return 4;
  return description.contains(rc::QQQQPR, reg) ? 8 : 0;
}

/// Emits one store or load.
class SlotMove {
public:
  SlotMove(Emitter& emit, const Subtarget& subtarget, bool isStore, bool kill, SlotRef slot)
      : emit_(emit), description_(emit.description), subtarget_(subtarget), isStore_(isStore), kill_(kill),
        slot_(slot) {}

  bool move(PhysReg reg) {
    if (description_.contains(rc::GPRPairnosp, reg))
      return pair(reg);
    if (isGeneral(reg) || reg == reg::SP)
      return word(reg);
    if (subtarget_.isThumb1())
      return false;
    if (description_.contains(rc::SPR, reg))
      return single(kSingle, reg);
    if (description_.contains(rc::DPR, reg))
      return single(kDouble, reg);
    if (description_.contains(rc::DPair, reg))
      return slot_.offset == 0 && add(kQuad, {value(reg), base(), kAlways, kNoReg});
    const std::size_t length = tupleLength(description_, reg);
    return length != 0 && list({op::VSTMDIA, op::VLDMDIA, static_cast<std::uint32_t>(8 * length)}, reg,
                               std::span(kTupleParts).first(length));
  }

private:
  Operand value(Reg reg) const { return isStore_ ? Operand::kill(reg, kill_) : Operand::def(reg); }
  Operand base() const { return Operand::to(slot_.object); }
  Operand part(PhysReg reg, SubRegIdx idx) const {
    return Operand::use(description_.subReg(reg, idx), isStore_ ? 0 : RegFlag::Def);
  }
  Operand whole(PhysReg reg) const {
    Operand operand = value(reg);
    operand.set(RegFlag::Implicit);
    return operand;
  }

  bool add(Transfer transfer, std::span<const Operand> operands) {
    Instr& instr = emit_(isStore_ ? transfer.store : transfer.load, operands);
    noteSlotAccess(emit_.fn, instr, slot_, transfer.bytes, !isStore_);
    const std::size_t at = std::ranges::find_if(operands, &Operand::isFrame) - operands.begin();
    const std::optional<OffsetField> field = offsetField(description_, instr, at);
    if (!field)
      return true;
    if (!field->fits(slot_.offset)) {
      emit_.out.pop_back();
      return false;
    }
    setOffset(instr, at, *field, slot_.offset);
    return true;
  }
  bool add(Transfer transfer, std::initializer_list<Operand> operands) {
    return add(transfer, std::span(operands.begin(), operands.size()));
  }
  bool single(Transfer transfer, Reg reg) {
    return add(transfer, {value(reg), base(), Operand::immediate(0), kAlways, kNoReg});
  }

  bool word(PhysReg reg) {
    if (!subtarget_.isThumb1() || isLow(reg))
      return single(subtarget_.select(kArmWord, kThumb2Word, kThumb1Word), reg);
    if (!kStackField.fits(slot_.offset))
      return false;
    const Reg low = emit_.scratch(rc::tGPR);
    if (isStore_)
      emit_.copy(low, reg, std::exchange(kill_, true));
    single(kThumb1Word, low);
    if (!isStore_)
      emit_.copy(reg, low, true);
    return true;
  }

  bool pair(PhysReg reg) {
    const Operand first = part(reg, sub::gsub_0);
    const Operand second = part(reg, sub::gsub_1);
    const Operand zero = Operand::immediate(0);
    if (subtarget_.isThumb1())
      return pairByWords(first.phys(), second.phys());
    if (subtarget_.instrSet == InstrSet::Thumb2)
      return add({op::t2STRDi8, op::t2LDRDi8, 8}, {first, second, base(), zero, kAlways, kNoReg, whole(reg)});
    // Before version 6, a doubleword access traps unless it is aligned to eight bytes.
    if (subtarget_.has(feature::v5te) && emit_.fn.frame.objects[slot_.object].alignment >= 8)
      return add({op::STRD, op::LDRD, 8}, {first, second, base(), kNoReg, zero, kAlways, kNoReg, whole(reg)});
    return list({op::STMIA, op::LDMIA, 8}, reg, kPairParts);
  }

  bool pairByWords(PhysReg first, PhysReg second) {
    SlotMove upper = *this;
    upper.slot_.offset += kWordBytes;
    return kStackField.fits(upper.slot_.offset) && word(first) && upper.word(second);
  }

  bool list(Transfer transfer, PhysReg reg, std::span<const SubRegIdx> parts) {
    std::array<Operand, std::size(kTupleParts) + 4> operands{base(), kAlways, kNoReg};
    std::size_t count = 3;
    for (const SubRegIdx idx : parts)
      operands[count++] = part(reg, idx);
    operands[count++] = whole(reg);
    return slot_.offset == 0 && add(transfer, std::span(operands).first(count));
  }

  Emitter& emit_;
  const Description& description_;
  const Subtarget& subtarget_;
  bool isStore_, kill_;
  SlotRef slot_;
};

/// Where the operands of a candidate for `slotAccess` are.
struct Layout {
  std::uint8_t base;
  std::uint8_t bytes;     ///< Of the one register, or of each part.
  std::uint8_t firstPart; ///< Unused without `parts`.
  std::span<const SubRegIdx> parts;
};

std::optional<Layout> layoutOf(Opcode opcode) {
  switch (index(opcode)) {
  case index(op::STRi12):
  case index(op::LDRi12):
  case index(op::t2STRi12):
  case index(op::t2LDRi12):
  case index(op::tSTRspi):
  case index(op::tLDRspi):
  case index(op::VSTRS):
  case index(op::VLDRS): return Layout{1, 4, 0, {}};
  case index(op::VSTRD):
  case index(op::VLDRD): return Layout{1, 8, 0, {}};
  case index(op::VSTMQIA):
  case index(op::VLDMQIA): return Layout{1, 16, 0, {}};
  case index(op::STRD):
  case index(op::LDRD):
  case index(op::t2STRDi8):
  case index(op::t2LDRDi8): return Layout{2, 4, 0, kPairParts};
  case index(op::STMIA):
  case index(op::LDMIA): return Layout{0, 4, 3, kPairParts};
  case index(op::VSTMDIA):
  case index(op::VLDMDIA): return Layout{0, 8, 3, kTupleParts};
  default: return std::nullopt;
  }
}

/// The bytes that the instruction moves if it lists exactly the parts of its last operand, else 0.
std::uint32_t bytesOfWhole(const Description& description, const Instr& instr, const Layout& layout) {
  const Operand& whole = instr.operands().back();
  if (!whole.isPhysical() || !whole.isImplicit())
    return 0;
  const std::size_t count = layout.bytes == 8 ? tupleLength(description, whole.phys()) : layout.parts.size();
  const std::size_t explicitCount = layout.base == 0 ? 3 + count : description.operands(instr.opcode).size();
  if (instr.numOperands != explicitCount + 1)
    return 0;
  for (std::size_t at = 0; at < count; ++at) {
    const Operand& part = instr[layout.firstPart + at];
    if (!part.isPhysical() || part.phys() != description.subReg(whole.phys(), layout.parts[at]))
      return 0;
  }
  return count * layout.bytes;
}

} // namespace

SlotShape ArmTarget::slotShape(const Function&, RegClassId regClass) const {
  // A half-precision value goes with the rest of its S register.
  const std::uint32_t size = std::max<std::uint32_t>(description.info(regClass).spillSize, kWordBytes);
  return {size, std::min({size, subtarget.stackAlignment, 8U})};
}

bool ArmTarget::storeToSlot(Emitter& emit, PhysReg reg, bool kill, RegClassId, SlotRef slot) const {
  return SlotMove(emit, subtarget, true, kill, slot).move(reg);
}

bool ArmTarget::loadFromSlot(Emitter& emit, PhysReg reg, RegClassId, SlotRef slot) const {
  return SlotMove(emit, subtarget, false, false, slot).move(reg);
}

std::optional<SlotAccess> ArmTarget::slotAccess(const Function&, const Instr& instr) const {
  const std::optional<Layout> layout = layoutOf(instr.opcode);
  if (!layout || !instr[layout->base].isFrame() || isPredicated(instr))
    return std::nullopt;
  SlotAccess access{.slot = {instr[layout->base].frame()},
                    .bytes = layout->bytes,
                    .valueOperand = 0,
                    .isStore = description.is(instr, OpcodeFlag::MayStore)};
  if (const std::optional<OffsetField> field = offsetField(description, instr, layout->base)) {
    const std::int64_t offset = field->decode(instr[layout->base + field->distance].imm());
    if (!field->fits(offset))
      return std::nullopt;
    access.slot.offset = static_cast<std::int32_t>(offset);
  } else if (layout->base != 0 && layout->bytes != kQuad.bytes) {
    return std::nullopt;
  }
  if (!layout->parts.empty()) {
    access.bytes = bytesOfWhole(description, instr, *layout);
    access.valueOperand = static_cast<std::uint8_t>(instr.numOperands - 1);
  }
  return access.bytes != 0 && instr[access.valueOperand].isReg() ? std::optional(access) : std::nullopt;
}

std::optional<std::int32_t> ArmTarget::partOffset(RegClassId, SubRegIdx idx) const {
  const SubRegIdxInfo& part = description.info(idx);
  // Wider parts are loaded by instructions that take no offset.
  if (part.bitOffset == SubRegIdxInfo::kUnknown || (part.bitSize > 64 && part.bitOffset != 0))
    return std::nullopt;
  // A big-endian store of a D register puts its upper half first.
  if (subtarget.isBigEndian && part.bitSize == 32 && idx != sub::gsub_0 && idx != sub::gsub_1)
    return std::nullopt;
  return part.bitOffset / 8;
}

} // namespace mcr::arm
