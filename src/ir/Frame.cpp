#include "ir/Frame.h"

#include <algorithm>

namespace mcr {

FrameId Frame::add(FrameObject object) {
  object.number = object.isFixed ? nextFixedNumber++ : nextNumber++;
  if (!object.isFixed)
    maxAlignment = std::max(maxAlignment, object.alignment);
  return objects.add(object);
}

FrameId Frame::addSpillSlot(std::uint64_t size, std::uint64_t alignment) {
  return add({.kind = FrameObjectKind::SpillSlot, .size = size, .alignment = alignment});
}

bool Frame::hasVariableSizedObjects() const {
  return std::ranges::any_of(
      objects, [](const FrameObject& object) { return object.kind == FrameObjectKind::VariableSized; });
}

} // namespace mcr
