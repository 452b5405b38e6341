#include "passes/ssa/Expand.h"

#include "ir/Error.h"
#include "passes/ssa/Ties.h"

#include <algorithm>

namespace mcr::ssa {
namespace {

class Expander {
public:
  Expander(Function& fn, const Target& target) : fn_(fn), description_(target.description), forms_(target) {}

  void expand(std::vector<Instr>& instrs) {
    out_.clear();
    for (std::size_t at = 0; at < instrs.size(); ++at) {
      Instr& instr = instrs[at];
      const bool bundled = isInBundle(instrs, at);
      if (instr.opcode == op::REG_SEQUENCE || instr.opcode == op::INSERT_SUBREG ||
          instr.opcode == op::EXTRACT_SUBREG) {
        if (bundled || !definesWholeVirtual(instr))
          refuse(instr.where(), name(instr) + " must define a whole virtual register, outside any bundle");
        expandLaneMove(instr);
      } else if (bundled) {
        out_.push_back(instr);
      } else if (instr.opcode == op::SUBREG_TO_REG && definesWholeVirtual(instr) && instr.numOperands == 4) {
        expandLaneMove(instr);
      } else {
        expandTies(instr);
      }
    }
    instrs.assign(out_.begin(), out_.end());
  }

private:
  struct Piece {
    Operand source;
    SubRegIdx at;
  };

  static bool definesWholeVirtual(const Instr& instr) {
    return instr.numOperands > 0 && instr[0].isVirtual() && instr[0].isDef() && instr[0].qualifier == 0;
  }
  std::string name(const Instr& instr) const { return std::string(description_.nameOf(instr.opcode)); }

  Operand sourceAt(const Instr& instr, std::size_t at) const {
    if (at >= instr.numOperands || !instr[at].isUse() || instr[at].reg().isNone())
      refuse(instr.where(), "operand " + std::to_string(at) + " of " + name(instr) + " must be a register");
    return instr[at];
  }

  SubRegIdx indexAt(const Instr& instr, std::size_t at) const {
    if (at >= instr.numOperands || (instr[at].kind != OperandKind::SubRegIndex && !instr[at].isImm()) ||
        instr[at].payload == 0 || instr[at].payload >= description_.subRegIndices.size())
      refuse(instr.where(),
             "operand " + std::to_string(at) + " of " + name(instr) + " must be a sub-register index");
    return static_cast<SubRegIdx>(instr[at].payload);
  }

  /// `whole` narrowed to part `idx`, with its class narrowed to the registers that have one.
  Operand partOf(const Instr& instr, Operand whole, SubRegIdx idx) {
    if (idx == SubRegIdx::None)
      return whole;
    bool exists = false;
    if (whole.isPhysical()) {
      whole.setReg(description_.subReg(whole.phys(), idx));
      exists = whole.isPhysical();
    } else {
      whole.setReg(whole.reg(), whole.qualifier == 0 ? idx : description_.compose(whole.sub(), idx));
      RegClassId& regClass = fn_.vregs[whole.virt()].regClass;
      if (whole.qualifier != 0)
        regClass = description_.classWithPartIn(regClass, whole.sub(), RegClassId::None);
      exists = whole.qualifier != 0 && regClass != RegClassId::None;
    }
    if (!exists)
      refuse(instr.where(), "the register has no part '" + std::string(description_.nameOf(idx)) + "'");
    return whole;
  }

  void collectPieces(const Instr& instr) {
    pieces_.clear();
    if (instr.opcode == op::EXTRACT_SUBREG) {
      pieces_.push_back({partOf(instr, sourceAt(instr, 1), indexAt(instr, 2)), SubRegIdx::None});
    } else if (instr.opcode == op::REG_SEQUENCE) {
      for (std::size_t at = 1; at < instr.numOperands; at += 2)
        pieces_.push_back({sourceAt(instr, at), indexAt(instr, at + 1)});
    } else {
      // The rest of a SUBREG_TO_REG's result is what its source's definition left there. Any copy of the
      // part leaves the same, so it needs no piece of its own.
      if (instr.opcode == op::INSERT_SUBREG)
        pieces_.push_back({sourceAt(instr, 1), SubRegIdx::None});
      pieces_.push_back({sourceAt(instr, 2), indexAt(instr, 3)});
    }
    std::erase_if(pieces_, [](const Piece& piece) { return piece.source.isUndef(); });
  }

  void expandLaneMove(const Instr& instr) {
    collectPieces(instr);
    if (pieces_.empty()) {
      out_.push_back(
          fn_.makeInstr(op::IMPLICIT_DEF, std::array{Operand::def(instr[0].reg())}, instr.location));
      return;
    }
    const VReg result = instr[0].virt();
    const bool readsResult = std::any_of(pieces_.begin() + 1, pieces_.end(),
                                         [&](const Piece& piece) { return piece.source.reg() == result; });
    const VReg built = readsResult ? fn_.addVReg(fn_.vregs[result].regClass) : result;
    for (const Piece& piece : pieces_) {
      Operand to = partOf(instr, Operand::def(built), piece.at);
      to.set(RegFlag::Undef, &piece == pieces_.data() && piece.at != SubRegIdx::None);
      out_.push_back(makeCopy(fn_, to, piece.source, instr.location));
    }
    if (readsResult)
      out_.push_back(makeCopy(fn_, instr[0], Operand::use(built), instr.location));
  }

  void expandTies(Instr& instr) {
    if (hasOpenTie(instr) && !forms_.load(instr))
      emitWithTieCopies(fn_, description_, instr, out_,
                        [](const Operand& a, const Operand& b) { return a.reg() == b.reg(); });
    else
      out_.push_back(instr);
  }

  Function& fn_;
  const Description& description_;
  TieForms forms_;
  std::vector<Instr> out_;
  std::vector<Piece> pieces_;
};

} // namespace

void expandToCopies(Function& fn, const Target& target) {
  Expander expander(fn, target);
  for (const BlockId block : fn.layout)
    expander.expand(fn.blocks[block].instrs);
}

} // namespace mcr::ssa
