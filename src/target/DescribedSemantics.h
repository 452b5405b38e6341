// The checker's questions that a hand-written description answers, once a back end has described its loads,
// stores and additions.
#pragma once

#include "target/Description.h"
#include "target/Semantics.h"

namespace mcr {

class DescribedSemantics : public Semantics {
public:
  explicit DescribedSemantics(const Description& description) : description(description) {}

  std::optional<std::int64_t> displacement(const Function& fn, const Instr& instr,
                                           std::size_t at) const override;
  std::optional<Sum> address(const Function& fn, const Instr& instr, const Instr& original,
                             std::size_t at) const override;
  bool isEncodable(const Function& fn, const Instr& instr) const override;

protected:
  /// An operand as a term of a `Sum`, which leaves out a register that reads as zero.
  PhysReg term(const Operand& operand) const {
    return description.info(operand.phys()).isConstant ? PhysReg::None : operand.phys();
  }
  /// A load into `value` or a store of it, as the opcode's flags say.
  Effect access(const Instr& instr, const Operand& value, Sum address, std::uint32_t bytes) const {
    return description.is(instr, OpcodeFlag::MayStore) ? Effect::store(value.phys(), address, bytes)
                                                       : Effect::load(value.phys(), address, bytes);
  }

  const Description& description;
};

} // namespace mcr
