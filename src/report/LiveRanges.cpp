// An instruction that read `%v` and now reads a register needs `%v` to be there. Such needs flow backward: a
// move passes them to its source place, a copy of the input to its source value, and any other write meets
// them.
#include "report/LiveRanges.h"

#include "analysis/FlowGraph.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <utility>

namespace mcr::report {
namespace {

struct Need {
  auto operator<=>(const Need&) const = default;

  VReg value;
  Place place;
};

struct Move {
  Place to, from;
};

/// The needs at one point of a block, each with the last row that has it.
class Needs {
public:
  void add(Need need, RowId row) {
    if (byValue_.emplace(need, row).second)
      byPlace_.emplace(need.place, need.value);
  }
  void meet(Need need, RowId row) {
    const auto found = byValue_.find(need);
    if (found == byValue_.end())
      return;
    if (segments != nullptr)
      segments->push_back({need.value, need.place, row, found->second});
    byValue_.erase(found);
    byPlace_.erase({need.place, need.value});
  }
  std::vector<Need> meetAll(RowId row) {
    std::vector<Need> all;
    for (const auto& entry : byValue_)
      all.push_back(entry.first);
    for (const Need& need : all)
      meet(need, row);
    return all;
  }

  std::vector<Need> of(VReg value) const {
    std::vector<Need> found;
    for (auto at = byValue_.lower_bound({value, {}}); at != byValue_.end() && at->first.value == value; ++at)
      found.push_back(at->first);
    return found;
  }
  std::vector<Need> overlapping(Place place, const Description& description) const {
    std::vector<Need> found;
    for (auto at = place.isSlot ? byPlace_.lower_bound({place, VReg{}}) : byPlace_.begin();
         at != byPlace_.end() && (place.isSlot ? at->first == place : !at->first.isSlot); ++at)
      if (place.isSlot || description.overlap(at->first.reg(), place.reg()))
        found.push_back({at->second, at->first});
    return found;
  }

  std::vector<Segment>* segments = nullptr; ///< If set, receives each need that is met.

private:
  std::map<Need, RowId> byValue_;
  std::set<std::pair<Place, VReg>> byPlace_;
};

class Tracer {
public:
  Tracer(const Function& input, Function& allocated, const Target& target, const Listing& listing)
      : input_(input), fn_(allocated), target_(target), description_(target.description), listing_(listing),
        flow_(allocated), entries_(allocated.blocks.size()) {
    result_.subjects.resize(listing.rows().size());
  }

  LiveRanges run() {
    IdVector<BlockId, std::uint8_t> isStale(fn_.blocks.size(), 1);
    for (bool again = true; std::exchange(again, false);)
      for (const BlockId block : flow_.order() | std::views::reverse) {
        if (std::exchange(isStale[block], 0) == 0 || !walk(block))
          continue;
        again = true;
        for (const EdgeId edge : flow_.in(block))
          isStale[flow_[edge].from] = 1;
      }
    needs_.segments = &result_.segments;
    for (const BlockId block : fn_.layout)
      walk(block);
    return std::move(result_);
  }

private:
  /// True if more is needed on entry than was known.
  bool walk(BlockId block) {
    const std::span<const RowId> rows = listing_.rowsOf(block);
    for (const EdgeId edge : flow_.out(block))
      for (const Need& need : entries_[flow_[edge].to])
        needs_.add(need, rows.back());
    for (const RowId row : rows | std::views::reverse)
      stepBack(row);
    const std::vector<Need> entry = needs_.meetAll(rows.front());
    std::vector<Need> all;
    std::ranges::set_union(entry, entries_[block], std::back_inserter(all));
    entries_[block].swap(all);
    return entries_[block].size() != all.size();
  }

  void stepBack(RowId id) {
    row_ = id;
    const Row& row = listing_[id];
    const std::optional<CopyOperands> copy =
        row.before != nullptr ? target_.copyOperands(*row.before) : std::nullopt;
    const std::optional<Move> move = row.after != nullptr ? moveOf(*row.after) : std::nullopt;
    if (copy && (move || row.after == nullptr || row.after->opcode == op::KILL)) {
      passCopy((*row.before)[copy->to], (*row.before)[copy->from], move);
    } else if (row.after != nullptr) {
      const Instr* original = listing_.inputOf(*row.after);
      if (move && (original == nullptr || !mentionsValues(*original)))
        passMove(*move);
      else
        passInstr(original, *row.after);
    }
  }

  static bool mentionsValues(const Instr& instr) {
    return std::ranges::any_of(instr.operands(), &Operand::isVirtual);
  }

  bool isSpillSlot(FrameId object) const {
    return index(object) >= input_.frame.objects.size() &&
           fn_.frame.objects[object].kind == FrameObjectKind::SpillSlot;
  }

  std::optional<Move> moveOf(const Instr& instr) const {
    if (const std::optional<CopyOperands> copy = target_.copyOperands(instr))
      return Move{Place::of(instr[copy->to].phys()), Place::of(instr[copy->from].phys())};
    const std::optional<SlotAccess> access = target_.slotAccess(fn_, instr);
    if (!access || !isSpillSlot(access->slot.object))
      return std::nullopt;
    const Place slot = Place::of(access->slot.object), reg = Place::of(instr[access->valueOperand].phys());
    return access->isStore ? Move{slot, reg} : Move{reg, slot};
  }

  void note(VReg value, FrameId slot = FrameId::None) { result_.subjects[row_] = {value, slot}; }
  void note(VReg value, const Move& move) {
    const Place memory = move.to.isSlot ? move.to : move.from;
    note(value, memory.isSlot ? memory.slot() : FrameId::None);
  }

