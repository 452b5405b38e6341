#pragma once

#include "target/Semantics.h"

#include <memory>

namespace mcr::mips {

std::unique_ptr<Semantics> makeSemantics();

} // namespace mcr::mips
