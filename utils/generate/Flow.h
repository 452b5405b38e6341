#pragma once

#include "Draft.h"
#include "Random.h"

namespace mcr::generate {

inline constexpr std::size_t kMostBlocks = 64;

/// Gives the draft empty blocks with edges, dominators and a layout. Edges go anywhere, so loops may overlap
/// and have several entries. Every block is reachable, and can reach a return, by forward edges alone; only a
/// `Branch`, an `IndirectJump` or a `Switch` goes back. `rareExits` lists what may be used beside returns,
/// jumps and branches.
void drawFlow(Draft& draft, std::size_t blocks, std::span<const DraftBlock::Exit> rareExits, Random& random);

} // namespace mcr::generate
