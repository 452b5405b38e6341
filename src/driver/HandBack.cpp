#include "driver/HandBack.h"

#include "target/MergeFence.h"
#include "text/Spellings.h"

#include <algorithm>
#include <charconv>
#include <set>
#include <utility>

namespace mcr {
namespace {

constexpr InstrFlags kNoMerge = spelledFlag(10);

/// The block that the assembly knows by each operand number, or none. An operand is a flag word and its
/// values.
std::vector<BlockId> blocksByNumber(const Function& fn, const Instr& assembly) {
  constexpr std::size_t kFirstFlag = 2;
  std::vector<BlockId> blocks;
  for (std::size_t at = kFirstFlag;
       at + 1 < assembly.numOperands && !assembly[at].isReg() && !assembly[at].hasText();) {
    blocks.push_back(assembly[at + 1].isBlock() ? assembly[at + 1].block() : BlockId::None);
    at += 1 + ((fn.immediateOf(assembly[at]) >> 3) & 0x1fff);
  }
  return blocks;
}

struct Reference {
  std::size_t length;
  std::optional<std::size_t> number = {};
};

/// `text` starts with `$$`, `$N`, `${N}`, `${N:l}`, or a `$` that is followed by something else.
Reference readReference(std::string_view text) {
  const bool isBraced = text.starts_with("${");
  std::size_t number = 0;
  const auto [end, error] =
      std::from_chars(text.data() + (isBraced ? 2 : 1), text.data() + text.size(), number);
  const std::size_t length = isBraced ? text.find('}') + 1 : end - text.data();
  if (error != std::errc{} || length == 0)
    return {text.starts_with("$$") ? 2U : 1U};
  return {length, number};
}

class Namer {
public:
  Namer(Function& fn, std::string_view prefix) : fn_(fn), prefix_(prefix) {}

  void rewriteText(Instr& assembly) {
    const std::vector<BlockId> blocks = blocksByNumber(fn_, assembly);
    std::string_view rest = fn_.textOf(assembly[0]);
    std::string text;
    while (!rest.empty()) {
      const Reference next = rest.front() == '$' ? readReference(rest) : Reference{1};
      if (next.number && *next.number < blocks.size() && blocks[*next.number] != BlockId::None) {
        named_.insert(blocks[*next.number]);
        text += labelOf(blocks[*next.number]);
      } else {
        text += rest.substr(0, next.length);
      }
      rest.remove_prefix(next.length);
    }
    assembly[0] = fn_.textOperand(OperandKind::ExternalSymbol, text);
  }

  void placeLabels(const Description& description) {
    for (const BlockId id : named_) {
      Block& block = fn_.blocks[id];
      Emitter(fn_, description, block.instrs, Location(block.where, TextId::None))(
          op::ANNOTATION_LABEL, {fn_.textOperand(OperandKind::Other, "<mcsymbol " + labelOf(id) + ">")});
      std::ranges::rotate(block.instrs, block.instrs.end() - 1);
    }
  }

private:
  std::string labelOf(BlockId block) const {
    return std::string(prefix_) + std::to_string(fn_.blocks[block].number);
  }

  Function& fn_;
  std::string_view prefix_;
  std::set<BlockId> named_;
};

} // namespace

void nameAsmGotoTargets(Function& fn, const Description& description, std::string_view prefix) {
  Namer namer(fn, prefix);
  const auto isTarget = [&](const Successor& successor) {
    return fn.blocks[successor.block].isAsmGotoTarget;
  };
  for (const BlockId block : fn.layout)
    if (std::ranges::any_of(fn.blocks[block].successors, isTarget))
      for (Instr& instr : fn.blocks[block].instrs)
        if (instr.opcode == op::INLINEASM_BR && instr[0].hasText())
          namer.rewriteText(instr);
  namer.placeLabels(description);
}

void replaceNoMergeFlags(Function& fn, const Description& description) {
  const auto isMarked = [](const Instr& instr) { return instr.has(kNoMerge); };
  for (const BlockId block : fn.layout) {
    std::vector<Instr>& instrs = fn.blocks[block].instrs;
    if (std::ranges::none_of(instrs, isMarked))
      continue;
    std::vector<Instr> out;
    bool needsFence = false;
    for (Instr instr : instrs) {
      // Nothing may follow a terminator, so there the fence protects only what leads up to it.
      needsFence |= isMarked(instr) && description.is(instr, OpcodeFlag::Terminator) &&
                    (out.empty() || !description.is(out.back(), OpcodeFlag::Terminator));
      if (!instr.has(InstrFlag::Bundled) && instr.opcode != op::CFI_INSTRUCTION &&
          std::exchange(needsFence, false))
        out.push_back(mergeFence(fn, instr.location));
      needsFence |= isMarked(instr) && !description.is(instr, OpcodeFlag::Terminator);
      instr.flags &= ~kNoMerge;
      out.push_back(instr);
    }
    if (needsFence)
      out.push_back(mergeFence(fn, out.back().location));
    instrs = std::move(out);
  }
}

} // namespace mcr
