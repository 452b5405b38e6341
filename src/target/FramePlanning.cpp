#include "target/FramePlanning.h"

#include "ir/Error.h"

namespace mcr {

void placeEmergencySlots(FrameLowering& frame, std::int64_t offset) {
  for (const FrameId slot : frame.emergencySlots) {
    FrameObject& object = frame.fn.frame.objects[slot];
    object.offset = offset;
    offset += static_cast<std::int64_t>(object.size);
  }
}

void requireFrameUnder2GiB(const Function& fn, std::int64_t depth) {
  if (!fitsSigned(depth, 32))
    refuse(fn.where, "the frame does not fit in 2 GiB");
}

} // namespace mcr
