// A peephole pass over allocated code. Each instruction is compared with the few before it in its block:
//   - a read of a spill slot whose value is still in a register takes it from there;
//   - the only reader of a reload takes the memory operand itself;
//   - a spill store joins the instruction that computed its value, and that one's reload if it has one.
// Only spill slots and constant memory take part, as nothing unseen can write them. The pass relies on kill
// flags to tell that a register has no other reader.
#include "passes/fold/Fold.h"

#include "analysis/DebugNumbers.h"
#include "analysis/UnitLiveness.h"
#include "passes/fold/Premises.h"
#include "passes/fold/Window.h"
#include "target/OperandField.h"

#include <algorithm>

namespace mcr::fold {
namespace {

using Position = Window::Position;

/// A plain move between a whole allocatable register and a spill slot.
struct Transfer : SlotAccess {
  bool covers(SlotRef other, std::uint32_t size) const {
    return slot.object == other.object && slot.offset == other.offset && bytes == size;
  }

  PhysReg reg;
  bool kills;
};

class Folder {
public:
  Folder(Function& fn, const Target& target)
      : fn_(fn), target_(target), description_(target.description), reserved_(target.reservedRegisters(fn)),
        window_(description_), numbers_(fn), isPrivate_(fold::findPrivateSlots(fn, target)) {}

  void run() {
    for (const BlockId id : fn_.layout) {
      Block& block = fn_.blocks[id];
      changed_ = false;
      fold::dropFalseKills(fn_, block, description_, reserved_);
      for (std::size_t at = 0; at < block.instrs.size(); ++at) {
        const Instr& instr = block.instrs[at];
        const bool isBundled = instr.has(InstrFlag::Bundled) || endOfBundle(block.instrs, at) != at + 1;
        if (instr.isDebug() || isBundled)
          window_.append(instr);
        else
          visit(instr);
      }
      block.instrs = window_.finish();
      if (changed_ && fn_.tracksRegLiveness)
        deriveKills(fn_, block, target_, reserved_);
    }
  }

private:
  void visit(Instr instr) {
    const std::optional<Transfer> transfer = transferOf(instr);
    bool isDone = false;
    if (target_.isPredicated(instr)) {
      isDone = foldLoadInto(instr);
    } else if (!transfer) {
      isDone = unfoldFromRegister(instr) || foldLoadInto(instr);
    } else if (transfer->isStore) {
      removeOverwrittenStore(*transfer);
      isDone = transfer->kills && foldStore(instr, *transfer);
    } else {
      isDone = reloadFromRegister(instr, *transfer);
    }
    changed_ |= isDone;
    if (!isDone)
      window_.append(instr);
  }

  // Recognising

  bool isAllocatable(const Operand& operand) const {
    return operand.isPhysical() && !reserved_.contains(operand.phys());
  }

  /// An implicit operand may say that the instruction does more, such as clearing a wider register.
  bool hasImplicitValues(const Instr& instr) const {
    return std::ranges::any_of(instr.operands(), [&](const Operand& operand) {
      return operand.isImplicit() && isAllocatable(operand);
    });
  }

  std::optional<Transfer> transferOf(const Instr& instr) const {
    const std::optional<SlotAccess> access = target_.slotAccess(fn_, instr);
    if (!access || isPrivate_[access->slot.object] == 0 || hasImplicitValues(instr))
      return std::nullopt;
    const Operand& value = instr[access->valueOperand];
    if (!isAllocatable(value) || value.isUndef())
      return std::nullopt;
    return Transfer{*access, value.phys(), value.isKill()};
  }

  std::optional<CopyOperands> copyOf(const Instr& instr) const {
    const std::optional<CopyOperands> copy = target_.copyOperands(instr);
    if (!copy || description_.is(instr, OpcodeFlag::NeverFolded) || hasImplicitValues(instr) ||
        !isAllocatable(instr[copy->to]) || !isAllocatable(instr[copy->from]))
      return std::nullopt;
    return copy;
  }

  bool accepts(const Instr& instr, std::size_t at, PhysReg reg) const {
    const RegClassId regClass = description_.operandClass(instr.opcode, at);
    return regClass != RegClassId::None && description_.contains(regClass, reg);
  }

  SlotShape shapeOf(const Transfer& transfer) const {
    const MemOperand access =
        fn_.frameAccess(transfer.slot.object, transfer.bytes, transfer.slot.offset, true, false);
    return {transfer.bytes,
            static_cast<std::uint32_t>(std::min<std::uint64_t>(access.flags.alignment(), 1U << 12))};
  }

