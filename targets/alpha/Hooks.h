#pragma once

#include "alpha/Tables.h"
#include "target/DescribedTarget.h"

namespace mcr::alpha {

std::unique_ptr<FrameLowering> makeFrame(Function& fn, const DescribedTarget& target);
const Semantics& frameSemantics();

} // namespace mcr::alpha
