#include "PowerPcTarget.h"
#include "Widen.h"
#include "target/Features.h"
#include "target/TextOnlyTarget.h"

namespace mcr::powerpc {
namespace {

constexpr Architecture kArchitectures[] = {
    {"ppc32", "powerpc"}, {"ppc64", "powerpc64"}, {"ppc64le", "powerpc64le"}};

bool ownsTriple(std::string_view triple) { return describesTriple(mode::bits32, triple); }

std::unique_ptr<Target> makeTarget(const TargetSpec& spec) {
  const Subtarget subtarget(spec);
  if (!subtarget.unbuiltMode.empty())
    return std::make_unique<TextOnlyTarget>(subtarget.description(), subtarget.unbuiltMode);
  return std::make_unique<PowerPcTarget>(subtarget);
}

} // namespace

extern const Backend backend;
constexpr Backend backend{.name = "powerpc",
                          .architectures = kArchitectures,
                          .passNames = {&kWidenPassName, 1},
                          .ownsTriple = ownsTriple,
                          .makeTarget = makeTarget};

} // namespace mcr::powerpc
