#include "check/BlockMatch.h"

#include "ir/BlockWalk.h"

#include <algorithm>

namespace mcr::check {

BlockMatch::BlockMatch(const Comparison& comparison)
    : c_(comparison), sources_(c_.after.blocks.size(), BlockId::None),
      destinations_(c_.after.blocks.size(), BlockId::None), marks_(c_.after.blocks.size()) {
  for (std::size_t at = 1; at < c_.before.layout.size(); ++at)
    marks_[c_.before.layout[at - 1]].nextBefore = c_.before.layout[at];
  for (std::size_t at = 0; at < c_.after.layout.size(); ++at) {
    marks_[c_.after.layout[at]].isLaidOut = true;
    if (at > 0)
      marks_[c_.after.layout[at - 1]].nextAfter = c_.after.layout[at];
  }
  findSources();
  findDestinations();
  findPostorder();
  if (destinations_[c_.after.entry()] != c_.before.entry())
    c_.fail(c_.after.entry(), "has taken the place of the entry block");
  checkJumpTables();
  for (const BlockId block : prefetching(c_.after, postorder_)) {
    checkSuccessors(block);
    checkExits(block);
  }
}

std::span<const Instr> BlockMatch::input(BlockId block) const {
  if (sources_[block] == BlockId::None)
    return {};
  return c_.before.blocks[sources_[block]].instrs;
}

bool BlockMatch::isAddedJump(const Instr& instr) const {
  const OpcodeInfo& info = c_.description.info(instr.opcode);
  return instr.origin == OriginId::None && info.has(OpcodeFlag::Branch) && info.has(OpcodeFlag::Barrier) &&
         !c_.target.isPredicated(instr) && std::ranges::count_if(instr.operands(), &Operand::isBlock) == 1;
}

bool BlockMatch::sameInstr(const Instr& before, const Instr& after) const {
  if (before.origin != after.origin || before.opcode != after.opcode ||
      before.numOperands > after.numOperands)
    return false;
  const auto same = [&](const Operand& a, const Operand& b) {
    return sameOperand(a, b) && a.isDef() == b.isDef() && a.isUndef() == b.isUndef();
  };
  return std::ranges::equal(before.operands(), after.operands().first(before.numOperands), same) &&
         std::ranges::all_of(after.operands().subspan(before.numOperands),
                             [](const Operand& added) { return added.isImplicit() && !added.isDef(); });
}

void BlockMatch::findSources() {
  std::vector<std::pair<OriginId, BlockId>> firstOrigins;
  for (const BlockId block : c_.after.layout) {
    const Block& made = c_.after.blocks[block];
    if (index(block) < c_.before.blocks.size()) {
      sources_[block] = block;
    } else if (made.successors.empty()) {
      const auto last = std::find_if(made.instrs.rbegin(), made.instrs.rend(),
                                     [&](const Instr& instr) { return c_.originOf(instr) != nullptr; });
      if (last == made.instrs.rend())
        c_.fail(block, "is new and leads nowhere");
      if (firstOrigins.empty())
        for (const BlockId old : c_.before.layout)
          if (!c_.before.blocks[old].instrs.empty())
            firstOrigins.emplace_back(c_.before.blocks[old].instrs.front().origin, old);
      const auto next = std::ranges::upper_bound(firstOrigins, std::pair(last->origin, BlockId::None));
      sources_[block] = std::prev(next)->second;
    }
  }
}

void BlockMatch::findDestinations() {
  for (const BlockId block : c_.after.layout) {
    BlockId at = block;
    for (std::size_t steps = 0; sources_[at] == BlockId::None; ++steps) {
      if (c_.after.blocks[at].successors.size() != 1 || steps == sources_.size())
        c_.fail(block, "is new, but does not lie on one edge");
      at = c_.after.blocks[at].successors.front().block;
    }
    destinations_[block] = sources_[at];
  }
}

void BlockMatch::findPostorder() {
  IdVector<BlockId, std::uint8_t> seen(c_.after.blocks.size());
  std::vector<std::pair<BlockId, std::uint32_t>> path{{c_.after.entry(), 0}};
  seen[c_.after.entry()] = 1;
  postorder_.reserve(c_.after.layout.size());
  while (!path.empty()) {
    auto& [block, next] = path.back();
    const std::span<const Successor> successors = c_.after.blocks[block].successors;
    if (next == successors.size()) {
      postorder_.push_back(block);
      path.pop_back();
    } else if (const BlockId to = successors[next++].block; seen[to] == 0) {
      if (!marks_[to].isLaidOut)
        c_.fail(block, "leads to a block that is no longer in the function");
      seen[to] = 1;
      path.emplace_back(to, 0);
    }
  }
}

void BlockMatch::checkJumpTables() {
  for (std::size_t table = 0; table < c_.before.jumpTables.size(); ++table) {
    const std::vector<BlockId>& now = c_.after.jumpTables[table].blocks;
    if (!std::ranges::equal(c_.before.jumpTables[table].blocks, now,
                            [&](BlockId old, BlockId entry) { return destinations_[entry] == old; }))
      c_.fail(c_.after.entry(),
              "starts a function whose jump table " + std::to_string(table) + " has changed");
    for (const BlockId entry : now)
      marks_[entry].isInTable = true;
  }
}

void BlockMatch::checkSuccessors(BlockId block) {
  for (const Successor& successor : c_.after.blocks[block].successors) {
    marks_[successor.block].listed = block;
    marks_[destinations_[successor.block]].reached = block;
  }
  if (sources_[block] == BlockId::None)
    return;
  for (const Successor& successor : c_.before.blocks[sources_[block]].successors) {
    marks_[successor.block].wanted = block;
    if (marks_[successor.block].reached != block)
      c_.fail(block, "no longer leads to " + c_.nameOf(successor.block));
  }
  for (const Successor& successor : c_.after.blocks[block].successors)
    if (marks_[destinations_[successor.block]].wanted != block)
      c_.fail(block, "has gained the successor " + c_.nameOf(successor.block));
}

bool BlockMatch::runsOn(std::span<const Instr> instrs) const {
  for (auto at = instrs.rbegin(); at != instrs.rend(); ++at) {
    if (c_.description.is(*at, OpcodeFlag::Barrier) && !c_.target.isPredicated(*at))
      return false;
    if (!at->isDebug() && !at->has(InstrFlag::Bundled))
      break;
  }
  return true;
}

// Values are followed along the lists of successors, so the code must really go where they say.
void BlockMatch::checkExits(BlockId block) {
  const Block& made = c_.after.blocks[block];
  BlockId next = runsOn(made.instrs) ? marks_[block].nextAfter : BlockId::None;
  for (auto at = made.instrs.rbegin(); at != made.instrs.rend(); ++at) {
    if (!c_.description.is(*at, OpcodeFlag::Terminator) && !at->isDebug() && !at->has(InstrFlag::Bundled))
      break;
    for (const Operand& operand : at->operands()) {
      if (!operand.isBlock() || !c_.description.is(*at, OpcodeFlag::Branch))
        continue;
      if (marks_[operand.block()].listed != block)
        c_.fail(*at, "goes to " + c_.nameOf(operand.block()) + ", which is not a successor");
      marks_[operand.block()].named = block;
      if (isAddedJump(*at))
        next = operand.block();
    }
  }

  const bool hasAsmTarget = std::ranges::any_of(made.successors, [&](const Successor& successor) {
    return c_.after.blocks[successor.block].isAsmGotoTarget;
  });
  for (const Instr& instr : hasAsmTarget ? made.instrs : std::span<const Instr>{})
    for (const Operand& operand :
         instr.opcode == op::INLINEASM_BR ? instr.operands() : std::span<const Operand>{})
      if (operand.isBlock() && c_.after.blocks[operand.block()].isAsmGotoTarget)
        marks_[operand.block()].named = block;

  BlockId wanted = destinations_[block];
  if (sources_[block] != BlockId::None) {
    wanted = runsOn(input(block)) ? marks_[sources_[block]].nextBefore : BlockId::None;
    if (wanted != BlockId::None && marks_[wanted].wanted != block)
      wanted = BlockId::None;
  }
  if (wanted != BlockId::None &&
      (next == BlockId::None || marks_[next].listed != block || destinations_[next] != wanted))
    c_.fail(block, "no longer runs on into " + c_.nameOf(wanted));
  for (const Successor& successor : made.successors) {
    const Marks& to = marks_[successor.block];
    if (sources_[successor.block] != successor.block && successor.block != next && to.named != block &&
        !to.isInTable)
      c_.fail(block, "has no way to reach its new successor " + c_.nameOf(successor.block));
  }
}

} // namespace mcr::check
