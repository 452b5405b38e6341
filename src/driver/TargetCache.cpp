#include "driver/TargetCache.h"

#include "ir/Error.h"
#include "target/StackAlignment.h"

#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/Triple.h>

namespace mcr {
namespace {

struct Choice {
  const Backend* backend;
  std::string triple;
};

Choice chooseByArchitecture(const std::string& march, Backends backends) {
  for (const Backend* backend : backends)
    for (const Architecture& architecture : backend->architectures)
      if (architecture.march == march)
        return {backend, std::string(architecture.tripleArch) + "-unknown-linux-gnu"};
  throw UsageError{"unknown architecture '" + march + "'"};
}

/// Fills in the vendor and the system, which a triple such as a bare architecture leaves out.
std::string normalised(std::string_view triple) {
  std::string result = llvm::Triple::normalize(triple);
  while (llvm::StringRef(result).count('-') < 2)
    result += "-unknown";
  return result;
}

Choice choose(const Module& module, const Options& options, Backends backends) {
  const bool fromFile = options.triple.empty() && !module.triple.empty();
  const std::string given = fromFile ? std::string(module.triple) : options.triple;
  const auto reject = [&](const std::string& message) {
    if (fromFile)
      refuse(module.tripleWhere, message);
    return UsageError{message};
  };
  if (!options.march.empty()) {
    Choice choice = chooseByArchitecture(options.march, backends);
    if (!given.empty())
      choice.triple = normalised(given);
    if (!choice.backend->ownsTriple(choice.triple))
      throw reject("the triple '" + given + "' does not belong to -march=" + options.march);
    return choice;
  }
  const std::string triple = given.empty() ? llvm::sys::getDefaultTargetTriple() : given;
  for (const Backend* backend : backends)
    if (backend->ownsTriple(normalised(triple)))
      return {backend, normalised(triple)};
  throw reject("there is no back end for the triple '" + triple + "'");
}

} // namespace

TargetCache::TargetCache(const Module& module, const Options& options, Backends backends)
    : options_(options) {
  Choice choice = choose(module, options, backends);
  backend_ = choice.backend;
  spec_ = {.triple = std::move(choice.triple),
           .cpu = options.cpu,
           .features = options.features,
           .switches = options.switches,
           .effort = options.spill.effort};
  try {
    if (const std::int64_t bytes = module.flag(kStackAlignmentFlag).value_or(0); bytes != 0)
      overrideStackAlignment(spec_, bytes);
    plain_ = &get({}, {});
  } catch (const InputError& error) {
    if (!options.cpu.empty() || !options.features.empty() || !options.triple.empty())
      throw UsageError{error.message};
    refuse(module.tripleWhere, error.message);
  }
}

const ConfiguredTarget& TargetCache::forFunction(const Declaration& declaration) {
  return get(declaration.attribute("target-cpu").value_or(""),
             declaration.attribute("target-features").value_or(""));
}

/// As in llc, a function's own CPU beats `-mcpu`, but `-mattr` has the last word on features.
const ConfiguredTarget& TargetCache::get(std::string_view cpu, std::string_view features) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = made_.find({cpu, features}); known != made_.end())
    return known->second;
  TargetSpec spec = spec_;
  spec.ignoresUnknownNames = !cpu.empty() || !features.empty();
  if (!cpu.empty())
    spec.cpu = cpu;
  if (!features.empty())
    spec.features = std::string(features) + (spec_.features.empty() ? "" : ",") + spec_.features;
  return made_.try_emplace({cpu, features}, backend_->makeTarget(spec), options_).first->second;
}

} // namespace mcr
