// Each transfer scans forward for a transfer into the other half of its pair. If the two fit one instruction,
// the second rises to the first, or else the first sinks to the second.
//
// A scan ends where its own destination is written again, so the scans that pass any one instruction belong
// to different registers: at most 64, each paying a few operations on bit masks. The pass is linear.
//
// The first sweep lets the first partner decide. Only what is left over then looks past a partner that it
// cannot join, so that such a pair never takes a transfer away from a nearer one.
#include "hexagon/Combine.h"

#include "hexagon/CombineForms.h"
#include "hexagon/Encoding.h"
#include "hexagon/HexagonTarget.h"
#include "hexagon/Registers.h"

#include <algorithm>

namespace mcr::hexagon {
namespace {

RegBits otherHalf(RegBits half) {
  constexpr RegBits kEven = 0x5555555555555555;
  return (half & kEven) != 0 ? half << 1 : half >> 1;
}

/// What matters about one instruction, or several, to a transfer that would cross it.
struct Accesses {
  void add(const Accesses& other) {
    reads |= other.reads;
    writes |= other.writes;
    killsInPair |= other.killsInPair;
  }
  bool blocks(const Accesses& transfer) const {
    return ((writes & transfer.reads) | ((reads | writes) & transfer.writes)) != 0;
  }

  RegBits reads = 0, writes = 0;
  RegBits killsInPair = 0; ///< Killed as part of a wider register.
};

Accesses accessesOf(const Instr& instr) {
  Accesses accesses;
  for (const Operand& operand : instr.operands()) {
    const RegBits bits = bitsOf(operand);
    if (operand.isDef())
      accesses.writes |= bits;
    else if (!operand.isUndef())
      accesses.reads |= bits;
    if (operand.isKill() && !std::has_single_bit(bits))
      accesses.killsInPair |= bits;
  }
  return accesses;
}

enum class Role : std::uint8_t { Other, Transfer, Barrier, Debug, Merged };

struct Step {
  Accesses accesses;
  Role role;
};

enum class Sweep : std::uint8_t { FirstPartner, AnyPartner };

class BlockCombiner {
public:
  BlockCombiner(Function& fn, const HexagonTarget& target)
      : fn_(fn), description_(target.description), forms_(fn, target),
        reserved_(target.reservedRegisters(fn)), isAggressive_(target.options.combinesAggressively) {}

  void run(Block& block) {
    instrs_ = block.instrs;
    if (!writesBothHalvesOfAPair())
      return;
    classify();
    metUnfitPartner_ = false;
    sweep(Sweep::FirstPartner);
    if (metUnfitPartner_)
      sweep(Sweep::AnyPartner);
    std::size_t kept = 0;
    for (std::size_t at = 0; at < instrs_.size(); ++at)
      if (steps_[at].role != Role::Merged)
        instrs_[kept++] = instrs_[at];
    block.instrs.erase(block.instrs.begin() + static_cast<std::ptrdiff_t>(kept), block.instrs.end());
  }

private:
  bool isCandidate(const Instr& instr) const {
    return forms_.isTransfer(instr) && !reserved_.contains(pairOf(instr[0].phys()));
  }

  bool writesBothHalvesOfAPair() const {
    RegBits written = 0;
    for (const Instr& instr : instrs_) {
      if (!isCandidate(instr))
        continue;
      if ((written & otherHalf(bitsOf(instr[0]))) != 0)
        return true;
      written |= bitsOf(instr[0]);
    }
    return false;
  }

  Role roleOf(std::size_t at) const {
    const Instr& instr = instrs_[at];
    const bool isInBundle =
        instr.has(InstrFlag::Bundled) || (at + 1 < instrs_.size() && instrs_[at + 1].has(InstrFlag::Bundled));
    if (isInBundle)
      return Role::Barrier;
    if (instr.isDebug())
      return Role::Debug;
    if (isCandidate(instr))
      return Role::Transfer;
    const bool isOpaque =
        instr.isInlineAsm() || std::ranges::any_of(instr.operands(), &Operand::isMask) ||
        description_.is(instr, OpcodeFlag::SideEffects | OpcodeFlag::Meta | OpcodeFlag::Call);
    return isOpaque ? Role::Barrier : Role::Other;
  }

  void classify() {
    steps_.clear();
    for (std::size_t at = 0; at < instrs_.size(); ++at) {
      const Role role = roleOf(at);
      steps_.push_back({role == Role::Debug ? Accesses{} : accessesOf(instrs_[at]), role});
      if (isAggressive_ && Encoding(description_, instrs_[at].opcode).canStoreNewValue())
        spareFeedersOf(at);
    }
  }

  /// A transfer just before a store that reads it can share the store's packet; half of a combine cannot.
  void spareFeedersOf(std::size_t store) {
    constexpr unsigned kReach = 4;
    RegBits wanted = steps_[store].accesses.reads;
    for (std::size_t at = store, distance = 0; at-- > 0 && distance < kReach;) {
      Step& step = steps_[at];
      if (step.role == Role::Debug)
        continue;
      ++distance;
      if (step.role == Role::Transfer && (step.accesses.writes & wanted) != 0)
        step.role = Role::Other;
      wanted &= ~step.accesses.writes;
    }
  }

