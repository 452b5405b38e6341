#include "arm/Tables.h"
#include "target/Features.h"
#include "target/TextOnlyTarget.h"

namespace mcr::arm {
namespace {

constexpr Architecture kArchitectures[] = {{"arm", "arm"}, {"thumb", "thumb"}};

bool ownsTriple(std::string_view triple) { return describesTriple(mode::arm, triple); }

std::unique_ptr<Target> makeTarget(const TargetSpec& spec) {
  [[maybe_unused]] const FeatureSet features = resolveFeatures(mode::arm, spec);
  return std::make_unique<TextOnlyTarget>(mode::arm, "ARM");
}

} // namespace

extern const Backend backend;
constexpr Backend backend{
    .name = "arm", .architectures = kArchitectures, .ownsTriple = ownsTriple, .makeTarget = makeTarget};

} // namespace mcr::arm
