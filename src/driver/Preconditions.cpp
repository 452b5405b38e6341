#include "driver/Preconditions.h"

#include "ir/Error.h"
#include "text/Printer.h"
#include "text/Suggest.h"

#include <algorithm>

namespace mcr {
namespace {

template <class Visit>
void forEachInstr(const Function& fn, Visit visit) {
  for (const BlockId block : fn.layout)
    for (const Instr& instr : fn.blocks[block].instrs)
      visit(instr);
}

template <class Predicate>
void refuseVirtualRegisters(const Function& fn, const Description& description, Predicate isRefused,
                            const std::string& why) {
  if (std::ranges::none_of(fn.vregs, isRefused))
    return;
  forEachInstr(fn, [&](const Instr& instr) {
    for (const Operand& operand : instr.operands())
      if (operand.isVirtual() && isRefused(fn.vregs[operand.virt()]))
        refuse(instr.where(), "virtual register " + quote(printOperand(fn, description, operand)) + why);
  });
}

void refuseSsaForm(const Pass& pass, const Function& fn, const Description& description) {
  forEachInstr(fn, [&](const Instr& instr) {
    if (instr.opcode == op::PHI || instr.opcode == op::REG_SEQUENCE || instr.opcode == op::INSERT_SUBREG ||
        instr.opcode == op::EXTRACT_SUBREG)
      refuse(instr.where(), "pass " + quote(pass.name) + " cannot take " +
                                std::string(description.nameOf(instr.opcode)) + "; run 'lower-ssa' first");
  });
}

} // namespace

void requireRewritable(const Function& fn, const Target& target) {
  const Description& description = target.description;
  forEachInstr(fn, [&](const Instr& instr) {
    if (description.is(instr, OpcodeFlag::Generic))
      refuse(instr.where(), "generic (GlobalISel) instruction " + quote(description.nameOf(instr.opcode)) +
                                " is not supported; finish instruction selection first");
  });
  refuseVirtualRegisters(
      fn, description, [](const VRegInfo& info) { return info.regClass == RegClassId::None; },
      " has no register class; finish instruction selection first");
  target.requireSupported(fn);
  verifyInput(fn, target);
}

void requireReadyFor(const Pass& pass, const Function& fn, const Description& description) {
  if (pass.needs == Needs::NoSsaForm)
    refuseSsaForm(pass, fn, description);
  if (pass.needs == Needs::NoVirtualRegisters && !fn.vregs.empty())
    refuseVirtualRegisters(
        fn, description, [](const VRegInfo&) { return true; },
        " must be allocated before pass " + quote(pass.name) + "; run 'spill' first");
}

} // namespace mcr
