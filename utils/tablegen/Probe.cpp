#include "Probe.h"

#include <llvm/CodeGen/MachineInstrBuilder.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

namespace mcr::tablegen {

const llvm::Target& findLlvmTarget(const llvm::Triple& triple) {
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllTargets();
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (target == nullptr)
    llvm::reportFatalUsageError(error.c_str());
  return *target;
}

Probe::Probe(const std::string& triple, const std::string& cpu, const std::string& features) {
  const llvm::Triple parsed(llvm::Triple::normalize(triple));
  machine_.reset(findLlvmTarget(parsed).createTargetMachine(parsed, cpu, features, {}, std::nullopt));
  module_.setTargetTriple(parsed);
  module_.setDataLayout(machine_->createDataLayout());
  llvm::Function* function =
      llvm::Function::Create(llvm::FunctionType::get(llvm::Type::getVoidTy(context_), false),
                             llvm::Function::ExternalLinkage, "probe", module_);

  moduleInfo_ = std::make_unique<llvm::MachineModuleInfo>(machine_.get());
  function_ = &moduleInfo_->getOrCreateMachineFunction(*function);
  function_->push_back(function_->CreateMachineBasicBlock());
}

llvm::MachineInstr& Probe::sample(unsigned opcode) {
  const llvm::MCInstrDesc& desc = instrs().get(opcode);
  const llvm::MachineInstrBuilder instr = llvm::BuildMI(&function_->front(), llvm::DebugLoc(), desc);
  for (unsigned at = 0; at < desc.getNumOperands(); ++at) {
    if (const llvm::TargetRegisterClass* regClass = instrs().getRegClass(desc, at))
      instr.addReg(function_->getRegInfo().createVirtualRegister(regClass),
                   llvm::getDefRegState(at < desc.getNumDefs()));
    else
      instr.addImm(0);
  }
  return *instr;
}

} // namespace mcr::tablegen
