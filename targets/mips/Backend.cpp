#include "mips/Tables.h"
#include "target/Features.h"
#include "target/TextOnlyTarget.h"

namespace mcr::mips {
namespace {

constexpr Architecture kArchitectures[] = {{"mips", "mips"}, {"mipsel", "mipsel"}};

bool ownsTriple(std::string_view triple) { return describesTriple(mode::bits32, triple); }

std::unique_ptr<Target> makeTarget(const TargetSpec& spec) {
  [[maybe_unused]] const FeatureSet features = resolveFeatures(mode::bits32, spec);
  return std::make_unique<TextOnlyTarget>(spec.triple.starts_with("mips64") ? mode::bits64 : mode::bits32,
                                          "MIPS");
}

} // namespace

extern const Backend backend;
constexpr Backend backend{
    .name = "mips", .architectures = kArchitectures, .ownsTriple = ownsTriple, .makeTarget = makeTarget};

} // namespace mcr::mips
