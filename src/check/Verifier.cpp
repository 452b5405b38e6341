// What the passes and the back ends' hooks take for granted beyond the grammar.
#include "check/Check.h"
#include "check/Comparison.h"
#include "check/Shapes.h"
#include "ir/Error.h"

#include <algorithm>
#include <utility>

namespace mcr {
namespace {

using check::namesRegister;

std::size_t countExplicit(const Instr& instr) {
  std::size_t count = instr.numOperands;
  while (count > 0 && instr[count - 1].isImplicit())
    --count;
  return count;
}

class Verifier {
public:
  Verifier(const Function& fn, const Target& target)
      : fn_(fn), target_(target), description_(target.description), blocks_(fn.blocks.size()),
        definitions_(fn.vregs.size()) {}

  void run() {
    checkShapes();
    checkDefinitions();
  }

  void checkShapes() {
    for (std::size_t at = 1; at < fn_.layout.size(); ++at)
      blocks_[fn_.layout[at]].previous = fn_.layout[at - 1];
    for (const BlockId block : fn_.layout)
      checkBlock(block);
    if (hasPhis_)
      checkPhiEdges();
  }

private:
  struct BlockMarks {
    BlockId successorOf = BlockId::None, predecessorOf = BlockId::None;
    BlockId branchedFrom = BlockId::None, previous = BlockId::None;
    const Instr* namedBy = nullptr;
  };
  enum Seen : std::uint8_t { Read = 1, Written = 2, Rewritten = 4 };

  [[noreturn]] void fail(const Instr& instr, const std::string& what) const {
    refuse(instr.where(), std::string(description_.nameOf(instr.opcode)) + " " + what);
  }
  [[noreturn]] void fail(const Instr& instr, std::size_t at, const std::string& what) const {
    refuse(instr.where(), "operand " + std::to_string(at) + " of " +
                              std::string(description_.nameOf(instr.opcode)) + " " + what);
  }
  std::string nameOf(const Operand& operand) const {
    return "'" + check::registerName(fn_, description_, operand) + "'";
  }
  std::string nameOf(BlockId block) const { return "'%bb." + std::to_string(fn_.blocks[block].number) + "'"; }
  std::string nameOf(RegClassId regClass) const {
    return "'" + std::string(description_.nameOf(regClass)) + "'";
  }

  void checkBlock(BlockId id) {
    const Block& block = fn_.blocks[id];
    for (const Successor& successor : block.successors)
      blocks_[successor.block].successorOf = id;
    for (const LiveIn& liveIn : block.liveIns)
      written_.insert(liveIn.reg);
    bool allowsPhis = true, hasEnded = false, hasLeft = false;
    for (std::size_t at = 0; at < block.instrs.size(); ++at) {
      const Instr& instr = block.instrs[at];
      if (instr.isDebug()) {
        if (std::ranges::any_of(instr.operands(),
                                [](const Operand& operand) { return operand.isMask() || operand.isDef(); }))
          fail(instr, "cannot change registers");
        continue;
      }
      const bool isBundled = instr.has(InstrFlag::Bundled) ||
                             (at + 1 < block.instrs.size() && block.instrs[at + 1].has(InstrFlag::Bundled));
      if (instr.opcode == op::PHI && (!allowsPhis || isBundled))
        fail(instr, "must stand at the start of its block");
      allowsPhis = instr.opcode == op::PHI;
      if (hasLeft && !isBundled && description_.is(instr, OpcodeFlag::Terminator))
        fail(instr, "follows a return, so it can never run");
      if (description_.is(instr, OpcodeFlag::Terminator))
        hasEnded = true;
      else if (hasEnded && !isBundled)
        fail(instr, "is not a terminator, but follows one");
      // Its result is optional, though its description does not say so.
      if (instr.opcode != op::PATCHPOINT)
        checkShape(instr);
      checkOperands(id, instr);
      if (index(instr.opcode) < static_cast<std::uint32_t>(op::Shared::Count))
        checkSharedOpcode(instr);
      if (instr.opcode == op::BUNDLE && isBundled)
        checkHeader(instr, std::span(block.instrs).subspan(at + 1));
      hasLeft |= description_.is(instr, OpcodeFlag::Return) && description_.is(instr, OpcodeFlag::Barrier) &&
                 !target_.isPredicated(instr);
    }
    checkAsmGotoTargets(id);
    checkPads(id);
  }

