#pragma once

#include "Subtarget.h"
#include "target/Semantics.h"

namespace mcr::powerpc {

/// `subtarget` must outlive the result.
std::unique_ptr<Semantics> makeSemantics(const Subtarget& subtarget);

} // namespace mcr::powerpc
