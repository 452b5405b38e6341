#include "passes/spill/Spill.h"

#include "analysis/DebugNumbers.h"
#include "analysis/UnitLiveness.h"
#include "passes/scavenge/Scavenge.h"
#include "passes/spill/Global.h"
#include "passes/spill/LinearScan.h"
#include "passes/spill/Pairs.h"
#include "passes/spill/Rewriter.h"
#include "target/FrameLowering.h"

namespace mcr {
namespace {

using spill::Plan;
using spill::Policy;
using spill::Problem;

/// Every block starts with all values in memory, and the rewriter picks the registers.
Plan planPerBlock(const Problem& problem, const SpillOptions& options) {
  Plan plan(problem);
  plan.policy = {.folding = Policy::Folding::Never, .reusesRegisters = false, .relocates = false};
  if (options.allocator == Allocator::Simple)
    return plan;
  for (spill::RefPlan& ref : plan.refs)
    ref.keep = true;
  plan.policy.victim = options.allocator == Allocator::Local ? Policy::Victim::LeastRecentlyUsed
                                                             : Policy::Victim::FarthestRead;
  plan.policy.folding = options.fold ? Policy::Folding::WhenFull : Policy::Folding::Never;
  plan.policy.stores = Policy::Stores::OnEviction;
  return plan;
}

Plan planInOneStage(const Problem& problem, const SpillOptions& options) {
  if (options.allocator != Allocator::LinearScan)
    return planPerBlock(problem, options);
  Plan plan = spill::planLinearScan(problem, options.fold);
  plan.policy.folding = options.fold ? Policy::Folding::Always : Policy::Folding::Never;
  plan.policy.reusesRegisters = options.spiller == Spiller::Local;
  return plan;
}

} // namespace

Staged allocateRegisters(Function& fn, const Target& target, SpillOptions options) {
  std::size_t values = fn.vregs.size();
  if (!fn.layout.empty()) {
    moveNumbersToDebugPhis(fn, [](const Instr& instr) { return instr.isCopy(); });
    if (options.allocator == Allocator::Global)
      spill::splitPairs(fn, target);
    Problem problem(fn, target,
                    options.allocator == Allocator::Global || options.allocator == Allocator::LinearScan);
    values = fn.vregs.size();
    problem.savesPerPath = options.allocator == Allocator::Global && target.frameLowering(fn)->savesPerPath();
    co_await NextStage();
    std::optional<Plan> plan;
    if (options.allocator == Allocator::Global) {
      const spill::Residency residency = spill::bestResidency(problem, options.effort, options.fold);
      co_await NextStage();
      plan = spill::planGlobal(problem, residency, options.effort, options.fold);
    } else {
      plan = planInOneStage(problem, options);
    }
    co_await NextStage();
    spill::rewrite(problem, *plan);
  }
  co_await NextStage();
  deriveLiveness(fn, target);
  if (fn.vregs.size() > values)
    scavengeRegisters(fn, target);
  fn.vregs.clear();
  for (FunctionLiveIn& liveIn : fn.liveIns)
    liveIn.virt = VReg::None;
  fn.isSsa = false;
}

} // namespace mcr
