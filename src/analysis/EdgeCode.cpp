#include "analysis/EdgeCode.h"

#include "ir/Error.h"

#include <algorithm>

namespace mcr {
namespace {

bool names(const Instr& instr, BlockId block) {
  return std::ranges::any_of(instr.operands(), [&](const Operand& operand) {
    return operand.isBlock() && operand.block() == block;
  });
}

bool namesBlockAddress(const Instr& instr) {
  return std::ranges::count(instr.operands(), OperandKind::BlockAddress, &Operand::kind) != 0;
}

std::span<const Instr> terminators(const Block& block, const Description& description) {
  return std::span(block.instrs).subspan(firstTerminator(block, description));
}

bool jumpsIndirectly(const Block& block, const Description& description) {
  return std::ranges::any_of(terminators(block, description), [&](const Instr& instr) {
    return description.is(instr, OpcodeFlag::IndirectBranch);
  });
}

std::optional<std::uint32_t> namedJumpTable(const Block& block, const Description& description) {
  for (const Instr& instr : terminators(block, description))
    for (const Operand& operand : instr.operands())
      if (operand.kind == OperandKind::JumpTable)
        return operand.payload;
  return std::nullopt;
}

/// The blocks that may jump through each table. A jump through a register does not name its table, so it is
/// taken to use every table that leads only to its successors.
Buckets<std::uint32_t, BlockId> findTableUsers(const Function& fn, const Description& description,
                                               const FlowGraph& flow) {
  std::vector<std::pair<BlockId, std::uint32_t>> firstEntries;
  for (std::uint32_t table = 0; table < fn.jumpTables.size(); ++table)
    if (!fn.jumpTables[table].blocks.empty())
      firstEntries.emplace_back(fn.jumpTables[table].blocks.front(), table);
  const Buckets<BlockId, std::uint32_t> tablesStartingAt(fn.blocks.size(), firstEntries);

  std::vector<std::pair<std::uint32_t, BlockId>> users;
  IdVector<BlockId, BlockId> successorOf(fn.blocks.size(), BlockId::None);
  for (const BlockId from : fn.layout) {
    if (const auto table = namedJumpTable(fn.blocks[from], description)) {
      users.emplace_back(*table, from);
    } else if (jumpsIndirectly(fn.blocks[from], description)) {
      for (const EdgeId edge : flow.out(from))
        successorOf[flow[edge].to] = from;
      for (const EdgeId edge : flow.out(from))
        for (const std::uint32_t table : tablesStartingAt[flow[edge].to])
          if (std::ranges::all_of(fn.jumpTables[table].blocks,
                                  [&](BlockId to) { return successorOf[to] == from; }))
            users.emplace_back(table, from);
    }
  }
  return {fn.jumpTables.size(), users};
}

} // namespace

std::size_t firstTerminator(const Block& block, const Description& description) {
  std::size_t first = block.instrs.size();
  bool endsBlock = false;
  for (std::size_t at = first; at-- > 0;) {
    const Instr& instr = block.instrs[at];
    endsBlock |= description.is(instr, OpcodeFlag::Terminator);
    if (instr.has(InstrFlag::Bundled) || instr.isDebug())
      continue;
    if (!std::exchange(endsBlock, false))
      break;
    first = at;
  }
  return first;
}

std::size_t firstInsertionPoint(const Block& block) {
  std::size_t first = 0;
  for (std::size_t at = 0; at < block.instrs.size(); ++at) {
    const Instr& instr = block.instrs[at];
    if (block.isLandingPad && instr.opcode == op::EH_LABEL)
      return at + 1;
    if (instr.opcode == op::PHI)
      first = at + 1;
    else if (!instr.isDebug())
      break;
  }
  return first;
}

bool fallsThrough(const Block& block, const Target& target) {
  return std::ranges::none_of(terminators(block, target.description), [&](const Instr& instr) {
    return target.description.is(instr, OpcodeFlag::Barrier) && !target.isPredicated(instr);
  });
}

std::optional<std::size_t> earlyExit(const Function& fn, const Block& block, const Description& description) {
  bool toLandingPad = false, toAsmTarget = false;
  for (const Successor& successor : block.successors) {
    toLandingPad |= fn.blocks[successor.block].isLandingPad;
    toAsmTarget |= fn.blocks[successor.block].isAsmGotoTarget;
  }
  for (std::size_t at = toLandingPad || toAsmTarget ? block.instrs.size() : 0; at-- > 0;) {
    const Instr& instr = block.instrs[at];
    if (instr.opcode == op::INLINEASM_BR ||
        (toLandingPad && (description.is(instr, OpcodeFlag::Call) || instr.isInlineAsm())))
      return at;
  }
  return std::nullopt;
}

bool leavesEarlyFor(const Function& fn, const Block& block, BlockId to, const Description& description) {
  const Block& target = fn.blocks[to];
  const std::optional<std::size_t> exit =
      target.isLandingPad || target.isAsmGotoTarget ? earlyExit(fn, block, description) : std::nullopt;
  return exit &&
         (target.isLandingPad || names(block.instrs[*exit], to) || namesBlockAddress(block.instrs[*exit]));
}

EdgeCode::EdgeCode(Function& fn, const Target& target, const FlowGraph& flow)
    : fn_(fn), target_(target), flow_(flow), sites_(flow.edges().size()), code_(flow.edges().size()) {
  if (!fn.jumpTables.empty())
    tableUsers_ = findTableUsers(fn, target.description, flow);
  std::vector<std::pair<BlockId, std::uint32_t>> uses;
  for (std::uint32_t table = 0; table < fn.jumpTables.size(); ++table)
    for (const BlockId user : tableUsers_[table])
      uses.emplace_back(user, table);
  tablesOf_ = {fn.blocks.size(), uses};
  IdVector<BlockId, BlockId> inOwnTable(fn.blocks.size(), BlockId::None), inSharedTable = inOwnTable;

  for (const BlockId& from : fn.layout) {
    const BlockId next = &from == &fn.layout.back() ? BlockId::None : (&from)[1];
    for (const std::uint32_t table : tablesOf_[from])
      for (const BlockId to : fn.jumpTables[table].blocks)
        (tableUsers_[table].size() == 1 ? inOwnTable : inSharedTable)[to] = from;
    for (const EdgeId edge : flow.out(from)) {
      const BlockId to = flow[edge].to;
      sites_[edge] = flow.isJoin(to)
                         ? siteIntoJoin(flow[edge], next, inOwnTable[to] == from, inSharedTable[to] == from)
                         : EdgeSite::StartOfTarget;
    }
  }
}

EdgeSite EdgeCode::siteIntoJoin(const Edge& edge, BlockId next, bool inOwnTable, bool inSharedTable) const {
  const Description& description = target_.description;
  const Block& from = fn_.blocks[edge.from];
  const Block& to = fn_.blocks[edge.to];
  if (to.isLandingPad)
    return EdgeSite::Nowhere;
  if (leavesEarlyFor(fn_, from, edge.to, description))
    return canRetargetAssembly(edge, next) ? EdgeSite::NewBlock : EdgeSite::Nowhere;

  // A block may list a successor that it has no way to reach.
  bool namesRegister = false, redirectable = true,
       isReached = inOwnTable || (edge.to == next && fallsThrough(from, target_));
  for (const Instr& instr : terminators(from, description)) {
    if (instr.isDebug())
      continue;
    namesRegister |= std::ranges::any_of(
        instr.operands(), [](const Operand& operand) { return operand.isReg() && !operand.reg().isNone(); });
    isReached |= description.is(instr, OpcodeFlag::IndirectBranch) ||
                 (description.is(instr, OpcodeFlag::Branch) && names(instr, edge.to));
    if (description.is(instr, OpcodeFlag::IndirectBranch))
      redirectable &= inOwnTable && !inSharedTable && !to.isAddressTaken;
    else if (names(instr, edge.to))
      redirectable &= description.is(instr, OpcodeFlag::Branch) && target_.canRedirect(instr);
  }
  if (!isReached)
    return EdgeSite::Nowhere;
  if (!namesRegister && flow_.out(edge.from).size() == 1)
    return EdgeSite::EndOfSource;
  return redirectable && !inSharedTable ? EdgeSite::NewBlock : EdgeSite::Nowhere;
}

/// Only results need a block of their own: other values can be put in place before the assembly.
bool EdgeCode::canRetargetAssembly(const Edge& edge, BlockId next) const {
  const Block& from = fn_.blocks[edge.from];
  const Instr& assembly = from.instrs[earlyExit(fn_, from, target_.description).value()];
  const auto isResult = [](const Operand& operand) { return operand.isVirtual() && operand.isDef(); };
  const bool isOnlyWayThere = (edge.to != next || !fallsThrough(from, target_)) &&
                              std::ranges::none_of(terminators(from, target_.description),
                                                   [&](const Instr& instr) { return names(instr, edge.to); });
  return isOnlyWayThere && !namesBlockAddress(assembly) && std::ranges::any_of(assembly.operands(), isResult);
}

void EdgeCode::insert() {
  const Description& description = target_.description;
  std::vector<BlockId> layout, atEnd;
  IdVector<EdgeId, BlockId> detours(code_.size(), BlockId::None);
  for (std::size_t at = 0; at < fn_.layout.size(); ++at) {
    const BlockId from = fn_.layout[at];
    const BlockId next = at + 1 < fn_.layout.size() ? fn_.layout[at + 1] : BlockId::None;
    layout.push_back(from);
    for (const EdgeId edge : flow_.out(from)) {
      const std::vector<Instr>& code = code_[edge];
      if (code.empty())
        continue;
      const BlockId to = flow_[edge].to;
      const auto insertInto = [&](BlockId block, std::size_t position) {
        std::vector<Instr>& instrs = fn_.blocks[block].instrs;
        instrs.insert(instrs.begin() + static_cast<std::ptrdiff_t>(position), code.begin(), code.end());
      };
      switch (sites_[edge]) {
      case EdgeSite::StartOfTarget: insertInto(to, firstInsertionPoint(fn_.blocks[to])); break;
      case EdgeSite::EndOfSource: insertInto(from, firstTerminator(fn_.blocks[from], description)); break;
      case EdgeSite::Nowhere: bug(code.front().where(), "code was put on an edge that cannot be split");
      case EdgeSite::NewBlock: {
        const bool inLine = to == next && fallsThrough(fn_.blocks[from], target_);
        detours[edge] = makeDetour(edge, inLine);
        (inLine ? layout : atEnd).push_back(detours[edge]);
      }
      }
    }
  }
  if (layout.size() + atEnd.size() == fn_.layout.size())
    return;
  redirectSources(detours);
  redirectPhis(detours);
  layout.insert(layout.end(), atEnd.begin(), atEnd.end());
  fn_.layout = std::move(layout);
}

BlockId EdgeCode::makeDetour(EdgeId edge, bool fallsIntoTarget) {
  const BlockId id = fn_.addBlock();
  Block& detour = fn_.blocks[id];
  const Block& to = fn_.blocks[flow_[edge].to];
  detour.where = to.where;
  detour.callFrameSize = to.callFrameSize;
  detour.liveIns = to.liveIns;
  detour.successors = {{flow_[edge].to, Successor::kCertain}};
  detour.instrs = std::move(code_[edge]);
  if (leavesEarlyFor(fn_, fn_.blocks[flow_[edge].from], flow_[edge].to, target_.description)) {
    detour.isAsmGotoTarget = true;
    detour.attributes = "inlineasm-br-indirect-target";
  }
  if (!fallsIntoTarget) {
    Emitter emit(fn_, target_.description, detour.instrs, Location(to.where, TextId::None));
    target_.emitJump(emit, flow_[edge].to);
    for (const PhysReg lost : target_.description.implicitDefs(detour.instrs.back().opcode))
      for (const LiveIn& liveIn : to.liveIns)
        if (target_.description.overlap(lost, liveIn.reg))
          refuse(to.where, "an edge into this block needs a jump, which would overwrite $" +
                               std::string(target_.description.nameOf(lost)));
  }
  return id;
}

void EdgeCode::redirectSources(const IdVector<EdgeId, BlockId>& detours) {
  IdVector<BlockId, BlockId> detourTo(fn_.blocks.size(), BlockId::None);
  const auto redirected = [&](BlockId to) { return detourTo[to] == BlockId::None ? to : detourTo[to]; };
  for (const BlockId from : fn_.layout) {
    if (std::ranges::all_of(flow_.out(from), [&](EdgeId edge) { return detours[edge] == BlockId::None; }))
      continue;
    for (const EdgeId edge : flow_.out(from))
      detourTo[flow_[edge].to] = detours[edge];
    Block& block = fn_.blocks[from];
    for (Successor& successor : block.successors)
      successor.block = redirected(successor.block);
    const Instr* terminators = block.instrs.data() + firstTerminator(block, target_.description);
    for (Instr& instr : block.instrs)
      for (Operand& operand : instr.operands())
        if (operand.isBlock() && (&instr >= terminators || instr.opcode == op::INLINEASM_BR))
          operand.payload = index(redirected(operand.block()));
    for (const std::uint32_t table : tablesOf_[from])
      for (BlockId& entry : fn_.jumpTables[table].blocks)
        entry = redirected(entry);
    for (const EdgeId edge : flow_.out(from))
      detourTo[flow_[edge].to] = BlockId::None;
  }
}

void EdgeCode::redirectPhis(const IdVector<EdgeId, BlockId>& detours) {
  if (!fn_.hasPhis)
    return;
  IdVector<BlockId, BlockId> detourFrom(fn_.blocks.size(), BlockId::None);
  for (const BlockId to : fn_.layout) {
    for (const EdgeId edge : flow_.in(to))
      detourFrom[flow_[edge].from] = detours[edge];
    Block& block = fn_.blocks[to];
    for (Instr& instr : std::span(block.instrs).first(firstInsertionPoint(block)))
      for (Operand& operand : instr.operands())
        if (instr.opcode == op::PHI && operand.isBlock() && detourFrom[operand.block()] != BlockId::None)
          operand.payload = index(detourFrom[operand.block()]);
    for (const EdgeId edge : flow_.in(to))
      detourFrom[flow_[edge].from] = BlockId::None;
  }
}

UnitSet clobberedByJump(Function& fn, const Target& target) {
  std::vector<Instr> jump;
  Emitter emit(fn, target.description, jump, Location(fn.where, TextId::None));
  target.emitJump(emit, fn.entry());
  UnitSet units;
  for (const PhysReg reg : target.description.implicitDefs(jump.back().opcode))
    units.insertAll(target.description.units(reg));
  return units;
}

} // namespace mcr
