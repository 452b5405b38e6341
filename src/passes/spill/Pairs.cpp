#include "passes/spill/Pairs.h"

#include "analysis/FlowGraph.h"

#include <algorithm>

namespace mcr::spill {
namespace {

/// Each use of the whole costs copies, so the halves must be used this much more often.
constexpr float kApartOverTogether = 3;

struct Half {
  SubRegIdx idx = SubRegIdx::None;
  RegClassId regClass = RegClassId::None;
  bool isWritten = false;
  VReg value = VReg::None;
};

struct Pair {
  Half* half(SubRegIdx idx) {
    const auto found = std::ranges::find(halves, idx, &Half::idx);
    return found == halves.end() ? nullptr : &*found;
  }

  std::array<Half, 2> halves;
  float hottestApart = 0, hottestTogether = 0;
  bool canSplit = false;
};

class PairSplitter {
public:
  PairSplitter(Function& fn, const Description& description) : fn_(fn), description_(description) {}

  void run() {
    findCandidates();
    if (pairs_.empty())
      return;
    const FlowGraph flow(fn_);
    for (const BlockId block : fn_.layout)
      survey(fn_.blocks[block].instrs, flow.frequency(block));
    bool any = false;
    for (Pair& pair : pairs_) {
      pair.canSplit &= pair.hottestApart >= kApartOverTogether * pair.hottestTogether;
      for (Half& half : pair.canSplit ? pair.halves : std::span<Half>{})
        half.value = fn_.addVReg(half.regClass);
      any |= pair.canSplit;
    }
    for (const BlockId block : any ? fn_.layout : std::span<BlockId>{})
      rewrite(fn_.blocks[block].instrs);
  }

private:
  Pair* pairOf(const Operand& operand) {
    const bool isPair = operand.isVirtual() && index(operand.virt()) < pairs_.size();
    return isPair && pairs_[operand.virt()].canSplit ? &pairs_[operand.virt()] : nullptr;
  }

  /// The smallest class that has this half of each of `whole`'s registers.
  Half halfOf(RegClassId whole, SubRegIdx idx) const {
    Half half{idx};
    for (const RegClassId part : IdRange<RegClassId>(description_.classes.size()))
      if (const RegClassInfo& info = description_.info(part);
          info.isAllocatable && 2 * info.spillSize == description_.info(whole).spillSize &&
          description_.classWithPartIn(whole, idx, part) == whole &&
          (half.regClass == RegClassId::None ||
           description_.order(part).size() < description_.order(half.regClass).size()))
        half.regClass = part;
    return half;
  }

  Pair halve(RegClassId whole) const {
    const std::span<const SubRegister> parts = description_.subRegs(description_.order(whole).front());
    for (const SubRegister& low : parts) {
      for (const SubRegister& high : parts) {
        const LaneMask a = description_.info(low.idx).lanes, b = description_.info(high.idx).lanes;
        if ((a & b) != 0 || (a | b) != description_.info(whole).lanes)
          continue;
        Pair pair{.halves = {halfOf(whole, low.idx), halfOf(whole, high.idx)}};
        pair.canSplit = std::ranges::count(pair.halves, RegClassId::None, &Half::regClass) == 0;
        if (pair.canSplit)
          return pair;
      }
    }
    return {};
  }

  void findCandidates() {
    IdVector<RegClassId, std::optional<Pair>> ofClass;
    for (const Block& block : fn_.blocks) {
      for (const Instr& instr : block.instrs) {
        for (const Operand& operand : instr.operands()) {
          if (!operand.isVirtual() || operand.sub() == SubRegIdx::None || instr.isDebug())
            continue;
          const RegClassId whole = fn_.vregs[operand.virt()].regClass;
          if (whole == RegClassId::None || description_.order(whole).empty())
            continue;
          ofClass.resize(description_.classes.size());
          pairs_.resize(fn_.vregs.size());
          std::optional<Pair>& halved = ofClass[whole];
          pairs_[operand.virt()] = halved ? *halved : halved.emplace(halve(whole));
        }
      }
    }
  }

  void survey(std::span<const Instr> instrs, float frequency) {
    for (std::size_t position = 0; position < instrs.size(); ++position) {
      const Instr& instr = instrs[position];
      for (std::size_t at = 0; at < instr.numOperands && !instr.isDebug(); ++at) {
        const Operand& operand = instr[at];
        Pair* pair = pairOf(operand);
        if (pair == nullptr)
          continue;
        pair->canSplit = !instr.isInlineAsm() && !isInBundle(instrs, position) &&
                         !description_.is(instr, OpcodeFlag::Terminator) &&
                         (operand.sub() == SubRegIdx::None ? noteWhole(*pair, operand, frequency)
                                                           : noteHalf(*pair, instr, at, frequency));
      }
    }
  }

  static bool noteWhole(Pair& pair, const Operand& operand, float frequency) {
    pair.hottestTogether = std::max(pair.hottestTogether, frequency);
    for (Half& half : pair.halves)
      half.isWritten |= operand.isDef();
    return !operand.isImplicit();
  }

  bool noteHalf(Pair& pair, const Instr& instr, std::size_t at, float frequency) const {
    Half* half = pair.half(instr[at].sub());
    const RegClassId wanted =
        instr[at].isImplicit() ? RegClassId::None : description_.operandClass(instr.opcode, at);
    const bool takesAnyRegister = instr[at].isTied() || (instr.isCopy() && !instr[at].isImplicit());
    // An operand without a class of its own asks for a half of the pair's class.
    if (half == nullptr || (wanted == RegClassId::None && !takesAnyRegister))
      return false;
    pair.hottestApart = std::max(pair.hottestApart, frequency);
    half->isWritten |= instr[at].isDef();
    if (wanted != RegClassId::None)
      half->regClass = description_.commonSubClass(half->regClass, wanted);
    return half->regClass != RegClassId::None;
  }

  void join(Emitter& emit, const Pair& pair, Operand& use) const {
    bool isFirst = true;
    for (const Half& half : pair.halves) {
      if (!half.isWritten)
        continue;
      Operand& result = emit.copy(use.reg(), half.value)[0];
      result.setReg(use.reg(), half.idx);
      result.set(RegFlag::Undef, std::exchange(isFirst, false));
    }
    use.set(RegFlag::Undef, isFirst);
  }

  void rewrite(std::vector<Instr>& instrs) {
    std::vector<Instr> out;
    out.reserve(instrs.size());
    for (Instr& instr : instrs) {
      Emitter emit(fn_, description_, out, instr.location);
      for (Operand& operand : instr.operands()) {
        Pair* pair = pairOf(operand);
        if (const Half* half = pair != nullptr ? pair->half(operand.sub()) : nullptr) {
          operand.setReg(half->value);
          operand.set(RegFlag::Undef,
                      operand.isDef() ? false : operand.isUndef() || (!half->isWritten && !instr.isDebug()));
        } else if (pair != nullptr && !instr.isDebug() && operand.readsReg()) {
          join(emit, *pair, operand);
        }
      }
      out.push_back(instr);
      for (const Operand& operand : instr.operands())
        if (const Pair* pair = operand.isDef() ? pairOf(operand) : nullptr)
          for (const Half& half : pair->halves)
            emit.copy(half.value, operand.reg())[1].setReg(operand.reg(), half.idx);
    }
    instrs = std::move(out);
  }

  Function& fn_;
  const Description& description_;
  IdVector<VReg, Pair> pairs_;
};

} // namespace

void splitPairs(Function& fn, const Target& target) {
  if (target.tracksLanes())
    PairSplitter(fn, target.description).run();
}

} // namespace mcr::spill
