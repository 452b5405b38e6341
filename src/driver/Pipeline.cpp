#include "driver/Pipeline.h"

#include "passes/fold/Fold.h"
#include "passes/frame/Frame.h"
#include "passes/ssa/LowerSsa.h"

#include <algorithm>

namespace mcr {
namespace {

constexpr std::string_view kSharedNames[] = {"lower-ssa", "spill", "fold", "frame", "combine"};

bool always(const Function&) { return true; }
bool never(const Function&) { return false; }
bool hasOpenFrame(const Function& fn) { return !fn.frame.isCalleeSavedInfoValid; }

/// Allocation also derives the live-ins and kill flags on which the later passes rely.
bool needsAllocation(const Function& fn) {
  return !fn.vregs.empty() || (!fn.tracksRegLiveness && hasOpenFrame(fn));
}

template <class Run, class... Settings>
Staged inOneStage(Run run, Function& fn, const Target& target, Settings... settings) {
  run(fn, target, settings...);
  co_return;
}

std::vector<Pass> wholePipeline(const Target& target, const SpillOptions& spill) {
  using Stage = TargetPass::Stage;
  std::vector<Pass> passes;
  const FrameOptions frame{.shrinkWrap = spill.effort > 0};
  const auto bound = [&target](void (*run)(Function&, const Target&)) {
    return [run, &target](Function& fn) { return inOneStage(run, fn, target); };
  };
  const auto addOwn = [&](Stage stage, Needs needs, bool (*isPending)(const Function&)) {
    for (const TargetPass& own : target.passes())
      if (own.stage == stage)
        passes.push_back({own.name, needs, isPending,
                          own.movesTransfers ? std::optional(Rewrite::Transfers) : std::nullopt,
                          bound(own.run)});
  };

  passes.push_back({"lower-ssa", Needs::Nothing, needsSsaLowering, Rewrite::SsaLowering, bound(lowerSsa)});
  addOwn(Stage::BeforeSpill, Needs::NoSsaForm, needsAllocation);
  passes.push_back({"spill", Needs::NoSsaForm, needsAllocation, Rewrite::Allocation,
                    [spill, &target](Function& fn) { return allocateRegisters(fn, target, spill); }});
  passes.push_back({"fold", Needs::NoVirtualRegisters, spill.fold ? hasOpenFrame : never, Rewrite::Allocation,
                    bound(foldMemoryOperands), "spill"});
  addOwn(Stage::BeforeFrame, Needs::NoVirtualRegisters, hasOpenFrame);
  passes.push_back({"frame", Needs::NoVirtualRegisters, hasOpenFrame, Rewrite::Frame,
                    [frame, &target](Function& fn) { return inOneStage(lowerFrame, fn, target, frame); }});
  addOwn(Stage::AfterFrame, Needs::NoVirtualRegisters, always);
  // The name is valid everywhere, so that one command line serves all targets.
  if (std::ranges::count(passes, "combine", &Pass::name) == 0)
    passes.push_back({"combine", Needs::Nothing, never});
  return passes;
}

std::size_t positionOf(const std::vector<Pass>& passes, std::string_view name) {
  const auto found = std::ranges::find(passes, name, &Pass::name);
  if (found != passes.end())
    return found - passes.begin();
  std::string list;
  for (const Pass& pass : passes)
    list.append(list.empty() ? "" : ", ").append(pass.name);
  throw UsageError{"this target has no pass '" + std::string(name) + "'; its passes are " + list};
}

std::vector<Pass> select(const std::vector<Pass>& all, const PassSelection& selection) {
  std::vector<Pass> chosen;
  if (selection.only) {
    for (const std::string& name : *selection.only)
      chosen.push_back(all[positionOf(all, name)]);
    return chosen;
  }
  const auto boundary = [&](const std::string& before, const std::string& after, std::size_t otherwise) {
    if (!before.empty())
      return positionOf(all, before);
    return after.empty() ? otherwise : positionOf(all, after) + 1;
  };
  const std::size_t first = boundary(selection.startBefore, selection.startAfter, 0);
  const std::size_t end = boundary(selection.stopBefore, selection.stopAfter, all.size());
  if (first > end)
    throw UsageError{"the pipeline would stop before it starts"};
  chosen.assign(all.begin() + first, all.begin() + end);
  return chosen;
}

} // namespace

Pipeline::Pipeline(const Target& target, const Options& options)
    : passes_(select(wholePipeline(target, options.spill), options.passes)) {
  if (has("spill") && !has("fold")) {
    SpillOptions withoutFolding = options.spill;
    withoutFolding.fold = false;
    passes_ = select(wholePipeline(target, withoutFolding), options.passes);
  }
}

bool Pipeline::has(std::string_view name) const {
  return std::ranges::count(passes_, name, &Pass::name) != 0;
}

std::span<const std::string_view> sharedPassNames() { return kSharedNames; }

} // namespace mcr
