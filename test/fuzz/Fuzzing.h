// What the fuzz targets share. Inputs are plain MIR, so the lit tests serve as seeds.
#pragma once

#include "driver/Driver.h"
#include "targets/Backends.h"

#include <cstdio>
#include <cstdlib>

namespace mcr {

/// Takes the target from the RUN line, if the input has one.
inline Options optionsFor(std::string_view input) {
  const auto valueOf = [&](std::string_view option) {
    const std::size_t at = input.find(option);
    const std::string_view rest = at == std::string_view::npos ? "" : input.substr(at + option.size());
    return std::string(rest.substr(0, rest.find_first_of(" \n")));
  };
  return {.march = valueOf("-march="),
          .triple = valueOf("-mtriple="),
          .cpu = valueOf("-mcpu="),
          .features = valueOf("-mattr="),
          .jobs = 1};
}

[[noreturn]] inline void reportFinding(const std::string& input, const Diagnostic& diagnostic) {
  std::fputs(DiagnosticFormatter("input", input).format(diagnostic).c_str(), stderr);
  std::abort();
}

/// Aborts on an internal error. Output that cannot be read back is one.
inline void fuzzRewrite(const std::string& input, Options options) {
  try {
    TextConsumer output, again;
    if (const std::optional<Diagnostic> error = rewriteModule(input, options, allBackends(), output)) {
      DiagnosticFormatter("input", input).format(*error);
      if (error->kind == Diagnostic::Kind::InternalError)
        reportFinding(input, *error);
      return;
    }
    if (output.text.empty()) // A module without functions
      return;
    options.passes.only.emplace();
    if (const std::optional<Diagnostic> error = rewriteModule(output.text, options, allBackends(), again))
      reportFinding(output.text, *error);
  } catch (const UsageError&) {
    // The RUN line names no valid target.
  }
}

} // namespace mcr
