#pragma once

#include "Model.h"

#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBufferRef.h>

namespace mcr::tablegen {

/// Describes a target that LLVM does not have. `text` is its `description.yaml`; see docs/descriptions.md.
llvm::Expected<Model> readFromYaml(llvm::MemoryBufferRef text);

} // namespace mcr::tablegen
