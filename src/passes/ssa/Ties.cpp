#include "passes/ssa/Ties.h"

#include "ir/Error.h"

#include <llvm/ADT/SmallVector.h>

#include <algorithm>

namespace mcr::ssa {
namespace {

bool isOpen(const Instr& instr, const Operand& def) {
  return def.isTied() && def.isDef() && !def.reg().isNone() && !instr[def.tiedTo].sameValue(def) &&
         (def.isVirtual() || instr[def.tiedTo].isVirtual());
}

bool overwritesAnotherSource(const Description& description, const Instr& instr, const Operand& def,
                             Overlap overlap) {
  return std::ranges::any_of(instr.operands(), [&](const Operand& use) {
    if (!use.isUse() || use.isUndef() || &use == &instr[def.tiedTo])
      return false;
    if (def.isVirtual())
      return use.isVirtual() && overlap(def, use);
    return use.isPhysical() && description.overlap(def.phys(), use.phys());
  });
}

} // namespace

bool hasOpenTie(const Instr& instr) {
  return std::ranges::any_of(instr.operands(), [&](const Operand& def) { return isOpen(instr, def); });
}

void emitWithTieCopies(Function& fn, const Description& description, Instr instr, std::vector<Instr>& out,
                       Overlap overlap) {
  llvm::SmallVector<Instr, 2> after;
  for (Operand& def : instr.operands()) {
    if (!isOpen(instr, def))
      continue;
    Operand& use = instr[def.tiedTo];
    if (!use.isUndef() && overwritesAnotherSource(description, instr, def, overlap)) {
      if (def.isPhysical() || description.is(instr, OpcodeFlag::Terminator) ||
          instr.opcode == op::INLINEASM_BR)
        refuse(instr.where(), "a tied result would overwrite a register that another operand reads");
      const Operand result = def;
      def.setReg(fn.addVReg(fn.vregs[def.virt()].regClass), def.sub());
      def.set(RegFlag::Undef, def.qualifier != 0);
      def.set(RegFlag::Last, false);
      after.push_back(makeCopy(fn, result, Part::of(def).operand(), instr.location));
    }
    if (!use.isUndef())
      out.push_back(makeCopy(fn, def, use, instr.location));
    use.setReg(def.reg(), def.sub());
    use.set(RegFlag::Last, false);
  }
  out.push_back(instr);
  out.insert(out.end(), after.begin(), after.end());
}

bool TieForms::load(const Instr& instr) {
  variants_.clear();
  sources_.clear();
  const Operand& def = instr[0];
  if (!isOpen(instr, def) || !def.isVirtual() || def.qualifier != 0 || def.has(RegFlag::EarlyClobber) ||
      std::ranges::count_if(instr.operands(), &Operand::isTied) != 2)
    return false;
  const auto offer = [&](std::uint8_t at) {
    if (at < instr.numOperands && instr[at].isVirtual() && instr[at].isUse() && !instr[at].isUndef())
      sources_.push_back(at);
  };
  offer(def.tiedTo);
  if (sources_.empty())
    return false;

  const Description& description = target_.description;
  const OpcodeInfo& info = description.info(instr.opcode);
  if (info.commuteFirst != info.commuteSecond &&
      (def.tiedTo == info.commuteFirst || def.tiedTo == info.commuteSecond) &&
      description.operandClass(instr.opcode, info.commuteFirst) ==
          description.operandClass(instr.opcode, info.commuteSecond))
    offer(def.tiedTo == info.commuteFirst ? info.commuteSecond : info.commuteFirst);
  commuted_ = sources_.back();
  target_.variants(instr, variants_);
  for (const Variant& variant : variants_)
    offer(tiedSource(variant));
  return sources_.size() > 1 || untied() != nullptr;
}

std::uint8_t TieForms::tiedSource(const Variant& variant) const {
  const std::span<const OperandInfo> infos = target_.description.operands(variant.opcode);
  const auto tied = std::ranges::find(infos, 0, &OperandInfo::tiedTo);
  return tied == infos.end() ? Variant::kNew : variant.from.at(tied - infos.begin());
}

const Variant* TieForms::untied() const {
  const auto found = std::ranges::find(variants_, Variant::kNew,
                                       [&](const Variant& variant) { return tiedSource(variant); });
  return found == variants_.end() ? nullptr : &*found;
}

void TieForms::tie(Function& fn, Instr& instr, std::uint8_t source) const {
  if (source == sources_.front())
    return;
  if (source == commuted_) {
    Operand& tied = instr[sources_.front()];
    std::swap(tied, instr[source]);
    std::swap(tied.tiedTo, instr[source].tiedTo);
    instr.flags ^= InstrFlag::Commuted;
    return;
  }
  const Variant& variant =
      *std::ranges::find(variants_, source, [&](const Variant& form) { return tiedSource(form); });
  adopt(fn, instr, variant, variant);
}

void TieForms::adopt(Function& fn, Instr& instr, const Variant& offered, const Variant& variant) const {
  instr.flags |= InstrFlag::variant(&offered - variants_.data());
  llvm::SmallVector<Operand, 12> operands(variant.operands.begin(), variant.operands.begin() + variant.count);
  if (tiedSource(variant) != Variant::kNew)
    std::ranges::copy_if(instr.operands(), std::back_inserter(operands), &Operand::isImplicit);
  for (Operand& operand : operands)
    operand.tiedTo = Operand::kNotTied;
  instr.opcode = variant.opcode;
  instr.firstOperand = fn.arena.copy(std::span<const Operand>(operands)).data();
  instr.numOperands = static_cast<std::uint16_t>(operands.size());
  applyOperandConstraints(instr, target_.description);
}

} // namespace mcr::ssa
