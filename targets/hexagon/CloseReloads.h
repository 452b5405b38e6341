#pragma once

#include "target/Description.h"

namespace mcr::hexagon {

/// Keeps llc from putting a spill and a reload of its slot in one packet, by a made-up dependence between
/// them. QEMU 7.2 runs such a packet wrongly: after an instruction whose predicate was false, the load misses
/// the store.
void separateCloseReloads(Function& fn, const Description& description);

} // namespace mcr::hexagon
