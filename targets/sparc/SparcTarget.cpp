#include "SparcTarget.h"

#include "SparcFrame.h"
#include "SparcSemantics.h"
#include "target/Attributes.h"
#include "target/RegisterSets.h"

#include <algorithm>

namespace mcr::sparc {
namespace {

template <class Visit>
void forEach(PhysReg first, PhysReg last, Visit visit) {
  for (auto number = index(first); number <= index(last); ++number)
    visit(static_cast<PhysReg>(number));
}

} // namespace

SparcTarget::SparcTarget(const FeatureSet& features, bool isBigEndian)
    : Target(mode::bits32), features_(features), isBigEndian_(isBigEndian) {
  using namespace reg;
  const auto reserve = [&](PhysReg reg) { insertWithSuperRegs(description, reserved_, reg); };
  // llc keeps g1 for far frame offsets, and g5 to g7 belong to the system.
  for (const PhysReg reg : {G0, G1, G5, G6, G7, O6, I6, I7})
    reserve(reg);
  forEach(ASR1, ASR31, reserve);
  if (!features.contains(feature::v9))
    forEach(D16, D31, reserve);
  for (const PhysReg reg : description.order(rc::IntRegs))
    if (const auto fixed = description.findFeature("reserve-" + std::string(description.nameOf(reg)));
        fixed && features.contains(*fixed))
      reserve(reg);
}

void SparcTarget::requireSupported(const Function& fn) const {
  refuseAttributes(fn, {"split-stack"}, "SPARC");
}

std::unique_ptr<FrameLowering> SparcTarget::frameLowering(Function& fn) const {
  return std::make_unique<SparcFrame>(fn, *this);
}

const Semantics* SparcTarget::semantics() const { return &sparcSemantics(); }

// Only the global and floating-point registers have the same names on both sides of a window, and a linker's
// stub may use g1.
std::optional<UnitSet> SparcTarget::hiddenClobbers(const Function& callee) const {
  const bool sharesWindow = !opensWindow(callee);
  return unitsExcept(description, [&](PhysReg root) {
    return description.contains(rc::FPRegs, root) || description.contains(rc::DFPRegs, root) ||
           (root >= reg::G2 && root <= reg::G4) || (sharesWindow && root >= reg::O0 && root <= reg::O5);
  });
}

// LLVM's description marks no SPARC instruction as rematerialisable.
bool SparcTarget::isRematerializable(const Function& fn, const Instr& instr) const {
  if (instr.opcode == op::SETHIi)
    return instr.numOperands == 2;
  if (instr.numOperands != 3)
    return false;
  if (instr.opcode == op::ORri || instr.opcode == op::ADDri)
    return instr[1].isFrame() || instr[1].sameValue(Operand::use(reg::G0)) ||
           (instr[1].isVirtual() && instr[1].readsReg());
  const std::optional<SlotAccess> access = slotAccess(fn, instr);
  if (!access || access->isStore || fn.memoryOf(instr).size() != 1 ||
      fn.memoryOf(instr).front().flags.isVolatile())
    return false;
  const FrameObject& object = fn.frame.objects[access->slot.object];
  return object.isFixed && object.isImmutable && !fn.frame.hasTailCall;
}

} // namespace mcr::sparc
