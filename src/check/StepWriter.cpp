#include "check/StepWriter.h"

#include <algorithm>

namespace mcr::check {
namespace {

constexpr std::uint32_t kAllBits = 0xffff;
constexpr std::size_t kNoOperand = ~std::size_t{0};
const Piece kNothing = Piece::whole(kLost, 0, 1U << 15);

bool composes(Opcode opcode) {
  return opcode == op::REG_SEQUENCE || opcode == op::INSERT_SUBREG || opcode == op::EXTRACT_SUBREG ||
         opcode == op::SUBREG_TO_REG;
}

bool readsVirtual(const Operand& operand) { return operand.isVirtual() && operand.readsReg(); }

/// Visits the stretches at which both pieces have bits, below `limit`.
template <class Visit>
void zip(const Piece& first, const Piece& second, std::uint32_t limit, Visit visit) {
  if ((first.count | second.count | first.only.position | second.only.position) == 0) {
    const Segment &a = first.only, &b = second.only;
    if (const auto bits =
            static_cast<std::uint16_t>(std::min<std::uint32_t>(std::min(a.bits, b.bits), limit)))
      visit(bits, std::array{a.offset, b.offset}, std::array{a.place, b.place});
    return;
  }
  first.forEach([&](const Segment& a) {
    second.forEach([&](const Segment& b) {
      const std::uint32_t from = std::max(a.position, b.position);
      const std::uint32_t to =
          std::min<std::uint32_t>(std::min(a.position + a.bits, b.position + b.bits), limit);
      if (from < to)
        visit(static_cast<std::uint16_t>(to - from),
              std::array{static_cast<std::uint16_t>(a.offset + from - a.position),
                         static_cast<std::uint16_t>(b.offset + from - b.position)},
              std::array{a.place, b.place});
    });
  });
}

} // namespace

StepWriter::StepWriter(const Comparison& comparison, const BlockMatch& blocks, Places& places,
                       StepGraph& graph, bool isAllocated)
    : c_(comparison), places_(places), match_(comparison, blocks, places, isAllocated), steps_(graph.steps),
      roles_(c_.originals.size()) {
  steps_.reserve(c_.originals.size() * 3);
  bool nextIsBundled = false;
  for (std::size_t origin = c_.originals.size(); --origin > 0;) {
    const Instr& original = *c_.originals[origin];
    const bool isBundled = original.has(InstrFlag::Bundled);
    if (original.isDebug() || (original.opcode == op::BUNDLE && nextIsBundled))
      roles_[origin] = Role::Ignored;
    else
      roles_[origin] = isBundled || nextIsBundled ? Role::Anchor : classify(original);
    nextIsBundled = isBundled;
  }
}

Role StepWriter::classify(const Instr& original) {
  if (original.opcode == op::PHI)
    return Role::Phi;
  if (original.opcode == op::KILL || original.opcode == op::IMPLICIT_DEF)
    return Role::Move;
  if (places_.inputHasSlots() && places_.namesFollowedSlot(original))
    return c_.target.slotAccess(c_.before, original) ? Role::Move : Role::Anchor;
  if (original.numOperands == 0 || !original[0].isDef() || original[0].reg().isNone() ||
      (original[0].isPhysical() && c_.reserved.contains(original[0].phys())))
    return Role::Anchor;
  if (original.isCopy() || composes(original.opcode) || isPlainMove(original))
    return Role::Move;
  return isConstant(original) ? Role::Constant : Role::Anchor;
}

// A target's move into the low part of a register may also clear the rest, which a copy does not.
bool StepWriter::isPlainMove(const Instr& original) const {
  if (!c_.target.moveOperands(original) || c_.description.is(original, OpcodeFlag::Terminator) ||
      std::ranges::any_of(original.operands().subspan(1), &Operand::isDef))
    return false;
  const Piece result = places_.of(Before, original[0]);
  return original[0].isPhysical() || result.count != 0 || result.only.bits == result.width;
}

// What is computed from a register with one definition counts as a constant where the rewrite treats it as
// one.
bool StepWriter::isConstant(const Instr& original) {
  if (!c_.target.isRematerializable(c_.before, original))
    return false;
  const std::span<const Operand> sources = original.operands().subspan(1);
  if (std::ranges::none_of(sources, readsVirtual))
    return true;
  if (appearances_.empty())
    countAppearances();
  if (appearances_[index(original.origin)] != Appearance::Repeated)
    return appearances_[index(original.origin)] == Appearance::Never;
  if (definitions_.empty())
    countDefinitions();
  return std::ranges::all_of(sources, [&](const Operand& source) {
    return !readsVirtual(source) || definitions_[source.virt()] == 1;
  });
}

void StepWriter::countAppearances() {
  appearances_.resize(c_.originals.size());
  for (const BlockId block : c_.after.layout)
    for (const Instr& made : c_.after.blocks[block].instrs)
      if (c_.originOf(made) != nullptr) {
        Appearance& seen = appearances_[index(made.origin)];
        seen =
            std::max(seen, made.has(InstrFlag::Rematerialized) ? Appearance::Repeated : Appearance::InPlace);
      }
}

void StepWriter::countDefinitions() {
  definitions_.resize(c_.before.vregs.size());
  for (const Instr* original : std::span(c_.originals).subspan(1))
    for (const Operand& operand : original->operands())
      if (operand.isDef() && operand.isVirtual() && !operand.isImplicit())
        ++definitions_[operand.virt()];
}

/// `view` repeats `original`, which reads virtual registers. It must find the values that they have here.
void StepWriter::writeRecomputation(const View& view, const Instr& original) {
  const Instr& made = *view.real;
  if (view.inMemory != 0 || made.opcode != original.opcode || made.numOperands < original.numOperands)
    c_.fail(made, "does not give the value of " + c_.nameOf(original));
  writeConstant(After, view, original);
  for (std::size_t at = 1; at < original.numOperands; ++at) {
    if (readsVirtual(original[at]) && namesRegister(made[at]))
      read(places_.readBy(Before, original[at]), source(After, view, at), made, steps_);
    else if (!original[at].isImplicit() && !original[at].isUndef() && !c_.sameOperand(original[at], made[at]))
      c_.fail(made, "does not give the value of " + c_.nameOf(original));
  }
}

void StepWriter::writeOriginal(const Instr& original) {
  if (roleOf(original) == Role::Constant)
    writeConstant(Before, View(original), original);
  else if (roleOf(original) == Role::Move && !writeMove(Before, original))
    writeSlotAccess(Before, original);
}

void StepWriter::writeMade(const Instr& made) {
  match_.checkRegisters(made);
  const Instr* original = c_.originOf(made);
  // The input may itself reload a reserved register.
  const auto didAlready = [&](const Operand& result) {
    return original != nullptr && original->opcode == made.opcode && !made.has(InstrFlag::Claims) &&
           (*original)[0].sameValue(result);
  };
  if (made.opcode != op::KILL && made.opcode != op::IMPLICIT_DEF)
    for (const Operand& operand : made.operands())
      if (operand.isDef() && !operand.isImplicit() && operand.isPhysical() &&
          c_.reserved.contains(operand.phys()) && !didAlready(operand))
        c_.fail(made, "writes " + c_.nameOf(operand.phys()) + ", which is reserved");
  if (writeMove(After, made) || writeSlotAccess(After, made))
    return;
  if (original == nullptr || roleOf(*original) == Role::Ignored || roleOf(*original) == Role::Phi)
    c_.fail(made, "is neither a copy, a spill nor a reload, and stands for nothing in the input");

  const bool isFolded = made.has(InstrFlag::Folded) || places_.namesFollowedSlot(made);
  const View view = isFolded ? match_.unfold(made, original->opcode) : View(made);
  if (roleOf(*original) == Role::Constant &&
      std::ranges::any_of(original->operands().subspan(1), readsVirtual)) {
    writeRecomputation(view, *original);
  } else if (roleOf(*original) == Role::Constant) {
    const std::optional<Instr> other =
        view.form.opcode == original->opcode ? std::nullopt : c_.target.withoutClobbers(c_.after, *original);
    if (!places_.computeTheSame(view.form, other ? *other : *original))
      c_.fail(made, "does not give the value of " + c_.nameOf(*original));
    writeConstant(After, view, *original);
  } else if (const auto copied = c_.target.copyOperands(view.form)) {
    move(After, target(After, view, copied->to), source(After, view, copied->from), made);
    loseOtherResults(After, made, view.isInMemory(copied->to) ? kNoOperand : copied->to);
  } else {
    c_.fail(made, "does not do the work of " + c_.nameOf(*original));
  }
}

bool StepWriter::writeMove(Side side, const Instr& instr) {
  std::size_t written = 0;
  if (instr.opcode == op::IMPLICIT_DEF) {
    written = kNoOperand;
  } else if (instr.opcode == op::KILL) {
    if (instr.numOperands == 0 || !instr[0].isVirtual() || !instr[0].isDef()) {
      writePhysicalKill(side, instr);
      return true;
    }
    if (instr.numOperands > 1 && instr[1].isUse())
      copy(side, places_.of(side, instr[0]), instr[1], instr);
    else
      written = kNoOperand;
  } else if (composes(instr.opcode)) {
    writeComposition(side, instr);
  } else if (const auto copied = c_.target.copyOperands(instr)) {
    written = copied->to;
    copy(side, places_.of(side, instr[written]), instr[copied->from], instr);
  } else {
    return false;
  }
  loseOtherResults(side, instr, written);
  return true;
}

// It emits no code, so registers keep what they hold. The input no longer cares for what it defines unread.
void StepWriter::writePhysicalKill(Side side, const Instr& kill) {
  if (side == After)
    return;
  for (const Operand& operand : kill.operands())
    if (operand.isPhysical() && operand.readsReg())
      move(side, places_.of(side, operand), places_.of(side, operand), kill);
  loseOtherResults(side, kill, kNoOperand);
}

bool StepWriter::writeSlotAccess(Side side, const Instr& instr) {
  const auto access = c_.target.slotAccess(side == Before ? c_.before : c_.after, instr);
  if (!access || (instr.origin != OriginId::None && !places_.isFollowed(access->slot.object)))
    return false;
  const Piece slot = places_.ofSlot(instr, access->slot, access->bytes);
  const Operand& value = instr[access->valueOperand];
  if (access->isStore)
    copy(side, slot, value, instr);
  else
    move(side, places_.of(side, value), slot, instr);
  loseOtherResults(side, instr, access->isStore ? kNoOperand : access->valueOperand);
  return true;
}

Piece StepWriter::partOf(Side side, const Operand& whole, const Operand& idx) {
  const auto part = static_cast<SubRegIdx>(idx.payload);
  if (whole.isVirtual())
    return places_.ofVirtual(side, whole.virt(), c_.description.compose(whole.sub(), part));
  const PhysReg reg = c_.description.subReg(whole.phys(), part);
  return reg == PhysReg::None ? kNothing : places_.layout.of(reg);
}

// Of parallel moves to the same bits, the first wins.
void StepWriter::writeComposition(Side side, const Instr& instr) {
  const Piece whole = places_.of(side, instr[0]);
  if (instr.opcode == op::EXTRACT_SUBREG) {
    move(side, whole, instr[1].readsReg() ? partOf(side, instr[1], instr[2]) : kNothing, instr);
    return;
  }
  for (std::size_t at = instr.opcode == op::REG_SEQUENCE ? 1 : 2;
       at + 1 < instr.numOperands && !instr[at].isImplicit(); at += 2)
    if (const Piece part = partOf(side, instr[0], instr[at + 1]); part.only.place != kLost)
      copy(side, part, instr[at], instr);
  if (instr.opcode == op::INSERT_SUBREG)
    copy(side, whole, instr[1], instr);
  else
    lose(side, whole, instr);
}

void StepWriter::writeConstant(Side side, const View& view, const Instr& original) {
  const Instr& real = *view.real;
  zip(target(side, view, 0), places_.resultOf(original), kAllBits, [&](auto bits, auto offsets, auto places) {
    steps_.push_back({Step::Kind::ParallelMove, side, bits, offsets, places, &real});
  });
  for (const PhysReg reg : c_.description.implicitDefs(real.opcode))
    lose(side, places_.layout.of(reg), real);
  loseOtherResults(side, real, view.isInMemory(0) ? kNoOperand : 0);
}

void StepWriter::writePhiInput(const Instr& phi, std::size_t at) {
  copy(Before, places_.of(Before, phi[0]), phi[at], phi);
}

void StepWriter::writeArrival(PhysReg reg) {
  const Piece piece = places_.layout.of(reg);
  define(piece, piece, nullptr);
}

void StepWriter::writeAnchor(const Instr& original, const Instr& made) {
  if (made.opcode != original.opcode && writeFoldedCopy(original, made))
    return;
  if (match_.isPlainlySame(original, made)) {
    writeInPlace(original, made);
    return;
  }
  match_.compare(original, made);
  writeResults();
  writeSources();
}

[[gnu::flatten]] void StepWriter::writeInPlace(const Instr& original, const Instr& made) {
  bool hasMask = false;
  for (std::size_t at = 0; at < original.numOperands; ++at) {
    const Operand& old = original[at];
    hasMask |= old.isMask();
    if (!namesRegister(old))
      continue;
    if (old.isDef())
      define(places_.of(Before, old), places_.layout.of(made[at].phys()), &made);
    else if (old.isVirtual() || !c_.reserved.contains(old.phys()))
      read(places_.readBy(Before, old), places_.readBy(After, made[at]), made, bundleReads_);
  }
  for (const Operand& old : original.operands().first(hasMask ? original.numOperands : 0))
    if (old.isMask())
      steps_.push_back({Step::Kind::Call, Before, 0, {}, {index(old.mask()), 0}, &made});
}

// A copy that must stay may still become a load or a store.
bool StepWriter::writeFoldedCopy(const Instr& original, const Instr& made) {
  const auto copied = c_.target.copyOperands(original);
  const auto access = copied ? c_.target.slotAccess(c_.after, made) : std::nullopt;
  if (!access || !places_.isFollowed(access->slot.object))
    return false;
  match_.checkRegisters(made);
  const Operand &to = original[copied->to], &from = original[copied->from];
  const Operand& value = made[access->valueOperand];
  if (to.isPhysical() && c_.reserved.contains(to.phys()) && (access->isStore || value.reg() != to.reg()))
    c_.fail(made, "no longer writes " + c_.nameOf(to.phys()));
  const Piece slot = places_.ofSlot(made, access->slot, access->bytes);
  define(places_.of(Before, to), access->isStore ? slot : places_.of(After, value), &made);
  loseOtherResults(Before, original, copied->to);
  if (from.readsReg())
    read(places_.readBy(Before, from), access->isStore ? places_.readBy(After, value) : slot, made,
         bundleReads_);
  return true;
}

void StepWriter::writeResults() {
  const View &was = *match_.was, &is = *match_.is;
  bool hasPart = false;
  for (std::size_t at = 0; at < was.form.numOperands; ++at) {
    const Operand& old = was.form[at];
    if (!old.isDef() || old.reg().isNone())
      continue;
    const std::uint32_t partner = match_.partners[at];
    define(target(Before, was, at), partner == InstrMatch::kDropped ? kNothing : target(After, is, partner),
           is.real);
    hasPart |= old.isVirtual();
  }
  if (hasPart) {
    for (const Side side : {Before, After}) {
      const View& view = side == Before ? was : is;
      for (const Operand& operand : view.form.operands())
        if (operand.isDef())
          loseUnwrittenLanes(side, *view.real, operand);
      endMoves();
    }
  }
  for (const std::uint32_t at : match_.added)
    if (is.form[at].isDef())
      loseUnlessRead(After, is.form, is.form[at], *is.real);
  endMoves();
}

void StepWriter::writeSources() {
  const View &was = *match_.was, &is = *match_.is;
  for (std::size_t at = 0; at < was.form.numOperands; ++at) {
    const Operand& old = was.form[at];
    if (old.isMask())
      steps_.push_back({Step::Kind::Call, Before, 0, {}, {index(old.mask()), 0}, is.real});
    const std::uint32_t partner = match_.partners[at];
    if (!namesRegister(old) || old.has(RegFlag::Def | RegFlag::Undef) || partner == InstrMatch::kDropped)
      continue;
    // Nothing but anchors writes a reserved register.
    if (old.isPhysical() && !was.isInMemory(at) && c_.reserved.contains(old.phys()))
      continue;
    read(source(Before, was, at), source(After, is, partner), *is.real,
         old.has(RegFlag::Internal) ? steps_ : bundleReads_);
  }
}

void StepWriter::endBundle() {
  for (const Step& step : bundleReads_)
    steps_.push_back(step);
  bundleReads_.clear();
}

inline Piece StepWriter::target(Side side, const View& view, std::size_t at) {
  return view.isInMemory(at) ? view.memory : places_.of(side, view.form[at]);
}

inline Piece StepWriter::source(Side side, const View& view, std::size_t at) {
  if (view.isInMemory(at))
    return view.memory;
  return view.form[at].isUndef() ? kNothing : places_.readBy(side, view.form[at]);
}

void StepWriter::move(Side side, const Piece& to, const Piece& from, const Instr& instr) {
  const std::uint32_t limit = std::min(to.width, from.width);
  zip(to, from, limit, [&](auto bits, auto offsets, auto places) {
    steps_.push_back({Step::Kind::ParallelMove, side, bits, offsets, places, &instr});
  });
  if (to.count != 0 || to.only.bits > limit)
    lose(side, to, instr);
}

void StepWriter::copy(Side side, const Piece& to, const Operand& from, const Instr& instr) {
  move(side, to, namesRegister(from) && !from.isUndef() ? places_.readBy(side, from) : kNothing, instr);
}

void StepWriter::lose(Side side, const Piece& piece, const Instr& instr) {
  piece.forEach([&](const Segment& segment) {
    steps_.push_back(
        {Step::Kind::ParallelMove, side, segment.bits, {segment.offset, 0}, {segment.place, kLost}, &instr});
  });
}

void StepWriter::loseUnwrittenLanes(Side side, const Instr& instr, const Operand& def) {
  if (def.isVirtual() && def.isUndef() && def.sub() != SubRegIdx::None)
    lose(side, places_.ofVirtual(side, def.virt(), SubRegIdx::None), instr);
}

// An implicit definition of a register that is also read only says that its other parts live on.
void StepWriter::loseUnlessRead(Side side, const Instr& instr, const Operand& def, const Instr& real) {
  const auto readsIt = [&](const Operand& use) {
    return use.isUse() && use.isImplicit() && !use.isUndef() && use.sameValue(def);
  };
  if (!def.reg().isNone() && (!def.isImplicit() || std::ranges::none_of(instr.operands(), readsIt)))
    lose(side, places_.of(side, def), real);
}

void StepWriter::loseOtherResults(Side side, const Instr& instr, std::size_t written) {
  for (std::size_t at = 0; at < instr.numOperands; ++at) {
    if (!instr[at].isDef())
      continue;
    if (at != written)
      loseUnlessRead(side, instr, instr[at], instr);
    loseUnwrittenLanes(side, instr, instr[at]);
  }
  endMoves();
}

void StepWriter::endMoves() {
  if (!steps_.empty() && steps_.back().kind == Step::Kind::ParallelMove)
    steps_.back().kind = Step::Kind::Move;
}

// Where the output's result is the narrower, the rest of the input's is found nowhere.
void StepWriter::define(const Piece& old, const Piece& now, const Instr* made) {
  if (now.only.place != kLost)
    zip(old, now, kAllBits, [&](auto bits, auto offsets, auto places) {
      steps_.push_back({Step::Kind::Define, Before, bits, offsets, places, made});
    });
  const bool areWhole = old.count == 0 && now.count == 0 && now.only.place != kLost;
  if (!areWhole || old.only.bits > now.only.bits)
    old.forEach([&](const Segment& part) {
      steps_.push_back(
          {Step::Kind::Define, Before, part.bits, {part.offset, 0}, {part.place, kNowhere}, made});
    });
  if (now.only.place != kLost && (!areWhole || now.only.bits > old.only.bits))
    now.forEach([&](const Segment& part) {
      steps_.push_back({Step::Kind::Move, After, part.bits, {part.offset, 0}, {part.place, kLost}, made});
    });
}

void StepWriter::read(const Piece& old, const Piece& now, const Instr& made, std::vector<Step>& out) {
  zip(old, now, std::min(old.width, now.width), [&](auto bits, auto offsets, auto places) {
    if (places[After] == kLost)
      places[After] = kNowhere;
    out.push_back({Step::Kind::Read, Before, bits, offsets, places, &made});
  });
}

} // namespace mcr::check
