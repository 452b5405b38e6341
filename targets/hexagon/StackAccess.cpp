#include "hexagon/StackAccess.h"

#include "hexagon/Registers.h"
#include "ir/Error.h"

#include <algorithm>

namespace mcr::hexagon {
namespace {

Field fieldOf(const Description& description, Opcode opcode, std::size_t at) {
  return Encoding(description, opcode).offsetAfter(at).value_or(Field{});
}

bool isLoad(const Instr& pseudo) { return pseudo[0].isDef(); }

/// A result that is always written and not read before can hold the address meanwhile.
Reg freeResult(const Description& description, const Instr& instr) {
  if (instr.isInlineAsm() || !instr[0].isDef() || !instr[0].isPhysical() ||
      Encoding(description, instr.opcode).isPredicated())
    return {};
  const PhysReg result = kPairs.contains(instr[0].phys()) ? lowHalf(instr[0].phys()) : instr[0].phys();
  const auto readsResult = [&](const Operand& operand) {
    return operand.isUse() && operand.isPhysical() && description.overlap(operand.phys(), result);
  };
  const bool isFree = kIntegers.contains(result) && result < kStackPointer &&
                      std::ranges::none_of(instr.operands(), readsResult);
  return isFree ? result : Reg{};
}

/// The part of a pseudo's memory operands that one half of it touches.
void describeHalf(Function& fn, Instr& half, const Instr& pseudo, std::uint32_t bytes, std::int32_t offset) {
  for (const MemOperand& whole : fn.memoryOf(pseudo)) {
    if (whole.base != MemBase::Frame || whole.flags.isVolatile())
      return;
    fn.addMemOperand(half,
                     fn.frameAccess(whole.frame, bytes, whole.offset + offset, whole.loads, whole.stores));
  }
}

} // namespace

Expansion expansionOf(Opcode opcode) {
  switch (opcode) {
  case op::A2_addi:
  case op::PS_fi:
  case op::PS_fia: return Expansion::Address;
  case op::LDriw_ctr:
  case op::LDriw_pred:
  case op::STriw_ctr:
  case op::STriw_pred: return Expansion::ThroughInteger;
  case op::PS_vloadrv_ai:
  case op::PS_vloadrv_nt_ai:
  case op::PS_vstorerv_ai:
  case op::PS_vstorerv_nt_ai: return Expansion::Vector;
  case op::PS_vloadrw_ai:
  case op::PS_vloadrw_nt_ai:
  case op::PS_vstorerw_ai:
  case op::PS_vstorerw_nt_ai: return Expansion::VectorPair;
  case op::PS_vloadrq_ai:
  case op::PS_vstorerq_ai: return Expansion::VectorPredicate;
  default: return Expansion::None;
  }
}

Field reachOf(const Description& description, const Instr& instr, std::size_t at) {
  if (!hasOffsetAfter(description, instr, at))
    return {};
  switch (expansionOf(instr.opcode)) {
  case Expansion::None: return fieldOf(description, instr.opcode, at);
  case Expansion::Address: return fieldOf(description, op::A2_addi, 1);
  case Expansion::ThroughInteger: return fieldOf(description, op::L2_loadri_io, 1);
  default: break;
  }
  Field field = fieldOf(description, op::V6_vL32b_ai, 1);
  if (expansionOf(instr.opcode) == Expansion::VectorPair)
    field.most -= field.scale;
  return field;
}

void StackAccess::rewrite(Instr instr, std::size_t at, Address address, std::uint64_t alignment) {
  const Expansion expansion = expansionOf(instr.opcode);
  const std::size_t expected = instr.opcode == op::PS_fia ? 2 : (isLoad(instr) ? 1 : 0);
  if (expansion != Expansion::None && (at != expected || !hasOffsetAfter(emit_.description, instr, at)))
    refuse(instr.where(), "expected a stack object only as the base, with a number after it");
  switch (expansion) {
  case Expansion::None: return rewriteInPlace(instr, at, address);
  case Expansion::Address: {
    Instr& last = formAddress(instr[0], address);
    last.notes = instr.notes;
    for (const Operand& operand : instr.operands())
      if (operand.isImplicit())
        emit_.fn.appendOperands(last, {operand});
    return;
  }
  case Expansion::ThroughInteger: return accessThroughInteger(instr, address);
  default: return accessVectors(instr, address, alignment >= vectorBytes(emit_.description));
  }
}

Instr& StackAccess::formAddress(Operand result, Address address) {
  if (!fitsSigned(address.offset, 32))
    refuse(emit_.location.source, "the offset from the frame does not fit in 32 bits");
  const Operand base = Operand::use(address.base), offset = Operand::immediate(address.offset);
  if (usesExtenders_ || fitsSigned(address.offset, 16) || result.reg() == address.base)
    return emit_(op::A2_addi, {result, base, offset});
  emit_(op::A2_tfrsi, {Operand::def(result.reg()), offset});
  return emit_(op::A2_add, {result, base, Operand::kill(result.reg())});
}

std::array<Operand, 2> StackAccess::reach(const Field& field, Address address, Reg temporary) {
  if (usesExtenders_ ? field.holdsExtended(address.offset) : field.holds(address.offset))
    return {Operand::use(address.base), Operand::immediate(address.offset)};
  if (temporary.isNone())
    temporary = emit_.scratch(rc::IntRegs);
  formAddress(Operand::def(temporary), address);
  return {Operand::kill(temporary), Operand::immediate(0)};
}

Instr& StackAccess::load(Opcode opcode, Operand result, Address address) {
  Reg temporary;
  if (opcode == op::L2_loadri_io)
    temporary = result.reg();
  else if (opcode == op::L2_loadrd_io && result.isPhysical())
    temporary = lowHalf(result.phys());
  const auto [base, offset] = reach(fieldOf(emit_.description, opcode, 1), address, temporary);
  return emit_(opcode, {result, base, offset});
}

Instr& StackAccess::store(Opcode opcode, Address address, Operand value) {
  const auto [base, offset] = reach(fieldOf(emit_.description, opcode, 0), address);
  return emit_(opcode, {base, offset, value});
}

void StackAccess::rewriteInPlace(Instr instr, std::size_t at, Address address) {
  const Description& description = emit_.description;
  const bool hasOffset = hasOffsetAfter(description, instr, at);
  const bool takesRegister = instr.isInlineAsm()
                                 ? hasOffset
                                 : description.operandClass(instr.opcode, at) == rc::IntRegs ||
                                       (instr.isCopy() && !freeResult(description, instr).isNone());
  if (!takesRegister || instr[at].isTied())
    refuse(instr.where(), "this operand cannot be a stack object");
  const auto [base, offset] = reach(reachOf(description, instr, at), address, freeResult(description, instr));
  instr[at] = base;
  if (hasOffset)
    instr[at + 1] = offset;
  emit_.out.push_back(instr);
}

/// Predicate and control registers have no loads or stores of their own.
void StackAccess::accessThroughInteger(const Instr& pseudo, Address address) {
  const Reg word = emit_.scratch(rc::IntRegs);
  if (isLoad(pseudo)) {
    load(op::L2_loadri_io, Operand::def(word), address).notes = pseudo.notes;
    emit_(pseudo.opcode == op::LDriw_pred ? op::C2_tfrrp : op::A2_tfrrcr, {pseudo[0], Operand::kill(word)});
  } else {
    emit_(pseudo.opcode == op::STriw_pred ? op::C2_tfrpr : op::A2_tfrcrr, {Operand::def(word), pseudo[2]});
    store(op::S2_storeri_io, address, Operand::kill(word)).notes = pseudo.notes;
  }
}

/// The aligned forms ignore the low bits of the address.
void StackAccess::accessVectors(const Instr& pseudo, Address address, bool isAligned) {
  const Opcode loads = isAligned ? op::V6_vL32b_ai : op::V6_vL32Ub_ai;
  const Opcode stores = isAligned ? op::V6_vS32b_ai : op::V6_vS32Ub_ai;
  const Opcode opcode = isLoad(pseudo) ? loads : stores;
  if (expansionOf(pseudo.opcode) == Expansion::VectorPair)
    accessVectorPair(pseudo, opcode, address);
  else if (expansionOf(pseudo.opcode) == Expansion::VectorPredicate)
    accessVectorPredicate(pseudo, opcode, address);
  else
    (isLoad(pseudo) ? load(opcode, pseudo[0], address) : store(opcode, address, pseudo[2])).notes =
        pseudo.notes;
}

void StackAccess::accessVectorPair(const Instr& pseudo, Opcode opcode, Address address) {
  const Operand pair = pseudo[isLoad(pseudo) ? 0 : 2];
  if (!pair.isPhysical() || !kVectorPairs.contains(pair.phys()))
    refuse(pseudo.where(), "expected one of the vector pairs w0 to w15");
  const auto bytes = static_cast<std::int32_t>(vectorBytes(emit_.description));
  const auto [base, offset] = reach(reachOf(emit_.description, pseudo, isLoad(pseudo) ? 1 : 0), address);
  for (const bool isHigh : {false, true}) {
    Operand value = pair;
    value.setReg(isHigh ? highHalf(pair.phys()) : lowHalf(pair.phys()));
    const Operand from = isHigh ? base : Operand::use(base.reg());
    const std::int32_t step = isHigh ? bytes : 0;
    const Operand by = Operand::immediate(offset.imm() + step);
    Instr& half = isLoad(pseudo) ? emit_(opcode, {value, from, by}) : emit_(opcode, {from, by, value});
    describeHalf(emit_.fn, half, pseudo, bytes, step);
  }
}

/// In memory, each bit of a vector predicate is the low bit of a byte.
void StackAccess::accessVectorPredicate(const Instr& pseudo, Opcode opcode, Address address) {
  const Reg vector = emit_.scratch(rc::HvxVR);
  const auto lowBits = [&] {
    const Reg bits = emit_.scratch(rc::IntRegs);
    emit_(op::A2_tfrsi, {Operand::def(bits), Operand::immediate(0x01010101)});
    return Operand::kill(bits);
  };
  if (isLoad(pseudo)) {
    load(opcode, Operand::def(vector), address).notes = pseudo.notes;
    emit_(op::V6_vandvrt, {pseudo[0], Operand::kill(vector), lowBits()});
  } else {
    emit_(op::V6_vandqrt, {Operand::def(vector), pseudo[2], lowBits()});
    store(opcode, address, Operand::kill(vector)).notes = pseudo.notes;
  }
}

} // namespace mcr::hexagon
