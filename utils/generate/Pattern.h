// Instruction sequences with holes, as profiles spell them. docs/generator.md has the syntax.
#pragma once

#include "target/Description.h"

#include <llvm/ADT/StringRef.h>

#include <stdexcept>
#include <string>

namespace mcr::generate {

struct ProfileError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// One operand of a pattern.
struct Hole {
  enum class Kind : std::uint8_t {
    Value,    ///< `_`: a value that the rest of the function may see.
    Private,  ///< `%name`: one that only this pattern sees.
    Fuel,     ///< `<fuel>`
    Physical, ///< `$name`
    Number,   ///< `<first..last/step>`
    Object,   ///< `<object>`
    Offset,   ///< `<offset last/step>`
    Block,    ///< `<block>`
    Table,    ///< `<table>`
    Callee,   ///< `<callee>`
    Text,
  };
  bool isVirtual() const { return kind <= Kind::Fuel; }

  Kind kind = Kind::Text;
  RegFlags flags = 0;
  std::uint8_t tiedTo = Operand::kNotTied; ///< On both ends.
  RegClassId regClass = RegClassId::None;
  PhysReg reg = PhysReg::None;
  std::int64_t first = 0, last = 0, step = 1;
  std::string text;
};

struct Step {
  /// `...`: any other instructions.
  bool isGap = false;
  Opcode opcode{};
  std::vector<Hole> holes;
};

struct Pattern {
  /// The hole for the last value that it gives to the function, if any.
  const Hole* result() const;
  std::int64_t largestOffset() const;

  std::vector<Step> steps;
  std::uint32_t bytes = 0; ///< What it accesses of its `<object>`.
};

/// What the description leaves unsaid about operands that a pattern omits.
struct Defaults {
  std::vector<std::string> predicate; ///< The operands that say "always".
  PhysReg optionalDef = PhysReg::None;
};

/// One pattern for each choice among `{a|b}` alternatives. Throws `ProfileError`.
std::vector<Pattern> parsePatterns(llvm::StringRef text, const Description& description,
                                   const Defaults& defaults);
/// One pattern for each opcode that matches the glob and works on registers and immediates alone.
std::vector<Pattern> patternsOfOpcodes(llvm::StringRef glob, const Description& description,
                                       const Defaults& defaults);

// These throw `ProfileError` too.
RegClassId parseClass(llvm::StringRef name, const Description& description);
PhysReg parseRegister(llvm::StringRef name, const Description& description);
std::int64_t parseNumber(llvm::StringRef text);

} // namespace mcr::generate