  void passMove(const Move& move) {
    for (const Need& need : needs_.overlapping(move.to, description_)) {
      note(need.value, move);
      Place source = move.from;
      if (!move.to.isSlot && !source.isSlot)
        for (const SubRegister& part : description_.subRegs(move.to.reg()))
          if (part.reg == need.place.reg() && description_.subReg(source.reg(), part.idx) != PhysReg::None)
            source = Place::of(description_.subReg(move.from.reg(), part.idx));
      needs_.meet(need, row_);
      needs_.add({need.value, source}, row_);
    }
  }

  /// `move` is what became of the copy, unless it has vanished.
  void passCopy(const Operand& to, const Operand& from, const std::optional<Move>& move) {
    const bool readsValue = from.isVirtual() && from.readsReg();
    std::vector<Place> places;
    if (to.isPhysical())
      places.push_back(Place::of(to.phys()));
    for (const Need& need : to.isVirtual() ? needs_.of(to.virt()) : std::vector<Need>()) {
      const PhysReg part =
          need.place.isSlot ? PhysReg::None : description_.subReg(need.place.reg(), to.sub());
      places.push_back(part == PhysReg::None ? need.place : Place::of(part));
      if (!to.readsReg())
        needs_.meet(need, row_);
    }
    if (move && !to.readsReg())
      passMove(*move);
    if (move && (readsValue || to.isVirtual()))
      note(readsValue && !move->to.isSlot ? from.virt() : (to.isVirtual() ? to : from).virt(), *move);
    if (readsValue && move)
      needs_.add({from.virt(), move->from}, row_);
    else if (readsValue)
      for (const Place place : places)
        needs_.add({from.virt(), place}, row_);
  }

  void meetAt(Place place) {
    for (const Need& need : needs_.overlapping(place, description_))
      needs_.meet(need, row_);
  }

  void passInstr(const Instr* original, const Instr& made) {
    for (const Operand& operand : made.operands())
      if (operand.isDef() && operand.isPhysical())
        meetAt(Place::of(operand.phys()));
    if (original == nullptr)
      return;
    if (made.has(InstrFlag::Rematerialized) && (*original)[0].isVirtual())
      note((*original)[0].virt());
    const std::optional<Unfolded> unfolded =
        made.has(InstrFlag::Folded) ? target_.unfoldTo(fn_, made, Reg(), original->opcode) : std::nullopt;
    if (made.has(InstrFlag::Folded) && !unfolded)
      return;
    if (unfolded && unfolded->slot && unfolded->stores)
      meetAt(Place::of(unfolded->slot->object));

    const Instr& form = unfolded ? unfolded->operation : made;
    const std::vector<const Operand*> partners = partnersIn(*original, made);
    for (std::size_t at = 0; at < std::min<std::size_t>(partners.size(), form.numOperands); ++at) {
      const Operand* old = partners[at];
      if (old == nullptr || !old->isVirtual())
        continue;
      if (unfolded && at < 32 && ((unfolded->operands >> at) & 1) != 0)
        useInMemory(*old, *unfolded);
      else if (old->readsReg() && form[at].isPhysical())
        needs_.add({old->virt(), Place::of(wholeOf(*old, form[at].phys()))}, row_);
    }
  }

  void useInMemory(const Operand& old, const Unfolded& unfolded) {
    const bool isSpilled = unfolded.slot && isSpillSlot(unfolded.slot->object);
    note(old.virt(), isSpilled ? unfolded.slot->object : FrameId::None);
    if (isSpilled && old.readsReg())
      needs_.add({old.virt(), Place::of(unfolded.slot->object)}, row_);
  }

  PhysReg wholeOf(const Operand& old, PhysReg part) const {
    if (old.sub() == SubRegIdx::None)
      return part;
    const PhysReg whole = description_.superReg(part, old.sub(), input_.vregs[old.virt()].regClass);
    return whole == PhysReg::None ? part : whole;
  }

  /// The operands of `original` in the order that `made` has them, with null for new ones.
  std::vector<const Operand*> partnersIn(const Instr& original, const Instr& made) const {
    std::vector<const Operand*> partners;
    std::vector<Variant> variants;
    if (made.has(InstrFlag::AnyVariant))
      target_.variants(original, variants);
    Opcode opcode = original.opcode;
    for (std::size_t at = 0; at < variants.size(); ++at) {
      if ((made.flags & InstrFlag::AnyVariant) != InstrFlag::variant(at))
        continue;
      opcode = variants[at].opcode;
      for (const std::uint8_t from : std::span(variants[at].from).first(variants[at].count))
        partners.push_back(from == Variant::kNew ? nullptr : &original[from]);
    }
    if (partners.empty())
      for (const Operand& operand : original.operands())
        partners.push_back(&operand);
    const OpcodeInfo& info = description_.info(opcode);
    if (made.has(InstrFlag::Commuted) && std::max(info.commuteFirst, info.commuteSecond) < partners.size())
      std::swap(partners[info.commuteFirst], partners[info.commuteSecond]);
    return partners;
  }

  const Function& input_;
  Function& fn_;
  const Target& target_;
  const Description& description_;
  const Listing& listing_;
  const FlowGraph flow_;
  IdVector<BlockId, std::vector<Need>> entries_;
  Needs needs_;
  RowId row_ = RowId::None;
  LiveRanges result_;
};

} // namespace

LiveRanges traceLiveRanges(const Function& input, Function& allocated, const Target& target,
                           const Listing& listing) {
  return Tracer(input, allocated, target, listing).run();
}

} // namespace mcr::report
