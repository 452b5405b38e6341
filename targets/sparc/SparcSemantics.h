#pragma once

#include "target/Semantics.h"

namespace mcr::sparc {

const Semantics& sparcSemantics();

/// Whether a function that has its frame starts with `save`.
bool opensWindow(const Function& fn);

} // namespace mcr::sparc
