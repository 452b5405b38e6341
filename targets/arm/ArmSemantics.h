#pragma once

#include "Subtarget.h"
#include "target/Semantics.h"

#include <memory>

namespace mcr::arm {

std::unique_ptr<Semantics> makeSemantics(const Description& description, const Subtarget& subtarget);

} // namespace mcr::arm
