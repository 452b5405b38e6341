#pragma once

#include "cellspu/Tables.h"
#include "target/DescribedTarget.h"

namespace mcr::cellspu {

std::unique_ptr<FrameLowering> makeFrame(Function& fn, const DescribedTarget& target);
const Semantics& frameSemantics();

} // namespace mcr::cellspu
