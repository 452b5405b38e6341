#include "passes/fold/Fold.h"

namespace mcr {

void foldMemoryOperands(Function&, const Target&) {}

} // namespace mcr
