// A line reads `t4: word = ADD<load (s32)> t2, t3:1, 8`: the instruction's place in the function, the classes
// of its results, its opcode, its memory accesses, and its operands. An operand that an instruction defines
// is that instruction's id, with `:n` for a result other than the first; any other is a leaf and stands as in
// MIR.
//
// Outside SSA form a register may have many definitions. A use stands for the last one before it in its
// block, and failing that for all of them, as in `t2|t7`.
#include "driver/DefinitionTree.h"

#include "text/Printer.h"

#include <algorithm>
#include <utility>

namespace mcr {
namespace {

/// Deeper lines are indented no further, so that a long chain does not take quadratic room.
constexpr std::size_t kDeepestIndent = 200;

struct Result {
  std::uint32_t node, number;
};

class DefinitionTree {
public:
  DefinitionTree(const Function& fn, const Description& description)
      : fn_(fn), description_(description), definitions_(fn.vregs.size()) {
    for (const BlockId block : fn.layout) {
      for (const Instr& instr : fn.blocks[block].instrs) {
        if (instr.isDebug())
          continue;
        std::uint32_t number = 0;
        for (const Operand& operand : instr.operands()) {
          if (operand.isVirtual() && operand.isDef())
            definitions_[operand.virt()].push_back({static_cast<std::uint32_t>(nodes_.size()), number});
          number += isResult(operand) ? 1 : 0;
        }
        nodes_.push_back({&instr, block});
      }
    }
  }

  std::string print(VReg root) {
    pushReversed(definitions_[root], 0);
    while (!pending_.empty()) {
      const Pending next = pending_.back();
      pending_.pop_back();
      if (!std::exchange(nodes_[next.node].printed, true))
        printNode(next);
    }
    return std::move(out_);
  }

private:
  struct Node {
    const Instr* instr;
    BlockId block;
    bool printed = false;
  };
  struct Pending {
    std::uint32_t node;
    std::size_t depth;
  };

  static bool isResult(const Operand& operand) {
    return operand.isReg() && operand.isDef() && (operand.isVirtual() || !operand.isImplicit());
  }

  void pushReversed(std::span<const Result> results, std::size_t depth) {
    for (auto result = results.rbegin(); result != results.rend(); ++result)
      pending_.push_back({result->node, depth});
  }

  std::span<const Result> sourcesOf(const Operand& use, std::uint32_t user) const {
    if (!use.isVirtual() || use.isUndef())
      return {};
    const std::vector<Result>& all = definitions_[use.virt()];
    const auto later = std::ranges::lower_bound(all, user, {}, &Result::node);
    const bool isLocal = later != all.begin() && nodes_[later[-1].node].block == nodes_[user].block &&
                         nodes_[user].instr->opcode != op::PHI;
    // A definition of a part leaves the rest to earlier ones.
    if (isLocal && std::ranges::none_of(nodes_[later[-1].node].instr->operands(), [&](const Operand& def) {
          return def.isReg() && def.isDef() && def.reg() == use.reg() && def.readsReg();
        }))
      return {&later[-1], 1};
    return all;
  }

  std::string typeOf(const Operand& result) const {
    if (!result.isVirtual())
      return printOperand(fn_, description_, result);
    const VRegInfo& info = fn_.vregs[result.virt()];
    return std::string(info.regClass == RegClassId::None ? fn_.texts[info.generic]
                                                         : description_.nameOf(info.regClass));
  }

  void printHead(const Instr& instr) {
    std::string_view separator;
    for (const Operand& operand : instr.operands())
      if (isResult(operand))
        out_.append(std::exchange(separator, ",")).append(typeOf(operand));
    out_.append(" = ").append(description_.nameOf(instr.opcode));
    for (const MemOperand& access : fn_.memoryOf(instr))
      out_.append("<").append(access.text).append(">");
  }

  void printUse(const Operand& use, std::span<const Result> sources) {
    if (sources.empty()) {
      out_ += printOperand(fn_, description_, use);
      return;
    }
    std::string_view separator;
    for (const Result& source : sources) {
      out_.append(std::exchange(separator, "|")).append("t" + std::to_string(source.node));
      if (source.number != 0)
        out_ += ":" + std::to_string(source.number);
    }
    if (use.sub() != SubRegIdx::None)
      out_.append(".").append(description_.nameOf(use.sub()));
  }

  void printNode(Pending at) {
    const Instr& instr = *nodes_[at.node].instr;
    out_.append(2 * std::min(at.depth, kDeepestIndent), ' ').append("t" + std::to_string(at.node) + ": ");
    printHead(instr);
    std::vector<Result> children;
    std::string_view separator = " ";
    for (const Operand& operand : instr.operands()) {
      if (operand.isReg() && operand.isDef())
        continue;
      out_ += std::exchange(separator, ", ");
      const std::span<const Result> sources = sourcesOf(operand, at.node);
      printUse(operand, sources);
      children.insert(children.end(), sources.begin(), sources.end());
    }
    out_ += '\n';
    pushReversed(children, at.depth + 1);
  }

  const Function& fn_;
  const Description& description_;
  std::vector<Node> nodes_;
  IdVector<VReg, std::vector<Result>> definitions_;
  std::vector<Pending> pending_;
  std::string out_;
};

} // namespace

std::string printDefinitionTree(const Function& fn, const Description& description, std::string_view value) {
  for (const VReg reg : fn.vregs.ids())
    if (printOperand(fn, description, Operand::use(reg)) == value)
      return DefinitionTree(fn, description).print(reg);
  return {};
}

} // namespace mcr
