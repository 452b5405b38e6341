#include "Hooks.h"
#include "ir/Error.h"
#include "target/Features.h"
#include "target/FrameLowering.h"

namespace mcr::ia64 {
namespace {

constexpr SpillOpcodes kSpills[] = {
    {rc::GR, op::ST8, op::LD8}, {rc::FP, op::STF_SPILL, op::LDF_FILL}, {rc::PR, op::SPILL_PR, op::FILL_PR}};
constexpr Opcode kMoves[] = {op::MOV, op::FMOV, op::PCMPEQUNC};
constexpr Conventions kConventions{.reserved = list::reserved,
                                   .calleeSaved = list::calleeSaved,
                                   .zero = reg::R0,
                                   .spills = kSpills,
                                   .moves = kMoves,
                                   .jump = op::BRL_NOTCALL};

class Ia64Target final : public DescribedTarget {
public:
  Ia64Target() : DescribedTarget(mode::standard, kConventions) {}

  std::unique_ptr<FrameLowering> frameLowering(Function& fn) const override { return makeFrame(fn, *this); }
  const Semantics* semantics() const override { return &frameSemantics(); }

  // Locals and outputs share the 96 stacked registers.
  RegSet reservedRegisters(const Function& fn) const override {
    RegSet reserved = DescribedTarget::reservedRegisters(fn);
    reserved.insertAll(std::span(list::stacked).last(countOutputs(fn)));
    return reserved;
  }

  std::span<const PhysReg> allocationOrder(RegClassId regClass) const override {
    if (regClass == rc::FP)
      return list::floatingOrder;
    if (regClass == rc::PR)
      return list::predicateOrder;
    return list::generalOrder;
  }

private:
  void requireValid(const Function& fn, const Instr& instr) const override {
    DescribedTarget::requireValid(fn, instr);
    if (instr.opcode == op::ADDIMM22 && !instr[1].isFrame() && !fitsAddition(instr))
      refuse(instr.where(),
             "operand 2 of ADDIMM22 must be from -8192 to 8191, unless it is added to '$r0' to '$r3'");
    const auto isSpecial = [](const Operand& operand) {
      return operand.isPhysical() && (operand.phys() == reg::RP || operand.phys() == reg::AR_PFS);
    };
    if ((instr.isCopy() || instr.opcode == op::MOV) && isSpecial(instr[0]) && isSpecial(instr[1]))
      refuse(instr.where(), "a move to '$rp' or '$ar_pfs' must come from a general register");
    if (instr.opcode == op::ALLOC && !fn.frame.isCalleeSavedInfoValid)
      refuse(instr.where(), "ALLOC belongs to the prologue, which the frame pass writes");
  }
};

constexpr Architecture kArchitectures[] = {{"ia64", "ia64"}};

bool ownsTriple(std::string_view triple) { return hasArchitecture(triple, "ia64"); }

std::unique_ptr<Target> makeTarget(const TargetSpec& spec) {
  resolveFeatures(mode::standard, spec);
  return std::make_unique<Ia64Target>();
}

} // namespace

std::size_t countOutputs(const Function& fn) {
  std::size_t count = 0;
  for (const BlockId block : fn.layout)
    for (const Instr& instr : fn.blocks[block].instrs)
      for (const Operand& operand : instr.operands())
        if (operand.isPhysical() && operand.phys() >= reg::OUT0 && operand.phys() <= reg::OUT7 &&
            !instr.isDebug())
          count = std::max<std::size_t>(count, index(operand.phys()) - index(reg::OUT0) + 1);
  return count;
}

bool fitsAddition(const Instr& addition) {
  return (addition[1].isPhysical() && addition[1].phys() <= reg::R3) ||
         (addition[2].isImm() && fitsSigned(addition[2].imm(), 14));
}

extern const Backend backend;
constexpr Backend backend{
    .name = "ia64", .architectures = kArchitectures, .ownsTriple = ownsTriple, .makeTarget = makeTarget};

} // namespace mcr::ia64
