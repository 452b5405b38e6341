#include "target/StackProbes.h"

#include "ir/Error.h"
#include "target/Attributes.h"

namespace mcr {

std::int64_t stackProbeInterval(const Function& fn) {
  return numberAttribute<std::uint32_t>(fn, "stack-probe-size").value_or(4096) & ~15U;
}

void requireUnrolledProbes(const Function& fn, std::int64_t depth, std::int64_t stride) {
  constexpr std::int64_t kMostProbes = 1024;
  if (stride <= 0 || depth / stride > kMostProbes)
    refuse(fn.where, "this frame needs a loop of stack probes, which is not supported");
}

} // namespace mcr
