// What every allocator needs to know about a function.
//
// The blocks, in flow order, are cut into steps: an instruction, a bundle, or all of a block's terminators,
// as no code can go between them. Debug instructions are no steps, and each block ends with an empty one. A
// step has two positions, one at which it reads and one at which it writes.
#pragma once

#include "analysis/EdgeCode.h"
#include "analysis/ValueLiveness.h"
#include "passes/spill/RegisterFile.h"

namespace mcr::spill {

using Step = std::uint32_t;
using Position = std::uint32_t;
enum class RefId : std::uint32_t { None = 0xffffffff };

constexpr Position readsAt(Step step) { return 2 * step; }
constexpr Position writesAt(Step step) { return (2 * step) + 1; }
constexpr Step stepAt(Position position) { return position / 2; }

/// A key that sorts by falling weight, which must not be negative, and then by number, without a branch.
constexpr std::uint64_t heaviestFirst(float weight, std::uint32_t number) {
  return (std::uint64_t{~std::bit_cast<std::uint32_t>(weight)} << 32) | number;
}

/// What one step does to one value. A step that reads a value and gives it a new one, with nothing to tie the
/// two to one register, has a reference for each.
struct Ref {
  static constexpr Step kNever = 0xffffffff;
  static constexpr Step kInLaterBlock = kNever - 1;

  bool livesOn() const { return nextRead != kNever; }
  /// The positions at which it needs its register.
  Position first() const { return reads || isEarly ? readsAt(step) : writesAt(step); }
  Position last() const { return writes ? writesAt(step) : readsAt(step); }

  VReg value;
  Step step;
  Step nextRead = kNever;
  /// Empty if the step is not one plain instruction.
  OperandMask operands : 28 = 0;
  bool reads : 1 = false;
  bool writes : 1 = false;
  bool isEarly : 1 = false; ///< Written before the step has read everything.
};
static_assert(sizeof(Ref) == 16);

struct StepInfo {
  std::uint32_t firstRef;
  std::uint32_t firstInstr, endInstr; ///< In its block.
  /// Before the step, something is live that a rematerialised instruction might clobber.
  bool needsQuietCode = false;
};

struct StepRange {
  Step first = 0;
  Step exit = 0; ///< The empty step.
};

/// How to compute a value again.
struct Recipe {
  Instr instr;
  /// A form that writes nothing else; `instr` itself if that does not.
  std::optional<Instr> quiet;
  /// `instr` writes registers that values may hold, so only `quiet` will do.
  bool clobbersCells = false;
  bool loads = false;
  /// The value that it reads, if any. It works only where that is in a register.
  VReg base = VReg::None;
};

/// A physical register that was copied from a value that lives on. For these positions the two are equal, so
/// the value may be in that very register.
struct Share {
  Position first, last;
  VReg value;
  PhysReg reg; ///< The value's whole register.
};

class Problem {
public:
  /// First gives both ends of each tie one register, by copies.
  Problem(Function& fn, const Target& target, bool rematerialize);

  IdRange<RefId> allRefs() const { return refs.ids(); }
  std::span<const Ref> refsOf(Step step) const {
    return {refs.data() + steps[step].firstRef, refs.data() + steps[step + 1].firstRef};
  }
  std::span<const Ref> refsOf(BlockId block) const {
    return {refs.data() + steps[stepsOf[block].first].firstRef,
            refs.data() + steps[stepsOf[block].exit].firstRef};
  }
  RefId idOf(const Ref& ref) const { return static_cast<RefId>(&ref - refs.data()); }
  Position entryOf(BlockId block) const { return readsAt(stepsOf[block].first); }
  Position exitOf(BlockId block) const { return writesAt(stepsOf[block].exit); }
  const Instr& instrAt(BlockId block, Step step) const {
    return fn.blocks[block].instrs[steps[step].firstInstr];
  }

  /// How often code for the edge would run. A block of its own often costs a jump too, which `detour` allows
  /// for. Where the edge can hold no code, that runs before the branch.
  float runsOf(EdgeId edge, float detour) const {
    const EdgeSite site = edges.site(edge);
    return site == EdgeSite::Nowhere ? flow.frequency(flow[edge].from)
                                     : flow[edge].frequency * (site == EdgeSite::NewBlock ? detour : 1);
  }

  const ClassInfo& classOf(VReg value) const { return *classes_[value]; }
  const Recipe* recipeOf(VReg value) const {
    return recipeIndex_[value] == kNoRecipe ? nullptr : &recipes_[recipeIndex_[value]];
  }
  /// Those that start at the position or later.
  std::span<const Share> sharesFrom(Position position) const;
  const Share* shareAt(Step step) const {
    const std::span<const Share> later = sharesFrom(writesAt(step));
    return !later.empty() && later.front().first == writesAt(step) ? &later.front() : nullptr;
  }
  /// Whether the value never needs a slot.
  bool isAlwaysRecomputable(VReg value) const {
    const Recipe* recipe = recipeOf(value);
    return recipe != nullptr && recipe->quiet && recipe->base == VReg::None;
  }

  Function& fn;
  const Target& target;
  const Description& description;
  const FlowGraph flow;
  const RegisterFile registers;
  const ValueLiveness liveness;
  EdgeCode edges;
  /// Whether the frame will save a callee-saved register only on the paths that write it.
  bool savesPerPath = true;

  IdVector<BlockId, StepRange> stepsOf;
  std::vector<StepInfo> steps; ///< With one more at the end.
  IdVector<RefId, Ref> refs;
  /// For each position, the cells that physical operands and calls keep from values.
  std::vector<Cells> fixed;
  /// Remembers the answers of `worksFromMemory`.
  mutable IdVector<RefId, std::optional<bool>> foldable;

private:
  static constexpr std::uint32_t kNoRecipe = 0xffffffff;

  void cutIntoSteps();
  void addRefs(std::span<const Instr> instrs, IdVector<VReg, Step>& lastSeen);
  void linkReads();
  void requireEarlyEdgesIntact() const;
  void findRecipes();
  void dropRecipesWithoutBase();
  bool findFixedCells();
  void findShares();
  Position endOfShare(BlockId block, const Ref& source, const Cells& cells) const;

  IdVector<VReg, const ClassInfo*> classes_;
  IdVector<VReg, std::uint32_t> recipeIndex_;
  std::vector<Recipe> recipes_;
  UnitSet clobberedByRecipes_;
  std::vector<Share> shares_;
};

} // namespace mcr::spill
