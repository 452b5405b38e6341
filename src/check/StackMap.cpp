#include "check/StackMap.h"

#include <algorithm>

namespace mcr::check {

void StackMap::noteObject(const Instr& instr, FrameId object, const StackAddress& start, bool takesAddress) {
  const FrameObject& info = c_.before.frame.objects[object];
  if (!info.isFixed && info.size != 0) {
    blocks_[block_].namesLocal = true;
    blocks_[block_].exposesLocal |= takesAddress && info.kind != FrameObjectKind::SpillSlot;
  }
  Extent& known = objects_[object];
  if (known.instr != nullptr && known.start != start)
    c_.fail(instr, "and " + c_.nameOf(*known.instr) + " disagree on where " + c_.nameOf(object) + " is");
  if (known.instr != nullptr)
    return;
  const auto alignment = static_cast<std::int64_t>(info.alignment);
  if (info.isFixed && start != StackAddress{.offset = info.offset})
    c_.fail(instr, "misses " + c_.nameOf(object) + ", which is at offset " + std::to_string(info.offset));
  // A function may forbid realigning its stack, and then its objects make do.
  const std::int64_t granted = std::max<std::int64_t>(start.alignment, rules_.alignment);
  const bool makesDo = c_.before.declaration.has("no-realign-stack");
  if (!info.isFixed &&
      ((alignment > granted && !makesDo) || start.offset % std::min(alignment, granted) != 0))
    c_.fail(instr, "finds " + c_.nameOf(object) + " at an address that is not a multiple of " +
                       std::to_string(alignment));
  known = {start, static_cast<std::int64_t>(info.size), object, &instr};
}

void StackMap::checkAccess(const Instr& instr, FrameId object, const StackAddress& address,
                           const StackAddress& top) const {
  if (!address.sharesBase(top) || c_.before.frame.objects[object].isFixed)
    return;
  if (address.offset < top.offset - rules_.redZone)
    c_.fail(instr, "accesses " + c_.nameOf(object) + " below the stack pointer");
}

void StackMap::noteSave(const Instr& instr, const Fact& save) {
  Extent& known = saves_[save.cell];
  if (known.bytes < save.bytes)
    known = {save.cell, save.bytes, FrameId::None, &instr};
}

bool StackMap::holdsSave(const StackAddress& start, std::uint64_t bytes) const {
  return std::ranges::any_of(saves_, [&](const auto& entry) {
    const auto& [cell, save] = entry;
    return cell.sharesBase(start) && start.offset < cell.offset + save.bytes &&
           (cell.offset < start.offset || static_cast<std::uint64_t>(cell.offset) - start.offset < bytes);
  });
}

void StackMap::noteCall(const Instr& call, const StackAddress& limit) {
  BlockUse& use = blocks_[block_];
  if (use.call == nullptr || use.limit.offset < limit.offset) {
    use.call = &call;
    use.limit = limit;
  }
}

bool StackMap::isLocal(const Extent& extent) const {
  return extent.object != FrameId::None && !c_.before.frame.objects[extent.object].isFixed;
}

std::string StackMap::nameOf(const Extent& extent) const {
  return extent.object == FrameId::None ? "a saved register" : c_.nameOf(extent.object);
}

// Fixed objects may overlap each other and the saves. The extents share a base.
void StackMap::checkDisjoint(std::vector<Extent>& extents) const {
  std::ranges::sort(extents, {},
                    [](const Extent& extent) { return std::pair(extent.start.offset, extent.object); });
  const auto end = [](const Extent* extent) {
    return extent != nullptr ? extent->start.offset + extent->bytes : INT64_MIN;
  };
  const Extent *furthest = nullptr, *furthestLocal = nullptr;
  for (const Extent& extent : extents) {
    const Extent* rival = isLocal(extent) ? furthest : furthestLocal;
    if (end(rival) > extent.start.offset)
      c_.fail(*extent.instr, "uses " + nameOf(extent) + ", which overlaps " + nameOf(*rival));
    if (end(&extent) > end(furthest))
      furthest = &extent;
    if (isLocal(extent) && end(&extent) > end(furthestLocal))
      furthestLocal = &extent;
  }
}

StackMap::Sources StackMap::reachedFrom(llvm::function_ref<bool(BlockId)> isSource) const {
  Sources sources(blocks_.size(), BlockId::None);
  std::vector<BlockId> work;
  for (const BlockId block : c_.after.layout)
    if (isSource(block))
      work.push_back(sources[block] = block);
  while (!work.empty()) {
    const BlockId block = work.back();
    work.pop_back();
    for (const Successor& successor : c_.after.blocks[block].successors)
      if (sources[successor.block] == BlockId::None) {
        sources[successor.block] = sources[block];
        work.push_back(successor.block);
      }
  }
  return sources;
}

// A callee may have the locals' room only where they hold nothing: not between two references to them, and
// not once the address of one is about.
void StackMap::checkCalls() const {
  const Extent* lowest = nullptr;
  for (const Extent& extent : objects_)
    if (extent.bytes > 0 && isLocal(extent) &&
        (lowest == nullptr || extent.start.offset < lowest->start.offset))
      lowest = &extent;
  const auto takesRoom = [&](BlockId block) {
    const BlockUse& use = blocks_[block];
    return use.call != nullptr && use.limit.sharesBase(lowest->start) &&
           lowest->start.offset < use.limit.offset;
  };
  if (lowest == nullptr || std::ranges::none_of(c_.after.layout, takesRoom))
    return;
  const Sources named = reachedFrom([&](BlockId block) { return blocks_[block].namesLocal; });
  const Sources exposed = reachedFrom([&](BlockId block) { return blocks_[block].exposesLocal; });
  const Sources lost =
      reachedFrom([&](BlockId block) { return takesRoom(block) && named[block] != BlockId::None; });
  for (const BlockId block : c_.after.layout)
    if (lost[block] != BlockId::None &&
        (blocks_[block].namesLocal || (lost[block] == block && exposed[block] != BlockId::None)))
      c_.fail(*blocks_[lost[block]].call, "gives " + nameOf(*lowest) + " to the callee to overwrite");
}

void StackMap::checkOverlaps() const {
  checkCalls();
  std::map<std::pair<std::int64_t, std::int64_t>, std::vector<Extent>> byBase;
  const auto add = [&](const Extent& extent) {
    if (extent.bytes > 0)
      byBase[{extent.start.alignment, extent.start.anchor}].push_back(extent);
  };
  std::ranges::for_each(objects_, add);
  for (const auto& [cell, save] : saves_)
    add(save);

  // Seen from the entry, the things on a realigned base lie anywhere that the rounding may put them.
  std::vector<Extent>& plain = byBase[{1, 0}];
  for (auto& [base, extents] : byBase) {
    if (&extents == &plain)
      continue;
    checkDisjoint(extents);
    std::int64_t end = INT64_MIN;
    for (const Extent& extent : extents)
      end = std::max(end, extent.start.offset + extent.bytes);
    const auto local = std::ranges::find_if(extents, [&](const Extent& extent) { return isLocal(extent); });
    Extent all = local != extents.end() ? *local : extents.front();
    const std::int64_t start = extents.front().start.offset - (base.first - rules_.alignment);
    all.start = {.offset = base.second + start};
    all.bytes = end - start;
    plain.push_back(all);
  }
  checkDisjoint(plain);
}

} // namespace mcr::check
