#include "Program.h"

#include "Backends.h"
#include "ir/Error.h"
#include "text/Parser.h"

#include <llvm/ADT/StringExtras.h>

namespace mcr::interpreter {
namespace {

Isa isaOf(const Module& module) {
  const std::string_view architecture = module.triple.substr(0, module.triple.find('-'));
  if (architecture == "alpha")
    return alpha();
  if (architecture == "cellspu" || architecture == "spu")
    return cellSpu();
  if (architecture == "ia64")
    return ia64();
  refuse(module.tripleWhere, "the file's triple must be one of Alpha, CellSPU or IA-64");
}

} // namespace

Program::Program(std::string source) : text(std::move(source)), module(text), isa(isaOf(module)) {
  for (const Backend* backend : allBackends())
    if (backend->ownsTriple(module.triple))
      target_ = backend->makeTarget({.triple = std::string(module.triple)});
  if (!target_)
    refuse(module.tripleWhere, "there is no back end for the file's triple");
  LinePatterns patterns;
  for (const FunctionSource& function : module.functions)
    functions.emplace(function.name, parseFunction(module, function, description(), patterns));

  for (const Opcode opcode : IdRange<Opcode>(description().opcodes.size())) {
    const auto known = isa.operations.find(description().nameOf(opcode));
    operations.add(known == isa.operations.end() ? nullptr : &known->second);
  }
  stackPointer = registers(isa.stackPointer).front();
  preserved = registers(isa.preserved);
  restored = registers(isa.restored);
  arguments = registers(isa.arguments);
  results = registers(isa.results);
  window = registers(isa.window);
  outputs = registers(isa.outputs);
  setByUnwinder = registers(isa.setByUnwinder);
  for (const auto& [name, value] : isa.constants)
    constants[registers(name).front()] = value;
}

const Function* Program::find(std::string_view name) const {
  const auto found = functions.find(name);
  return found == functions.end() ? nullptr : &found->second.function;
}

std::vector<PhysReg> Program::registers(std::string_view list) const {
  std::vector<PhysReg> all;
  llvm::SmallVector<llvm::StringRef> ranges;
  llvm::SplitString(list, ranges);
  for (const llvm::StringRef range : ranges) {
    const auto [first, last] = range.split('-');
    if (last.empty()) {
      all.push_back(description().findRegister(first).value());
      continue;
    }
    const std::string prefix = first.take_while(llvm::isAlpha).str();
    const auto number = [&](llvm::StringRef name) { return std::stoi(name.substr(prefix.size()).str()); };
    for (int at = number(first); at <= number(last); ++at)
      all.push_back(description().findRegister(prefix + std::to_string(at)).value());
  }
  return all;
}

} // namespace mcr::interpreter