  /// The operands that read `reg`; none if one of them is implicit or names another part of the register.
  OperandMask readersOf(const Instr& instr, PhysReg reg) const {
    OperandMask operands = 0;
    for (std::size_t at = 0; at < instr.numOperands; ++at) {
      if (!instr[at].isUse() || !window_.overlaps(instr[at], reg))
        continue;
      if (instr[at].phys() != reg || instr[at].isImplicit() || at >= 8 * sizeof(OperandMask))
        return 0;
      operands |= 1U << at;
    }
    return operands;
  }

  bool overwrites(const Instr& instr, FrameId object) const {
    if (!Window::mentions(instr, object))
      return false;
    const std::optional<SlotAccess> access = target_.slotAccess(fn_, instr);
    return access ? access->isStore : description_.is(instr, OpcodeFlag::MayStore);
  }

  /// The last instruction before `from` that touches `reg` or the slot.
  std::optional<Position> lastTouch(Position from, PhysReg reg, FrameId object) const {
    return window_.findBefore(from, [&](const Instr& instr) {
      return window_.touches(instr, reg) || Window::mentions(instr, object);
    });
  }

  // Building

  /// A reload or a store with another register, in the place of a copy.
  std::optional<Instr> retargeted(const Instr& move, const Transfer& transfer, Operand value,
                                  const Instr& copy) {
    if (!accepts(move, transfer.valueOperand, value.phys()))
      return std::nullopt;
    Instr made = fn_.clone(move);
    made[transfer.valueOperand] = value;
    made.location = copy.location;
    return made;
  }

  Instr commuted(const Instr& instr) {
    const OpcodeInfo& info = description_.info(instr.opcode);
    Instr made = fn_.clone(instr);
    std::swap(made[info.commuteFirst], made[info.commuteSecond]);
    std::swap(made[info.commuteFirst].tiedTo, made[info.commuteSecond].tiedTo);
    made.flags ^= InstrFlag::Commuted;
    return made;
  }

  /// The operand that can trade places with the one in `operands`.
  std::optional<std::size_t> partnerOf(const Instr& instr, OperandMask operands) const {
    const OpcodeInfo& info = description_.info(instr.opcode);
    if (info.commuteFirst == info.commuteSecond || info.commuteSecond >= instr.numOperands)
      return std::nullopt;
    if (operands == 1U << info.commuteFirst)
      return info.commuteSecond;
    return operands == 1U << info.commuteSecond ? std::optional<std::size_t>(info.commuteFirst)
                                                : std::nullopt;
  }

  std::optional<Instr> withSlot(const Instr& instr, OperandMask operands, const Transfer& transfer) {
    const std::optional<FoldForm> form = target_.foldForm(fn_, instr, operands, shapeOf(transfer));
    if (!form)
      return std::nullopt;
    Instr made = target_.foldSlot(fn_, instr, operands, *form, transfer.slot);
    numbers_.follow(instr, made);
    return made;
  }

  std::optional<Instr> withLoad(const Instr& instr, OperandMask operands, const Instr& load) {
    if (const std::optional<Transfer> transfer = transferOf(load))
      return transfer->isStore ? std::nullopt : withSlot(instr, operands, *transfer);
    const std::optional<SlotShape> shape = target_.foldableLoad(fn_, load);
    if (!shape || hasImplicitValues(load) || !target_.isRematerializable(fn_, load))
      return std::nullopt;
    const std::optional<FoldForm> form = target_.foldForm(fn_, instr, operands, *shape);
    if (!form)
      return std::nullopt;
    Instr made = target_.foldLoad(fn_, instr, operands, *form, load);
    numbers_.follow(instr, made);
    return made;
  }

  // Values that are still in registers

  /// The last transfer of these bytes, if neither they nor its register have changed since.
  std::optional<std::pair<Position, Transfer>> findHolder(SlotRef slot, std::uint32_t bytes) {
    std::optional<Transfer> transfer;
    const std::optional<Position> at = window_.findBefore(window_.end(), [&](const Instr& instr) {
      transfer = transferOf(instr);
      return (transfer && transfer->covers(slot, bytes)) || overwrites(instr, slot.object);
    });
    if (!at || !transfer || !transfer->covers(slot, bytes))
      return std::nullopt;
    const std::optional<Position> written = window_.findBefore(
        window_.end(), [&](const Instr& instr) { return window_.writes(instr, transfer->reg); });
    return written && *written > *at ? std::nullopt : std::optional(std::pair(*at, *transfer));
  }

