#include "hexagon/HexagonTarget.h"

#include "hexagon/CloseReloads.h"
#include "hexagon/Combine.h"
#include "hexagon/Encoding.h"
#include "hexagon/Frame.h"
#include "hexagon/Registers.h"
#include "hexagon/SaveArea.h"
#include "ir/Error.h"
#include "target/SlotCode.h"

#include <algorithm>

namespace mcr::hexagon {
namespace {

constexpr SlotSyntax kSyntax{.store = {.value = 2, .slot = 0, .offset = 1},
                             .load = {.value = 0, .slot = 1, .offset = 2}};

constexpr TargetPass kPasses[] = {
    {.name = "combine", .stage = TargetPass::Stage::AfterFrame, .run = formCombines, .movesTransfers = true}};

constexpr PhysReg kCalleeSaved[] = {reg::R16, reg::R17, reg::R18, reg::R19, reg::R20, reg::R21,
                                    reg::R22, reg::R23, reg::R24, reg::R25, reg::R26, reg::R27};

/// Everything that shares no unit with a register that can be allocated.
RegSet specialRegisters(const Description& description) {
  UnitSet ordinary;
  for (const RegClassId regClass : {rc::IntRegs, rc::PredRegs, rc::ModRegs, rc::HvxWR, rc::HvxQR})
    for (const PhysReg reg : description.order(regClass))
      ordinary.insertAll(description.units(reg));
  RegSet special;
  for (const PhysReg reg : IdRange<PhysReg>(description.registers.size()))
    if (reg != PhysReg::None && !ordinary.containsAny(description.units(reg)))
      special.insert(reg);
  for (const PhysReg reg : {kStackPointer, kFramePointer, kLinkRegister})
    description.insertWithAliases(special, reg);
  return special;
}

/// How the registers of one file go to and from a slot. The frame pass expands the pseudos.
struct SpillForm {
  std::uint32_t bytes(const Description& description) const {
    return scalarBytes + (vectors * vectorBytes(description));
  }

