#include "CommandLine.h"

#include "Arguments.h"
#include "driver/Pipeline.h"
#include "text/Suggest.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/TargetParser/Host.h>

#include <algorithm>

namespace mcr {
namespace {

using Backends = std::span<const Backend* const>;

constexpr OptionSpec kOptions[] = {
    {"General", "o", "FILE", "Write to FILE, once all has succeeded (default: standard output)"},
    {"General", "j", "N", "Worker threads (default: the cores, for large inputs)"},
    {"General", "no-check", "", "Do not check the output against the input"},
    {"General", "help", "", "Print this help"},
    {"General", "version", "", "Print the version"},
    {"Target", "march", "NAME", "The back end (default: by the triple)"},
    {"Target", "mtriple", "TRIPLE", "The target triple (default: the file's, else the host's)"},
    {"Target", "mcpu", "CPU", "The CPU of functions that name none"},
    {"Target", "mattr", "+A,-B", "Features to turn on or off"},
    {"Passes", "run-pass", "A,B", "Run only these passes, or none (default: all that are needed)"},
    {"Passes", "start-before", "PASS", "Start with PASS"},
    {"Passes", "start-after", "PASS", "Start with the pass after PASS"},
    {"Passes", "stop-before", "PASS", "End with the pass before PASS"},
    {"Passes", "stop-after", "PASS", "End with PASS"},
    {"Allocation", "O", "N", "Effort, -O0 to -O3 (default: -O2); -O0 means -regalloc=local"},
    {"Allocation", "regalloc", "NAME", "global (default), linearscan, bigblock, local or simple"},
    {"Allocation", "spiller", "NAME", "The rewriter after linearscan: local (default) or simple"},
    {"Allocation", "disable-spill-fusing", "", "Fold no spills or reloads into other instructions"},
    {"Allocation", "disable-clobber-sets", "", "Assume that calls clobber all that their convention allows"},
    {"Reports", "stats", "", "Count spill code, to standard error"},
    {"Reports", "stats-json", "FILE", "Write those counts for each function to FILE"},
    {"Reports", "report", "FILE", "Write a web page that shows and explains the spill code to FILE"},
    {"Reports", "time-passes", "", "Time each pass, to standard error"},
    {"Reports", "print-after-all", "", "Print the MIR after each pass, to standard error"},
    {"Reports", "dump-defs", "%N", "Print the tree of definitions behind %N, to standard error"},
};

// In the order of their enumerations.
constexpr std::string_view kAllocators[] = {"global", "linearscan", "bigblock", "local", "simple"};
constexpr std::string_view kSpillers[] = {"local", "simple"};
constexpr std::string_view kEfforts[] = {"0", "1", "2", "3"};
constexpr unsigned kMostJobs = 1024;

std::string listed(std::span<const std::string_view> names) {
  return llvm::join(llvm::map_range(names, [](std::string_view name) { return llvm::StringRef(name); }),
                    ", ");
}

std::vector<std::string_view> passNames(Backends backends) {
  std::vector<std::string_view> names(sharedPassNames().begin(), sharedPassNames().end());
  for (const Backend* backend : backends)
    for (const std::string_view name : backend->passNames)
      if (std::ranges::count(names, name) == 0)
        names.push_back(name);
  return names;
}

std::vector<std::string_view> architectureNames(Backends backends) {
  std::vector<std::string_view> names;
  for (const Backend* backend : backends)
    for (const Architecture& architecture : backend->architectures)
      names.push_back(architecture.march);
  return names;
}

/// The position of `value` among what `option` takes.
std::size_t choose(std::string_view option, std::string_view value,
                   std::span<const std::string_view> choices) {
  if (const auto found = std::ranges::find(choices, value); found != choices.end())
    return found - choices.begin();
  const std::string suggestion = value.size() > 1 ? Suggestion(value).among(choices).hint() : "";
  throw UsageError{"-" + std::string(option) + " does not take '" + std::string(value) + "'" +
                   (suggestion.empty() ? "; it takes " + listed(choices) : suggestion)};
}

bool isSameFile(const std::string& one, const std::string& other) {
  return one != "/dev/null" && (one == other || llvm::sys::fs::equivalent(one, other));
}

class Interpreter {
public:
  Interpreter(const Arguments& arguments, Backends backends) : arguments_(arguments), backends_(backends) {}

