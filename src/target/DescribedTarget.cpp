#include "target/DescribedTarget.h"

#include "ir/Error.h"
#include "target/OperandField.h"
#include "target/SlotCode.h"

#include <algorithm>

namespace mcr {
namespace {

/// What an operand of a load or a store is for, when the address is a frame object.
enum class Role : std::uint8_t { Value, Object, Offset, Filler };

Role roleOf(const Description& description, Opcode opcode, std::size_t at) {
  const OpcodeInfo& info = description.info(opcode);
  if (fieldOf(info, at).takesFrame)
    return Role::Object;
  if (description.operandClass(opcode, at) == RegClassId::None)
    return Role::Offset;
  return at == (fieldOf(info, 0).takesFrame ? 1 : 0) ? Role::Value : Role::Filler;
}

bool hasAllOperands(const Description& description, const Instr& instr) {
  return instr.numOperands >= description.operands(instr.opcode).size();
}

bool isNumber(const Operand& operand) {
  return operand.isImm() || operand.kind == OperandKind::WideImmediate;
}

[[noreturn]] void refuseOperand(const Description& description, const Instr& instr, std::size_t at,
                                const std::string& what) {
  refuse(instr.where(), "operand " + std::to_string(at) + " of " +
                            std::string(description.nameOf(instr.opcode)) + " " + what);
}

std::string rangeOf(OperandField field) {
  return (field.shift == 0 ? "" : "a multiple of " + std::to_string(field.step()) + " ") + "from " +
         std::to_string(field.least()) + " to " + std::to_string(field.most());
}

} // namespace

// Input

void DescribedTarget::requireSupported(const Function& fn) const {
  for (const BlockId block : fn.layout) {
    for (const Instr& instr : fn.blocks[block].instrs) {
      if (instr.has(InstrFlag::Bundled))
        refuse(instr.where(), "bundles are not supported on this target");
      // The verifier reports missing operands.
      if (!description.is(instr, OpcodeFlag::Meta) && hasAllOperands(description, instr))
        requireValid(fn, instr);
    }
  }
}

void DescribedTarget::requireValid(const Function& fn, const Instr& instr) const {
  const OpcodeInfo& info = description.info(instr.opcode);
  const std::span<const Operand> operands = instr.operands();
  // The frame pass splits an offset from a frame object if it must.
  if (const auto object = std::ranges::find_if(operands, &Operand::isFrame); object != operands.end()) {
    requireAddress(fn, instr, object - operands.begin());
    return;
  }
  if (instr.isCopy())
    requireMove(fn, instr);
  if (!info.has(OpcodeFlag::ImpliesOperands))
    return;
  const std::span<const OperandInfo> infos = description.operands(instr.opcode);
  for (std::size_t at = 0; at < infos.size(); ++at) {
    if (isNumber(instr[at]) && !fieldOf(info, at).holds(fn.immediateOf(instr[at])))
      refuseOperand(description, instr, at, "must be " + rangeOf(fieldOf(info, at)));
    if (infos[at].type == OperandType::Register && instr[at].isReg() && instr[at].reg().isNone())
      refuseOperand(description, instr, at, "must be a register");
    if (infos[at].type == OperandType::PcRelative && info.has(OpcodeFlag::Branch) && !instr[at].isBlock())
      refuseOperand(description, instr, at, "must be a block");
  }
}

void DescribedTarget::requireAddress(const Function& fn, const Instr& instr, std::size_t at) const {
  const OpcodeInfo& info = description.info(instr.opcode);
  for (std::size_t other = at; other < instr.numOperands; ++other)
    if (instr[other].isFrame() && !(info.has(OpcodeFlag::ImpliesOperands) && fieldOf(info, other).takesFrame))
      refuseOperand(description, instr, other, "cannot be a frame index");
  if (fn.frame.objects[instr[at].frame()].kind == FrameObjectKind::VariableSized)
    refuseOperand(description, instr, at, "names a variable-sized object, which has no fixed address");
  for (std::size_t other = 0; other < info.operands.count; ++other) {
    const Role role = roleOf(description, instr.opcode, other);
    if (role == Role::Offset && !instr[other].isImm())
      refuseOperand(description, instr, other, "must be a 32-bit number beside a frame index");
    if (role == Role::Filler && !instr[other].sameValue(Operand::use(conventions_.zero)))
      refuseOperand(description, instr, other,
                    "must be '$" + std::string(description.nameOf(conventions_.zero)) +
                        "' beside a frame index");
  }
}

void DescribedTarget::requireMove(const Function& fn, const Instr& copy) const {
  if (!copy[0].isReg() || !copy[1].isReg())
    return;
  const auto sample = [&](const Operand& operand) {
    return operand.isVirtual() ? description.order(fn.vregs[operand.virt()].regClass).front()
                               : operand.phys();
  };
  if (!findMove(sample(copy[0]), sample(copy[1])))
    refuse(copy.where(), "no instruction of this target copies between these two kinds of register");
}

RegSet DescribedTarget::reservedRegisters(const Function&) const {
  RegSet reserved;
  reserved.insertAll(conventions_.reserved);
  return reserved;
}

// Spill code

const SpillOpcodes* DescribedTarget::findSpill(RegClassId regClass) const {
  const auto found = std::ranges::find(conventions_.spills, regClass, &SpillOpcodes::regClass);
  return found != conventions_.spills.end() ? &*found : nullptr;
}

void DescribedTarget::emitAccess(Emitter& emit, Opcode opcode, Operand value, SlotRef slot,
                                 std::uint32_t bytes) const {
  std::array<Operand, OperandField::kMostOperands> operands;
  const std::size_t count = description.operands(opcode).size();
  for (std::size_t at = 0; at < count; ++at) {
    switch (roleOf(description, opcode, at)) {
    case Role::Value: operands[at] = value; break;
    case Role::Object: operands[at] = Operand::to(slot.object); break;
    case Role::Offset: operands[at] = Operand::immediate(slot.offset); break;
    case Role::Filler: operands[at] = Operand::use(conventions_.zero); break;
    }
  }
  noteSlotAccess(emit.fn, emit(opcode, std::span(operands).first(count)), slot, bytes, value.isDef());
}

bool DescribedTarget::storeToSlot(Emitter& emit, PhysReg reg, bool kill, RegClassId regClass,
                                  SlotRef slot) const {
  const SpillOpcodes* spill = findSpill(regClass);
  if (spill != nullptr)
    emitAccess(emit, spill->store, Operand::kill(reg, kill), slot, description.info(regClass).spillSize);
  return spill != nullptr;
}

bool DescribedTarget::loadFromSlot(Emitter& emit, PhysReg reg, RegClassId regClass, SlotRef slot) const {
  const SpillOpcodes* spill = findSpill(regClass);
  if (spill != nullptr)
    emitAccess(emit, spill->load, Operand::def(reg), slot, description.info(regClass).spillSize);
  return spill != nullptr;
}

std::optional<SlotAccess> DescribedTarget::slotAccess(const Function& fn, const Instr& instr) const {
  const auto spill = std::ranges::find_if(conventions_.spills, [&](const SpillOpcodes& opcodes) {
    return instr.opcode == opcodes.store || instr.opcode == opcodes.load;
  });
  if (spill == conventions_.spills.end() || !hasAllOperands(description, instr))
    return std::nullopt;
  SlotAccess access{.slot = {FrameId::None},
                    .bytes = description.info(spill->regClass).spillSize,
                    .isStore = instr.opcode == spill->store};
  for (std::size_t at = 0; at < description.operands(instr.opcode).size(); ++at) {
    const Role role = roleOf(description, instr.opcode, at);
    if (role == Role::Value)
      access.valueOperand = static_cast<std::uint8_t>(at);
    else if (role == Role::Object && instr[at].isFrame())
      access.slot.object = instr[at].frame();
    else if (role == Role::Offset)
      access.slot.offset = instr[at].imm();
  }
  const auto offset = static_cast<std::uint32_t>(access.slot.offset);
  if (access.slot.object == FrameId::None || offset % access.bytes != 0 ||
      std::uint64_t{offset} + access.bytes > fn.frame.objects[access.slot.object].size)
    return std::nullopt;
  return access;
}

// Moves

std::optional<Opcode> DescribedTarget::findMove(PhysReg to, PhysReg from) const {
  for (const Opcode opcode : conventions_.moves)
    if (const RegClassId regClass = description.operandClass(opcode, 0);
        description.contains(regClass, to) && description.contains(regClass, from))
      return opcode;
  return std::nullopt;
}

Instr& DescribedTarget::emitMove(Emitter& emit, Operand to, Operand from) const {
  const std::optional<Opcode> opcode = findMove(to.phys(), from.phys());
  if (!opcode)
    bug(emit.location.source, "a copy joins two kinds of register");
  const std::span<const OperandInfo> infos = description.operands(*opcode);
  std::array<Operand, OperandField::kMostOperands> operands{to};
  for (std::size_t at = 1; at < infos.size(); ++at) {
    operands[at] = infos[at].regClass == infos[0].regClass ? from : Operand::use(conventions_.zero);
    if (at + 1 != infos.size())
      operands[at].set(RegFlag::Last, false);
  }
  return emit(*opcode, std::span(operands).first(infos.size()));
}

std::optional<CopyOperands> DescribedTarget::moveOperands(const Instr& instr) const {
  if (std::ranges::count(conventions_.moves, instr.opcode) == 0)
    return std::nullopt;
  const std::span<const OperandInfo> infos = description.operands(instr.opcode);
  if (instr.numOperands != infos.size())
    return std::nullopt;
  const Operand& source = instr.operands().back();
  for (std::size_t at = 1; at < infos.size(); ++at) {
    const Operand wanted = infos[at].regClass == infos[0].regClass ? source : Operand::use(conventions_.zero);
    if (!instr[at].isReg() || !instr[at].sameValue(wanted) || instr[at].isUndef() != wanted.isUndef())
      return std::nullopt;
  }
  return CopyOperands{0, static_cast<std::uint8_t>(infos.size() - 1)};
}

std::optional<FoldForm> DescribedTarget::foldForm(const Function&, const Instr& instr, OperandMask operands,
                                                  SlotShape shape) const {
  const std::optional<CopyOperands> copy = moveOperands(instr);
  const SpillOpcodes* spill = copy ? findSpill(description.operandClass(instr.opcode, 0)) : nullptr;
  if (spill == nullptr || description.is(instr, OpcodeFlag::NeverFolded))
    return std::nullopt;
  const bool stores = operands == 1;
  const OperandMask sources = (OperandMask{1} << instr.numOperands) - 2;
  const std::uint32_t bytes = description.info(spill->regClass).spillSize;
  if ((!stores && operands != sources) || shape.size != bytes || shape.alignment < bytes)
    return std::nullopt;
  const Operand& other = stores ? instr.operands().back() : instr[0];
  if (other.isPhysical() && std::ranges::count(conventions_.reserved, other.phys()) != 0)
    return std::nullopt;
  return FoldForm{stores ? spill->store : spill->load, bytes, !stores, stores};
}

Instr DescribedTarget::foldSlot(Function& fn, const Instr& instr, OperandMask, FoldForm form,
                                SlotRef slot) const {
  std::vector<Instr> made;
  Emitter emit(fn, description, made, instr.location, instr.flags);
  emitAccess(emit, form.opcode, form.stores ? instr.operands().back() : instr[0], slot, form.bytes);
  made.back().origin = instr.origin;
  return made.back();
}

void DescribedTarget::emitJump(Emitter& emit, BlockId to) const {
  emit(conventions_.jump, {Operand::to(to)});
}

} // namespace mcr
