#include "Machine.h"
#include "ir/Error.h"

#include <algorithm>
#include <fstream>
#include <iostream>
#include <list>
#include <sstream>

namespace mcr::interpreter {
namespace {

constexpr const char* kUsage = R"(usage: mcr-interpret BEFORE.mir [AFTER.mir...]
Runs the functions of each file, and requires them to behave as those of the first. With one file, prints what
they show.
)";
constexpr std::uint64_t kRuns = 3;

class File {
public:
  explicit File(const char* path) : path_(path) {
    std::ifstream stream(path);
    std::ostringstream text;
    text << stream.rdbuf();
    text_ = text.str();
    try {
      if (!stream)
        refuse(SourcePos::Unknown, "cannot read the file");
      program.emplace(text_);
    } catch (const InputError& error) {
      complain(error.where, error.message);
    }
  }

  /// None after a fault, which it reports.
  std::optional<std::vector<Observation>> run(std::string_view name, std::uint64_t seed) const {
    try {
      const Function* fn = program->find(name);
      if (fn == nullptr || fn->layout.empty())
        throw Fault{SourcePos::Unknown, "the function is missing"};
      return Machine(*program, seed).run(*fn);
    } catch (const Fault& fault) {
      complain(fault.where, "in function '" + std::string(name) + "': " + fault.message);
      return std::nullopt;
    }
  }

  std::string locate(SourcePos where) const {
    if (where == SourcePos::Unknown)
      return path_;
    return path_ + ":" + std::to_string(1 + std::count(text_.begin(), text_.begin() + index(where), '\n'));
  }
  void complain(SourcePos where, const std::string& message) const {
    std::cerr << locate(where) << ": error: " << message << '\n';
  }

  std::optional<Program> program;

private:
  std::string path_, text_;
};

std::string hex(Bits bits) {
  std::string digits;
  do
    digits.insert(digits.begin(), "0123456789abcdef"[static_cast<unsigned>(bits & 15)]);
  while ((bits >>= 4) != 0);
  return "0x" + digits;
}

bool agrees(const File& before, const std::vector<Observation>& expected, const File& after,
            std::string_view name, std::uint64_t seed) {
  const auto seen = after.run(name, seed);
  if (!seen)
    return false;
  const auto [wanted, found] =
      std::ranges::mismatch(expected, *seen, {}, &Observation::value, &Observation::value);
  if (wanted == expected.end() && found == seen->end())
    return true;
  after.complain(found == seen->end() ? SourcePos::Unknown : found->where,
                 "in function '" + std::string(name) + "': shows " +
                     (found == seen->end() ? "nothing more" : hex(found->value)) + " in place of " +
                     (wanted == expected.end() ? "nothing"
                                               : hex(wanted->value) + " at " + before.locate(wanted->where)));
  return false;
}

bool show(const File& file) {
  bool isSound = true;
  for (const FunctionSource& function : file.program->module.functions) {
    const auto observations = file.run(function.name, 0);
    isSound &= observations.has_value();
    for (const Observation& observation : observations.value_or(std::vector<Observation>{}))
      std::cout << function.name << ": " << hex(observation.value) << '\n';
  }
  return isSound;
}

bool compare(const File& before, std::span<char*> paths) {
  std::list<File> others(paths.begin(), paths.end());
  if (!std::ranges::all_of(others, [](const File& file) { return file.program.has_value(); }))
    return false;
  std::size_t failures = 0, observations = 0;
  for (const FunctionSource& function : before.program->module.functions) {
    bool isSound = true;
    for (std::uint64_t seed = 0; seed < kRuns && isSound; ++seed) {
      const auto expected = before.run(function.name, seed);
      isSound = expected && std::ranges::all_of(others, [&](const File& after) {
                  return agrees(before, *expected, after, function.name, seed);
                });
      observations += expected ? expected->size() : 0;
    }
    failures += isSound ? 0 : 1;
  }
  std::cout << before.program->module.functions.size() - failures << " functions agree on " << observations
            << " values, " << failures << " do not\n";
  return failures == 0;
}

} // namespace
} // namespace mcr::interpreter

int main(int argc, char** argv) {
  using namespace mcr::interpreter;
  if (argc < 2 || argv[1][0] == '-') {
    std::cerr << kUsage;
    return 2;
  }
  const File before(argv[1]);
  return before.program && (argc == 2 ? show(before) : compare(before, {argv + 2, argv + argc})) ? 0 : 1;
}
