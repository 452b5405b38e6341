#include "Hooks.h"
#include "target/Features.h"
#include "target/FrameLowering.h"

namespace mcr::cellspu {
namespace {

constexpr SpillOpcodes kSpills[] = {
    {rc::GPRC, op::STQDr128, op::LQDr128}, {rc::R64C, op::STQDr64, op::LQDr64},
    {rc::R64FP, op::STQDf64, op::LQDf64},  {rc::R32C, op::STQDr32, op::LQDr32},
    {rc::R32FP, op::STQDf32, op::LQDf32},  {rc::R16C, op::STQDr16, op::LQDr16},
    {rc::R8C, op::STQDr8, op::LQDr8},      {rc::VECREG, op::STQDv16i8, op::LQDv16i8}};
constexpr Opcode kMoves[] = {op::LRr128, op::LRr64,   op::LRf64,  op::LRr32,  op::LRf32, op::LRr16,
                             op::LRr8,   op::LRv16i8, op::ORr128, op::ORr64,  op::ORf64, op::ORr32,
                             op::ORf32,  op::ORr16,   op::ORr8,   op::ORv16i8};
constexpr Conventions kConventions{.reserved = list::reserved,
                                   .calleeSaved = list::calleeSaved,
                                   .spills = kSpills,
                                   .moves = kMoves,
                                   .jump = op::BR};

class SpuTarget final : public DescribedTarget {
public:
  SpuTarget() : DescribedTarget(mode::standard, kConventions) {}

  std::unique_ptr<FrameLowering> frameLowering(Function& fn) const override { return makeFrame(fn, *this); }
  const Semantics* semantics() const override { return &frameSemantics(); }
};

constexpr Architecture kArchitectures[] = {{"cellspu", "spu"}};

bool ownsTriple(std::string_view triple) {
  return hasArchitecture(triple, "spu") || hasArchitecture(triple, "cellspu");
}

std::unique_ptr<Target> makeTarget(const TargetSpec& spec) {
  resolveFeatures(mode::standard, spec);
  return std::make_unique<SpuTarget>();
}

} // namespace

extern const Backend backend;
constexpr Backend backend{
    .name = "cellspu", .architectures = kArchitectures, .ownsTriple = ownsTriple, .makeTarget = makeTarget};

} // namespace mcr::cellspu
