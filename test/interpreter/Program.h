// A MIR file for one of the interpreted targets, with its instruction set looked up by number.
#pragma once

#include "Isa.h"
#include "target/Target.h"
#include "text/Module.h"
#include "text/ParsedFunction.h"

namespace mcr::interpreter {

class Program {
public:
  /// Throws `InputError`.
  explicit Program(std::string text);

  const Description& description() const { return target_->description; }
  /// Null if there is none of that name.
  const Function* find(std::string_view name) const;

  const std::string text;
  const Module module;
  std::map<std::string_view, ParsedFunction> functions;

  Isa isa;
  IdVector<Opcode, const Operation*> operations;
  PhysReg stackPointer;
  std::vector<PhysReg> preserved, restored, arguments, results, window, outputs, setByUnwinder;
  std::map<PhysReg, Bits> constants;

private:
  std::vector<PhysReg> registers(std::string_view list) const;

  std::unique_ptr<Target> target_;
};

} // namespace mcr::interpreter
