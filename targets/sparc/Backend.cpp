#include "SparcTarget.h"
#include "target/Features.h"
#include "target/TextOnlyTarget.h"

namespace mcr::sparc {
namespace {

constexpr Architecture kArchitectures[] = {{"sparc", "sparc"}};

bool ownsTriple(std::string_view triple) { return describesTriple(mode::bits32, triple); }

std::unique_ptr<Target> makeTarget(const TargetSpec& spec) {
  const FeatureSet features = resolveFeatures(mode::bits32, spec);
  if (spec.triple.starts_with("sparcv9") || spec.triple.starts_with("sparc64"))
    return std::make_unique<TextOnlyTarget>(mode::bits64, "64-bit SPARC V9");
  return std::make_unique<SparcTarget>(features, !spec.triple.starts_with("sparcel"));
}

} // namespace

extern const Backend backend;
constexpr Backend backend{
    .name = "sparc", .architectures = kArchitectures, .ownsTriple = ownsTriple, .makeTarget = makeTarget};

} // namespace mcr::sparc
