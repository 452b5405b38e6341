// A function as the generator builds it. Whatever is not a register is already text.
#pragma once

#include "target/Description.h"

#include <string>

namespace mcr::generate {

struct Term : Operand {
  Term(Operand operand) : Operand(operand) {}
  explicit Term(std::string text) : Operand{.kind = OperandKind::Other}, text(std::move(text)) {}
  explicit Term(std::int64_t number) : Term(std::to_string(number)) {}

  std::string text;
};

struct Line {
  Opcode opcode;
  std::vector<Term> terms;
  std::string memory;
  const NamedMask* mask = nullptr;
};

struct DraftBlock {
  enum class Exit : std::uint8_t { Return, Jump, Branch, IndirectJump, Switch, AsmGoto, Invoke };

  Exit exit = Exit::Return;
  /// The first is always a later block; it is the one that a conditional exit does not name.
  std::vector<std::size_t> successors, predecessors;
  std::vector<std::uint32_t> weights; ///< Of the successors; may be empty.
  std::size_t dominator = 0;          ///< The immediate one, which is an earlier block.
  bool isLandingPad = false, isAsmGotoTarget = false, isAddressTaken = false;
  std::vector<PhysReg> liveIns;
  std::vector<Line> phis, lines;
};

struct DraftObject {
  std::int64_t size, alignment;
  std::optional<std::int64_t> fixedOffset;
};

/// How many registers of each of the profile's channels a function takes and returns.
struct Signature {
  std::string callee; ///< As a call names it.
  std::vector<std::size_t> arguments, results;
};

struct Draft {
  std::string name;
  bool isSsa = false, isInternal = false, hasVariableSizedObject = false;
  std::vector<std::string> attributes;
  Signature signature;
  RegSet reserved;
  std::vector<DraftObject> objects;
  IdVector<VReg, RegClassId> classes;
  std::vector<DraftBlock> blocks;
  std::vector<std::size_t> layout;
};

inline Term blockTerm(std::size_t block) { return Term("%bb." + std::to_string(block)); }

/// Derives the live-ins and the dead flags of physical registers, and the kill and dead flags of values that
/// stay within one block.
void markLiveness(Draft& draft, const Description& description);

/// The function's line in the embedded IR. `attributes` come in addition to its own.
std::string printDefinition(const Draft& draft, const std::string& attributes);
std::string printDocument(const Draft& draft, const Description& description);

} // namespace mcr::generate
