// The graph is needed before any function is parsed, so it comes from a scan of the text for `@`. A wrong
// guess is harmless: a false edge only makes a function wait, and a missed one leaves a call with its
// convention's mask.
//
// Calls that never return are left out. They gain nothing from a clobber set, and error handlers would tie
// most of a program into one cycle. The remaining cycles lose the back edges of a depth-first search in
// source order, so the result does not depend on the number of threads.
#include "driver/CallGraph.h"

#include <algorithm>
#include <numeric>

namespace mcr {
namespace {

/// How far before a callee's name its opcode is looked for.
constexpr std::size_t kLookBehind = 120;
constexpr std::size_t kBytesPerScan = std::size_t{512} << 10;
/// A function with more text than this seldom leaves a register alone, and would keep all its callers
/// waiting.
constexpr std::size_t kLargestAwaited = std::size_t{256} << 10;

/// The global whose `@` starts `text`, as spelled.
std::string_view globalAt(std::string_view text) {
  if (text.starts_with("@\""))
    return text.substr(0, text.find_first_of("\"\n", 2) + 1);
  const auto isEnd = [](char c) { return c <= ' ' || c == ',' || c == ')' || c == '@'; };
  return {text.begin(), std::find_if(text.begin() + 1, text.end(), isEnd)};
}

bool endsInCall(std::string_view text, const Description& description) {
  text.remove_prefix(text.size() - std::min(text.size(), kLookBehind));
  text.remove_prefix(text.rfind('\n') + 1);
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find(' '));
    if (const std::optional<Opcode> opcode = word.empty() ? std::nullopt : description.findOpcode(word))
      return description.info(*opcode).has(OpcodeFlag::Call);
    text.remove_prefix(std::min(text.size(), word.size() + 1));
  }
  return false;
}

std::vector<std::uint32_t> calleesIn(std::string_view text, const Module& module,
                                     const std::vector<bool>& worthIt, const Description& description) {
  std::vector<std::uint32_t> callees;
  for (std::size_t at = text.find('@'); at != std::string_view::npos; at = text.find('@', at + 1)) {
    const std::string_view global = globalAt(text.substr(at));
    const std::optional<std::size_t> callee =
        global.size() > 1 ? module.functionNamedBy(global) : std::nullopt;
    if (callee && worthIt[*callee] && endsInCall(text.substr(0, at), description))
      callees.push_back(*callee);
  }
  std::ranges::sort(callees);
  callees.erase(std::unique(callees.begin(), callees.end()), callees.end());
  return callees;
}

/// Returns a postorder, and removes the edges that point forward in it.
std::vector<std::uint32_t> breakCycles(std::vector<Task>& tasks) {
  struct Visit {
    std::uint32_t task, nextEdge;
  };
  std::vector<std::uint32_t> order;
  std::vector<bool> seen(tasks.size()), finished(tasks.size());
  std::vector<Visit> path;
  const auto enter = [&](std::uint32_t task) {
    if (!seen[task])
      path.push_back({task, 0});
    seen[task] = true;
  };
  for (std::uint32_t root = 0; root < tasks.size(); ++root) {
    for (enter(root); !path.empty();) {
      Visit& visit = path.back();
      std::vector<std::uint32_t>& callees = tasks[visit.task].waitsFor;
      if (visit.nextEdge < callees.size()) {
        enter(callees[visit.nextEdge++]);
        continue;
      }
      std::erase_if(callees, [&](std::uint32_t callee) { return !finished[callee]; });
      finished[visit.task] = true;
      order.push_back(visit.task);
      path.pop_back();
    }
  }
  return order;
}

} // namespace

WorkPlan planInSourceOrder(const Module& module) {
  WorkPlan plan;
  for (const FunctionSource& source : module.functions)
    plan.tasks.push_back({.size = source.text.size()});
  plan.order.resize(plan.tasks.size());
  std::iota(plan.order.begin(), plan.order.end(), 0);
  return plan;
}

WorkPlan planCalleesFirst(const Module& module, const Description& description, unsigned threads) {
  WorkPlan plan = planInSourceOrder(module);
  std::vector<bool> worthIt;
  for (const FunctionSource& source : module.functions)
    worthIt.push_back(source.declaration.isFinal && !source.declaration.has("noreturn"));
  if (std::find(worthIt.begin(), worthIt.end(), true) == worthIt.end())
    return plan;
  const auto scan = [&](std::span<const std::uint32_t> batch, unsigned) {
    for (const std::uint32_t at : batch)
      plan.tasks[at].waitsFor = calleesIn(module.functions[at].text, module, worthIt, description);
  };
  runTasks(std::vector(plan.tasks), plan.order, threads, {.work = scan, .batchBytes = kBytesPerScan});
  plan.order = breakCycles(plan.tasks);
  for (Task& task : plan.tasks)
    std::erase_if(task.waitsFor,
                  [&](std::uint32_t callee) { return plan.tasks[callee].size > kLargestAwaited; });
  return plan;
}

} // namespace mcr
