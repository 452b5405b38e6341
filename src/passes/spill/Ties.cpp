#include "passes/spill/Ties.h"

#include "ir/Error.h"

#include <algorithm>

namespace mcr::spill {
namespace {

bool isBroken(const Instr& instr, const Operand& use) {
  return use.isTied() && use.isUse() && !use.reg().isNone() && !use.sameValue(instr[use.tiedTo]) &&
         (use.isVirtual() || instr[use.tiedTo].isVirtual());
}

/// Gives the instruction's other reads of the register that `tied` is about to overwrite a copy to read.
void saveOtherReads(Instr& instr, const Operand& tied, Emitter& emit) {
  const Reg target = instr[tied.tiedTo].reg();
  Reg saved;
  for (Operand& other : instr.operands()) {
    if (!other.isUse() || !other.readsReg() || (other.isTied() && !isBroken(instr, other) && &other != &tied))
      continue;
    if (target.isPhysical() && other.isPhysical() && emit.description.overlap(target.phys(), other.phys()))
      refuse(instr.where(), "a tied operand needs a register that another operand reads");
    if (other.reg() != target)
      continue;
    if (saved.isNone()) {
      saved = emit.fn.addVReg(emit.fn.vregs[target.virt()].regClass);
      emit.copy(saved, target);
    }
    other.setReg(saved, other.sub());
  }
}

/// Assembly may tie a source to a narrower result, whose register and slot must then have room for both.
void widenTiedResults(Function& fn, const Description& description, const Instr& assembly) {
  const auto isWhole = [](const Operand& operand) {
    return operand.isVirtual() && operand.sub() == SubRegIdx::None;
  };
  for (const Operand& use : assembly.operands()) {
    if (!isBroken(assembly, use) || !isWhole(use) || !isWhole(assembly[use.tiedTo]))
      continue;
    RegClassId& result = fn.vregs[assembly[use.tiedTo].virt()].regClass;
    const RegClassId both = description.commonSubClass(result, fn.vregs[use.virt()].regClass);
    if (both != RegClassId::None && description.info(both).spillSize > description.info(result).spillSize)
      result = both;
  }
}

void repairTies(Instr& instr, Emitter& emit) {
  for (Operand& use : instr.operands()) {
    if (!isBroken(instr, use))
      continue;
    Operand& def = instr[use.tiedTo];
    if (use.readsReg()) {
      if (instr.has(InstrFlag::Bundled))
        refuse(instr.where(), "tied operands inside a bundle must name one register");
      saveOtherReads(instr, use, emit);
      Instr& copy = emit.copy(def.reg(), use.reg());
      copy[0].qualifier = def.qualifier;
      copy[0].set(RegFlag::Undef, def.isUndef());
      copy[1].qualifier = use.qualifier;
      def.set(RegFlag::Undef, false);
    }
    use.setReg(def.reg(), def.sub());
  }
}

} // namespace

std::vector<RegClassId> satisfyTies(Function& fn, const Description& description) {
  IdVector<RegClassId, std::uint32_t> mentions(description.classes.size());
  std::vector<RegClassId> classes;
  for (const BlockId id : fn.layout) {
    bool anyBroken = false;
    for (const Instr& instr : fn.blocks[id].instrs) {
      if (instr.isInlineAsm())
        widenTiedResults(fn, description, instr);
      for (const Operand& operand : instr.operands()) {
        anyBroken |= isBroken(instr, operand);
        if (!operand.isVirtual() || operand.has(RegFlag::Debug))
          continue;
        const RegClassId regClass = fn.vregs[operand.virt()].regClass;
        if (regClass == RegClassId::None)
          refuse(instr.where(), "a virtual register without a class cannot be allocated");
        if (mentions[regClass]++ == 0)
          classes.push_back(regClass);
      }
    }
    if (!anyBroken)
      continue;
    std::vector<Instr> repaired;
    for (Instr& instr : fn.blocks[id].instrs) {
      Emitter emit(fn, description, repaired, instr.location);
      repairTies(instr, emit);
      repaired.push_back(instr);
    }
    fn.blocks[id].instrs = std::move(repaired);
  }
  std::ranges::sort(classes, {},
                    [&](RegClassId regClass) { return std::pair(~mentions[regClass], regClass); });
  return classes;
}

} // namespace mcr::spill
