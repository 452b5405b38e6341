// Reads options in llc's spelling. This is the only part that sees CLI11, and it includes nothing of the
// core, because it is slow to compile.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mcr {

struct OptionSpec {
  std::string_view group;
  std::string_view name;  ///< Without dashes. After a name of one letter, a number may follow directly.
  std::string_view value; ///< What the help calls the value; empty for a flag.
  std::string_view help;
};

struct Arguments {
  /// The values of each option that was given, in order.
  std::map<std::string_view, std::vector<std::string>> options;
  std::vector<std::string> files;
  std::string unknownOption; ///< The first one, without dashes or value.
  std::string error;
  std::string help; ///< Set if it was asked for.
};

struct ProgramSpec {
  std::string_view name, summary, footer;
  std::span<const OptionSpec> options;
};

Arguments readArguments(const ProgramSpec& program, std::span<const char* const> words);

} // namespace mcr
