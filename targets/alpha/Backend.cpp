#include "Hooks.h"
#include "target/Features.h"
#include "target/FrameLowering.h"

namespace mcr::alpha {
namespace {

constexpr SpillOpcodes kSpills[] = {
    {rc::GPRC, op::STQ, op::LDQ}, {rc::F4RC, op::STS, op::LDS}, {rc::F8RC, op::STT, op::LDT}};
constexpr Opcode kMoves[] = {op::BISr, op::CPYST, op::CPYSS};
constexpr Conventions kConventions{.reserved = list::reserved,
                                   .calleeSaved = list::calleeSaved,
                                   .zero = reg::R31,
                                   .spills = kSpills,
                                   .moves = kMoves,
                                   .jump = op::BR};

class AlphaTarget final : public DescribedTarget {
public:
  AlphaTarget() : DescribedTarget(mode::standard, kConventions) {}

  std::unique_ptr<FrameLowering> frameLowering(Function& fn) const override { return makeFrame(fn, *this); }
  const Semantics* semantics() const override { return &frameSemantics(); }
};

constexpr Architecture kArchitectures[] = {{"alpha", "alpha"}};

bool ownsTriple(std::string_view triple) { return hasArchitecture(triple, "alpha"); }

std::unique_ptr<Target> makeTarget(const TargetSpec& spec) {
  resolveFeatures(mode::standard, spec);
  return std::make_unique<AlphaTarget>();
}

} // namespace

extern const Backend backend;
constexpr Backend backend{
    .name = "alpha", .architectures = kArchitectures, .ownsTriple = ownsTriple, .makeTarget = makeTarget};

} // namespace mcr::alpha
