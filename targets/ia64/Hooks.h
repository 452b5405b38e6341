#pragma once

#include "ia64/Tables.h"
#include "target/DescribedTarget.h"

namespace mcr::ia64 {

/// How many output registers the function's register frame needs.
std::size_t countOutputs(const Function& fn);
/// Whether the source of an `ADDIMM22` allows its immediate.
bool fitsAddition(const Instr& addition);

std::unique_ptr<FrameLowering> makeFrame(Function& fn, const DescribedTarget& target);
const Semantics& frameSemantics();

} // namespace mcr::ia64
