#include "passes/ssa/LowerSsa.h"

#include "ir/Error.h"

namespace mcr {

bool needsSsaLowering(const Function& fn) { return fn.hasPhis; }

void lowerSsa(Function& fn, const Target&) {
  if (fn.hasPhis)
    refuse(fn.where, "PHIs cannot be lowered yet");
}

} // namespace mcr
