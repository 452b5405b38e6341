// Which value each register holds at one point of the rewriter's walk.
#pragma once

#include "analysis/EdgeCode.h"
#include "passes/spill/Problem.h"

namespace mcr::spill {

struct Placement {
  VReg value;
  PhysReg reg;
  /// The value has given the register up, but nothing has overwritten it yet.
  bool isSpare = false;
};

inline PhysReg registerOf(std::span<const Placement> placements, VReg value) {
  for (const Placement& placement : placements)
    if (placement.value == value)
      return placement.reg;
  return PhysReg::None;
}

/// The registers at the boundaries of blocks. Live values that are not listed are in memory.
class Boundaries {
public:
  enum Kind : std::uint8_t { Entry, Exit, EarlyExit };

  explicit Boundaries(const Problem& problem) : problem_(problem), blocks_(problem.fn.blocks.size()) {}

  void set(BlockId block, Kind kind, std::span<const Placement> placements) {
    blocks_[block][kind] = {static_cast<std::uint32_t>(all_.size()),
                            static_cast<std::uint32_t>(placements.size()), true};
    all_.insert(all_.end(), placements.begin(), placements.end());
  }
  bool has(BlockId block, Kind kind) const { return blocks_[block][kind].isSet; }
  /// Valid until the next `set`.
  std::span<const Placement> at(BlockId block, Kind kind) const {
    return {all_.data() + blocks_[block][kind].first, blocks_[block][kind].count};
  }
  bool leavesEarly(const Edge& edge) const {
    return has(edge.from, EarlyExit) &&
           leavesEarlyFor(problem_.fn, problem_.fn.blocks[edge.from], edge.to, problem_.description);
  }
  std::span<const Placement> leaving(const Edge& edge) const {
    return at(edge.from, leavesEarly(edge) ? EarlyExit : Exit);
  }

private:
  struct Stretch {
    std::uint32_t first = 0, count = 0;
    bool isSet = false;
  };

  const Problem& problem_;
  IdVector<BlockId, std::array<Stretch, 3>> blocks_;
  std::vector<Placement> all_;
};

class RegisterState {
public:
  explicit RegisterState(const Problem& problem)
      : registers_(problem.registers), where_(problem.fn.vregs.size()) {}

  PhysReg where(VReg value) const { return where_[value]; }
  /// Meaningful for occupied cells only.
  VReg owner(Cell cell) const { return owners_[index(cell)]; }
  const Cells& held() const { return held_; }
  const Cells& spare() const { return spare_; }
  Cells occupied() const { return held_ | spare_; }

  /// The register must be empty, and the value in no other.
  void place(VReg value, PhysReg reg) {
    const Cells cells = registers_.cells(reg);
    assert(!cells.intersects(occupied()) && where_[value] == PhysReg::None);
    cells.forEach([&](Cell cell) { owners_[index(cell)] = value; });
    held_ |= cells;
    where_[value] = reg;
  }
  void remove(VReg value) {
    const Cells cells = registers_.cells(std::exchange(where_[value], PhysReg::None));
    held_ -= cells;
    spare_ -= cells;
  }
  void setSpare(VReg value, bool isSpare) {
    const Cells cells = registers_.cells(where_[value]);
    (isSpare ? held_ : spare_) -= cells;
    (isSpare ? spare_ : held_) |= cells;
  }

  /// The value of `share` stays in its register, which is a physical operand too.
  void beginShare(const Share& share) { shares_.push_back(share); }
  /// The cells in which a value may stay at `position`, though they are fixed there.
  Cells shared(Position position) const {
    Cells cells;
    for (const Share& share : shares_)
      if (position >= share.first && position <= share.last && where_[share.value] == share.reg)
        cells |= registers_.cells(share.reg);
    return cells;
  }
  void endSharesBefore(Position position) {
    std::erase_if(shares_, [&](const Share& share) { return share.last < position; });
  }

  /// Visits each value that has one of the cells, once. The visitor may remove it.
  template <class Visit>
  void forEachIn(Cells cells, Visit visit) const {
    cells &= occupied();
    Cells(cells).forEach([&](Cell cell) {
      if (!cells.contains(cell))
        return;
      const VReg value = owner(cell);
      cells -= registers_.cells(where_[value]);
      visit(Placement{value, where_[value], spare_.contains(cell)});
    });
  }

private:
  const RegisterFile& registers_;
  IdVector<VReg, PhysReg> where_;
  std::array<VReg, Cells::kCapacity> owners_{};
  Cells held_, spare_;
  std::vector<Share> shares_;
};

} // namespace mcr::spill
