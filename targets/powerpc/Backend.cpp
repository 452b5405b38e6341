#include "powerpc/Tables.h"
#include "target/Features.h"
#include "target/TextOnlyTarget.h"

namespace mcr::powerpc {
namespace {

constexpr Architecture kArchitectures[] = {
    {"ppc32", "powerpc"}, {"ppc64", "powerpc64"}, {"ppc64le", "powerpc64le"}};

bool ownsTriple(std::string_view triple) { return describesTriple(mode::bits32, triple); }

std::unique_ptr<Target> makeTarget(const TargetSpec& spec) {
  [[maybe_unused]] const FeatureSet features = resolveFeatures(mode::bits32, spec);
  return std::make_unique<TextOnlyTarget>(
      spec.triple.find("64") < spec.triple.find('-') ? mode::bits64 : mode::bits32, "PowerPC");
}

} // namespace

extern const Backend backend;
constexpr Backend backend{
    .name = "powerpc", .architectures = kArchitectures, .ownsTriple = ownsTriple, .makeTarget = makeTarget};

} // namespace mcr::powerpc
