#include "check/Places.h"

#include <algorithm>

namespace mcr::check {
namespace {

/// Offsets are bit numbers of 16 bits.
constexpr std::uint64_t kLargestSlot = 4096;

std::span<const Operand> explicitSources(const Instr& instr) {
  const std::span<const Operand> sources = instr.operands().subspan(1);
  return {sources.begin(), std::ranges::find_if(sources, &Operand::isImplicit)};
}

} // namespace

Places::Places(const Comparison& comparison)
    : layout(comparison.layout), c_(comparison), firstVirtual_(c_.description.registers.size()),
      firstSlot_(firstVirtual_ + std::max(c_.before.vregs.size(), c_.after.vregs.size())),
      firstResult_(firstVirtual_), firstMemory_(firstResult_ + c_.originals.size()),
      isFollowed_(c_.after.frame.objects.size()) {
  layout.forgetContainers();
  findFollowedSlots();
}

void Places::findFollowedSlots() {
  for (const FrameId id : c_.after.frame.objects.ids()) {
    const bool isOld = index(id) < c_.before.frame.objects.size();
    const FrameObject& object = (isOld ? c_.before : c_.after).frame.objects[id];
    if (object.kind == FrameObjectKind::SpillSlot && !object.isFixed && object.size <= kLargestSlot) {
      isFollowed_[id] = 1;
      inputHasSlots_ |= isOld;
    }
  }
  if (!inputHasSlots_)
    return;
  for (const Instr* instr : std::span(c_.originals).subspan(1)) {
    if (instr->isDebug() || !namesFollowedSlot(*instr))
      continue;
    std::optional<SlotRef> slot;
    std::uint32_t bytes = 0;
    if (const auto access = c_.target.slotAccess(c_.before, *instr)) {
      slot = access->slot;
      bytes = access->bytes;
    } else if (const auto unfolded = c_.target.unfold(c_.after, *instr, kStandIn)) {
      slot = unfolded->slot;
      bytes = unfolded->bytes;
    }
    if (slot && !instr->has(InstrFlag::Bundled) && slot->offset >= 0 &&
        std::uint64_t{bytes} + slot->offset <= c_.before.frame.objects[slot->object].size)
      continue;
    for (const Operand& operand : instr->operands())
      if (operand.isFrame())
        isFollowed_[operand.frame()] = 0;
  }
}

bool Places::namesFollowedSlot(const Instr& instr) const {
  return std::ranges::any_of(instr.operands(), [&](const Operand& operand) {
    return operand.isFrame() && isFollowed(operand.frame());
  });
}

Piece Places::ofSlot(const Instr& access, SlotRef slot, std::uint32_t bytes) const {
  const FrameObject& object = c_.after.frame.objects[slot.object];
  if (!isFollowed(slot.object) || object.isRemoved)
    c_.fail(access, "uses " + c_.nameOf(slot.object) + " as a spill slot");
  if (slot.offset < 0 || std::uint64_t{bytes} + slot.offset > object.size)
    c_.fail(access, "reaches outside " + c_.nameOf(slot.object));
  return Piece::whole(firstSlot_ + index(slot.object), slot.offset * 8, bytes * 8);
}

Piece Places::resultOf(const Instr& original) const {
  return Piece::whole(kConstant | (firstResult_ + index(original.origin)), 0, kLargestSlot * 8);
}

Piece Places::ofMemory(std::span<const Operand> address, std::uint32_t bytes) {
  std::vector<std::uint64_t> key;
  for (const Operand& operand : address)
    key.push_back(std::uint64_t{operand.payload} << 16 | index(operand.kind) << 8 | operand.qualifier);
  const auto [known, isNew] = addressNumbers_.emplace(std::move(key), addresses_.size());
  if (isNew)
    addresses_.push_back(address);
  return Piece::whole(kConstant | (firstMemory_ + known->second), 0, bytes * 8);
}

bool Places::computeTheSame(const Instr& a, const Instr& b) const {
  return a.opcode == b.opcode && a.numOperands != 0 && b.numOperands != 0 &&
         std::ranges::equal(explicitSources(a), explicitSources(b), [&](const Operand& x, const Operand& y) {
           return (x.isUndef() && y.isUndef()) || c_.sameOperand(x, y);
         });
}

bool Places::loadsFrom(const Instr& load, std::span<const Operand> address, std::uint32_t endBit) const {
  const std::optional<SlotShape> memory = c_.target.foldableLoad(c_.before, load);
  return memory && endBit <= memory->size * 8 &&
         std::ranges::equal(explicitSources(load), address,
                            [&](const Operand& x, const Operand& y) { return c_.sameOperand(x, y); });
}

bool Places::sameConstant(const Equation& equation) const {
  const std::uint32_t was = equation.place[Before] & ~kConstant, is = equation.place[After] & ~kConstant;
  if (equation.offset[Before] != equation.offset[After])
    return false;
  if (was == is)
    return true;
  if (was < firstResult_ || is < firstResult_)
    return false;
  const Instr& original = *c_.originals[was - firstResult_];
  if (is < firstMemory_)
    return computeTheSame(original, *c_.originals[is - firstResult_]);
  return loadsFrom(original, addresses_[is - firstMemory_], equation.offset[After] + equation.bits);
}

std::string Places::nameOf(Side side, Place place) const {
  if (!isStorage(place))
    return "a constant";
  if (place < firstVirtual_)
    return c_.nameOf(static_cast<PhysReg>(place));
  if (place >= firstSlot_)
    return c_.nameOf(static_cast<FrameId>(place - firstSlot_));
  return registerName(function(side), c_.description, Operand::use(static_cast<VReg>(place - firstVirtual_)));
}

} // namespace mcr::check
