#include "target/Features.h"
#include "target/TextOnlyTarget.h"
#include "x86/Tables.h"

namespace mcr::x86 {
namespace {

constexpr Architecture kArchitectures[] = {{"x86", "i686"}, {"x86-64", "x86_64"}};

bool ownsTriple(std::string_view triple) { return describesTriple(mode::bits64, triple); }

std::unique_ptr<Target> makeTarget(const TargetSpec& spec) {
  [[maybe_unused]] const FeatureSet features = resolveFeatures(mode::bits64, spec);
  return std::make_unique<TextOnlyTarget>(
      features.contains(feature::_64bit_mode) ? mode::bits64 : mode::bits32, "x86");
}

} // namespace

extern const Backend backend;
constexpr Backend backend{
    .name = "x86", .architectures = kArchitectures, .ownsTriple = ownsTriple, .makeTarget = makeTarget};

} // namespace mcr::x86