  bool reloadFromRegister(const Instr& reload, const Transfer& transfer) {
    const auto holder = findHolder(transfer.slot, transfer.bytes);
    if (!holder || !accepts(reload, transfer.valueOperand, holder->second.reg))
      return false;
    window_.extendLife(holder->first, holder->second.reg);
    if (holder->second.reg != transfer.reg) {
      std::array operands{reload[transfer.valueOperand], Operand::use(holder->second.reg)};
      window_.append(fn_.makeInstr(op::COPY, operands, reload.location));
    }
    return true;
  }

  bool unfoldFromRegister(const Instr& instr) {
    if (std::ranges::none_of(instr.operands(), &Operand::isFrame))
      return false;
    std::optional<Unfolded> parts = target_.unfold(fn_, instr, Reg());
    if (!parts || !parts->loads || !parts->slot || isPrivate_[parts->slot->object] == 0 ||
        target_.slotAccess(fn_, instr) ||
        std::ranges::any_of(fn_.memoryOf(instr),
                            [](const MemOperand& access) { return access.flags.isVolatile(); }))
      return false;
    const auto holder = findHolder(*parts->slot, parts->bytes);
    if (!holder || !description_.contains(parts->regClass, holder->second.reg))
      return false;
    const auto& [at, transfer] = *holder;
    const bool isEarlyClobbered = std::ranges::any_of(instr.operands(), [&](const Operand& operand) {
      return operand.has(RegFlag::EarlyClobber) && window_.overlaps(operand, transfer.reg);
    });
    // To update the value in its register, nothing else may need that register or the stored value.
    if (isEarlyClobbered ||
        (parts->stores && (!transfer.kills || window_.touches(instr, transfer.reg) ||
                           lastTouch(window_.end(), transfer.reg, transfer.slot.object) != at)))
      return false;

    for (OperandMask rest = parts->operands; rest != 0; rest &= rest - 1)
      parts->operation[std::countr_zero(rest)].setReg(transfer.reg);
    numbers_.follow(instr, parts->operation);
    Instr store = fn_.clone(window_[at]);
    window_.extendLife(at, transfer.reg);
    window_.append(parts->operation);
    if (parts->stores) {
      window_.remove(at);
      store.location = instr.location;
      store.origin = OriginId::None;
      window_.append(store);
    }
    return true;
  }

  // Loads

  bool foldLoadInto(const Instr& instr) {
    for (const Operand& operand : instr.operands()) {
      if (!operand.isUse() || operand.isUndef() || operand.isImplicit() || !isAllocatable(operand))
        continue;
      const PhysReg reg = operand.phys();
      const auto replaces = [&](const Operand& def) { return def.isDef() && def.sameValue(operand); };
      // A result that is written only under a condition may keep the loaded value.
      const bool isLast =
          std::ranges::any_of(instr.operands(), replaces) ? !target_.isPredicated(instr) : operand.isKill();
      if (operand.isTied() || !isLast)
        continue;
      const std::optional<Position> at = findLoadOf(reg);
      if (const std::optional<Instr> folded = at ? withLoadOf(instr, reg, window_[*at]) : std::nullopt) {
        window_.remove(*at);
        window_.forgetVariablesIn(*at, reg);
        window_.append(*folded);
        return true;
      }
    }
    return false;
  }

  /// The load that last touched `reg`, if what it read has not been overwritten.
  std::optional<Position> findLoadOf(PhysReg reg) {
    const std::optional<Position> at =
        window_.findBefore(window_.end(), [&](const Instr& instr) { return window_.touches(instr, reg); });
    if (!at)
      return std::nullopt;
    const Instr& load = window_[*at];
    const std::optional<Transfer> transfer = transferOf(load);
    if (!load[transfer ? transfer->valueOperand : 0].sameValue(Operand::use(reg)))
      return std::nullopt;
    if (!transfer)
      return at;
    const std::optional<Position> stored = window_.findBefore(
        window_.end(), [&](const Instr& instr) { return overwrites(instr, transfer->slot.object); });
    return transfer->isStore || (stored && *stored > *at) ? std::nullopt : at;
  }