  void checkHeader(const Instr& header, std::span<const Instr> rest) const {
    const std::span<const Instr> members(rest.begin(), std::ranges::find_if(rest, [](const Instr& instr) {
                                           return !instr.has(InstrFlag::Bundled);
                                         }));
    for (const Operand& claimed : header.operands()) {
      const auto isIt = [&](const Operand& operand) {
        return operand.isDef() && operand.reg() == claimed.reg();
      };
      if (claimed.isVirtual() && claimed.isDef() && std::ranges::none_of(members, [&](const Instr& member) {
            return std::ranges::any_of(member.operands(), isIt);
          }))
        fail(header, "defines " + nameOf(claimed) + ", but none of its instructions does");
    }
  }

  void checkPads(BlockId id) const {
    const Block& block = fn_.blocks[id];
    const auto mayLeave = [&](const Instr& instr) {
      return instr.isInlineAsm() || instr.opcode == op::EH_LABEL ||
             description_.is(instr, OpcodeFlag::Call | OpcodeFlag::Barrier);
    };
    for (const Successor& to : block.successors)
      if (fn_.blocks[to.block].isLandingPad && blocks_[to.block].previous == id &&
          std::ranges::none_of(block.instrs, mayLeave))
        refuse(block.where, "the block runs on into the landing pad " + nameOf(to.block));
  }

  /// Such an edge leaves at the assembly, so there must be some, unless the block also has an ordinary way
  /// there.
  void checkAsmGotoTargets(BlockId id) {
    const Block& block = fn_.blocks[id];
    const auto isTarget = [&](const Successor& to) { return fn_.blocks[to.block].isAsmGotoTarget; };
    if (std::ranges::none_of(block.successors, isTarget))
      return;
    for (const Instr& instr : block.instrs) {
      if (instr.opcode == op::INLINEASM_BR || description_.is(instr, OpcodeFlag::IndirectBranch))
        return;
      for (const Operand& operand :
           description_.is(instr, OpcodeFlag::Branch) ? instr.operands() : std::span<const Operand>{}) {
        if (operand.kind == OperandKind::JumpTable)
          return;
        if (operand.isBlock())
          blocks_[operand.block()].branchedFrom = id;
      }
    }
    for (const Successor& to : block.successors)
      if (isTarget(to) && blocks_[to.block].branchedFrom != id && blocks_[to.block].previous != id)
        refuse(block.where, "nothing in the block goes to its successor " + nameOf(to.block));
  }

  void checkShape(const Instr& instr) const {
    const OpcodeInfo& info = description_.info(instr.opcode);
    const std::span<const OperandInfo> infos = description_.operands(instr.opcode);
    if (instr.numOperands < infos.size() ||
        (!infos.empty() && instr[infos.size() - 1].isImplicit() && !info.has(OpcodeFlag::Variadic)))
      fail(instr, "needs " + std::to_string(infos.size()) + " explicit operands, not " +
                      std::to_string(countExplicit(instr)));
    // The last operand that a variadic opcode declares stands for its list.
    const bool endsInList = info.has(OpcodeFlag::Variadic) && infos.size() > info.numDefs;
    for (std::size_t at = 0; at < infos.size() - (endsInList ? 1 : 0); ++at)
      checkDescribed(instr, at, infos[at], at < info.numDefs);
    if (endsInList)
      checkClass(instr, infos.size() - 1);
    if (!info.has(OpcodeFlag::Variadic))
      for (const Operand& operand : instr.operands().subspan(infos.size()))
        if (!operand.isImplicit() && !operand.isMask() && operand.kind != OperandKind::Metadata &&
            operand.kind != OperandKind::Other)
          fail(instr, "takes " + std::to_string(infos.size()) + " explicit operands, not " +
                          std::to_string(countExplicit(instr)));
    if (!info.has(OpcodeFlag::CallFrameSetup | OpcodeFlag::CallFrameDestroy))
      return;
    if (instr.numOperands == 0 || !instr[0].isImm() || instr[0].imm() < 0)
      fail(instr, "must start with the size of the call's arguments");
    // Rounded up and added to a frame, the size must still fit in 32 bits.
    if (instr[0].imm() > std::int64_t{1} << 30)
      fail(instr, "passes more than 1 GiB of arguments");
    if (std::ranges::any_of(instr.operands(), &Operand::isVirtual))
      fail(instr, "may vanish, so it cannot name a virtual register");
  }

