#include "driver/Driver.h"

#include "driver/CallGraph.h"
#include "driver/FunctionJob.h"
#include "ir/Error.h"

#include <llvm/Support/Threading.h>

#include <algorithm>

namespace mcr {
namespace {

/// With less text than this to itself, a thread costs more than it saves.
constexpr std::size_t kBytesPerThread = std::size_t{64} << 10;

unsigned threadCount(const Options& options, const Module& module) {
  std::size_t wanted = options.jobs;
  if (wanted == 0) {
    std::size_t bytes = 0;
    for (const FunctionSource& source : module.functions)
      bytes += source.text.size();
    wanted = bytes / kBytesPerThread;
    if (wanted > 1)
      wanted = std::min<std::size_t>(wanted, llvm::hardware_concurrency().compute_thread_count());
  }
  return std::min(wanted, module.functions.size());
}

/// Several threads need enough batches to end at about the same time.
std::size_t batchBytes(const Module& module, unsigned threads) {
  constexpr std::size_t kLargest = std::size_t{512} << 10, kBatchesPerThread = 24;
  return threads <= 1 ? kLargest : std::min(kLargest, module.input.size() / (threads * kBatchesPerThread));
}

/// A clobber set is true only of final code, and only the global allocator is tuned to use one.
bool usesClobberSets(const Options& options, const Pipeline& pipeline) {
  return options.clobberSets && options.spill.allocator == Allocator::Global && pipeline.has("spill") &&
         pipeline.has("frame");
}

void rewriteFunctions(const Module& module, const Options& options, Backends backends, Consumer& consumer) {
  TargetCache targets(module, options, backends);
  const ConfiguredTarget& plain = targets.plain();
  const bool calleesFirst = usesClobberSets(options, plain.pipeline);
  const unsigned threads = threadCount(options, module);
  const WorkPlan plan =
      calleesFirst ? planCalleesFirst(module, plain.target->description, threads) : planInSourceOrder(module);
  std::vector<bool> isAwaited(plan.tasks.size());
  bool anyWaits = false;
  for (const Task& task : plan.tasks)
    for (const std::uint32_t callee : task.waitsFor)
      isAwaited[callee] = anyWaits = true;
  ClobberSets clobbers(anyWaits ? plan.tasks.size() : 0);
  const ModuleContext context{module, options, targets, plan.tasks, clobbers, isAwaited};

  std::vector<std::unique_ptr<FunctionResult>> results(plan.tasks.size());
  std::vector<WorkerKnowledge> knowledge(std::max(threads, 1U));
  bool dumpedDefinitions = false;
  const auto work = [&](std::span<const std::uint32_t> batch, unsigned thread) {
    std::vector<FunctionResult> made = rewriteBatch(context, batch, knowledge[thread]);
    for (std::size_t at = 0; at < batch.size(); ++at) {
      results[batch[at]] = std::make_unique<FunctionResult>(std::move(made[at]));
      consumer.noteRead(plan.tasks[batch[at]].size);
    }
  };
  const auto deliver = [&](std::uint32_t at) {
    const std::unique_ptr<FunctionResult> result = std::move(results[at]);
    consumer.take(*result);
    dumpedDefinitions |= result->dumpedDefinitions;
    if (result->error)
      throw Diagnostic(*result->error);
  };
  const auto begin = [&] { consumer.begin(module.preamble, plan.tasks.size()); };
  runTasks(plan.tasks, plan.order, threads, {work, deliver, begin, batchBytes(module, threads)});
  if (!options.dumpDefs.empty() && !dumpedDefinitions)
    refuse(SourcePos::Unknown, "-dump-defs: no function defines '" + options.dumpDefs + "'");
}

} // namespace

std::optional<Diagnostic> rewriteModule(std::string_view input, const Options& options, Backends backends,
                                        Consumer& consumer) {
  try {
    rewriteFunctions(Module(input), options, backends, consumer);
    return std::nullopt;
  } catch (const Diagnostic& error) {
    return error;
  } catch (const InputError& error) {
    return Diagnostic{Diagnostic::Kind::Error, error.where, error.message};
  } catch (const InternalError& error) {
    return Diagnostic{Diagnostic::Kind::InternalError, error.where, error.message};
  }
}

} // namespace mcr
