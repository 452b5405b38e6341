#include "Flow.h"

#include <algorithm>
#include <numeric>

namespace mcr::generate {
namespace {

using Exit = DraftBlock::Exit;

class FlowDrawer {
public:
  FlowDrawer(std::vector<DraftBlock>& blocks, Random& random) : blocks_(blocks), random_(random) {}

  void leave(std::size_t from, Exit exit) {
    DraftBlock& block = blocks_[from];
    const bool mustReachNext = blocks_[from + 1].predecessors.empty();
    if (exit == Exit::Return && !mustReachNext)
      return;
    link(from, mustReachNext ? from + 1 : later(from));
    block.exit = Exit::Jump;
    if (exit == Exit::Branch) {
      link(from, anywhere(from));
    } else if (exit == Exit::IndirectJump || exit == Exit::Switch) {
      for (std::size_t more = 1 + random_.below(3); more > 0; --more)
        link(from, anywhere(from));
    } else if (exit == Exit::AsmGoto) {
      link(from, later(from));
    } else if (exit == Exit::Invoke) {
      linkLandingPad(from);
    }
    if (block.successors.size() == 1)
      return;
    block.exit = exit;
    blocks_[block.successors[1]].isAsmGotoTarget |= exit == Exit::AsmGoto;
    const bool isWeighted = random_.percent(60);
    for (const std::size_t to : block.successors) {
      blocks_[to].isAddressTaken |= exit == Exit::IndirectJump;
      if (isWeighted)
        block.weights.push_back(1U << (to <= from ? 3 + random_.below(6) : random_.below(7)));
    }
  }

private:
  void link(std::size_t from, std::size_t to) {
    if (std::ranges::count(blocks_[from].successors, to) != 0)
      return;
    blocks_[from].successors.push_back(to);
    blocks_[to].predecessors.push_back(from);
  }

  /// The last block is never a landing pad.
  std::size_t skipLandingPads(std::size_t block) const {
    while (blocks_[block].isLandingPad)
      ++block;
    return block;
  }
  std::size_t later(std::size_t from) {
    return skipLandingPads(from + 1 + random_.skewed(blocks_.size() - from - 2));
  }
  std::size_t anywhere(std::size_t from) {
    return from > 0 && random_.percent(45) ? skipLandingPads(from - random_.skewed(from - 1)) : later(from);
  }

  void linkLandingPad(std::size_t from) {
    for (std::size_t pad = from + 1; pad + 1 < blocks_.size(); ++pad) {
      if (blocks_[pad].isLandingPad || blocks_[pad].predecessors.empty()) {
        blocks_[pad].isLandingPad = true;
        return link(from, pad);
      }
    }
  }

  std::vector<DraftBlock>& blocks_;
  Random& random_;
};

void findDominators(std::vector<DraftBlock>& blocks) {
  std::vector<std::uint64_t> dominators(blocks.size(), ~std::uint64_t{0});
  dominators[0] = 1;
  for (bool changed = true; changed;) {
    changed = false;
    for (std::size_t at = 1; at < blocks.size(); ++at) {
      std::uint64_t common = ~std::uint64_t{0};
      for (const std::size_t predecessor : blocks[at].predecessors)
        common &= dominators[predecessor];
      const std::uint64_t self = std::uint64_t{1} << at;
      blocks[at].dominator = std::bit_width(common & (self - 1)) - 1;
      changed |= std::exchange(dominators[at], common | self) != (common | self);
    }
  }
}

} // namespace

void drawFlow(Draft& draft, std::size_t blocks, std::span<const Exit> rareExits, Random& random) {
  assert(blocks <= kMostBlocks);
  constexpr Exit kUsualExits[] = {Exit::Return, Exit::Jump,   Exit::Jump,   Exit::Branch,
                                  Exit::Branch, Exit::Branch, Exit::Branch, Exit::Branch};
  draft.blocks.resize(blocks);
  FlowDrawer drawer(draft.blocks, random);
  for (std::size_t from = 0; from + 1 < blocks; ++from)
    drawer.leave(from, !rareExits.empty() && random.percent(30) ? random.oneOf(rareExits)
                                                                : random.oneOf(kUsualExits));
  findDominators(draft.blocks);
  draft.layout.resize(blocks);
  std::iota(draft.layout.begin(), draft.layout.end(), 0);
  if (random.percent(30))
    random.shuffle(std::span(draft.layout).subspan(1));
}

} // namespace mcr::generate
