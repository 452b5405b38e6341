// A function's stack objects and what is known about its frame.
#pragma once

#include "ir/Location.h"

#include <optional>
#include <string_view>

namespace mcr {

enum class FrameObjectKind : std::uint8_t { Default, SpillSlot, VariableSized };

struct FrameObject {
  FrameObjectKind kind = FrameObjectKind::Default;
  bool isFixed = false;
  bool isImmutable = false;
  bool isAliased = false;
  /// No longer used: gets no room and is not printed.
  bool isRemoved = false;
  bool calleeSavedRestored = true;
  PhysReg calleeSaved = PhysReg::None;
  std::uint32_t number = 0; ///< The N of `%stack.N` or `%fixed-stack.N`.
  std::int64_t offset = 0;
  std::uint64_t size = 0;
  std::uint64_t alignment = 1;
  std::optional<std::int64_t> localOffset;
  SourcePos where = SourcePos::Unknown;
  std::string_view name;
  std::string_view stackId; ///< Empty for `default`.
  std::string_view debugVariable, debugExpression, debugLocation;
};

struct Frame {
  /// Numbers the object after the others of its sort.
  FrameId add(FrameObject object);
  FrameId addSpillSlot(std::uint64_t size, std::uint64_t alignment);
  bool hasVariableSizedObjects() const;

  IdVector<FrameId, FrameObject> objects;
  std::uint32_t nextNumber = 0, nextFixedNumber = 0;
  FrameId stackProtector = FrameId::None;

  std::uint64_t stackSize = 0;
  std::int64_t offsetAdjustment = 0;
  std::uint64_t maxAlignment = 1;
  std::optional<std::uint32_t> maxCallFrameSize;
  std::int64_t localFrameSize = 0;
  bool isFrameAddressTaken = false;
  bool isReturnAddressTaken = false;
  bool hasStackMap = false;
  bool hasPatchPoint = false;
  bool adjustsStack = false;
  bool hasCalls = false;
  bool hasOpaqueSPAdjustment = false;
  bool hasVAStart = false;
  bool hasMustTailInVarArgFunc = false;
  bool hasTailCall = false;
  /// Set once the frame is lowered.
  bool isCalleeSavedInfoValid = false;
};

} // namespace mcr
