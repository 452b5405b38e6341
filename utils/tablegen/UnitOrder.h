#pragma once

#include "Model.h"

namespace mcr::tablegen {

/// Renumbers the units so that those of one register lie in one word of a `UnitSet`, wherever they can.
void packUnits(Model& model);

} // namespace mcr::tablegen
