// LLVM does not install x86's fold table, but it will fold any instruction on request. Offering each operand
// of each opcode a slot, under changing conditions, shows the memory form and what it needs. Answers in which
// LLVM did more (commuted, narrowed, moved the address, tightened a class) are dropped.
#include "X86Folds.h"

#include "Probe.h"

#include <llvm/CodeGen/MachineFrameInfo.h>

namespace mcr::tablegen {
namespace {

constexpr unsigned kAddressOperands = 5;
constexpr unsigned kDisplacement = 3;
constexpr unsigned kWidestVector = 64;

struct Request {
  unsigned opcode, first, count, bytes;
  unsigned alignment = kWidestVector;
  bool forSize = true;
  bool secondIsUndefined = false;
};

class FoldProber {
public:
  explicit FoldProber(Probe& probe) : probe_(probe), instrs_(probe.instrs()) {
    // Lets the frame be realigned, without which no slot counts as more aligned than the stack.
    probe.function().getFrameInfo().ensureMaxAlignment(llvm::Align(kWidestVector));
  }

  std::optional<FoldRule> ruleFor(unsigned opcode, unsigned at) {
    const llvm::MCInstrDesc& desc = instrs_.get(opcode);
    const llvm::TargetRegisterClass* regClass = instrs_.getRegClass(desc, at);
    const bool updates = at == 0 && tieOf(desc, 1) == 0;
    if (regClass == nullptr || desc.operands()[at].OperandType == llvm::MCOI::OPERAND_MEMORY ||
        (!updates && isTied(desc, at)))
      return std::nullopt;
    const Request request{opcode, at, updates ? 2U : 1U, probe_.registers().getSpillSize(*regClass)};
    const std::optional<unsigned> result = fold(request);
    if (!result)
      return std::nullopt;
    const bool stores = at < desc.getNumDefs();
    const auto flags = static_cast<FoldFlags>((stores ? FoldFlag::Stores : 0) |
                                              (!stores || updates ? FoldFlag::Loads : 0) | stallsOf(request));
    return FoldRule{static_cast<Opcode>(opcode),
                    static_cast<Opcode>(*result),
                    static_cast<std::uint8_t>(((1U << request.count) - 1) << at),
                    static_cast<std::uint8_t>(request.bytes),
                    leastAlignment(request, *result),
                    flags};
  }

private:
  static int tieOf(const llvm::MCInstrDesc& desc, unsigned at) {
    return desc.getOperandConstraint(at, llvm::MCOI::TIED_TO);
  }

  static bool isTied(const llvm::MCInstrDesc& desc, unsigned at) {
    return tieOf(desc, at) >= 0 || llvm::any_of(llvm::seq(desc.getNumOperands()), [&](unsigned use) {
             return tieOf(desc, use) == static_cast<int>(at);
           });
  }

  std::uint8_t leastAlignment(Request request, unsigned result) {
    request.alignment = 1;
    while (fold(request) != result)
      request.alignment *= 2;
    return static_cast<std::uint8_t>(request.alignment);
  }

  FoldFlags stallsOf(Request request) {
    request.forSize = false;
    if (!fold(request))
      return FoldFlag::Stalls;
    request.secondIsUndefined = true;
    return request.first > 1 && !fold(request) ? FoldFlag::StallsIfUndefined : 0;
  }

  std::optional<unsigned> fold(const Request& request) {
    llvm::MachineFunction& function = probe_.function();
    if (request.forSize)
      function.getFunction().addFnAttr(llvm::Attribute::OptimizeForSize);
    else
      function.getFunction().removeFnAttr(llvm::Attribute::OptimizeForSize);

    llvm::MachineInstr& instr = probe_.sample(request.opcode);
    if (request.count == 2)
      instr.getOperand(1).setReg(instr.getOperand(0).getReg());
    if (request.secondIsUndefined && request.first > 1 && instr.getOperand(1).isReg())
      instr.getOperand(1).setIsUndef();
    // With a third operand, LLVM does not turn a move that it cannot fold into a plain load or store.
    instr.addOperand(llvm::MachineOperand::CreateReg(0, false, true));
    const std::vector<llvm::MachineOperand> before(instr.operands_begin(), instr.operands_end());

    const int slot =
        function.getFrameInfo().CreateSpillStackObject(request.bytes, llvm::Align(request.alignment));
    const llvm::MachineInstr* folded = instrs_.foldMemoryOperand(instr, {request.first}, slot);
    if (folded == nullptr || !isPlain(request, before, *folded))
      return std::nullopt;
    return folded->getOpcode();
  }

  bool isPlain(const Request& request, const std::vector<llvm::MachineOperand>& before,
               const llvm::MachineInstr& folded) const {
    const llvm::MCInstrDesc& from = instrs_.get(request.opcode);
    const llvm::MCInstrDesc& to = folded.getDesc();
    const unsigned growth = kAddressOperands - request.count;
    if (to.getNumOperands() != from.getNumOperands() + growth || !folded.getOperand(request.first).isFI() ||
        folded.getOperand(request.first + kDisplacement).getImm() != 0 ||
        from.implicit_defs() != to.implicit_defs() || from.implicit_uses() != to.implicit_uses())
      return false;
    return llvm::all_of(llvm::seq(from.getNumOperands()), [&](unsigned at) {
      if (at >= request.first && at < request.first + request.count)
        return true;
      const unsigned moved = at < request.first ? at : at + growth;
      const llvm::TargetRegisterClass* had = instrs_.getRegClass(from, at);
      const llvm::TargetRegisterClass* needs = instrs_.getRegClass(to, moved);
      return before[at].isIdenticalTo(folded.getOperand(moved)) && tieOf(from, at) == tieOf(to, moved) &&
             (needs == nullptr ||
              llvm::all_of(*had, [&](llvm::MCPhysReg reg) { return needs->contains(reg); }));
    });
  }

  Probe& probe_;
  const llvm::TargetInstrInfo& instrs_;
};

bool isCandidate(const llvm::TargetInstrInfo& instrs, unsigned opcode) {
  const llvm::MCInstrDesc& desc = instrs.get(opcode);
  // A tail call would read its slot after the frame is gone. The fold of INSERTPS depends on its immediate.
  return !desc.isReturn() && !desc.isVariadic() && !instrs.getName(opcode).contains("INSERTPS") &&
         llvm::none_of(desc.operands(), [](const llvm::MCOperandInfo& operand) {
           return operand.OperandType == llvm::MCOI::OPERAND_MEMORY;
         });
}

} // namespace

std::vector<FoldRule> probeX86Folds(Probe& probe) {
  const llvm::TargetInstrInfo& instrs = probe.instrs();
  FoldProber prober(probe);
  std::vector<FoldRule> rules;
  for (unsigned opcode = llvm::TargetOpcode::GENERIC_OP_END + 1; opcode < instrs.getNumOpcodes(); ++opcode)
    if (isCandidate(instrs, opcode))
      for (unsigned at = 0; at < instrs.get(opcode).getNumOperands(); ++at)
        if (const std::optional<FoldRule> rule = prober.ruleFor(opcode, at))
          rules.push_back(*rule);
  // ADD32rm is more like ADD32rr than like ADD32rr_DB.
  const auto distance = [&](const FoldRule& rule) {
    return instrs.getName(index(rule.from)).edit_distance(instrs.getName(index(rule.to)));
  };
  llvm::sort(rules, [&](const FoldRule& a, const FoldRule& b) {
    return a.to != b.to ? a.to < b.to : std::pair(distance(a), a.from) < std::pair(distance(b), b.from);
  });
  return rules;
}

} // namespace mcr::tablegen