  void checkDescribed(const Instr& instr, std::size_t at, const OperandInfo& info, bool isResult) const {
    const Operand& operand = instr[at];
    if (operand.isImplicit())
      fail(instr, at, "must not be implicit");
    if (isResult &&
        (!operand.isReg() || ((!operand.isDef() || operand.reg().isNone()) && !info.isOptionalDef)))
      fail(instr, at, "must be a register that it defines");
    if (!isResult && operand.isDef() && !info.isOptionalDef &&
        !description_.is(instr, OpcodeFlag::VariadicOperandsAreDefs))
      fail(instr, at, "must not be a definition");
    if (operand.isReg()) {
      if (!isResult && (info.type == OperandType::Immediate || info.type == OperandType::PcRelative ||
                        (info.type == OperandType::Memory &&
                         description_.operandClass(instr.opcode, at) == RegClassId::None)))
        fail(instr, at, "must not be a register");
      if (!operand.reg().isNone() && !isPlainlyIn(operand, info))
        checkClass(instr, at);
    } else if (operand.isFrame() && (info.isPredicate || info.isOptionalDef ||
                                     (description_.is(instr, OpcodeFlag::Return) &&
                                      !description_.is(instr, OpcodeFlag::MayLoad)))) {
      fail(instr, at, "must not be a frame index");
    } else if (!operand.isFrame() && needsRegister(instr, at, info)) {
      fail(instr, at, "must be a register");
    }
  }

  bool isBase(const Instr& instr, std::size_t at) const {
    const std::span<const OperandInfo> infos = description_.operands(instr.opcode);
    return at < std::min<std::size_t>(infos.size(), instr.numOperands) &&
           infos[at].type == OperandType::Memory && (instr[at].isReg() || instr[at].isFrame());
  }

  // A constant's place in the pool may stand for a base, and 0 for the register of a predicate. In an
  // address of two operands, llc takes an offset for either one.
  bool needsRegister(const Instr& instr, std::size_t at, const OperandInfo& info) const {
    if (info.type == OperandType::Register)
      return true;
    if (info.type == OperandType::Memory && instr[at].isImm() &&
        (isBase(instr, at - 1) || isBase(instr, at + 1)))
      return false;
    return description_.operandClass(instr.opcode, at) != RegClassId::None &&
           instr[at].kind != OperandKind::ConstantPool &&
           !(info.isPredicate && instr[at].sameValue(Operand::immediate(0)));
  }

  bool isPlainlyIn(const Operand& operand, const OperandInfo& info) const {
    const RegClassId wanted =
        info.classByMode ? description_.modeClasses[index(info.regClass)] : info.regClass;
    return wanted == RegClassId::None ||
           (operand.isVirtual() && operand.sub() == SubRegIdx::None &&
            description_.info(wanted).subClasses.contains(fn_.vregs[operand.virt()].regClass));
  }

  void checkClass(const Instr& instr, std::size_t at) const {
    const Operand& operand = instr[at];
    const RegClassId wanted = description_.operandClass(instr.opcode, at);
    if (wanted == RegClassId::None || !namesRegister(operand) || operand.isImplicit())
      return;
    if (operand.isPhysical()) {
      if (!description_.contains(wanted, operand.phys()))
        fail(instr, at, "must be in the class " + nameOf(wanted) + ", and " + nameOf(operand) + " is not");
      return;
    }
    const RegClassId given = fn_.vregs[operand.virt()].regClass;
    if (operand.sub() == SubRegIdx::None
            ? description_.info(wanted).subClasses.contains(given)
            : description_.classWithPartIn(given, operand.sub(), wanted) == given)
      return;
    checkPart(instr, operand, operand.sub());
    fail(instr, at,
         "must be in the class " + nameOf(wanted) + ", but " + nameOf(operand) +
             (operand.sub() == SubRegIdx::None ? " has the class " : " is a part of the class ") +
             nameOf(given));
  }

