// Rewrites blocks through the target's frame hooks.
#pragma once

#include "passes/frame/ShrinkWrap.h"
#include "passes/scavenge/Scavenge.h"

namespace mcr::frame {

class BlockLowering final : private Shelter {
public:
  /// `stages` is null if the frame is built in one piece.
  BlockLowering(FrameLowering& hooks, const RegSet& reserved, const Survey& survey, const Stages* stages);

  /// A block must come after one of its predecessors, if it has any.
  void run(BlockId block);

private:
  void lowerInstrs(const Block& block);
  void lower(const Instr& instr);
  void enter(const Block& block);
  void leave(const Block& block, const Instr& exit);
  void append(std::span<const Instr> made, OriginId origin);
  void append(const Instr& instr);
  void noteShift();
  void scavenge(Block& block);
  Emitter emitter(std::vector<Instr>& list, const Instr& at) const;

  void save(Emitter& emit, const Loan& loan) override { moveBorrowed(emit, loan, true); }
  void restore(Emitter& emit, const Loan& loan) override { moveBorrowed(emit, loan, false); }
  void moveBorrowed(Emitter& emit, const Loan& loan, bool saves);

  FrameLowering& hooks_;
  Function& fn_;
  const Description& description_;
  const RegSet& reserved_;
  const Survey& survey_;
  const Stages* stages_;
  std::optional<Scavenger> scavenger_;
  IdVector<BlockId, std::int64_t> entryShifts_;

  FrameState state_;
  FramePoint point_;
  bool inCallSequence_ = false;
  std::vector<Instr> out_, made_;
  /// From which position of `out_` on each shift holds.
  std::vector<std::pair<std::size_t, std::int64_t>> shifts_;
};

} // namespace mcr::frame