  std::optional<Instr> withLoadOf(const Instr& instr, PhysReg reg, const Instr& load) {
    if (const std::optional<CopyOperands> copy = copyOf(instr)) {
      const std::optional<Transfer> transfer = transferOf(load);
      return transfer && instr[copy->from].phys() == reg ? retargeted(load, *transfer, instr[copy->to], instr)
                                                         : std::nullopt;
    }
    const OperandMask operands = readersOf(instr, reg);
    if (operands == 0)
      return std::nullopt;
    if (std::optional<Instr> folded = withLoad(instr, operands, load))
      return folded;
    const std::optional<std::size_t> partner = partnerOf(instr, operands);
    return partner && !instr[*partner].isTied() ? withLoad(commuted(instr), 1U << *partner, load)
                                                : std::nullopt;
  }

  // Stores

  void removeOverwrittenStore(const Transfer& store) {
    const std::optional<Position> at = window_.findBefore(
        window_.end(), [&](const Instr& instr) { return Window::mentions(instr, store.slot.object); });
    const std::optional<Transfer> earlier = at ? transferOf(window_[*at]) : std::nullopt;
    if (at && earlier && earlier->isStore && earlier->covers(store.slot, store.bytes)) {
      window_.remove(*at);
      changed_ = true;
    }
  }

  bool foldStore(const Instr& store, const Transfer& transfer) {
    const std::optional<Position> at = lastTouch(window_.end(), transfer.reg, transfer.slot.object);
    if (!at)
      return false;
    const Instr def = window_[*at];
    if (def.numOperands == 0 || !def[0].isDef() || def[0].reg() != transfer.reg ||
        target_.isPredicated(def) ||
        std::ranges::any_of(def.operands().subspan(1), [&](const Operand& operand) {
          return operand.isDef() && window_.overlaps(operand, transfer.reg);
        }))
      return false;
    if (def[0].isTied())
      return foldUpdate(*at, store, transfer);
    const std::optional<CopyOperands> copy = copyOf(def);
    const std::optional<Instr> folded =
        copy ? retargeted(store, transfer, def[copy->from], def) : withSlot(def, 1, transfer);
    if (!folded)
      return false;
    window_[*at] = *folded;
    window_.forgetVariablesIn(*at, transfer.reg);
    return true;
  }

  /// For a reload, an update of the register at `at`, and a store back to the same slot.
  bool foldUpdate(Position at, const Instr& store, const Transfer& transfer) {
    const Instr update = window_[at];
    const OperandMask source = readersOf(update, transfer.reg);
    const std::optional<Position> loadAt = lastTouch(at, transfer.reg, transfer.slot.object);
    const std::optional<Transfer> load = loadAt ? transferOf(window_[*loadAt]) : std::nullopt;
    if (!loadAt || !load || load->isStore || load->reg != transfer.reg ||
        !load->covers(transfer.slot, transfer.bytes) || !std::has_single_bit(source) ||
        std::countr_zero(source) != update[0].tiedTo)
      return false;
    if (const std::optional<Instr> folded = withSlot(update, 1 | source, transfer))
      window_[at] = *folded;
    else if (!updateOtherSource(at, source, store, transfer))
      return false;
    window_.remove(*loadAt);
    window_.forgetVariablesIn(*loadAt, transfer.reg);
    return true;
  }

  /// Where no form updates memory, a second source that dies can take the result instead.
  bool updateOtherSource(Position at, OperandMask source, const Instr& store, const Transfer& transfer) {
    const Instr update = window_[at];
    const std::optional<std::size_t> partner = partnerOf(update, source);
    if (!partner || !update[*partner].isKill() || !isAllocatable(update[*partner]))
      return false;
    const PhysReg other = update[*partner].phys();
    const std::optional<Instr> newStore = retargeted(store, transfer, Operand::kill(other), store);
    if (!newStore || window_.writes(update, other) || window_.isTouchedAfter(at, other))
      return false;
    Instr swapped = commuted(update);
    swapped[0].setReg(other);
    swapped[swapped[0].tiedTo].set(RegFlag::Last, false);
    const std::optional<Instr> folded = withSlot(swapped, 1U << *partner, transfer);
    if (!folded)
      return false;
    window_[at] = *folded;
    window_.append(*newStore);
    return true;
  }

  Function& fn_;
  const Target& target_;
  const Description& description_;
  RegSet reserved_;
  Window window_;
  DebugNumbers numbers_;
  IdVector<FrameId, std::uint8_t> isPrivate_;
  bool changed_ = false;
};

} // namespace
} // namespace mcr::fold

void mcr::foldMemoryOperands(Function& fn, const Target& target) { fold::Folder(fn, target).run(); }
