// Loads, stores and address computations at any distance from a base register.
#pragma once

#include "hexagon/Encoding.h"
#include "target/Emitter.h"

#include <array>

namespace mcr::hexagon {

struct Address {
  Address operator+(std::int64_t more) const { return {base, offset + more}; }

  Reg base;
  std::int64_t offset;
};

/// What becomes of an instruction when its frame index goes.
enum class Expansion : std::uint8_t { None, Address, ThroughInteger, Vector, VectorPair, VectorPredicate };

Expansion expansionOf(Opcode opcode);

/// The offsets that `instr`, once expanded, can add to the base at operand `at`.
Field reachOf(const Description& description, const Instr& instr, std::size_t at);

class StackAccess {
public:
  StackAccess(Emitter& emit, bool usesExtenders) : emit_(emit), usesExtenders_(usesExtenders) {}

  /// Emits what `instr` does, with `address` for the frame index at operand `at` and the offset after it.
  /// `alignment` is that of the address.
  void rewrite(Instr instr, std::size_t at, Address address, std::uint64_t alignment);

  Instr& load(Opcode opcode, Operand result, Address address);
  Instr& store(Opcode opcode, Address address, Operand value);

private:
  Instr& formAddress(Operand result, Address address);
  /// Base and offset operands for a field. If the offset does not fit, the address is first formed in
  /// `temporary`, or else in a scratch register.
  std::array<Operand, 2> reach(const Field& field, Address address, Reg temporary = {});
  void rewriteInPlace(Instr instr, std::size_t at, Address address);
  void accessThroughInteger(const Instr& pseudo, Address address);
  void accessVectors(const Instr& pseudo, Address address, bool isAligned);
  void accessVectorPair(const Instr& pseudo, Opcode opcode, Address address);
  void accessVectorPredicate(const Instr& pseudo, Opcode opcode, Address address);

  Emitter& emit_;
  const bool usesExtenders_;
};

} // namespace mcr::hexagon
