#pragma once

#include "Model.h"

#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBufferRef.h>

namespace mcr::tablegen {

/// Describes one of LLVM's back ends. `recipe` is a target's `llvm.yaml`, which says what to ask LLVM about.
llvm::Expected<Model> readFromLlvm(llvm::MemoryBufferRef recipe);

/// The opcodes with which every description starts, such as `COPY`. They name no register class.
std::vector<OpcodeModel> readSharedOpcodes();

} // namespace mcr::tablegen
