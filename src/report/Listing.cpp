#include "report/Listing.h"

namespace mcr::report {
namespace {

/// Whether an instruction that has vanished belongs above one that is new. A copy into a fixed register
/// belongs beside its reader, and the frame's code around all else.
bool goesAbove(const Row& vanished, const Instr& added) {
  if (added.has(InstrFlag::FrameSetup | InstrFlag::FrameDestroy))
    return added.has(InstrFlag::FrameDestroy);
  return vanished.before == nullptr || !vanished.before->isCopy() || !(*vanished.before)[0].isPhysical();
}

} // namespace

Listing::Listing(const Function& input) : blocks_(input.blocks.size()) {
  for (const BlockId block : input.layout) {
    blocks_[block].push_back(addRow({.whole = RowId::None}));
    for (const Instr& instr : input.blocks[block].instrs) {
      inputs_.push_back(&instr);
      byOrigin_.push_back(instr.isDebug() ? RowId::None : addRow({&instr, &instr, RowId::None}));
      if (!instr.isDebug())
        blocks_[block].push_back(byOrigin_.back());
    }
  }
}

RowId Listing::addRow(Row row) {
  if (row.whole == RowId::None)
    row.whole = static_cast<RowId>(rows_.size());
  return rows_.add(row);
}

RowId Listing::originRow(const Instr& instr) const {
  const bool hasOrigin = index(instr.origin) < byOrigin_.size() && !instr.has(InstrFlag::Rematerialized);
  return hasOrigin ? byOrigin_[index(instr.origin)] : RowId::None;
}

void Listing::follow(const Function& fn) {
  blocks_.resize(fn.blocks.size());
  for (Row& row : rows_)
    row.after = nullptr;
  positions_.assign(rows_.size(), 0);
  std::vector<RowId> numbered{RowId::None};
  for (const BlockId block : fn.layout) {
    std::vector<RowId>& rows = blocks_[block];
    if (rows.empty())
      rows.push_back(addRow({.whole = RowId::None}));
    rows = followBlock(rows, fn.blocks[block], numbered);
  }
  byOrigin_ = std::move(numbered);
}

std::vector<RowId> Listing::followBlock(std::span<const RowId> old, const Block& block,
                                        std::vector<RowId>& numbered) {
  for (std::size_t at = 1; at < old.size(); ++at)
    positions_[old[at]] = at + 1;
  std::uint32_t reached = 0;
  for (const Instr& instr : block.instrs)
    if (const RowId row = originRow(instr);
        row != RowId::None && !instr.isDebug() && positions_[row] > reached) {
      reached = positions_[row];
      rows_[row].after = &instr;
      rows_[row].claims |= instr.flags & InstrFlag::Claims;
    }

  std::vector<RowId> merged{old.front()};
  std::size_t next = 1;
  for (const Instr& instr : block.instrs) {
    if (instr.isDebug()) {
      numbered.push_back(RowId::None);
      continue;
    }
    const RowId origin = originRow(instr);
    if (origin != RowId::None && rows_[origin].after == &instr) {
      while (merged.back() != origin)
        merged.push_back(old[next++]);
    } else {
      while (next < old.size() && rows_[old[next]].after == nullptr && goesAbove(rows_[old[next]], instr))
        merged.push_back(old[next++]);
      merged.push_back(addRow({.after = &instr,
                               .whole = origin == RowId::None ? origin : rows_[origin].whole,
                               .claims = instr.flags & InstrFlag::Claims}));
    }
    numbered.push_back(merged.back());
  }
  merged.insert(merged.end(), old.begin() + static_cast<std::ptrdiff_t>(next), old.end());
  for (const RowId row : old.subspan(1))
    positions_[row] = 0;
  return merged;
}

} // namespace mcr::report