  void checkPart(const Instr& instr, const Operand& whole, SubRegIdx idx) const {
    const RegClassId regClass = fn_.vregs[whole.virt()].regClass;
    if (idx != SubRegIdx::None && !description_.info(idx).classes.contains(regClass))
      refuse(instr.where(), "not every register of the class " + nameOf(regClass) + " has a part '" +
                                std::string(description_.nameOf(idx)) + "'");
  }

  void checkOperands(BlockId block, const Instr& instr) {
    for (std::size_t at = 0; at < instr.numOperands; ++at) {
      const Operand& operand = instr[at];
      if (operand.isUse() && operand.has(RegFlag::EarlyClobber) &&
          (!instr.isInlineAsm() || operand.isVirtual()))
        fail(instr, at, "is read, so it cannot be 'early-clobber'");
      if (operand.isVirtual()) {
        checkPart(instr, operand, operand.sub());
        if (operand.isDef() && description_.is(instr, OpcodeFlag::Return))
          fail(instr, "leaves the function, so it cannot define " + nameOf(operand));
        std::uint8_t& seen = definitions_[operand.virt()];
        if (operand.isDef() && (seen & Written) != 0 && fn_.isSsa)
          refuse(instr.where(), nameOf(operand) + " is defined twice in a function in SSA form");
        seen |= operand.isDef() && (seen & Written) != 0 ? Rewritten : 0;
        seen |= operand.isDef() ? Written : operand.isUndef() ? 0 : Read;
      } else if (operand.isPhysical()) {
        if (operand.isDef() || !operand.isUndef())
          (operand.isDef() ? written_ : read_).insert(operand.phys());
        if (operand.isTied())
          checkTiedPhysical(instr, operand);
      } else if (operand.isBlock() && blocks_[operand.block()].successorOf != block &&
                 (description_.is(instr, OpcodeFlag::Branch) || instr.opcode == op::INLINEASM_BR)) {
        fail(instr, "goes to " + nameOf(operand.block()) + ", which is not among its block's successors");
      } else if (operand.isReg() && operand.isTied() && namesRegister(instr[operand.tiedTo])) {
        fail(instr, at, "is tied, so it must be a register");
      }
    }
  }

  void checkTiedPhysical(const Instr& instr, const Operand& operand) const {
    const Operand& partner = instr[operand.tiedTo];
    if (partner.isPhysical() && !operand.sameValue(partner))
      fail(instr, "ties " + nameOf(operand) + " to another register, " + nameOf(partner));
    if (!partner.isVirtual())
      return;
    if (instr.opcode == op::STATEPOINT || (instr.isInlineAsm() && operand.isUse()))
      fail(instr, "ties " + nameOf(operand) + " to a virtual register");
    if (operand.isUse() && operand.isImplicit())
      fail(instr, "ties the implicit " + nameOf(operand) + " to a virtual register");
    if (operand.isDef() && target_.reservedRegisters(fn_).contains(operand.phys()))
      fail(instr, "ties the reserved " + nameOf(operand) + " to a virtual register");
  }

