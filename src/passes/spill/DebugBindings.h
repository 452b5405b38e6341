// Which source variables are tied to which values, from one `DBG_VALUE` to where that stops being true.
#pragma once

#include "passes/spill/Problem.h"

namespace mcr::spill {

enum class BindingId : std::uint32_t { None = 0xffffffff };

/// Some bits of a source variable. Inlined instances of one variable are not told apart.
struct Subject {
  bool overlaps(const Subject& other) const {
    return variable == other.variable && firstBit < other.endBit && other.firstBit < endBit;
  }

  std::uint32_t variable = 0;
  std::uint64_t firstBit = 0, endBit = 0;
};

/// A debug instruction that describes a variable by live values.
struct Binding {
  Instr instr;
  Subject subject;
};

/// One thing that starts or ends bindings.
struct DebugEvent {
  Step step;
  /// A debug instruction before the step; otherwise the step's own doing.
  bool precedesStep;
  /// Set if this value is overwritten or read for the last time. If not, `subject` gets a new description.
  VReg value;
  Subject subject;
  BindingId starts;
};

class DebugBindings {
public:
  /// Also takes from the function's debug instructions the values that are not live there.
  explicit DebugBindings(const Problem& problem);

  const Binding& operator[](BindingId binding) const { return bindings_[binding]; }
  std::size_t size() const { return bindings_.size(); }
  /// One for each instruction that `describesVariable`, and one for each end of a bound value, in order.
  std::span<const DebugEvent> eventsIn(BlockId block) const { return events_[block]; }
  /// The bindings that hold on every path into the block.
  std::span<const BindingId> onEntry(BlockId block) const { return entries_[block]; }
  /// Brings `active` past the event, and appends what that ends to `ended`.
  void apply(const DebugEvent& event, std::vector<BindingId>& active, std::vector<BindingId>& ended) const;

private:
  class Scanner;
  void propagate(const Problem& problem);
  bool isLiveInto(const Problem& problem, BlockId block, BindingId binding) const;

  IdVector<BindingId, Binding> bindings_;
  Buckets<BlockId, DebugEvent> events_;
  IdVector<BlockId, std::vector<BindingId>> entries_;
};

} // namespace mcr::spill
