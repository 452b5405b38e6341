// A function that needs no frame and few registers runs in its caller's window.
#pragma once

#include "target/Target.h"

namespace mcr::sparc {

/// Whether the allocated function calls nothing but at its end, has no locals, and names of the window only
/// the registers that carry arguments.
bool canShareWindow(const Function& fn, const RegSet& reserved);

/// Gives each incoming register the name that it has in the caller.
void useCallersNames(Function& fn);

} // namespace mcr::sparc
