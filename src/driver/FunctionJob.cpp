#include "driver/FunctionJob.h"

#include "driver/DefinitionTree.h"
#include "driver/HandBack.h"
#include "driver/Preconditions.h"
#include "ir/Error.h"
#include "report/Recorder.h"
#include "text/Parser.h"
#include "text/Printer.h"

#include <chrono>
#include <list>
#include <utility>

namespace mcr {
namespace {

class FunctionJob {
public:
  FunctionJob(const ModuleContext& context, std::uint32_t at, WorkerKnowledge& knowledge,
              FunctionResult& result)
      : context_(context), options_(context.options), at_(at), source_(context.module.functions[at]),
        configured_(context.targets.forFunction(source_.declaration)), target_(*configured_.target),
        knowledge_(knowledge.try_emplace(&target_.description, target_.description).first->second),
        result_(result) {
    if (options_.report)
      recorder_ = std::make_unique<report::Recorder>(target_);
  }

  Staged run() {
    timed("parse", [&] { parsed_ = parse(); });
    if (!options_.dumpDefs.empty())
      dumpDefinitions();
    CallClobbers calls(context_.module, target_, context_.clobbers, context_.tasks[at_].waitsFor);
    if (!context_.clobbers.empty())
      timed("clobbers", [&] { calls.widenMasks(fn()); });

    std::optional<std::string_view> previous;
    for (const Pass& pass : configured_.pipeline.passes()) {
      if (fn().layout.empty() || pass.includedIn == previous || !pass.isPending(fn()))
        continue;
      previous = pass.name;
      for (Staged stages = runPass(pass); stages.advance();)
        co_await NextStage();
    }
    parsed_.isAllocated |= !fn().layout.empty() && configured_.pipeline.has("spill");

    co_await NextStage();
    if (!context_.clobbers.empty()) {
      timed("clobbers", [&] {
        if (context_.isAwaited[at_])
          context_.clobbers[at_] = calls.summarise(fn());
        calls.trimMasks(fn());
      });
    }
    finish();
  }

  bool advance(Staged& stages) {
    try {
      return stages.advance();
    } catch (const InternalError& failure) {
      blameInputIfOdd(failure);
      throw;
    }
  }

private:
  /// The odd form is only the likely cause, so the message keeps what was found.
  void blameInputIfOdd(const InternalError& failure) {
    try {
      refuseOddities(parse().function, target_);
    } catch (const InputError& oddity) {
      refuse(oddity.where, oddity.message + " (the result fails its check: " + failure.message + ")");
    }
  }

  ParsedFunction parse() {
    return parseFunction(context_.module, source_, target_.description, knowledge_.patterns);
  }

  void finish() {
    if (changed_)
      target_.annotateForLlc(fn());
    if (changed_ && !options_.passes.only)
      prepareForLlc();
    warnIfLlcCannotFinish();
    if (options_.stats || recorder_)
      count();
    timed("print", [&] { printFunction(parsed_, target_.description, result_.text); });
    if (recorder_)
      timed("report", [&] { result_.report = recorder_->finish(fn(), *result_.stats); });
  }

  Function& fn() { return parsed_.function; }

  template <class Step>
  void timed(std::string_view name, const Step& step) {
    using Clock = std::chrono::steady_clock;
    const Clock::time_point start = options_.timePasses ? Clock::now() : Clock::time_point();
    step();
    if (options_.timePasses)
      result_.times.push_back({name, std::chrono::duration<double>(Clock::now() - start).count()});
  }

