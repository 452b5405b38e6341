#include "hexagon/Tables.h"
#include "target/Features.h"
#include "target/TextOnlyTarget.h"

namespace mcr::hexagon {
namespace {

constexpr Architecture kArchitectures[] = {{"hexagon", "hexagon"}};

bool ownsTriple(std::string_view triple) { return describesTriple(mode::hvx64, triple); }

std::unique_ptr<Target> makeTarget(const TargetSpec& spec) {
  [[maybe_unused]] const FeatureSet features = resolveFeatures(mode::hvx64, spec);
  return std::make_unique<TextOnlyTarget>(
      features.contains(feature::hvx_length128b) ? mode::hvx128 : mode::hvx64, "Hexagon");
}

} // namespace

extern const Backend backend;
constexpr Backend backend{
    .name = "hexagon", .architectures = kArchitectures, .ownsTriple = ownsTriple, .makeTarget = makeTarget};

} // namespace mcr::hexagon