  RegisterFile file;
  Opcode store, load;
  std::uint32_t scalarBytes, vectors;
};

constexpr SpillForm kSpillForms[] = {
    {kIntegers, op::S2_storeri_io, op::L2_loadri_io, 4, 0},
    {kPairs, op::S2_storerd_io, op::L2_loadrd_io, 8, 0},
    {kPredicates, op::STriw_pred, op::LDriw_pred, 4, 0},
    {kModifiers, op::STriw_ctr, op::LDriw_ctr, 4, 0},
    {kVectors, op::PS_vstorerv_ai, op::PS_vloadrv_ai, 0, 1},
    {kVectorPairs, op::PS_vstorerw_ai, op::PS_vloadrw_ai, 0, 2},
    {kVectorPredicates, op::PS_vstorerq_ai, op::PS_vloadrq_ai, 0, 1},
};

const SpillForm* spillFormOf(PhysReg reg) {
  const auto* found =
      std::ranges::find_if(kSpillForms, [&](const SpillForm& form) { return form.file.contains(reg); });
  return found == std::end(kSpillForms) ? nullptr : found;
}

} // namespace

HexagonTarget::HexagonTarget(const Description& description, Options options)
    : Target(description), options(options), alwaysReserved_(specialRegisters(description)),
      semantics_(description, options.isMusl) {
  if (options.reservesR19)
    description.insertWithAliases(alwaysReserved_, reg::R19);
}

std::span<const TargetPass> HexagonTarget::passes() const { return kPasses; }

std::unique_ptr<FrameLowering> HexagonTarget::frameLowering(Function& fn) const {
  return std::make_unique<HexagonFrame>(fn, *this);
}

std::string_view HexagonTarget::whyLlcCannotLowerFrame(const Function& fn) const {
  if (options.isMusl && findSaveArea(fn))
    return "it is variadic, and musl's convention gives it a register save area";
  const auto isOverAligned = [](const FrameObject& object) {
    return !object.isFixed && object.alignment > 8;
  };
  if (alignedBaseOf(fn) != PhysReg::None && std::ranges::any_of(fn.frame.objects, isOverAligned))
    return "it reaches its aligned objects through the register that PS_aligna defines";
  return {};
}

PhysReg alignedBaseOf(const Function& fn) {
  if (!fn.layout.empty())
    for (const Instr& instr : fn.blocks[fn.entry()].instrs) {
      if (instr.opcode != op::PS_aligna || !instr[0].isPhysical())
        continue;
      if (instr[0].phys() == reg::R29 || instr[0].phys() == reg::R30 || instr[0].phys() == reg::R31)
        refuse(instr.where(),
               "the aligned base cannot be the stack pointer, the frame pointer or the link register");
      return instr[0].phys();
    }
  return PhysReg::None;
}

void HexagonTarget::prepareForLlc(Function& fn) const { separateCloseReloads(fn, description); }

RegSet HexagonTarget::reservedRegisters(const Function& fn) const {
  RegSet reserved = alwaysReserved_;
  if (const PhysReg base = alignedBaseOf(fn); base != PhysReg::None)
    description.insertWithAliases(reserved, base);
  return reserved;
}

std::span<const PhysReg> HexagonTarget::conventionCalleeSaved(const Function&) const { return kCalleeSaved; }

/// The reversed vector pairs, which come last, are for assembly code. Reserving them would reserve every
/// vector.
std::span<const PhysReg> HexagonTarget::allocationOrder(RegClassId regClass) const {
  const std::span<const PhysReg> order = description.order(regClass);
  return {order.begin(),
          std::ranges::find_if(order, [](PhysReg reg) { return kReversedVectorPairs.contains(reg); })};
}

std::optional<UnitSet> HexagonTarget::hiddenClobbers(const Function& callee) const {
  if (callee.declaration.has("function-instrument") || callee.declaration.has("xray-instruction-threshold"))
    return std::nullopt;
  UnitSet units;
  // The linker's stubs write r14, r15 and r28; writes of the special registers are not all spelled out.
  units.insertAll(description.units(reg::D7));
  units.insertAll(description.units(reg::R28));
  for (const PhysReg reg : {kLinkRegister, reg::PC, reg::USR, reg::LC0, reg::SA0, reg::LC1, reg::SA1, reg::CS,
                            reg::CS0, reg::CS1, reg::VTMP})
    units.insertAll(description.units(reg));
  return units;
}

bool HexagonTarget::storeToSlot(Emitter& emit, PhysReg reg, bool kill, RegClassId, SlotRef slot) const {
  const SpillForm* form = spillFormOf(reg);
  if (form == nullptr)
    return false;
  kSyntax.emit(emit, form->store, Operand::kill(reg, kill), slot, form->bytes(description));
  return true;
}

bool HexagonTarget::loadFromSlot(Emitter& emit, PhysReg reg, RegClassId, SlotRef slot) const {
  const SpillForm* form = spillFormOf(reg);
  if (form == nullptr)
    return false;
  kSyntax.emit(emit, form->load, Operand::def(reg), slot, form->bytes(description));
  return true;
}

std::optional<SlotAccess> HexagonTarget::slotAccess(const Function& fn, const Instr& instr) const {
  if (instr.numOperands < 3 || !(instr[0].isFrame() || instr[1].isFrame()))
    return std::nullopt;
  const bool isStore = instr[0].isFrame();
  const auto* form =
      std::ranges::find(kSpillForms, instr.opcode, isStore ? &SpillForm::store : &SpillForm::load);
  const auto isVolatile = [](const MemOperand& access) { return access.flags.isVolatile(); };
  if (form == std::end(kSpillForms) || std::ranges::any_of(fn.memoryOf(instr), isVolatile))
    return std::nullopt;
  return kSyntax.read(instr, isStore, form->bytes(description));
}

std::optional<std::int32_t> HexagonTarget::partOffset(RegClassId, SubRegIdx part) const {
  if (part == sub::isub_lo || part == sub::vsub_lo)
    return 0;
  if (part == sub::isub_hi)
    return 4;
  if (part == sub::vsub_hi)
    return static_cast<std::int32_t>(vectorBytes(description));
  return std::nullopt;
}

std::optional<CopyOperands> HexagonTarget::moveOperands(const Instr& instr) const {
  const bool moves =
      instr.opcode == op::A2_tfr || instr.opcode == op::A2_tfrp || instr.opcode == op::V6_vassign;
  return moves && instr.numOperands == 2 && instr[1].isReg() ? std::optional(CopyOperands{0, 1})
                                                             : std::nullopt;
}

void HexagonTarget::emitJump(Emitter& emit, BlockId to) const { emit(op::J2_jump, {Operand::to(to)}); }

/// The end of a hardware loop goes where the loop's set-up said, whatever block it names.
bool HexagonTarget::canRedirect(const Instr& terminator) const {
  return terminator.opcode != op::ENDLOOP0 && terminator.opcode != op::ENDLOOP1 &&
         terminator.opcode != op::ENDLOOP01;
}

bool HexagonTarget::isPredicated(const Instr& instr) const {
  return Encoding(description, instr.opcode).isPredicated();
}

} // namespace mcr::hexagon
