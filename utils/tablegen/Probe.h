// An empty function in one of LLVM's back ends, to ask questions about.
#pragma once

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace mcr::tablegen {

const llvm::Target& findLlvmTarget(const llvm::Triple& triple);

class Probe {
public:
  Probe(const std::string& triple, const std::string& cpu, const std::string& features);

  llvm::MachineFunction& function() const { return *function_; }
  const llvm::TargetSubtargetInfo& subtarget() const { return function_->getSubtarget(); }
  const llvm::TargetInstrInfo& instrs() const { return *subtarget().getInstrInfo(); }
  const llvm::TargetRegisterInfo& registers() const { return *subtarget().getRegisterInfo(); }

  /// Appends an instruction with a new virtual register in each register operand and 0 in the others.
  llvm::MachineInstr& sample(unsigned opcode);

private:
  llvm::LLVMContext context_;
  llvm::Module module_{"probe", context_};
  std::unique_ptr<llvm::TargetMachine> machine_;
  std::unique_ptr<llvm::MachineModuleInfo> moduleInfo_;
  llvm::MachineFunction* function_;
};

} // namespace mcr::tablegen