  Invocation interpret() const {
    Invocation invocation;
    if (arguments_.files.size() > 1)
      throw UsageError{"more than one input: '" + arguments_.files[0] + "' and '" + arguments_.files[1] +
                       "'"};
    if (!arguments_.files.empty())
      invocation.input = arguments_.files[0];
    if (has("o"))
      invocation.output = nonEmpty("o");
    invocation.printsStats = has("stats");
    invocation.statsJson = nonEmpty("stats-json");
    invocation.report = nonEmpty("report");
    requireOwnFile("stats-json", invocation);
    requireOwnFile("report", invocation);
    if (has("report") && isSameFile(invocation.report, invocation.statsJson))
      throw UsageError{"-report and -stats-json cannot both write to '" + invocation.report + "'"};

    Options& options = invocation.options;
    readTarget(options);
    options.passes = passSelection();
    options.spill = spillOptions();
    options.jobs = jobs();
    options.check = !has("no-check");
    options.clobberSets = !has("disable-clobber-sets");
    options.stats = has("stats") || has("stats-json");
    options.report = has("report");
    options.timePasses = has("time-passes");
    options.printAfterAll = has("print-after-all");
    options.dumpDefs = nonEmpty("dump-defs");
    if (has("dump-defs") && !options.dumpDefs.starts_with('%'))
      options.dumpDefs.insert(0, "%");
    return invocation;
  }

private:
  bool has(std::string_view name) const { return arguments_.options.contains(name); }
  /// Of an option that is given twice, the last value counts.
  std::string last(std::string_view name) const {
    return has(name) ? arguments_.options.at(name).back() : "";
  }
  std::string nonEmpty(std::string_view name) const {
    if (has(name) && last(name).empty())
      throw UsageError{"-" + std::string(name) + " needs a value"};
    return last(name);
  }
  /// The items of all uses of an option that takes a list.
  std::vector<std::string> items(std::string_view name) const {
    std::vector<std::string> all;
    if (has(name))
      for (const std::string& list : arguments_.options.at(name))
        for (const llvm::StringRef item : llvm::split(list, ','))
          all.emplace_back(item);
    return all;
  }
  std::size_t choice(std::string_view name, std::span<const std::string_view> choices) const {
    return choose(name, last(name), choices);
  }
  void exclude(std::string_view one, std::string_view other) const {
    if (has(one) && has(other))
      throw UsageError{"-" + std::string(one) + " cannot be used with -" + std::string(other)};
  }

  void requireOwnFile(const std::string& option, const Invocation& invocation) const {
    if (has(option) && isSameFile(last(option), invocation.output))
      throw UsageError{"-" + option + " and -o cannot both write to '" + invocation.output + "'"};
    if (has(option) && isSameFile(last(option), invocation.input) && invocation.input != "-")
      throw UsageError{"-" + option + " would overwrite the input"};
  }

  unsigned jobs() const {
    unsigned count = 0;
    if (has("j") && (!llvm::to_integer(last("j"), count, 10) || count == 0 || count > kMostJobs))
      throw UsageError{"-j takes a number from 1 to " + std::to_string(kMostJobs) + ", not '" + last("j") +
                       "'"};
    return count;
  }

