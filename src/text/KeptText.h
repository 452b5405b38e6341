// What a function's document says that no pass looks at.
#pragma once

#include "ir/Ids.h"
#include "text/Yaml.h"

namespace mcr {

/// An entry of `callSites:` or `calledGlobals:`.
struct CallNote {
  /// Passes move a call and may replace it, but its position in the input stays with it.
  SourcePos call;
  std::vector<YamlNode> entries; ///< All but `bb` and `offset`.
};

/// An entry of `savePoint:` or `restorePoint:`.
struct SavePoint {
  BlockId block;
  std::vector<YamlNode> entries; ///< All but `point`.
};

struct KeptText {
  /// Entries that are printed as they came.
  std::vector<YamlNode> keys, frameKeys, targetKeys;
  std::span<const YamlNode> constants;
  std::string_view jumpTableKind;
  std::vector<CallNote> callSites, calledGlobals; ///< In the order of their calls.
  std::vector<SavePoint> savePoints, restorePoints;
  // The state of the input, which tells the printer what has happened since.
  bool hadVRegs = false;
  bool deniedNoVRegs = false;
  bool wasFrameLowered = false;
};

} // namespace mcr
