// Shares nothing with the analyses under test.
#include "Draft.h"

#include <llvm/ADT/STLExtras.h>

namespace mcr::generate {
namespace {

RegSet liveOut(const Draft& draft, const DraftBlock& block) {
  RegSet live;
  for (const std::size_t successor : block.successors)
    live.insertAll(draft.blocks[successor].liveIns);
  return live;
}

/// True if the live-ins have changed.
bool markPhysical(Draft& draft, DraftBlock& block, const Description& description) {
  RegSet live = liveOut(draft, block);
  const auto isTracked = [&](const Term& term) {
    return term.isPhysical() && !draft.reserved.contains(term.phys());
  };
  for (Line& line : llvm::reverse(block.lines)) {
    RegSet written;
    for (Term& term : line.terms) {
      if (!isTracked(term) || !term.isDef())
        continue;
      RegSet aliases;
      description.insertWithAliases(aliases, term.phys());
      term.set(RegFlag::Last, !live.intersects(aliases));
      written |= aliases;
    }
    live -= written;
    for (const Term& term : line.terms)
      if (isTracked(term) && term.readsReg())
        live.insert(term.phys());
  }
  const std::size_t before = block.liveIns.size();
  block.liveIns.clear();
  live.forEach([&](PhysReg reg) { block.liveIns.push_back(reg); });
  return block.liveIns.size() != before;
}

void markLocalValues(Draft& draft) {
  struct Mentions {
    Term* last = nullptr;
    const DraftBlock* block = nullptr;
    unsigned definitions = 0;
    bool escapes = false;
  };
  IdVector<VReg, Mentions> values(draft.classes.size());
  for (DraftBlock& block : draft.blocks) {
    for (std::vector<Line>* lines : {&block.phis, &block.lines}) {
      for (Line& line : *lines) {
        for (Term& term : line.terms) {
          if (!term.isVirtual())
            continue;
          Mentions& value = values[term.virt()];
          value.escapes |=
              line.opcode == op::PHI || (value.block == nullptr ? !term.isDef() : value.block != &block);
          value.definitions += term.isDef() ? 1 : 0;
          value.block = &block;
          value.last = &term;
        }
      }
    }
  }
  for (const Mentions& value : values)
    if (value.last != nullptr && !value.escapes && value.definitions == 1 && !value.last->isUndef())
      value.last->set(RegFlag::Last);
}

} // namespace

void markLiveness(Draft& draft, const Description& description) {
  for (bool changed = true; changed;) {
    changed = false;
    for (DraftBlock& block : llvm::reverse(draft.blocks))
      changed |= markPhysical(draft, block, description);
  }
  markLocalValues(draft);
}

} // namespace mcr::generate
