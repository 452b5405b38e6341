// Reserved and callee-saved registers, orders of allocation, and what a call changes unseen.
#include "ArmTarget.h"
#include "FrameRules.h"
#include "Operands.h"
#include "target/RegisterSets.h"

#include <algorithm>

namespace mcr::arm {
namespace {

using namespace reg;

constexpr PhysReg kStandard[] = {LR, R11, R10, R9, R8, R7, R6, R5, R4, D15, D14, D13, D12, D11, D10, D9, D8};
constexpr PhysReg kDarwin[] = {LR, R11, R10, R8, R7, R6, R5, R4, D15, D14, D13, D12, D11, D10, D9, D8};
// Swift returns its error in r8.
constexpr PhysReg kSwift[] = {LR, R11, R10, R9, R7, R6, R5, R4, D15, D14, D13, D12, D11, D10, D9, D8};
constexpr PhysReg kDarwinSwift[] = {LR, R11, R10, R7, R6, R5, R4, D15, D14, D13, D12, D11, D10, D9, D8};
constexpr PhysReg kInterrupt[] = {LR, R12, R11, R10, R9, R8, R7, R6, R5, R4, R3, R2, R1, R0};
// Fast interrupts have their own r8 to r12; r11 is saved to keep the frame chain.
constexpr PhysReg kFastInterrupt[] = {LR, R11, R7, R6, R5, R4, R3, R2, R1, R0};

/// Lower is better. What needs no saving comes first. The link register leads the rest, as any call has it
/// saved already. The upper bank of D registers is free of S registers, which it leaves to those who need
/// them.
unsigned rank(const Description& description, PhysReg reg) {
  if (reg == R12 || reg == LR)
    return reg == R12 ? 1 : 2;
  if (isGeneral(reg))
    return reg <= R3 ? 0 : 3;
  const PhysReg first = description.contains(rc::DPR, reg) ? reg : description.subReg(reg, sub::dsub_0);
  if (first == PhysReg::None)
    return 0;
  const unsigned splitsQuad =
      description.contains(rc::DPair, reg) && !description.contains(rc::QPR, reg) ? 1 : 0;
  if (first >= D16)
    return splitsQuad;
  return (first >= D8 ? 4 : 2) + splitsQuad;
}

bool suitsThumb1(const Description& description, PhysReg reg) {
  return isLow(reg) || isLow(description.subReg(reg, sub::gsub_0));
}

/// How many accesses the instruction offers to llc's merging of stores and floating-point loads.
unsigned mergeableAccesses(Opcode opcode) {
  constexpr Opcode kSingles[] = {op::STRi12, op::t2STRi12, op::t2STRi8, op::tSTRi, op::tSTRspi,
                                 op::VSTRS,  op::VSTRD,    op::VLDRS,   op::VLDRD};
  if (opcode == op::STRD || opcode == op::t2STRDi8)
    return 2;
  return std::ranges::count(kSingles, opcode);
}

} // namespace

void ArmTarget::prepareRegisterTables() {
  // The flags inside the floating-point status register are tracked, though the register is reserved.
  for (const PhysReg reg : {SP, PC, FPSCR, FPSCR_RM, APSR_NZCV, ZR})
    insertWithSuperRegs(description, alwaysReserved_, reg);
  if (subtarget.reservesR9)
    insertWithSuperRegs(description, alwaysReserved_, R9);
  if (!subtarget.has(feature::d32))
    for (unsigned number = 16; number < 32; ++number)
      insertWithSuperRegs(description, alwaysReserved_, doubleRegister(number));

  IdVector<PhysReg, unsigned> ranks;
  for (const PhysReg reg : IdRange<PhysReg>(description.registers.size()))
    ranks.push_back(rank(description, reg));
  const auto isUsable = [&](PhysReg reg) { return suitsThumb1(description, reg); };
  for (const RegClassId regClass : IdRange<RegClassId>(description.classes.size())) {
    const std::span<const PhysReg> members = description.order(regClass);
    const bool lowOnly = subtarget.isThumb1() && std::ranges::any_of(members, isUsable);
    orderStarts_.push_back(orders_.size());
    std::ranges::copy_if(members, std::back_inserter(orders_),
                         [&](PhysReg reg) { return !lowOnly || isUsable(reg); });
    std::ranges::sort(std::span(orders_).subspan(orderStarts_.back()), {},
                      [&](PhysReg reg) { return std::pair(ranks[reg], reg); });
  }
  orderStarts_.push_back(orders_.size());
}

std::span<const PhysReg> ArmTarget::allocationOrder(RegClassId regClass) const {
  return {orders_.data() + orderStarts_[index(regClass)], orders_.data() + orderStarts_[index(regClass) + 1]};
}

RegSet ArmTarget::reservedRegisters(const Function& fn) const {
  RegSet reserved = alwaysReserved_;
  const FrameRules rules(fn, subtarget);
  if (rules.reservesFramePointer)
    insertWithSuperRegs(description, reserved, subtarget.framePointer);
  if (rules.hasBasePointer)
    insertWithSuperRegs(description, reserved, kBasePointer);
  return reserved;
}

std::span<const PhysReg> ArmTarget::conventionCalleeSaved(const Function& fn) const {
  const Declaration& declaration = fn.declaration;
  if (declaration.callingConvention == "ghccc")
    return {};
  // An M-profile core saves the other registers itself.
  if (const auto kind = declaration.attribute("interrupt"); kind && !subtarget.has(feature::mclass))
    return *kind == "FIQ" ? std::span<const PhysReg>(kFastInterrupt) : kInterrupt;
  if (declaration.parameters.find(" swifterror") != std::string_view::npos)
    return subtarget.isDarwin ? std::span<const PhysReg>(kDarwinSwift) : kSwift;
  return subtarget.isDarwin ? std::span<const PhysReg>(kDarwin) : kStandard;
}

// A linker's veneer may use r12. Of llc's later passes, size reduction sets the flags; merging three or more
// accesses into one takes any free core register for the new base; moves between S registers may be
// rewritten on their D registers; and the outliner and tracing sleds may do anything that a call may.
std::optional<UnitSet> ArmTarget::hiddenClobbers(const Function& callee) const {
  if (subtarget.isWindows || callee.declaration.has("minsize") ||
      callee.declaration.has("function-instrument"))
    return std::nullopt;
  UnitSet units = unitsExcept(description, [&](PhysReg root) {
    return (root >= R0 && root <= R11) || description.contains(rc::SPR, root) ||
           description.contains(rc::DPR, root);
  });
  unsigned mergeable = 0;
  for (const Block& block : callee.blocks)
    for (const Instr& instr : block.instrs) {
      mergeable += mergeableAccesses(instr.opcode);
      if (instr.numOperands != 0 && instr[0].isPhysical() && instr[0].isDef() &&
          description.contains(rc::SPR, instr[0].phys()))
        units.insertAll(description.units(doubleRegister(description.info(instr[0].phys()).encoding / 2)));
    }
  if (mergeable >= 3)
    for (const PhysReg reg : {R0, R1, R2, R3, R9})
      units.insertAll(description.units(reg));
  return units;
}

} // namespace mcr::arm
