// The most frequent copies go first. An instruction that can tie any of several sources has more than one
// chance, so it waits for the plain copies around it and then takes what is left; one that can do without its
// tie waits for all others, as it costs nothing to fail.

#include "passes/ssa/Coalesce.h"

#include "passes/ssa/Ties.h"

#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <limits>

namespace mcr::ssa {
namespace {

constexpr float kMandatory = std::numeric_limits<float>::infinity();
/// A copy that needs a block of its own also costs a jump.
constexpr float kNewBlockFactor = 2;
constexpr float kCommutableFactor = 0.45F;

class Coalescer {
public:
  explicit Coalescer(const Context& context)
      : context_(context), fn_(context.fn), groups_(context.groups), forms_(context.target),
        leanings_(fn_.vregs.size()) {}

  void run() {
    collectCopies();
    collectTies();
    std::ranges::sort(wishes_, [](const Wish& a, const Wish& b) {
      return a.weight != b.weight ? a.weight > b.weight : std::pair(a.at, a.copy) < std::pair(b.at, b.copy);
    });
    // A copy that vanishes no longer stands in the way of others, hence a second round.
    std::erase_if(wishes_, [&](const Wish& wish) { return grant(wish); });
    std::erase_if(wishes_, [&](const Wish& wish) { return grant(wish); });
    for (const Wish& wish : wishes_)
      if (wish.tied != nullptr && forms_.load(*wish.tied) && forms_.untied() != nullptr)
        untie(*wish.tied, *forms_.untied());
  }

private:
  struct Wish {
    float weight;
    Time at;
    CopyId copy;
    Instr* tied;
  };
  /// What a value's neighbours in a chain of copies and ties suggest for its register.
  struct Leaning {
    PhysReg from = PhysReg::None; ///< Where the chain starts.
    Reg toward;                   ///< The physical register or the PHI in which it ends.
    Time defined = 0;
  };

  void collectCopies() {
    const IdVector<CopyId, Copy>& copies = context_.lifetimes.copies;
    wishes_.reserve(copies.size());
    for (const CopyId id : copies.ids()) {
      float weight = copies[id].frequency;
      if (index(id) < context_.moves.size()) {
        const EdgeSite site = context_.edges.site(context_.moves[index(id)].edge);
        const bool isUndefined = context_.lifetimes.writes[copies[id].from.reg].empty();
        if (site == EdgeSite::Nowhere || isUndefined)
          weight = kMandatory;
        else if (site == EdgeSite::NewBlock)
          weight *= kNewBlockFactor;
        leanings_[copies[id].from.reg].toward = copies[id].to.reg;
      }
      wishes_.push_back({weight, copies[id].at, id, nullptr});
    }
  }

  void collectTies() {
    std::vector<std::pair<VReg, VReg>> links;
    for (const BlockId block : context_.flow.order()) {
      Time time = context_.lifetimes.blockStart[block];
      std::vector<Instr>& instrs = fn_.blocks[block].instrs;
      for (std::size_t at = 0; at < instrs.size(); ++at) {
        Instr& instr = instrs[at];
        time += takesTime(instr) ? kStep : 0;
        if (instr.numOperands == 0 || !instr[0].isDef())
          continue;
        if (instr[0].isVirtual())
          leanings_[instr[0].virt()].defined = time;
        if (isVirtualCopy(instr)) {
          links.emplace_back(instr[0].virt(), instr[1].virt());
        } else if (isPlainCopy(instr)) {
          notePhysicalCopy(instr[0], instr[1]);
        } else if (instr[0].isTied() && !isInBundle(instrs, at) && forms_.load(instr)) {
          const float weight =
              forms_.untied() != nullptr ? 0 : kCommutableFactor * context_.flow.frequency(block);
          wishes_.push_back({weight, time, CopyId::None, &instr});
          for (const std::uint8_t source : forms_.sources())
            links.emplace_back(instr[0].virt(), instr[source].virt());
        }
      }
    }
    for (const auto& [to, from] : links)
      if (leanings_[to].from == PhysReg::None)
        leanings_[to].from = leanings_[from].from;
    for (auto link = links.rbegin(); link != links.rend(); ++link)
      if (leanings_[link->second].toward.isNone())
        leanings_[link->second].toward = leanings_[link->first].toward;
  }

  void notePhysicalCopy(const Operand& to, const Operand& from) {
    if (to.isVirtual() && from.isPhysical())
      leanings_[to.virt()].from = from.phys();
    else if (to.isPhysical() && from.isVirtual() && leanings_[from.virt()].toward.isNone())
      leanings_[from.virt()].toward = to.reg();
  }

  /// Above zero if the source already is where the result is heading; below if it is known to be elsewhere.
  int agreement(const Operand& result, const Operand& source) const {
    const Reg toward = leanings_[result.virt()].toward;
    const PhysReg from = leanings_[source.virt()].from;
    if (toward.isVirtual())
      return groups_.locate({toward.virt()}).reg == groups_.locate({source.virt()}).reg ? 1 : 0;
    if (toward.isNone() || from == PhysReg::None)
      return 0;
    return context_.target.description.overlap(toward.phys(), from) ? 1 : -1;
  }

  bool grant(const Wish& wish) {
    if (wish.tied != nullptr)
      return closeTie(*wish.tied);
    const Copy& copy = context_.lifetimes.copies[wish.copy];
    return groups_.join(copy.to, copy.from,
                        wish.weight == kMandatory ? Groups::Need::IfPossible : Groups::Need::IfWorthwhile);
  }

  bool closeTie(Instr& instr) {
    forms_.load(instr);
    const Part result = Part::of(instr[0]);
    llvm::SmallVector<std::uint8_t, 4> sources(forms_.sources().begin(), forms_.sources().end());
    // All else being equal the youngest source is overwritten, as the older is the likelier to be in memory.
    std::ranges::sort(sources, std::greater{}, [&](std::uint8_t at) {
      return std::tuple(groups_.together(result, Part::of(instr[at])), agreement(instr[0], instr[at]),
                        leanings_[instr[at].virt()].defined, -at);
    });
    for (const std::uint8_t at : sources) {
      const bool betterUntied = forms_.untied() != nullptr && agreement(instr[0], instr[at]) < 0;
      if (groups_.together(result, Part::of(instr[at])) ||
          (!betterUntied && groups_.join(result, Part::of(instr[at])))) {
        forms_.tie(fn_, instr, at);
        return true;
      }
    }
    return false;
  }

  void untie(Instr& instr, Variant variant) {
    for (std::size_t at = 0; at < variant.count; ++at) {
      Operand& operand = variant.operands.at(at);
      const RegClassId regClass = context_.target.description.operandClass(variant.opcode, at);
      if (operand.isPhysical() && !context_.target.description.contains(regClass, operand.phys()))
        return;
      if (!operand.isVirtual())
        continue;
      if (operand.isDef() || variant.widened == SubRegIdx::None) {
        if (!groups_.constrain(Part::of(operand), regClass))
          return;
        continue;
      }
      const VReg wide = groups_.widen(Part::of(operand), variant.widened, regClass);
      if (wide == VReg::None)
        return;
      operand.setReg(wide);
    }
    forms_.untie(fn_, instr, variant);
  }

  const Context& context_;
  Function& fn_;
  Groups& groups_;
  TieForms forms_;
  IdVector<VReg, Leaning> leanings_;
  std::vector<Wish> wishes_;
};

} // namespace

void coalesce(const Context& context) { Coalescer(context).run(); }

} // namespace mcr::ssa
