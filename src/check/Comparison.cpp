#include "check/Comparison.h"

#include "ir/Error.h"

namespace mcr::check {

Comparison::Comparison(const Function& before, Function& after, const Target& target, RegisterLayout& layout)
    : before(before), after(after), target(target), description(target.description), layout(layout),
      reserved(target.reservedRegisters(before)) {
  std::size_t count = 1;
  for (const BlockId block : before.layout)
    count += before.blocks[block].instrs.size();
  originals.reserve(count);
  originals.push_back(nullptr);
  for (const BlockId block : before.layout)
    for (const Instr& instr : before.blocks[block].instrs)
      originals.push_back(&instr);
}

// Pools only grow, so those of `after` serve both functions.
bool Comparison::samePooled(const Operand& a, const Operand& b) const {
  if (a.kind == OperandKind::WideImmediate)
    return after.immediateOf(a) == after.immediateOf(b);
  if (a.isMask())
    return after.masks[a.mask()].preserved == after.masks[b.mask()].preserved;
  return a.hasText() && after.textOf(a) == after.textOf(b);
}

void Comparison::fail(const Instr& instr, const std::string& what) const {
  bug(instr.where(), nameOf(instr) + " " + what);
}

void Comparison::fail(BlockId block, const std::string& what) const {
  bug(after.blocks[block].where, nameOf(block) + " " + what);
}

std::string Comparison::nameOf(const Instr& instr) const {
  const std::string opcode(description.nameOf(instr.opcode));
  for (const Function* fn : {static_cast<const Function*>(&after), &before})
    for (const BlockId block : fn->layout) {
      const std::vector<Instr>& instrs = fn->blocks[block].instrs;
      for (std::size_t at = 0; at < instrs.size(); ++at)
        if (&instrs[at] == &instr)
          return opcode + " (instruction " + std::to_string(at + 1) + " of " + nameOf(block) +
                 (fn == &before ? " in the input)" : ")");
    }
  return opcode;
}

std::string Comparison::nameOf(BlockId block) const {
  return "bb." + std::to_string(after.blocks[block].number);
}

std::string Comparison::nameOf(PhysReg reg) const { return "$" + std::string(description.nameOf(reg)); }

std::string Comparison::nameOf(FrameId object) const {
  const FrameObject& info = after.frame.objects[object];
  return (info.isFixed ? "%fixed-stack." : "%stack.") + std::to_string(info.number);
}

std::string registerName(const Function& fn, const Description& description, const Operand& operand) {
  std::string name;
  if (operand.isVirtual()) {
    const VRegInfo& info = fn.vregs[operand.virt()];
    name = "%" + (info.name == TextId::None ? std::to_string(info.number) : std::string(fn.texts[info.name]));
  } else {
    name = "$" + std::string(description.nameOf(operand.phys()));
  }
  if (operand.sub() != SubRegIdx::None)
    name += "." + std::string(description.nameOf(operand.sub()));
  return name;
}

} // namespace mcr::check
