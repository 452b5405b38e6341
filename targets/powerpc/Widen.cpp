// llc drops the sign extension of a word whose register it knows to be extended already, and leaves a copy
// into the low half of a 64-bit value. That holds only while all 64 bits are moved, which a spill of the word
// would not do. So each word that reaches such a copy becomes the low half of a 64-bit value itself.
#include "Widen.h"

#include "analysis/Buckets.h"
#include "powerpc/Tables.h"

namespace mcr::powerpc {
namespace {

bool isWord(const Function& fn, const Description& description, const Operand& operand) {
  return operand.isVirtual() && description.contains(fn.vregs[operand.virt()].regClass, reg::R3);
}

} // namespace

void widenWords(Function& fn, const Target& target) {
  const Description& description = target.description;
  std::vector<VReg> pending;
  std::vector<std::pair<VReg, VReg>> copies;
  for (const Block& block : fn.blocks) {
    for (const Instr& instr : block.instrs) {
      if (!instr.isCopy() || !instr[0].isVirtual() || !isWord(fn, description, instr[1]))
        continue;
      if (instr[0].sub() == sub::sub_32)
        pending.push_back(instr[1].virt());
      else if (isWord(fn, description, instr[0]))
        copies.emplace_back(instr[0].virt(), instr[1].virt());
    }
  }
  if (pending.empty())
    return;

  const Buckets<VReg, VReg> sources(fn.vregs.size(), copies);
  IdVector<VReg, bool> isWidened(fn.vregs.size());
  while (!pending.empty()) {
    const VReg word = pending.back();
    pending.pop_back();
    if (isWidened[word])
      continue;
    isWidened[word] = true;
    VRegInfo& info = fn.vregs[word];
    info.regClass = description.classWithPartIn(rc::G8RC, sub::sub_32, info.regClass);
    info.preferred = {};
    pending.insert(pending.end(), sources[word].begin(), sources[word].end());
  }
  for (Block& block : fn.blocks) {
    for (Instr& instr : block.instrs) {
      for (Operand& operand : instr.operands()) {
        if (!operand.isVirtual() || !isWidened[operand.virt()])
          continue;
        operand.setReg(operand.reg(), sub::sub_32);
        if (operand.isDef() && !operand.isTied())
          operand.set(RegFlag::Undef);
      }
    }
  }
}

} // namespace mcr::powerpc
