#include "Arguments.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace mcr {
namespace {

std::string cli11Name(std::string_view name) { return (name.size() == 1 ? "-" : "--") + std::string(name); }

/// Shows options with one dash, as they are usually typed.
class HelpFormatter : public CLI::Formatter {
public:
  std::string make_option_name(const CLI::Option* option, bool) const override {
    return "-" + option->get_single_name();
  }
  std::string make_option_opts(const CLI::Option* option) const override {
    if (option->get_expected_min() == 0)
      return "";
    return (option->get_single_name().size() == 1 ? " " : "=") + option->get_option_text();
  }
  std::string make_positionals(const CLI::App*) const override { return ""; }
  std::string make_usage(const CLI::App*, std::string name) const override {
    return "Usage: " + name + " [options] [FILE|-]\n";
  }
};

/// CLI11 reads `-abc` as three flags, so each option is respelled as its name and, apart, its value.
std::vector<std::string> respell(std::span<const OptionSpec> specs, std::span<const char* const> words,
                                 Arguments& result) {
  std::vector<std::string> respelled;
  for (std::size_t at = 0; at < words.size() && result.error.empty(); ++at) {
    std::string_view word = words[at];
    if (word == "--") {
      result.files.insert(result.files.end(), words.begin() + at + 1, words.end());
      break;
    }
    if (word.size() < 2 || word[0] != '-') {
      result.files.emplace_back(word);
      continue;
    }
    word.remove_prefix(word.starts_with("--") ? 2 : 1);
    const bool numberFollows = word.size() > 1 && word[1] >= '0' && word[1] <= '9';
    const std::string_view name = word == "h" ? "help" : word.substr(0, numberFollows ? 1 : word.find('='));
    const std::string_view rest = word.substr(std::min(word.size(), name.size()));
    const auto spec =
        std::find_if(specs.begin(), specs.end(), [&](const OptionSpec& s) { return s.name == name; });
    respelled.push_back(cli11Name(name));
    if (spec == specs.end()) {
      result.unknownOption = word.substr(0, word.find('='));
      result.error = "unknown option '" + std::string(words[at]) + "'";
    } else if (spec->value.empty()) {
      if (!rest.empty())
        result.error = "-" + std::string(name) + " takes no value";
    } else if (!rest.empty()) {
      respelled.emplace_back(rest.substr(numberFollows ? 0 : 1));
    } else if (at + 1 < words.size()) {
      respelled.emplace_back(words[++at]);
    } else {
      result.error = "-" + std::string(name) + " needs a value: " + std::string(spec->value);
    }
  }
  return respelled;
}

} // namespace

Arguments readArguments(const ProgramSpec& program, std::span<const char* const> words) {
  Arguments result;
  std::vector<std::string> respelled = respell(program.options, words, result);
  if (!result.error.empty())
    return result;

  CLI::App app{std::string(program.summary), std::string(program.name)};
  app.set_help_flag();
  app.footer(std::string(program.footer));
  app.formatter(std::make_shared<HelpFormatter>())->get_formatter()->column_width(28);
  for (const OptionSpec& spec : program.options) {
    CLI::Option* option = app.add_option(cli11Name(spec.name), CLI::callback_t(), std::string(spec.help));
    option->group(std::string(spec.group))->option_text(std::string(spec.value));
    option->expected(spec.value.empty() ? 0 : 1)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }
  try {
    std::reverse(respelled.begin(), respelled.end());
    app.parse(respelled);
  } catch (const CLI::ParseError& error) {
    result.error = error.what();
  }
  for (const OptionSpec& spec : program.options)
    if (const CLI::Option* option = app.get_option(cli11Name(spec.name)); option->count() != 0)
      result.options[spec.name] = option->results();
  if (result.options.contains("help"))
    result.help = app.help();
  return result;
}

} // namespace mcr
