// Where an instruction came from.
#pragma once

#include "ir/Ids.h"

namespace mcr {

/// A byte offset into the input text.
enum class SourcePos : std::uint32_t { Unknown = 0xffffffff };

/// There is no default: whoever makes an instruction says where it belongs, or says `unknown()`.
struct Location {
  constexpr Location(SourcePos source, TextId debug) : source(source), debug(debug) {}
  static constexpr Location unknown() { return {SourcePos::Unknown, TextId::None}; }
  /// For spill code and the like: errors still point here, but the line table does not.
  constexpr Location withoutDebug() const { return {source, TextId::None}; }

  SourcePos source;
  TextId debug; ///< What follows `debug-location`.
};

} // namespace mcr