  void checkSharedOpcode(const Instr& instr) {
    const std::size_t count = countExplicit(instr);
    if (instr.isCopy()) {
      requireRegister(instr, 0);
      if (!instr[1].isReg())
        fail(instr, 1, "must be a register");
      for (const Operand& extra : instr.operands().subspan(2))
        if (extra.isVirtual() && extra.isDef() && extra.reg() != instr[0].reg())
          fail(instr, "cannot also define " + nameOf(extra));
    } else if (instr.opcode == op::PHI) {
      checkPhi(instr);
    } else if (instr.opcode == op::REG_SEQUENCE) {
      if (count < 3 || count % 2 == 0)
        fail(instr, "needs a sub-register index after each source");
      LaneMask filled = 0;
      for (std::size_t at = 1; at < count; at += 2) {
        checkInsertion(instr, at, 0);
        const LaneMask lanes = description_.info(static_cast<SubRegIdx>(instr[at + 1].payload)).lanes;
        if ((std::exchange(filled, filled | lanes) & lanes) != 0)
          fail(instr, at + 1, "overlaps an earlier part");
      }
    } else if (instr.opcode == op::INSERT_SUBREG || instr.opcode == op::SUBREG_TO_REG) {
      if (instr.opcode == op::INSERT_SUBREG)
        requireRegister(instr, 1);
      checkInsertion(instr, 2, 0);
    } else if (instr.opcode == op::EXTRACT_SUBREG) {
      checkInsertion(instr, 1, 1);
    } else if (instr.isInlineAsm()) {
      checkInlineAsm(instr);
    } else if (instr.opcode == op::EH_LABEL && std::ranges::any_of(instr.operands(), &Operand::isReg)) {
      fail(instr, "cannot name a register");
    }
  }

  void requireRegister(const Instr& instr, std::size_t at) const {
    if (!namesRegister(instr[at]))
      fail(instr, at, "must be a register");
  }

  /// A source at `at`, followed by the index of a part of operand `whole`.
  void checkInsertion(const Instr& instr, std::size_t at, std::size_t whole) const {
    requireRegister(instr, 0);
    requireRegister(instr, at);
    if (instr[at].isDef())
      fail(instr, at, "must not be a definition");
    const Operand& index = instr[at + 1];
    if ((index.kind != OperandKind::SubRegIndex && !index.isImm()) || index.payload == 0 ||
        index.payload >= description_.subRegIndices.size())
      fail(instr, at + 1, "must be a sub-register index");
    const auto part = static_cast<SubRegIdx>(index.payload);
    const Operand& reg = instr[whole];
    const SubRegIdx composed = description_.compose(reg.sub(), part);
    if (reg.isVirtual() ? composed == SubRegIdx::None ||
                              description_.classWithPartIn(fn_.vregs[reg.virt()].regClass, composed,
                                                           RegClassId::None) == RegClassId::None
                        : description_.subReg(reg.phys(), part) == PhysReg::None)
      refuse(instr.where(), nameOf(reg) + " has no part '" + std::string(description_.nameOf(part)) + "'");
  }

  void checkPhi(const Instr& phi) {
    hasPhis_ = true;
    if (!phi[0].isVirtual() || phi[0].sub() != SubRegIdx::None)
      fail(phi, "must define a whole virtual register");
    if (phi.numOperands % 2 == 0)
      fail(phi, "needs a block after each source");
    for (std::size_t at = 1; at < phi.numOperands; at += 2) {
      if (!phi[at].isVirtual() || phi[at].has(RegFlag::Def | RegFlag::Implicit))
        fail(phi, at, "must be a virtual register that it reads");
      if (!phi[at + 1].isBlock())
        fail(phi, at + 1, "must be a block");
    }
  }

  // After the text and its flags come groups: a word whose bits 3 to 15 count the operands that follow it.
  void checkInlineAsm(const Instr& instr) const {
    if (instr.numOperands < 2 || instr[0].kind != OperandKind::ExternalSymbol || !instr[1].isImm())
      fail(instr, "must start with its text and its flags");
    std::size_t at = 2;
    while (at < instr.numOperands && (instr[at].isImm() || instr[at].kind == OperandKind::WideImmediate)) {
      const std::size_t count = (fn_.immediateOf(instr[at]) >> 3) & 0x1fff;
      if (at + count >= instr.numOperands)
        fail(instr, at, "announces more operands than follow");
      at += count + 1;
    }
    for (; at < instr.numOperands; ++at)
      if (!instr[at].isImplicit() && instr[at].kind != OperandKind::Metadata && !instr[at].isMask())
        fail(instr, at, "belongs to no group of operands");
  }

