#pragma once

#include "ir/Error.h"
#include "text/Parser.h"
#include "text/Printer.h"
#include "x86/Tables.h"

#include <gtest/gtest.h>

namespace mcr {

/// A file's last function, with the text that it points into.
struct ReadFunction {
  explicit ReadFunction(std::string input)
      : text(std::move(input)), module(text),
        parsed(parseFunction(module, module.functions.back(), description, patterns)) {}

  const Instr& instr(std::uint32_t at) const { return fn.blocks[fn.entry()].instrs[at]; }
  std::string print() const {
    std::string out(module.preamble);
    printFunction(parsed, description, out);
    return out;
  }

  const Description& description = x86::mode::bits64;
  std::string text;
  Module module;
  LinePatterns patterns;
  ParsedFunction parsed;
  Function& fn = parsed.function;
};

/// A function of one block, whose lines must be indented.
inline std::string withBody(std::string_view instrs, std::string_view keys = {}) {
  return "name: f\n" + std::string(keys) + "body: |\n bb.0:\n  " + std::string(instrs) + "\n";
}

} // namespace mcr