  Staged runPass(const Pass& pass) {
    co_await NextStage();
    timed("verify", [&] {
      if (!std::exchange(changed_, true))
        requireRewritable(fn(), target_);
      requireReadyFor(pass, fn(), target_.description);
    });
    const bool isChecked = options_.check && pass.checkedAs;
    Function reference;
    if (isChecked || recorder_)
      timed("check", [&] { reference = beginRewrite(fn()); });
    Staged stages = pass.run(fn());
    for (bool goesOn = true; goesOn;) {
      timed(pass.name, [&] { goesOn = stages.advance(); });
      co_await NextStage();
    }
    parsed_.isAllocated |= fn().vregs.empty() && pass.name != "lower-ssa";
    if (options_.printAfterAll) {
      result_.log.append("# *** MIR after ")
          .append(pass.name)
          .append(" on ")
          .append(source_.name)
          .append(" ***\n");
      printFunction(parsed_, target_.description, result_.log);
    }

    // The next snapshot clears the marks of rematerialised instructions.
    if ((options_.stats || recorder_) && pass.name == "spill")
      remats_ += countSpillCode(fn(), target_)[Counter::Remats];
    if (isChecked)
      timed("check", [&] { checkRewrite(*pass.checkedAs, reference, fn(), target_, knowledge_.layout); });
    if (recorder_)
      timed("report", [&] { recorder_->notePass(std::move(reference), fn(), pass.name == "spill"); });
  }

  void count() {
    result_.stats = countSpillCode(fn(), target_);
    (*result_.stats)[Counter::Remats] = remats_;
  }

  void dumpDefinitions() {
    const std::string tree = printDefinitionTree(fn(), target_.description, options_.dumpDefs);
    result_.dumpedDefinitions = !tree.empty();
    if (!tree.empty() && context_.module.functions.size() > 1)
      result_.log.append("# ").append(options_.dumpDefs).append(" in ").append(source_.name).append("\n");
    result_.log += tree;
  }

  void prepareForLlc() {
    replaceNoMergeFlags(fn(), target_.description);
    if (!fn().frame.isCalleeSavedInfoValid)
      return;
    nameAsmGotoTargets(fn(), target_.description, ".Lgoto" + std::to_string(at_) + "_");
    target_.prepareForLlc(fn());
  }

  void warnIfLlcCannotFinish() {
    const PassSelection& selection = options_.passes;
    if (selection.only || !changed_ || !fn().vregs.empty() || fn().frame.isCalleeSavedInfoValid)
      return;
    if (const std::string_view cause = target_.whyLlcCannotLowerFrame(fn()); !cause.empty())
      result_.warnings.push_back({Diagnostic::Kind::Warning, source_.where,
                                  "llc cannot lower the frame of '" + std::string(source_.name) +
                                      "' correctly, as " + std::string(cause) +
                                      "; finish it with 'mcrewrite -start-after=fold'"});
  }

  const ModuleContext& context_;
  const Options& options_;
  std::uint32_t at_;
  const FunctionSource& source_;
  const ConfiguredTarget& configured_;
  const Target& target_;
  Knowledge& knowledge_;
  FunctionResult& result_;

  ParsedFunction parsed_;
  bool changed_ = false;

  Count remats_;
  std::unique_ptr<report::Recorder> recorder_;
};

Staged rewriteFunction(const ModuleContext& context, std::uint32_t at, WorkerKnowledge& knowledge,
                       FunctionResult& result) {
  const FunctionSource& source = context.module.functions[at];
  result.name = source.name;
  const auto fail = [&](Diagnostic::Kind kind, SourcePos where, std::string message) {
    result.error = {kind, where == SourcePos::Unknown ? source.where : where, std::move(message)};
    result.text.clear();
  };
  try {
    FunctionJob job(context, at, knowledge, result);
    for (Staged stages = job.run(); job.advance(stages);)
      co_await NextStage();
  } catch (const InputError& error) {
    fail(Diagnostic::Kind::Error, error.where, error.message);
  } catch (const InternalError& error) {
    fail(Diagnostic::Kind::InternalError, error.where,
         "in function '" + std::string(source.name) + "': " + error.message);
  }
}

} // namespace

std::vector<FunctionResult> rewriteBatch(const ModuleContext& context, std::span<const std::uint32_t> batch,
                                         WorkerKnowledge& knowledge) {
  std::vector<FunctionResult> results(batch.size());
  std::list<Staged> jobs;
  for (std::size_t at = 0; at < batch.size(); ++at)
    jobs.push_back(rewriteFunction(context, batch[at], knowledge, results[at]));
  while (!jobs.empty())
    for (auto job = jobs.begin(); job != jobs.end();)
      job = job->advance() ? std::next(job) : jobs.erase(job);
  return results;
}

} // namespace mcr
