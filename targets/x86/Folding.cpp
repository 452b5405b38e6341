// Memory in place of a register operand, and back. One rule serves both directions.
#include "x86/Address.h"
#include "x86/Moves.h"

#include <algorithm>

namespace mcr::x86 {
namespace {

/// Their memory forms end in an immediate 0.
constexpr FoldRule kZeroRules[] = {
    {op::TEST8rr, op::CMP8mi, 0b11, 1, 1, FoldFlag::Loads},
    {op::TEST16rr, op::CMP16mi, 0b11, 2, 1, FoldFlag::Loads},
    {op::TEST32rr, op::CMP32mi, 0b11, 4, 1, FoldFlag::Loads},
    {op::TEST64rr, op::CMP64mi32, 0b11, 8, 1, FoldFlag::Loads},
    {op::MOV32r0, op::MOV32mi, 0b1, 4, 1, FoldFlag::Stores},
};

bool addsZero(Opcode from, OperandMask operands) {
  return std::ranges::any_of(
      kZeroRules, [&](const FoldRule& rule) { return rule.from == from && rule.operands == operands; });
}

const FoldRule* findRule(Opcode from, OperandMask operands) {
  for (const std::span<const FoldRule> rules :
       {foldTable.rulesFrom(from), std::span<const FoldRule>(kZeroRules)})
    for (const FoldRule& rule : rules)
      if (rule.from == from && rule.operands == operands)
        return &rule;
  return nullptr;
}

bool isFlags(const Operand& operand) { return operand.isReg() && operand.reg() == reg::EFLAGS; }

/// Writing a 32-bit register also clears the upper half of the 64-bit one, and VEX instructions do the same
/// for vectors. A store would lose that, where MIR shows it by a sub-register index or an implicit
/// definition.
bool writesMoreThan(const Description& description, const Instr& instr, const Operand& result) {
  if (result.sub() != SubRegIdx::None)
    return true;
  const std::size_t described =
      description.operands(instr.opcode).size() + description.implicitDefs(instr.opcode).size();
  return std::ranges::any_of(instr.operands().subspan(std::min<std::size_t>(described, instr.numOperands)),
                             [](const Operand& operand) { return operand.isDef() && !isFlags(operand); });
}

bool operandsAllow(const Description& description, const Instr& instr, const FoldRule& rule) {
  if (instr.numOperands < description.operands(instr.opcode).size())
    return false;
  const Operand& first = instr[std::countr_zero(rule.operands)];
  if (!first.isReg() || !first.sameValue(instr[std::bit_width(rule.operands) - 1]))
    return false;
  if (instr.opcode == op::MOV32r0 && (instr.numOperands != 2 || !instr[1].isDead()))
    return false;
  return !first.isDef() || !writesMoreThan(description, instr, first);
}

bool stalls(const Instr& instr, const FoldRule& rule) {
  return (rule.flags & FoldFlag::Stalls) != 0 ||
         ((rule.flags & FoldFlag::StallsIfUndefined) != 0 && instr[1].isUndef());
}

/// `instr` as `opcode`, with `inserted` in place of `removed` operands from `first` on.
Instr spliced(Function& fn, const Description& description, const Instr& instr, Opcode opcode,
              std::size_t first, std::size_t removed, std::span<const Operand> inserted) {
  const std::span<const Operand> old = instr.operands();
  const std::span<Operand> operands = fn.arena.allocate<Operand>(old.size() - removed + inserted.size());
  auto next = std::ranges::copy(old.first(first), operands.begin()).out;
  next = std::ranges::copy(inserted, next).out;
  std::ranges::copy(old.subspan(first + removed), next);
  for (Operand& operand : operands)
    operand.tiedTo = Operand::kNotTied;

  Instr result = instr;
  result.opcode = opcode;
  result.firstOperand = operands.data();
  result.numOperands = static_cast<std::uint16_t>(operands.size());
  applyOperandConstraints(result, description);
  return result;
}

Instr withAddress(Function& fn, const Description& description, const Instr& instr, OperandMask operands,
                  Opcode opcode, std::span<const Operand> address) {
  const auto first = static_cast<std::uint32_t>(std::countr_zero(operands));
  // The zero idiom's definition of the flags goes with it.
  const auto removed = static_cast<std::uint32_t>(instr.opcode == op::MOV32r0 ? 2 : std::popcount(operands));
  const std::uint32_t added = AddressSize + (addsZero(instr.opcode, operands) ? 1 : 0);
  std::array<Operand, AddressSize + 1> inserted;
  *std::ranges::copy(address, inserted.begin()).out = Operand::immediate(0);

  Instr folded = spliced(fn, description, instr, opcode, first, removed, std::span(inserted).first(added));
  folded.flags |= InstrFlag::Folded;
  return folded;
}

std::optional<Unfolded> unfoldBy(Function& fn, const Description& description, const Instr& instr,
                                 Reg standIn, const FoldRule& rule) {
  const bool hasZero = addsZero(rule.from, rule.operands);
  if (instr.numOperands < description.operands(instr.opcode).size() ||
      (hasZero && !instr[AddressSize].sameValue(Operand::immediate(0))))
    return std::nullopt;
  const bool stores = (rule.flags & FoldFlag::Stores) != 0;
  const std::size_t first = std::countr_zero(rule.operands);
  std::array inserted{stores ? Operand::def(standIn) : Operand::use(standIn), Operand::use(standIn)};
  std::size_t count = std::popcount(rule.operands);
  if (rule.from == op::MOV32r0)
    inserted[count++] = Operand::implicitDef(reg::EFLAGS, RegFlag::Last);

  Instr operation = spliced(fn, description, instr, rule.from, first, AddressSize + (hasZero ? 1 : 0),
                            std::span(inserted).first(count));
  operation.flags &= ~InstrFlag::Folded;
  if (operation.notes != NotesId::None) {
    InstrNotes notes = fn.notes[operation.notes];
    notes.memory = {};
    operation.notes =
        notes.attachments.empty() && notes.debugNumber == 0 ? NotesId::None : fn.notes.add(notes);
  }
  return Unfolded{.operation = operation,
                  .operands = rule.operands,
                  .address = instr.operands().subspan(first, AddressSize),
                  .slot = slotAt(instr, first),
                  .regClass = description.operandClass(rule.from, first),
                  .bytes = rule.bytes,
                  .loads = (rule.flags & FoldFlag::Loads) != 0,
                  .stores = stores};
}

std::span<const FoldRule> rulesTo(Opcode opcode) {
  return std::ranges::equal_range(foldTable.byResult, opcode, {}, &FoldRule::to);
}

/// Linkers rewrite these loads, and know only the instructions that compilers use for them.
bool isThreadLocal(const Function& fn, const Operand& displacement) {
  const std::string_view flags = displacement.isReg() ? "" : fn.targetFlags[displacement.targetFlags()];
  return flags.find("tpoff") != std::string_view::npos || flags.find("x86-tl") != std::string_view::npos;
}

} // namespace

std::optional<FoldForm> X86Target::foldForm(const Function& fn, const Instr& instr, OperandMask operands,
                                            SlotShape shape) const {
  const FoldRule* rule = findRule(instr.opcode, operands);
  if (rule == nullptr)
    return std::nullopt;
  const bool stores = (rule->flags & FoldFlag::Stores) != 0;
  if ((stores ? shape.size != rule->bytes : shape.size < rule->bytes) || shape.alignment < rule->alignment ||
      !operandsAllow(description, instr, *rule) ||
      (stalls(instr, *rule) && !fn.declaration.optimizesForSize()))
    return std::nullopt;
  // The check of a call's type needs the callee in a register.
  if (instr.notes != NotesId::None &&
      fn.notes[instr.notes].attachments.find("cfi-type") != std::string_view::npos)
    return std::nullopt;
  return FoldForm{rule->to, rule->bytes, (rule->flags & FoldFlag::Loads) != 0, stores};
}

Instr X86Target::foldSlot(Function& fn, const Instr& instr, OperandMask operands, FoldForm form,
                          SlotRef slot) const {
  Instr folded = withAddress(fn, description, instr, operands, form.opcode,
                             addressAt(Operand::to(slot.object), slot.offset));
  if (form.stores)
    fn.addMemOperand(folded, fn.frameAccess(slot.object, form.bytes, slot.offset, false, true));
  if (form.loads)
    fn.addMemOperand(folded, fn.frameAccess(slot.object, form.bytes, slot.offset, true, false));
  return folded;
}

std::optional<SlotShape> X86Target::foldableLoad(const Function& fn, const Instr& load) const {
  const Move* move = findMove(load.opcode);
  if (move == nullptr || move->load != load.opcode || load.numOperands <= AddressSize)
    return std::nullopt;
  // An address without allocatable registers stays valid, and suits every instruction's address classes.
  const std::span<const Operand> address = load.operands().subspan(1, AddressSize);
  const Operand& base = address[Base];
  if (!(base.isFrame() || isNoReg(base) || base.sameValue(Operand::use(reg::RIP))) ||
      !isNoReg(address[Index]) || !isNoReg(address[Segment]) || isThreadLocal(fn, address[Displacement]))
    return std::nullopt;
  std::uint64_t alignment = move->alignment;
  for (const MemOperand& access : fn.memoryOf(load)) {
    if (access.flags.isVolatile())
      return std::nullopt;
    alignment = std::max(alignment, std::min<std::uint64_t>(access.flags.alignment(), move->bytes));
  }
  return SlotShape{move->bytes, static_cast<std::uint32_t>(alignment)};
}

Instr X86Target::foldLoad(Function& fn, const Instr& instr, OperandMask operands, FoldForm form,
                          const Instr& load) const {
  Instr folded =
      withAddress(fn, description, instr, operands, form.opcode, load.operands().subspan(1, AddressSize));
  for (const MemOperand& access : fn.memoryOf(load))
    fn.addMemOperand(folded, access);
  return folded;
}

std::optional<Unfolded> X86Target::unfold(Function& fn, const Instr& instr, Reg standIn) const {
  // A store of 0 stays a plain move, as the flags may be live.
  for (const FoldRule& rule : kZeroRules)
    if (rule.to == instr.opcode && rule.from != op::MOV32r0)
      if (std::optional<Unfolded> test = unfoldBy(fn, description, instr, standIn, rule))
        return test;
  const std::span<const FoldRule> rules = rulesTo(instr.opcode);
  return rules.empty() ? std::nullopt : unfoldBy(fn, description, instr, standIn, rules.front());
}

std::optional<Unfolded> X86Target::unfoldTo(Function& fn, const Instr& instr, Reg standIn,
                                            Opcode form) const {
  for (const std::span<const FoldRule> rules :
       {foldTable.rulesFrom(form), std::span<const FoldRule>(kZeroRules)})
    for (const FoldRule& rule : rules)
      if (rule.from == form && rule.to == instr.opcode)
        return unfoldBy(fn, description, instr, standIn, rule);
  return std::nullopt;
}

} // namespace mcr::x86