  void sweep(Sweep kind) {
    for (std::size_t at = 0; at < steps_.size(); ++at)
      if (steps_[at].role == Role::Transfer)
        findPartner(at, kind);
  }

  void findPartner(std::size_t first, Sweep kind) {
    const RegBits half = steps_[first].accesses.writes;
    Accesses crossed;
    for (std::size_t at = first + 1; at < steps_.size(); ++at) {
      const Step& step = steps_[at];
      if (step.role == Role::Barrier || (step.accesses.writes & half) != 0)
        return;
      if (step.role == Role::Transfer && step.accesses.writes == otherHalf(half)) {
        if (tryToPair(first, at, crossed))
          return;
        metUnfitPartner_ = true;
        if (kind == Sweep::FirstPartner)
          return;
      }
      crossed.add(step.accesses);
    }
  }

  bool tryToPair(std::size_t first, std::size_t second, const Accesses& crossed) {
    const Accesses early = steps_[first].accesses, late = steps_[second].accesses;
    if ((late.reads & early.writes) != 0 || (!isAggressive_ && early.blocks(late)))
      return false;
    const std::optional<Opcode> opcode = forms_.choose(instrs_[first], instrs_[second]);
    if (!opcode)
      return false;
    if (!crossed.blocks(late)) {
      prepareToRise(first, second);
      merge(*opcode, first, second);
      return true;
    }
    if (crossed.blocks(early) || (crossed.killsInPair & early.reads) != 0)
      return false;
    merge(*opcode, prepareToSink(first, second), first);
    return true;
  }

  /// The last crossed reader of the source takes its kill. Debug values lose the destination's old value.
  void prepareToRise(std::size_t first, std::size_t second) {
    const Accesses& rising = steps_[second].accesses;
    Operand& source = instrs_[second][1];
    for (std::size_t at = second - 1; at > first; --at) {
      if (steps_[at].role == Role::Debug)
        forget(instrs_[at], rising.writes);
      if (source.isKill() && (steps_[at].accesses.reads & rising.reads) != 0) {
        addKill(instrs_[at], source.phys());
        source.set(RegFlag::Last, false);
      }
    }
  }

  void addKill(Instr& instr, PhysReg reg) {
    for (Operand& operand : instr.operands())
      if (operand.isUse() && operand.reg() == reg && !operand.isUndef())
        return operand.set(RegFlag::Last);
    fn_.appendOperands(instr, {Operand::implicitUse(reg, RegFlag::Last)});
  }

  static void forget(Instr& debug, RegBits regs) {
    for (Operand& operand : debug.operands())
      if ((bitsOf(operand) & regs) != 0)
        operand.setReg({});
  }

  /// The transfer takes over a crossed kill of its source, and the debug values of its result go after its
  /// partner. Returns where the partner then is.
  std::size_t prepareToSink(std::size_t first, std::size_t second) {
    const Accesses& sinking = steps_[first].accesses;
    followers_.clear();
    std::size_t to = first + 1;
    RegBits overwritten = 0;
    for (std::size_t at = first + 1; at <= second; ++at) {
      if (steps_[at].role == Role::Debug && (accessesOf(instrs_[at]).reads & sinking.writes) != 0) {
        followers_.push_back(instrs_[at]);
        continue;
      }
      if (at < second && (steps_[at].accesses.reads & sinking.reads) != 0)
        takeKill(instrs_[at], instrs_[first][1]);
      if (!followers_.empty())
        overwritten |= steps_[at].accesses.writes;
      instrs_[to] = instrs_[at];
      steps_[to++] = steps_[at];
    }
    const std::size_t partner = to - 1;
    for (Instr& follower : followers_) {
      forget(follower, overwritten);
      instrs_[to] = follower;
      steps_[to++] = {{}, Role::Debug};
    }
    return partner;
  }

  static void takeKill(Instr& from, Operand& source) {
    for (Operand& operand : from.operands()) {
      if (operand.isKill() && operand.reg() == source.reg()) {
        operand.set(RegFlag::Last, false);
        source.set(RegFlag::Last);
      }
    }
  }

  void merge(Opcode opcode, std::size_t stays, std::size_t moves) {
    instrs_[stays] = forms_.build(opcode, instrs_[stays], instrs_[moves]);
    steps_[stays].accesses.add(steps_[moves].accesses);
    steps_[stays].role = Role::Other;
    steps_[moves] = {{}, Role::Merged};
  }

  Function& fn_;
  const Description& description_;
  const CombineForms forms_;
  const RegSet reserved_;
  const bool isAggressive_;
  std::span<Instr> instrs_;
  std::vector<Step> steps_;
  std::vector<Instr> followers_;
  bool metUnfitPartner_ = false;
};

} // namespace

void formCombines(Function& fn, const Target& target) {
  BlockCombiner combiner(fn, static_cast<const HexagonTarget&>(target));
  for (const BlockId block : fn.layout)
    combiner.run(fn.blocks[block]);
}

} // namespace mcr::hexagon
