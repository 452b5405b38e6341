#include "target/StackProbes.h"

#include "ir/Error.h"

#include <charconv>

namespace mcr {

std::int64_t stackProbeInterval(const Function& fn) {
  const std::string_view text = fn.declaration.attribute("stack-probe-size").value_or("");
  std::uint32_t bytes = 4096;
  std::from_chars(text.data(), text.data() + text.size(), bytes);
  return bytes & ~15U;
}

void requireUnrolledProbes(const Function& fn, std::int64_t depth, std::int64_t stride) {
  constexpr std::int64_t kMostProbes = 1024;
  if (stride <= 0 || depth / stride > kMostProbes)
    refuse(fn.where, "this frame needs a loop of stack probes, which is not supported");
}

} // namespace mcr
