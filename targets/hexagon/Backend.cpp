#include "hexagon/HexagonTarget.h"
#include "hexagon/Tables.h"
#include "target/Features.h"

namespace mcr::hexagon {
namespace {

constexpr Architecture kArchitectures[] = {{"hexagon", "hexagon"}};
constexpr TargetSwitch kNoExtenders{
    "hexagon-no-extenders",
    "Hexagon: reach distant stack objects through a register, not a constant extender"};
constexpr TargetSwitch kNoConst64{"disable-const64", "Hexagon: never merge two constants into a CONST64"};
constexpr TargetSwitch kSwitches[] = {kNoExtenders, kNoConst64};
constexpr std::string_view kPassNames[] = {"combine"};

bool ownsTriple(std::string_view triple) { return describesTriple(mode::hvx64, triple); }

std::unique_ptr<Target> makeTarget(const TargetSpec& spec) {
  const FeatureSet features = resolveFeatures(mode::hvx64, spec);
  const Options options{.isMusl = spec.triple.find("-musl") != std::string::npos,
                        .reservesR19 = features.contains(feature::reserved_r19),
                        .usesExtenders = !spec.hasSwitch(kNoExtenders.name),
                        .combinesAggressively = spec.effort <= 2,
                        .allowsConst64 = !spec.hasSwitch(kNoConst64.name)};
  return std::make_unique<HexagonTarget>(
      features.contains(feature::hvx_length128b) ? mode::hvx128 : mode::hvx64, options);
}

} // namespace

extern const Backend backend;
constexpr Backend backend{.name = "hexagon",
                          .architectures = kArchitectures,
                          .switches = kSwitches,
                          .passNames = kPassNames,
                          .ownsTriple = ownsTriple,
                          .makeTarget = makeTarget};

} // namespace mcr::hexagon