  void readTarget(Options& options) const {
    options.march = last("march");
    if (has("march"))
      choice("march", architectureNames(backends_));
    options.triple = last("mtriple");
    options.cpu = last("mcpu");
    std::vector<std::string> features;
    if (options.cpu == "native") {
      options.cpu = llvm::sys::getHostCPUName();
      for (const auto& [name, isPresent] : llvm::sys::getHostCPUFeatures())
        features.push_back((isPresent ? "+" : "-") + name.str());
      std::ranges::sort(features);
    }
    for (const std::string& feature : items("mattr"))
      if (!feature.empty())
        features.push_back(feature[0] == '+' || feature[0] == '-' ? feature : "+" + feature);
    options.features = llvm::join(features, ",");
    for (const Backend* backend : backends_)
      for (const TargetSwitch& flag : backend->switches)
        if (has(flag.name))
          options.switches.emplace_back(flag.name);
  }

  PassSelection passSelection() const {
    std::vector<std::string_view> names = passNames(backends_);
    const auto limit = [&](std::string_view option) {
      exclude("run-pass", option);
      return has(option) ? std::string(names[choice(option, names)]) : "";
    };
    PassSelection selection{.startBefore = limit("start-before"),
                            .startAfter = limit("start-after"),
                            .stopBefore = limit("stop-before"),
                            .stopAfter = limit("stop-after")};
    exclude("start-before", "start-after");
    exclude("stop-before", "stop-after");
    if (has("run-pass")) {
      names.emplace_back("none");
      selection.only = items("run-pass");
      for (const std::string& name : *selection.only)
        choose("run-pass", name, names);
      std::erase(*selection.only, "none");
    }
    return selection;
  }

  SpillOptions spillOptions() const {
    SpillOptions spill{.fold = !has("disable-spill-fusing")};
    if (has("O"))
      spill.effort = choice("O", kEfforts);
    if (has("regalloc"))
      spill.allocator = static_cast<Allocator>(choice("regalloc", kAllocators));
    else if (has("spiller"))
      spill.allocator = Allocator::LinearScan;
    else if (spill.effort == 0)
      spill.allocator = Allocator::Local;
    if (has("spiller"))
      spill.spiller = static_cast<Spiller>(choice("spiller", kSpillers));
    return spill;
  }

  const Arguments& arguments_;
  Backends backends_;
};

std::string suggestOption(std::string_view mistyped, std::span<const OptionSpec> specs) {
  Suggestion suggestion(mistyped);
  for (const OptionSpec& spec : specs)
    if (spec.name.size() > 1)
      suggestion.consider(spec.name);
  return suggestion.found() ? suggestion.hint("-") : "; 'mcrewrite -help' lists the options";
}

} // namespace

Invocation parseCommandLine(std::span<const char* const> words, Backends backends) {
  std::vector<OptionSpec> specs(std::begin(kOptions), std::end(kOptions));
  for (const Backend* backend : backends)
    for (const TargetSwitch& flag : backend->switches)
      specs.push_back({"Target", flag.name, "", flag.help});
  const std::string architectures = listed(architectureNames(backends));
  const std::string footer =
      "Architectures: " + architectures + "\nPasses: " + listed(passNames(backends)) +
      "\nOptions take one dash or two; values follow '=' or a space."
      "\nExit status: 0 done, 1 bad or unsupported input, 2 bad usage, 70 internal error.";
  const Arguments arguments = readArguments(
      {"mcrewrite", "Allocates registers and lowers frames in LLVM MIR.", footer, specs}, words);

  if (!arguments.unknownOption.empty())
    throw UsageError{arguments.error + suggestOption(arguments.unknownOption, specs)};
  if (!arguments.error.empty())
    throw UsageError{arguments.error};
  if (!arguments.help.empty())
    return {.answer = arguments.help};
  if (arguments.options.contains("version"))
    return {.answer = "mcrewrite " MCREWRITE_VERSION "\nTarget tables from LLVM " TABLES_LLVM_VERSION
                      "\nArchitectures: " +
                      architectures + "\n"};
  return Interpreter(arguments, backends).interpret();
}

} // namespace mcr
