#include "sparc/Tables.h"
#include "target/Features.h"
#include "target/TextOnlyTarget.h"

namespace mcr::sparc {
namespace {

constexpr Architecture kArchitectures[] = {{"sparc", "sparc"}};

bool ownsTriple(std::string_view triple) { return describesTriple(mode::bits32, triple); }

std::unique_ptr<Target> makeTarget(const TargetSpec& spec) {
  [[maybe_unused]] const FeatureSet features = resolveFeatures(mode::bits32, spec);
  return std::make_unique<TextOnlyTarget>(
      spec.triple.starts_with("sparcv9") || spec.triple.starts_with("sparc64") ? mode::bits64 : mode::bits32,
      "SPARC");
}

} // namespace

extern const Backend backend;
constexpr Backend backend{
    .name = "sparc", .architectures = kArchitectures, .ownsTriple = ownsTriple, .makeTarget = makeTarget};

} // namespace mcr::sparc
