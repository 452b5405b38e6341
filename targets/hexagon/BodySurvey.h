#pragma once

#include "hexagon/Registers.h"
#include "ir/Function.h"

namespace mcr::hexagon {

/// What the instructions of an allocated function ask of its frame.
struct BodySurvey {
  BodySurvey(const Function& fn, const Description& description, bool usesExtenders);

  RegBits named = 0; ///< By an operand or a list of live-ins.
  /// An instruction other than a call or a return names r30, or writes r31.
  bool namesLinkage = false;
  bool hasIndirectCopy = false;
  bool mayNeedScratchInteger = false;
  bool needsScratchVector = false;
};

/// Whether it is a copy between predicate or control registers that only an integer register can carry.
bool isIndirectCopy(const Description& description, const Instr& instr);

} // namespace mcr::hexagon
