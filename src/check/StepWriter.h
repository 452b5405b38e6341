// Turns instructions into the steps that equations are carried over.
#pragma once

#include "check/InstrMatch.h"

namespace mcr::check {

/// What a rewrite may do with an instruction of its input.
enum class Role : std::uint8_t {
  Ignored, ///< Debug instructions and the heads of bundles.
  Phi,
  Move,     ///< Only moves bits, so it may vanish or appear anywhere.
  Constant, ///< Likewise, and reads nothing that changes.
  Anchor,   ///< Must stay, in its block and order.
};

/// Instructions must be given last first.
class StepWriter {
public:
  StepWriter(const Comparison& comparison, const BlockMatch& blocks, Places& places, StepGraph& graph,
             bool isAllocated);

  Role roleOf(const Instr& original) const { return roles_[index(original.origin)]; }

  /// An instruction of the input that is no anchor.
  void writeOriginal(const Instr& original);
  /// An instruction of the output that stands for no anchor.
  void writeMade(const Instr& made);
  void writeAnchor(const Instr& original, const Instr& made);
  /// One input of a PHI. Those of an edge are parallel, and `endMoves` must follow them.
  void writePhiInput(const Instr& phi, std::size_t at);
  void endMoves();
  /// Both programs are given a value in this register from outside.
  void writeArrival(PhysReg reg);
  /// To follow the first instruction of a bundle, which reads all its sources before it writes anything.
  void endBundle();

private:
  /// How an instruction of the input shows in the output.
  enum class Appearance : std::uint8_t { Never, InPlace, Repeated };

  Role classify(const Instr& original);
  bool isPlainMove(const Instr& original) const;
  bool isConstant(const Instr& original);
  void countAppearances();
  void countDefinitions();

  bool writeMove(Side side, const Instr& instr);
  void writePhysicalKill(Side side, const Instr& kill);
  void writeRecomputation(const View& view, const Instr& original);
  bool writeSlotAccess(Side side, const Instr& instr);
  void writeComposition(Side side, const Instr& instr);
  void writeConstant(Side side, const View& view, const Instr& original);
  bool writeFoldedCopy(const Instr& original, const Instr& made);
  void writeInPlace(const Instr& original, const Instr& made);
  void writeResults();
  void writeSources();

  Piece target(Side side, const View& view, std::size_t at);
  Piece source(Side side, const View& view, std::size_t at);
  Piece partOf(Side side, const Operand& whole, const Operand& idx);
  void move(Side side, const Piece& to, const Piece& from, const Instr& instr);
  void copy(Side side, const Piece& to, const Operand& from, const Instr& instr);
  void lose(Side side, const Piece& piece, const Instr& instr);
  void loseUnwrittenLanes(Side side, const Instr& instr, const Operand& def);
  void loseOtherResults(Side side, const Instr& instr, std::size_t written);
  void loseUnlessRead(Side side, const Instr& instr, const Operand& def, const Instr& real);
  void define(const Piece& old, const Piece& now, const Instr* made);
  void read(const Piece& old, const Piece& now, const Instr& made, std::vector<Step>& out);

  const Comparison& c_;
  Places& places_;
  InstrMatch match_;
  std::vector<Step>& steps_;
  std::vector<Step> bundleReads_;
  std::vector<Role> roles_;
  std::vector<Appearance> appearances_;
  IdVector<VReg, std::uint32_t> definitions_;
};

} // namespace mcr::check
