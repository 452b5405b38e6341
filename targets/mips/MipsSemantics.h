#pragma once

#include "target/Semantics.h"

#include <memory>

namespace mcr::mips {

std::unique_ptr<Semantics> makeSemantics(std::uint32_t stackAlignment);

} // namespace mcr::mips
