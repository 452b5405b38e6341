#include "check/RegisterLayout.h"

#include <algorithm>

namespace mcr::check {

RegisterLayout::RegisterLayout(const Description& description)
    : description_(description), isListed_(description.registers.size()), bits_(isListed_.size()),
      leafLists_(isListed_.size()), wholeBits_(description.classes.size()), pieces_(isListed_.size()),
      leaves_(1) {}

void RegisterLayout::forgetContainers() {
  containers_.clear();
  std::ranges::fill(isListed_, 0);
}

std::uint32_t RegisterLayout::ownBits(PhysReg reg) const {
  for (const PhysReg super : description_.superRegs(reg))
    for (const SubRegister& sub : description_.subRegs(super))
      if (sub.reg == reg && description_.info(sub.idx).bitSize != SubRegIdxInfo::kUnknown)
        return description_.info(sub.idx).bitSize;
  std::uint32_t bits = 0;
  for (const RegClassInfo& regClass : description_.classes)
    if (regClass.members.contains(reg))
      bits = std::max(bits, regClass.spillSize * 8U);
  // Status registers in no class hold something, however much.
  return bits != 0 ? bits : 8;
}

// Sub-registers are listed from the low end, each before its own parts.
void RegisterLayout::appendLeaves(PhysReg reg, std::vector<Leaf>& leaves) {
  const std::size_t first = leaves.size();
  const std::uint32_t start = leaves.empty() ? 0 : leaves.back().position + leaves.back().bits;
  for (const SubRegister& sub : description_.subRegs(reg))
    if (std::ranges::none_of(std::span(leaves).subspan(first),
                             [&](const Leaf& leaf) { return description_.covers(sub.reg, leaf.reg); }))
      appendLeaves(sub.reg, leaves);
  if (leaves.size() == first)
    leaves.push_back({reg, static_cast<std::uint16_t>(start), 0});
  if (bits_[reg] == 0)
    bits_[reg] = ownBits(reg);
  Leaf& last = leaves.back();
  last.bits = std::max<std::uint32_t>(last.position + last.bits, start + bits_[reg]) - last.position;
}

std::span<const RegisterLayout::Leaf> RegisterLayout::leavesOf(PhysReg reg) {
  if (leafLists_[reg] != 0)
    return leaves_[leafLists_[reg]];
  std::vector<Leaf>& leaves = newLeaves_;
  leaves.clear();
  appendLeaves(reg, leaves);
  leafLists_[reg] = static_cast<std::uint16_t>(leaves_.size());
  return leaves_.emplace_back(arena_.copy(std::span<const Leaf>(leaves)));
}

PhysReg RegisterLayout::containerOf(PhysReg leaf) const {
  if (description_.superRegs(leaf).empty())
    return leaf;
  const PhysReg top = std::ranges::max(description_.superRegs(leaf), {},
                                       [&](PhysReg reg) { return description_.subRegs(reg).size(); });
  PhysReg extended = leaf;
  for (const PhysReg super : description_.superRegs(leaf))
    if (description_.units(super).size() == description_.units(leaf).size())
      extended = super;
  for (const SubRegister& sub : description_.subRegs(top))
    for (const PhysReg super : description_.superRegs(sub.reg))
      if (!description_.covers(top, super))
        return extended;
  return top;
}

template <class WholeOf>
Piece RegisterLayout::embed(PhysReg reg, WholeOf wholeOf) {
  std::vector<Segment>& segments = newSegments_;
  segments.clear();
  const std::span<const Leaf> leaves = leavesOf(reg);
  for (const Leaf& leaf : leaves) {
    const PhysReg whole = wholeOf(leaf.reg);
    const Leaf there = *std::ranges::find(leavesOf(whole), leaf.reg, &Leaf::reg);
    const std::uint16_t bits = &leaf == &leaves.back() ? std::max(leaf.bits, there.bits) : leaf.bits;
    if (!segments.empty() && segments.back().place == index(whole) &&
        segments.back().offset + segments.back().bits == there.position)
      segments.back().bits += bits;
    else
      segments.push_back({index(whole), there.position, leaf.position, bits});
  }
  const auto width = static_cast<std::uint16_t>(leaves.back().position + leaves.back().bits);
  if (segments.size() == 1)
    return {segments.front(), width};
  return {{Piece::kOwnPlaces, 0, 0, 0},
          width,
          static_cast<std::uint16_t>(segments.size()),
          arena_.copy(std::span<const Segment>(segments)).data()};
}

const Piece& RegisterLayout::addPhysical(PhysReg reg) {
  Piece& piece = pieces_[reg];
  if (piece.width == 0)
    piece = embed(reg, [&](PhysReg leaf) { return containerOf(leaf); });
  piece.forEach([&](const Segment& segment) {
    if (const auto container = static_cast<PhysReg>(segment.place);
        std::ranges::find(containers_, container) == containers_.end())
      containers_.push_back(container);
  });
  isListed_[reg] = 1;
  return piece;
}

// A virtual register is laid out like any member of its class that has the part.
Piece RegisterLayout::makePart(RegClassId regClass, SubRegIdx idx) {
  const std::uint32_t spillBits = description_.info(regClass).spillSize * 8U;
  for (const PhysReg member : description_.order(regClass)) {
    const PhysReg part = description_.subReg(member, idx);
    if (part == PhysReg::None)
      continue;
    const Piece piece = embed(part, [&](PhysReg) { return member; });
    if (idx != SubRegIdx::None)
      return piece;
    return Piece::whole(0, 0, spillBits == 0 ? piece.width : std::min<std::uint32_t>(spillBits, piece.width));
  }
  return Piece::whole(0, 0, spillBits);
}

Piece RegisterLayout::partOf(Place place, RegClassId regClass, SubRegIdx idx) {
  auto known = std::ranges::find_if(
      parts_, [&](const Part& part) { return part.regClass == regClass && part.idx == idx; });
  Piece piece = known != parts_.end()
                    ? known->piece
                    : parts_.emplace_back(Part{regClass, idx, makePart(regClass, idx)}).piece;
  if (idx == SubRegIdx::None)
    wholeBits_[regClass] = piece.width;
  piece.only.place = place;
  return piece;
}

std::span<const Segment> RegisterLayout::clobbered(PhysReg container, const CallMask& mask,
                                                   const RegSet& reserved) {
  clobbered_.clear();
  if (mask.preserved.contains(container) && description_.superRegs(container).empty())
    return {};
  const std::span<const Leaf> leaves = leavesOf(container);
  for (const Leaf& leaf : leaves) {
    // An artificial part is reserved or not with the register that it belongs to.
    const std::span<const PhysReg> supers = description_.superRegs(leaf.reg);
    const bool isArtificial = description_.info(leaf.reg).isArtificial && !supers.empty();
    if (reserved.contains(isArtificial ? supers.front() : leaf.reg))
      continue;
    // The last part also stands for the bits that a wider register has beyond all its parts.
    constexpr std::uint32_t kBeyondAll = 1U << 15;
    const std::uint32_t end = &leaf == &leaves.back() ? kBeyondAll : leaf.position + leaf.bits;
    std::uint32_t kept = leaf.position;
    const auto keep = [&](PhysReg reg) {
      if (!mask.preserved.contains(reg))
        return;
      const Piece piece = of(reg);
      piece.forEach([&](const Segment& part) {
        if (part.place == index(container))
          kept = std::max<std::uint32_t>(
              kept, part.offset + std::min<std::uint32_t>(part.bits, piece.width - part.position));
      });
    };
    // A mask that names a register but not its parts preserves nothing.
    if (!mask.clobberedUnits.containsAny(description_.units(leaf.reg))) {
      keep(leaf.reg);
      std::ranges::for_each(supers, keep);
    }
    if (kept < end)
      clobbered_.push_back(
          {index(container), static_cast<std::uint16_t>(kept), 0, static_cast<std::uint16_t>(end - kept)});
  }
  return clobbered_;
}

} // namespace mcr::check
