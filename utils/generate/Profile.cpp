#include "Profile.h"

#include "Backends.h"
#include "ir/Error.h"

#include <llvm/ADT/StringExtras.h>

#include <filesystem>
#include <fstream>

namespace mcr::generate {
namespace {

using llvm::StringRef;

constexpr std::pair<std::string_view, Groups Profile::*> kPatternKeys[] = {
    {"operation", &Profile::operations}, {"load", &Profile::loads},
    {"store", &Profile::stores},         {"alloca", &Profile::allocas},
    {"call", &Profile::calls},           {"return", &Profile::returns},
    {"jump", &Profile::jumps},           {"branch", &Profile::branches},
    {"fuel", &Profile::fuels},           {"indirect-jump", &Profile::indirectJumps},
    {"switch", &Profile::switches},      {"alloca-opening", &Profile::allocaOpenings},
    {"latch", &Profile::latches}};
constexpr std::pair<std::string_view, std::vector<Channel> Profile::*> kChannelKeys[] = {
    {"arguments", &Profile::arguments},
    {"results", &Profile::results},
    {"parameters", &Profile::parameters},
    {"returned", &Profile::returned}};
constexpr std::pair<std::string_view, std::int64_t Profile::*> kLimitKeys[] = {
    {"largest-object", &Profile::largestObject},
    {"largest-alignment", &Profile::largestAlignment},
    {"largest-alignment-with-alloca", &Profile::largestAlignmentWithAlloca}};

llvm::SmallVector<StringRef> words(StringRef text) {
  llvm::SmallVector<StringRef> all;
  llvm::SplitString(text, all);
  return all;
}

class Reader {
public:
  explicit Reader(Profile& profile) : profile_(profile) {}

  void readFile(const std::filesystem::path& path) {
    std::ifstream file(path);
    if (!file)
      throw ProfileError("cannot read '" + path.string() + "'");
    std::size_t number = 0;
    std::string joined;
    for (std::string line; std::getline(file, line);) {
      ++number;
      StringRef text = StringRef(line).split('#').first.trim();
      const bool continues = text.consume_back("\\");
      joined += text;
      if (continues || joined.empty())
        continue;
      const auto [head, value] = StringRef(joined).split(": ");
      try {
        if (head == "include")
          readFile(path.parent_path() / value.str());
        else
          readEntry(head.split(' ').first, head.split(' ').second, value.trim());
      } catch (const ProfileError& error) {
        throw ProfileError(path.string() + ":" + std::to_string(number) + ": " + error.what());
      }
      joined.clear();
    }
  }

private:
  void readEntry(StringRef key, StringRef qualifier, StringRef value) {
    if (key == "target")
      return makeTarget(words(value));
    if (!profile_.target)
      throw ProfileError("'target' must come first");
    const Description& description = profile_.description();
    for (const auto& [name, member] : kPatternKeys)
      if (std::string_view(key) == name)
        return addGroup(profile_.*member, parsePatterns(value, description, profile_.defaults), qualifier);
    for (const auto& [name, member] : kChannelKeys)
      if (std::string_view(key) == name)
        return (profile_.*member).push_back({parseClass(qualifier, description), registers(value)});
    for (const auto& [name, member] : kLimitKeys) {
      if (std::string_view(key) == name) {
        profile_.*member = parseNumber(value);
        return;
      }
    }

    if (key == "opcodes") {
      Group& group = profile_.operations.emplace_back();
      for (const StringRef glob : words(value))
        std::ranges::move(patternsOfOpcodes(glob, description, profile_.defaults), std::back_inserter(group));
    } else if (key == "source" || key == "sink") {
      (key == "source" ? profile_.sources : profile_.sinks)[parseClass(qualifier, description)] =
          parsePatterns(value, description, profile_.defaults);
    } else if (key == "classes") {
      for (const StringRef name : words(value))
        profile_.classes.push_back(parseClass(name, description));
    } else if (key == "avoid") {
      for (const PhysReg reg : registers(value))
        description.insertWithAliases(profile_.avoided, reg);
    } else if (key == "predicate") {
      for (const StringRef operand : llvm::split(value, ", "))
        profile_.defaults.predicate.push_back(operand.str());
    } else if (key == "optional-def") {
      profile_.defaults.optionalDef = parseRegister(value, description);
    } else if (key == "alloca-object") {
      profile_.allocaObject = parseNumber(value);
    } else if (key == "first-stack-argument") {
      profile_.firstStackArgument = parseNumber(value);
    } else {
      throw ProfileError("unknown key '" + key.str() + "'");
    }
  }

  /// A triple, and optionally a CPU and features.
  void makeTarget(llvm::SmallVector<StringRef> parts) {
    parts.resize(3);
    profile_.spec = {.triple = parts[0].str(), .cpu = parts[1].str(), .features = parts[2].str()};
    try {
      for (const Backend* backend : allBackends())
        if (backend->ownsTriple(profile_.spec.triple))
          profile_.target = backend->makeTarget(profile_.spec);
    } catch (const InputError& error) {
      throw ProfileError(error.message);
    }
    if (!profile_.target)
      throw ProfileError("there is no back end for '" + profile_.spec.triple + "'");
  }

  static void addGroup(Groups& groups, Group group, StringRef bytes) {
    for (Pattern& pattern : group)
      pattern.bytes = bytes.empty() ? 0 : parseNumber(bytes);
    groups.push_back(std::move(group));
  }

  std::vector<PhysReg> registers(StringRef list) const {
    std::vector<PhysReg> all;
    for (const StringRef name : words(list))
      all.push_back(parseRegister(name, profile_.description()));
    return all;
  }

  Profile& profile_;
};

} // namespace

Profile::Profile(const std::string& path) {
  Reader(*this).readFile(path);
  if (classes.empty() || operations.empty() || returns.empty() || jumps.empty() || branches.empty())
    throw ProfileError(path + ": a profile needs classes, operations, a return, a jump and a branch");
  if (parameters.empty())
    parameters = arguments;
  if (returned.empty())
    returned = results;
  if (parameters.size() != arguments.size() || returned.size() != results.size() ||
      fuels.empty() != latches.empty())
    throw ProfileError(path + ": 'parameters', 'returned' and 'latch' must match 'arguments', 'results' and "
                              "'fuel'");
}

} // namespace mcr::generate
