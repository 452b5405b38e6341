// Where the locals lie. Short displacements reach only a little way from the base register, so that room goes
// to what gains most from it: the emergency slots, which must be reached without a temporary, and then the
// objects with most uses per byte. Under a stack protector, safety comes first: an array that overflows must
// hit the guard before any scalar or spill slot, so the largest objects lie right below it.
#include "ir/Error.h"
#include "target/FrameLowering.h"

#include <algorithm>

namespace mcr {
namespace {

/// Far above any real stack, and low enough that every offset can be read back.
constexpr std::uint64_t kLargestFrame = std::uint64_t{1} << 46;

bool takesRoom(const FrameObject& object) {
  return !object.isFixed && !object.isRemoved && object.kind != FrameObjectKind::VariableSized;
}

std::int64_t grow(std::int64_t depth, std::uint64_t size, std::uint64_t alignment, SourcePos where) {
  if (size > kLargestFrame || alignment > kLargestFrame || depth + size > kLargestFrame)
    refuse(where, "the frame is larger than 2^46 bytes");
  return alignUp(depth + static_cast<std::int64_t>(size), alignment);
}

/// The objects that llc has already laid out among themselves, as base registers reach across them.
struct LocalBlock {
  explicit LocalBlock(const Frame& frame) {
    for (const FrameObject& object : frame.objects) {
      if (!takesRoom(object) || !object.localOffset)
        continue;
      const std::uint64_t below = -static_cast<std::uint64_t>(*object.localOffset);
      if (below > kLargestFrame || below < object.size)
        refuse(object.where, "the object's 'local-offset' puts it outside the block of locals");
      size = std::max(size, below);
      alignment = std::max(alignment, object.alignment);
    }
  }

  std::int64_t place(Frame& frame, std::int64_t depth) const {
    const std::int64_t top = grow(depth, 0, alignment, SourcePos::Unknown);
    for (FrameObject& object : frame.objects)
      if (takesRoom(object) && object.localOffset)
        object.offset = *object.localOffset - top;
    return grow(top, size, 1, SourcePos::Unknown);
  }

  std::uint64_t size = 0, alignment = 1;
};

/// From the top of the frame down.
enum class Tier : std::uint8_t { Save, HighEmergency, Guard, Guarded, High, Block, Low, LowEmergency };

struct Placement {
  auto operator<=>(const Placement&) const = default;

  Tier tier;
  double rank;
  FrameId object; ///< None stands for the local block.
};

} // namespace

std::int64_t FrameLowering::estimateLocals() const {
  const LocalBlock block(fn.frame);
  std::int64_t bytes = grow(0, block.size + block.alignment - 1, 1, fn.where);
  for (const FrameObject& object : fn.frame.objects)
    if (takesRoom(object) && !object.localOffset)
      bytes = grow(grow(bytes, object.size, 1, object.where), object.alignment - 1, 1, object.where);
  return bytes;
}

std::int64_t FrameLowering::placeLocals(std::int64_t depth, const FrameUsage& usage, Base base) {
  Frame& frame = fn.frame;
  const bool isGuarded = frame.stackProtector != FrameId::None;
  const auto placement = [&](FrameId id) -> Placement {
    const FrameObject& object = frame.objects[id];
    const auto size = static_cast<double>(object.size);
    if (object.calleeSaved != PhysReg::None)
      return {Tier::Save, 0, id};
    if (std::ranges::count(emergencySlots, id) != 0)
      return {base == Base::Above ? Tier::HighEmergency : Tier::LowEmergency, 0, id};
    if (id == frame.stackProtector)
      return {Tier::Guard, 0, id};
    if (isGuarded && object.kind != FrameObjectKind::SpillSlot)
      return {Tier::Guarded, -size, id};
    const double density = index(id) < usage.weights.size() ? usage.weights[id] / std::max(size, 1.0) : 0;
    if (base == Base::Below)
      return {Tier::Low, density, id};
    return {isGuarded ? Tier::Low : Tier::High, -density, id};
  };

  std::vector<Placement> order;
  for (const FrameId id : frame.objects.ids()) {
    const FrameObject& object = frame.objects[id];
    if (!takesRoom(object))
      continue;
    if (!object.stackId.empty())
      refuse(object.where,
             "objects with the stack-id '" + std::string(object.stackId) + "' are not supported");
    if (!object.localOffset)
      order.push_back(placement(id));
  }
  if (order.empty() && std::ranges::none_of(frame.objects, takesRoom))
    return depth;
  order.push_back({Tier::Block, 0, FrameId::None});
  std::ranges::sort(order, std::less{});

  for (const Placement& next : order) {
    if (next.object == FrameId::None) {
      depth = LocalBlock(frame).place(frame, depth);
      continue;
    }
    FrameObject& object = frame.objects[next.object];
    depth = grow(depth, object.size, object.alignment, object.where);
    object.offset = -depth;
  }
  return depth;
}

} // namespace mcr
