#include "text/BodyPrinter.h"

#include "text/Cursor.h"
#include "text/Implied.h"
#include "text/Spellings.h"

#include <algorithm>
#include <utility>

namespace mcr {
namespace {

constexpr InstrFlags kUnspelledFlags = InstrFlag::Bundled | InstrFlag::Claims;

bool isResult(const Operand& operand) { return operand.isReg() && operand.isDef() && !operand.isImplicit(); }

/// What precedes the name of a physical register, from the comma on. Copying a row spares a branch for each
/// flag.
struct Prefix {
  static constexpr std::size_t kUsual = 32;

  std::array<char, 63> text{};
  std::uint8_t length = 0;
};

constexpr std::array<Prefix, 256> kPrefixes = [] {
  std::array<Prefix, 256> prefixes{};
  for (unsigned flags = 0; flags < prefixes.size(); ++flags) {
    const auto add = [&](RegFlags flag, std::string_view word) {
      if ((flags & flag) == flag)
        for (const char c : word)
          prefixes[flags].text[prefixes[flags].length++] = c;
    };
    const bool isDef = (flags & RegFlag::Def) != 0;
    add(0, ", ");
    add(RegFlag::Implicit, isDef ? "implicit-def " : "implicit ");
    add(RegFlag::Internal, "internal ");
    add(RegFlag::Last, isDef ? "dead " : "killed ");
    add(RegFlag::Undef, "undef ");
    add(RegFlag::EarlyClobber, "early-clobber ");
    add(RegFlag::Renamable, "renamable ");
    add(0, "$");
  }
  return prefixes;
}();

/// How much of ", " an operand leaves out.
constexpr std::size_t kAfterOperand = 0, kAfterOpcode = 1, kAtStart = 2;
constexpr std::string_view kComma = ", ";

} // namespace

[[gnu::always_inline]] inline void BodyPrinter::printName(auto id) {
  out_.padded<Description::kNameSlack>(description_.nameOf(id));
}

void BodyPrinter::printBlocks(std::size_t listedVRegs) {
  findUndeclared(listedVRegs);
  for (std::size_t at = 0; at < fn_.layout.size(); ++at) {
    const Block& block = fn_.blocks[fn_.layout[at]];
    if (at != 0)
      out_ << '\n';
    printLabel(block);
    const bool hasSuccessors =
        printSuccessors(block, at + 1 < fn_.layout.size() ? fn_.layout[at + 1] : BlockId::None);
    const bool hasLiveIns = printLiveIns(block);
    if ((hasSuccessors || hasLiveIns) && !block.instrs.empty())
      out_ << '\n';
    printInstrs(block.instrs);
  }
}

void BodyPrinter::findUndeclared(std::size_t listedVRegs) {
  if (listedVRegs == fn_.vregs.size())
    return;
  undeclared_.assign(listedVRegs, 0);
  undeclared_.resize(fn_.vregs.size(), 1);
  for (const BlockId block : fn_.layout)
    for (const Instr& instr : fn_.blocks[block].instrs)
      for (const Operand& operand : instr.operands()) {
        if (!isResult(operand))
          break;
        if (operand.isVirtual())
          undeclared_[operand.virt()] = 0;
      }
}

void BodyPrinter::printLabel(const Block& block) {
  out_ << "  bb." << block.number;
  if (!block.name.empty())
    out_ << '.' << block.name;
  if (!block.attributes.empty() || block.callFrameSize != 0) {
    out_ << " (" << block.attributes;
    if (block.callFrameSize != 0)
      out_ << std::string_view(block.attributes.empty() ? "" : ", ") << "call-frame-size "
           << block.callFrameSize;
    out_ << ')';
  }
  out_ << ":\n";
}

bool BodyPrinter::printSuccessors(const Block& block, BlockId next) {
  if (block.successors.empty() && impliedSuccessors(block, next, description_).empty())
    return false;
  // Those with no probability share what the others leave.
  std::uint64_t known = 0;
  std::size_t unknown = 0;
  for (const Successor& successor : block.successors) {
    if (successor.probability == Successor::kUnknown)
      ++unknown;
    else
      known += successor.probability;
  }
  const std::uint64_t left = Successor::kCertain - std::min<std::uint64_t>(known, Successor::kCertain);
  out_ << "    successors:";
  for (const Successor& successor : block.successors) {
    if (&successor != block.successors.data())
      out_ << ',';
    out_ << " %bb." << fn_.blocks[successor.block].number << '(';
    out_.hex(successor.probability == Successor::kUnknown ? (left + (unknown / 2)) / unknown
                                                          : successor.probability,
             8);
    out_ << ')';
  }
  out_ << '\n';
  return true;
}

bool BodyPrinter::printLiveIns(const Block& block) {
  if (block.liveIns.empty())
    return false;
  out_ << "    liveins:";
  for (const LiveIn& liveIn : block.liveIns) {
    out_.padded<3>(std::string_view(", $").substr(&liveIn == block.liveIns.data() ? 1 : 0));
    printName(liveIn.reg);
    if (liveIn.lanes != kAllLanes) {
      out_ << ':';
      out_.hex(liveIn.lanes, 16);
    }
  }
  out_ << '\n';
  return true;
}

void BodyPrinter::printInstrs(std::span<const Instr> instrs) {
  bool inBundle = false;
  for (std::size_t at = 0; at < instrs.size(); ++at) {
    const bool continues = at + 1 < instrs.size() && instrs[at + 1].has(InstrFlag::Bundled);
    if (inBundle)
      out_ << "  ";
    out_ << "    ";
    printInstr(instrs[at]);
    if (continues != inBundle)
      out_ << std::string_view(continues ? " {" : "\n    }");
    out_ << '\n';
    inBundle = continues;
  }
}

[[gnu::always_inline]] inline void BodyPrinter::printRegisterOperand(const Operand& operand, bool isResult,
                                                                     std::size_t skipped) {
  if ((operand.flags & (RegFlag::Def | RegFlag::Implicit)) == RegFlag::Def && !isResult)
    out_ << kComma.substr(std::exchange(skipped, kAtStart)) << "def ";
  if (operand.reg().isVirtual()) {
    printVirtualOperand(operand, isResult, skipped);
    return;
  }
  const Prefix& prefix =
      kPrefixes[operand.reg().isNone() ? operand.flags & ~RegFlag::Renamable : operand.flags];
  out_.padded<Prefix::kUsual>({prefix.text.data() + skipped, prefix.length - skipped});
  printName(operand.phys());
}

void BodyPrinter::printInstr(const Instr& instr) {
  const std::span<const Operand> operands = instr.operands();
  std::size_t at = 0;
  for (; at < operands.size() && isResult(operands[at]); ++at)
    printRegisterOperand(operands[at], true, at == 0 ? kAtStart : kAfterOperand);
  if (at != 0)
    out_ << " = ";
  if (instr.has(~kUnspelledFlags))
    for (const InstrFlagSpelling& flag : kInstrFlags)
      if (instr.has(flag.flag))
        out_ << flag.word << ' ';
  printName(instr.opcode);

  const std::size_t first = at;
  for (; at < operands.size(); ++at) {
    const Operand& operand = operands[at];
    const std::size_t skipped = at == first ? kAfterOpcode : kAfterOperand;
    if (!operand.isReg()) {
      out_.padded<kComma.size()>({kComma.data() + skipped, kComma.size() - skipped});
      if (operand.isImm() && operand.targetFlags() == TargetFlagsId::None)
        out_ << operand.imm();
      else
        printValue(operand);
      continue;
    }
    printRegisterOperand(operand, false, skipped);
    if (operand.isTied() && !operand.isDef()) {
      const std::span<const OperandInfo> infos = description_.operands(instr.opcode);
      if (at >= infos.size() || infos[at].tiedTo != operand.tiedTo)
        out_ << "(tied-def " << unsigned{operand.tiedTo} << ')';
    }
  }
  if (const auto results = description_.implicitDefs(instr.opcode);
      !results.empty() && hasOptionalDef(instr.opcode, description_))
    for (const PhysReg reg : results)
      if (!mentions(operands, reg, true))
        out_ << ", implicit-def $" << description_.nameOf(reg);
  if (instr.notes != NotesId::None || instr.location.debug != TextId::None)
    printTrailer(instr, at != first);
}

void BodyPrinter::printVirtualOperand(const Operand& operand, bool isResult, std::size_t skipped) {
  const Prefix& prefix = kPrefixes[operand.flags & ~RegFlag::Renamable];
  out_.padded<Prefix::kUsual>({prefix.text.data() + skipped, prefix.length - 1 - skipped});
  printValue(operand);
  const VReg reg = operand.virt();
  if (isResult || (!undeclared_.empty() && undeclared_[reg] != 0))
    out_ << ':' << classOf(reg);
  if (const TextId generic = fn_.vregs[reg].generic; generic != TextId::None) {
    const std::string_view spelling = fn_.texts[generic];
    out_ << spelling.substr(std::min(spelling.find('('), spelling.size()));
  }
}

std::string_view BodyPrinter::classOf(VReg reg) const {
  const VRegInfo& info = fn_.vregs[reg];
  if (info.regClass != RegClassId::None)
    return description_.nameOf(info.regClass);
  const std::string_view generic = fn_.texts[info.generic];
  return generic.substr(0, generic.find('('));
}

void BodyPrinter::printRegister(Reg reg) {
  if (!reg.isVirtual())
    out_ << '$' << description_.nameOf(reg.phys());
  else if (const VRegInfo& info = fn_.vregs[reg.virt()]; info.name != TextId::None)
    out_ << '%' << fn_.texts[info.name];
  else
    out_ << '%' << info.number;
}

void BodyPrinter::printFrameObject(FrameId object) {
  const FrameObject& info = fn_.frame.objects[object];
  (info.isFixed ? out_ << "%fixed-stack." : out_ << "%stack.") << info.number;
  if (!info.isFixed && isWord(info.name))
    out_ << '.' << info.name;
}

void BodyPrinter::printValue(const Operand& operand) {
  if (!operand.isReg() && operand.targetFlags() != TargetFlagsId::None)
    out_ << "target-flags(" << fn_.targetFlags[operand.targetFlags()] << ") ";
  switch (operand.kind) {
  case OperandKind::Register:
    printRegister(operand.reg());
    if (operand.sub() != SubRegIdx::None)
      out_ << '.' << description_.nameOf(operand.sub());
    break;
  case OperandKind::Immediate: out_ << operand.imm(); break;
  case OperandKind::WideImmediate: out_ << fn_.immediateOf(operand); break;
  case OperandKind::Block: out_ << "%bb." << fn_.blocks[operand.block()].number; break;
  case OperandKind::Frame: printFrameObject(operand.frame()); break;
  case OperandKind::JumpTable: out_ << "%jump-table." << fn_.jumpTables[operand.payload].number; break;
  case OperandKind::CallMask: printMask(operand.mask()); break;
  case OperandKind::SubRegIndex:
    out_ << "%subreg." << description_.nameOf(static_cast<SubRegIdx>(operand.payload));
    break;
  default: out_ << fn_.textOf(operand);
  }
}

void BodyPrinter::printMask(MaskId id) {
  const CallMask& mask = fn_.masks[id];
  if (!mask.name.empty()) {
    out_ << mask.name;
    return;
  }
  customMasks_.resize(fn_.masks.size());
  std::string& list = customMasks_[id];
  if (list.empty()) {
    Output names(list);
    mask.preserved.forEach([&](PhysReg reg) {
      if (reg != PhysReg::None && index(reg) < description_.registers.size())
        names << ",$" << description_.nameOf(reg);
    });
    names.flush();
  }
  out_ << "CustomRegMask(" << std::string_view(list).substr(list.empty() ? 0 : 1) << ')';
}

void BodyPrinter::printTrailer(const Instr& instr, bool hasOperands) {
  const auto next = [&]() -> Output& {
    return std::exchange(hasOperands, true) ? out_ << ", " : out_ << ' ';
  };
  const InstrNotes& notes = fn_.notes[instr.notes];
  if (!notes.attachments.empty())
    next() << notes.attachments;
  if (notes.debugNumber != 0)
    next() << "debug-instr-number " << notes.debugNumber;
  if (instr.location.debug != TextId::None)
    next() << "debug-location " << fn_.texts[instr.location.debug];
  printMemory(notes.memory);
}

void BodyPrinter::printMemory(std::span<const MemOperand> memory) {
  // To say nothing about an instruction's accesses is always safe; to leave out one of several is not.
  if (std::ranges::any_of(memory, [&](const MemOperand& access) {
        return access.frame != FrameId::None && fn_.frame.objects[access.frame].isRemoved;
      }))
    return;
  for (const MemOperand& access : memory) {
    &access == memory.data() ? out_ << " :: (" : out_ << ", (";
    if (access.text.empty())
      spellAccess(access);
    else
      out_ << access.text;
    out_ << ')';
  }
}

void BodyPrinter::spellAccess(const MemOperand& access) {
  if (access.flags.isVolatile())
    out_ << "volatile ";
  if (access.dereferenceable)
    out_ << "dereferenceable ";
  if (access.invariant)
    out_ << "invariant ";
  if (access.loads)
    out_ << "load ";
  if (access.stores)
    out_ << "store ";
  if (access.bytes == 0)
    out_ << "unknown-size";
  else
    out_ << "(s" << std::uint64_t{access.bytes} * 8 << ')';
  if (access.base != MemBase::Other) {
    if (access.loads && access.stores)
      out_ << " on ";
    else
      access.loads ? out_ << " from " : out_ << " into ";
    switch (access.base) {
    case MemBase::Frame: printFrameObject(access.frame); break;
    case MemBase::ConstantPool: out_ << "constant-pool"; break;
    case MemBase::JumpTable: out_ << "jump-table"; break;
    default: out_ << "got";
    }
    if (access.offset != 0)
      (access.offset > 0 ? out_ << " + " : out_ << " - ") << std::abs(std::int64_t{access.offset});
  }
  if (access.flags.alignment() != access.bytes)
    out_ << ", align " << access.flags.alignment();
}

} // namespace mcr
