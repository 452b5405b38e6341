#pragma once

#include "ir/Instr.h"

#include <llvm/ADT/SmallVector.h>

#include <string_view>
#include <vector>

namespace mcr {

struct Successor {
  static constexpr std::uint32_t kCertain = 1U << 31;
  static constexpr std::uint32_t kUnknown = 0xffffffff;

  BlockId block;
  std::uint32_t probability = kUnknown; ///< Out of `kCertain`.
};

struct LiveIn {
  PhysReg reg;
  LaneMask lanes = kAllLanes;
};

struct Block {
  std::uint32_t number = 0;    ///< The N of `bb.N`.
  std::string_view name;       ///< What follows `bb.N.`, as spelled.
  std::string_view attributes; ///< What stands between the label's parentheses, less `call-frame-size`.
  std::uint32_t callFrameSize = 0;
  SourcePos where = SourcePos::Unknown;
  bool isLandingPad = false;
  bool isAsmGotoTarget = false;
  bool isAddressTaken = false;
  /// Always complete: the parser infers them where the text has no list.
  llvm::SmallVector<Successor, 2> successors;
  std::vector<LiveIn> liveIns;
  std::vector<Instr> instrs;
};

} // namespace mcr
