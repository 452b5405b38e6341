// Lines a function's code up with what it was before allocation, pass after pass.
#pragma once

#include "ir/Function.h"

namespace mcr::report {

enum class RowId : std::uint32_t { None = 0xffffffff };

/// A block's label, or an instruction on either side or on both. Debug instructions get no row.
struct Row {
  const Instr* before = nullptr;
  const Instr* after = nullptr; ///< Valid until the next pass.
  /// The row of the instruction that this one is a part of, which is mostly itself.
  RowId whole;
  InstrFlags claims = 0; ///< What any pass has said that it did here.
};

class Listing {
public:
  /// `input` must outlive the listing.
  explicit Listing(const Function& input);

  /// Takes in the result of one pass, whose input had its origins numbered from 1 in the order of the text.
  void follow(const Function& fn);

  /// The label's row comes first.
  std::span<const RowId> rowsOf(BlockId block) const { return blocks_[block]; }
  const IdVector<RowId, Row>& rows() const { return rows_; }
  const Row& operator[](RowId row) const { return rows_[row]; }
  /// After the first `follow`, the input instruction that `instr` stands for or repeats, or null.
  const Instr* inputOf(const Instr& instr) const {
    return index(instr.origin) < inputs_.size() ? inputs_[index(instr.origin)] : nullptr;
  }

private:
  RowId addRow(Row row);
  std::vector<RowId> followBlock(std::span<const RowId> old, const Block& block,
                                 std::vector<RowId>& numbered);
  RowId originRow(const Instr& instr) const;

  IdVector<RowId, Row> rows_;
  IdVector<BlockId, std::vector<RowId>> blocks_;
  std::vector<RowId> byOrigin_{RowId::None};
  std::vector<const Instr*> inputs_{nullptr};
  /// While a block is followed, one more than the position of each of its old rows; else 0.
  IdVector<RowId, std::uint32_t> positions_;
};

} // namespace mcr::report
