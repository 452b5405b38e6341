// A constant that costs no more than a copy is made where it is wanted, which shortens the life of the
// register that held it, and often ends it.

#include "analysis/UnitLiveness.h"
#include "passes/ssa/Rewrite.h"

#include <algorithm>

namespace mcr::ssa {
namespace {

class ConstantRecomputer {
public:
  explicit ConstantRecomputer(const Context& context)
      : context_(context), fn_(context.fn), target_(context.target), description_(target_.description),
        values_(fn_.vregs.size()), unread_(fn_.vregs.size()) {}

  IdVector<VReg, std::uint8_t> run() {
    countReadsAndWrites();
    for (const BlockId block : context_.flow.order())
      findConstants(fn_.blocks[block].instrs);
    if (!makers_.empty())
      for (const BlockId block : fn_.layout)
        recomputeIn(fn_.blocks[block]);
    return std::move(unread_);
  }

private:
  static constexpr std::uint32_t kNone = 0xffffffff;
  /// What `makers_[maker]` gives, in part `at` of a register that holds nothing else.
  struct Constant {
    std::uint32_t maker = kNone;
    SubRegIdx at = SubRegIdx::None;
  };
  struct Value {
    Constant constant;
    VReg copiedFrom = VReg::None;
    std::uint32_t reads = 0, writes = 0;
  };

  void countReadsAndWrites() {
    for (const Block& block : fn_.blocks)
      for (const Instr& instr : block.instrs)
        for (const Operand& operand : instr.operands())
          if (operand.isVirtual() && !operand.has(RegFlag::Debug))
            ++(operand.isDef() ? values_[operand.virt()].writes : values_[operand.virt()].reads);
    for (const VReg reg : context_.groups.widened())
      ++values_[reg].reads;
    for (const EdgeMove& move : context_.moves) {
      ++values_[move.to].writes;
      if (context_.groups.together({move.to}, move.from))
        ++values_[move.from.reg].reads;
    }
  }

  void findConstants(std::span<const Instr> instrs) {
    for (std::size_t at = 0; at < instrs.size(); ++at) {
      const Instr& instr = instrs[at];
      if (instr.numOperands == 0 || !instr[0].isVirtual() || !instr[0].isDef() || isInBundle(instrs, at))
        continue;
      Value& value = values_[instr[0].virt()];
      if (value.writes != 1)
        continue;
      if (isVirtualCopy(instr)) {
        value.constant = copiedBy(instr);
        value.copiedFrom = instr[1].virt();
      } else if (description_.is(instr, OpcodeFlag::CheapAsMove) &&
                 index(instr.opcode) >= index(op::Shared::Count) && target_.isRematerializable(fn_, instr) &&
                 std::ranges::none_of(instr.operands().subspan(1), &Operand::isVirtual)) {
        value.constant = {static_cast<std::uint32_t>(makers_.size()), instr[0].sub()};
        makers_.push_back(instr);
      }
    }
  }

  /// The constant that a copy leaves in its result's register.
  Constant copiedBy(const Instr& copy) const {
    Constant constant = values_[copy[1].virt()].constant;
    if (copy[1].qualifier != 0 && std::exchange(constant.at, SubRegIdx::None) != copy[1].sub())
      return {};
    if (copy[0].qualifier == 0)
      return constant;
    constant.at =
        constant.at == SubRegIdx::None ? copy[0].sub() : description_.compose(copy[0].sub(), constant.at);
    return constant.at == SubRegIdx::None ? Constant{} : constant;
  }

  bool isCandidate(std::span<const Instr> instrs, std::size_t at) const {
    const Instr& instr = instrs[at];
    if (!isPlainCopy(instr) || !instr[1].isVirtual() || copiedBy(instr).maker == kNone ||
        instr[1].isUndef() || isInBundle(instrs, at))
      return false;
    if (instr[0].isVirtual())
      return !context_.groups.together(Part::of(instr[0]), Part::of(instr[1]));
    return instr[0].isPhysical() && !context_.reserved.contains(instr[0].phys());
  }

  void recomputeIn(Block& block) {
    std::size_t first = 0;
    while (first < block.instrs.size() && !isCandidate(block.instrs, first))
      ++first;
    if (first == block.instrs.size())
      return;
    LiveUnits live(fn_, description_, context_.reserved);
    live.addLiveOuts(block);
    if (!fn_.tracksRegLiveness)
      live.units.words.fill(~std::uint64_t{0});
    for (std::size_t at = block.instrs.size(); at-- > first;) {
      if (isCandidate(block.instrs, at))
        recompute(block.instrs[at], live);
      live.stepBackward(block.instrs[at]);
    }
  }

  void recompute(Instr& copy, const LiveUnits& live) {
    const Constant constant = copiedBy(copy);
    const Instr& maker = makers_[constant.maker];
    const bool clobbers = std::ranges::any_of(maker.operands().subspan(1), [&](const Operand& operand) {
      return operand.isDef() && operand.isPhysical() && !live.isFree(operand.phys());
    });
    std::optional<Instr> clone = clobbers ? target_.withoutClobbers(fn_, maker) : fn_.clone(maker);
    if (!clone || !retarget(*clone, copy[0], constant.at))
      return;
    clone->flags |= InstrFlag::Rematerialized;
    clone->origin = maker.origin;
    clone->location = copy.location;

    // A copy that nothing reads has already given up its source.
    if (!copy[0].isVirtual() || unread_[copy[0].virt()] == 0)
      dropRead(copy[1].virt());
    if (copy[0].isVirtual())
      values_[copy[0].virt()].copiedFrom = VReg::None;
    copy = *clone;
  }

  /// Makes the instruction write part `at` of the register that `to` names.
  bool retarget(Instr& instr, const Operand& to, SubRegIdx at) {
    const RegClassId regClass = description_.operandClass(instr.opcode, 0);
    if (regClass == RegClassId::None)
      return false;
    instr[0] = to;
    if (to.isVirtual()) {
      instr[0].setReg(to.reg(), at);
      return context_.groups.constrain({to.virt(), at}, regClass);
    }
    const PhysReg part = description_.subReg(to.phys(), at);
    if (part == PhysReg::None || !description_.contains(regClass, part))
      return false;
    instr[0].setReg(part);
    if (part != to.phys())
      fn_.appendOperands(instr, {Operand::implicitDef(to.reg())});
    return true;
  }

  void dropRead(VReg reg) {
    for (; reg != VReg::None && --values_[reg].reads == 0; reg = values_[reg].copiedFrom)
      unread_[reg] = 1;
  }

  const Context& context_;
  Function& fn_;
  const Target& target_;
  const Description& description_;
  IdVector<VReg, Value> values_;
  IdVector<VReg, std::uint8_t> unread_;
  std::vector<Instr> makers_;
};

} // namespace

IdVector<VReg, std::uint8_t> recomputeConstants(const Context& context) {
  return ConstantRecomputer(context).run();
}

} // namespace mcr::ssa