  void checkPhiEdges() {
    std::vector<std::pair<BlockId, BlockId>> edges; // To, from.
    for (const BlockId block : fn_.layout)
      for (const Successor& successor : fn_.blocks[block].successors)
        edges.emplace_back(successor.block, block);
    std::ranges::sort(edges);
    IdVector<VReg, BlockId> phiBlocks(fn_.vregs.size(), BlockId::None);
    for (const BlockId block : fn_.layout) {
      const auto edgesIn = std::ranges::equal_range(edges, block, {}, &std::pair<BlockId, BlockId>::first);
      for (const auto& [to, from] : edgesIn)
        blocks_[from].predecessorOf = block;
      for (const Instr& phi : fn_.blocks[block].instrs) {
        if (phi.isDebug())
          continue;
        if (phi.opcode != op::PHI)
          break;
        if (block == fn_.entry())
          fail(phi, "cannot stand in the entry block");
        if (std::exchange(phiBlocks[phi[0].virt()], block) == block)
          fail(phi, "defines " + nameOf(phi[0]) + ", as does another in its block");
        for (std::size_t at = 2; at < phi.numOperands; at += 2) {
          if (blocks_[phi[at].block()].predecessorOf != block)
            fail(phi, "names " + nameOf(phi[at].block()) + ", which is not a predecessor");
          blocks_[phi[at].block()].namedBy = &phi;
          // Such an edge leaves from the middle of its block, where another definition may hold.
          if ((fn_.blocks[block].isAsmGotoTarget || fn_.blocks[block].isLandingPad) &&
              (definitions_[phi[at - 1].virt()] & Rewritten) != 0)
            fail(phi,
                 "in this kind of block cannot take " + nameOf(phi[at - 1]) + ", which is defined twice");
        }
        for (const auto& [to, from] : edgesIn)
          if (blocks_[from].namedBy != &phi)
            fail(phi, "has no source for the predecessor " + nameOf(from));
      }
    }
  }

  /// The physical registers that are read, though no part of them is written or live into any block.
  RegSet undefinedRegisters() {
    if (!fn_.tracksRegLiveness)
      return {};
    for (const FunctionLiveIn& liveIn : fn_.liveIns)
      written_.insert(liveIn.reg);
    written_.insertAll(target_.calleeSaved(fn_));
    UnitSet defined;
    written_.forEach([&](PhysReg reg) { defined.insertAll(description_.units(reg)); });
    RegSet undefined;
    (read_ - target_.reservedRegisters(fn_)).forEach([&](PhysReg reg) {
      if (!defined.containsAny(description_.units(reg)) && description_.info(reg).isAllocatable)
        undefined.insert(reg);
    });
    return undefined;
  }

  void checkDefinitions() {
    const RegSet undefined = undefinedRegisters();
    if (undefined.empty() && std::ranges::count(definitions_, Read) == 0)
      return;
    for (const BlockId block : fn_.layout)
      for (const Instr& instr : fn_.blocks[block].instrs)
        for (const Operand& operand : instr.operands()) {
          if (!operand.isUse() || operand.has(RegFlag::Undef | RegFlag::Debug))
            continue;
          if (operand.isVirtual() && definitions_[operand.virt()] == Read)
            refuse(instr.where(), nameOf(operand) + " is read but never defined");
          if (operand.isPhysical() && undefined.contains(operand.phys()))
            refuse(instr.where(),
                   nameOf(operand) + " is read but never defined; is it missing from 'liveins'?");
        }
  }

  const Function& fn_;
  const Target& target_;
  const Description& description_;
  IdVector<BlockId, BlockMarks> blocks_;
  IdVector<VReg, std::uint8_t> definitions_;
  RegSet read_, written_;
  bool hasPhis_ = false;
};

} // namespace

void verifyInput(const Function& fn, const Target& target) { Verifier(fn, target).run(); }

void verifyShapes(const Function& fn, const Target& target) { Verifier(fn, target).checkShapes(); }

} // namespace mcr
