// An instruction set and its calling convention, stated afresh: of a back end the interpreter takes only the
// names of opcodes and registers.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

namespace mcr::interpreter {

__extension__ using Bits = unsigned __int128;

class Machine;
using Operation = std::function<void(Machine&)>;
using Operations = std::map<std::string, Operation, std::less<>>;

/// Registers are listed as in `r1 r9-r15`.
struct Isa {
  std::string_view stackPointer;
  std::string_view preserved; ///< By every call.
  std::string_view restored;  ///< Calls overwrite them, yet a return needs them as they were on entry.
  std::string_view arguments, results;
  /// Registers that each activation has to itself, and the caller's names for the first of them.
  std::string_view window = {}, outputs = {};
  std::string_view setByUnwinder = {}; ///< A landing pad finds them as they were on entry.
  std::map<std::string_view, Bits> constants = {};

  /// The bytes above the stack pointer that a callee may write.
  std::uint64_t firstScratchByte = 0, endOfScratch = 0;
  bool mayReachBelowStackPointer = false;
  /// An address is the low half of a register, or else each of its four words.
  bool hasWordAddresses = false;

  /// A letter for the register's file, as `Machine::read` takes it.
  char (*fileOf)(std::string_view reg);
  /// Makes arbitrary bits a value of the class or, with no class, of the whole register.
  Bits (*valueOf)(Bits bits, char file, std::string_view regClass);
  Operations operations = {};
};

Isa alpha();
Isa cellSpu();
Isa ia64();

} // namespace mcr::interpreter
