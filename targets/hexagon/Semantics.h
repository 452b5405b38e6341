#pragma once

#include "target/Description.h"
#include "target/Semantics.h"

namespace mcr::hexagon {

class HexagonSemantics final : public Semantics {
public:
  HexagonSemantics(const Description& description, bool usesExtenders)
      : description_(description), usesExtenders_(usesExtenders) {}

  StackRules stackRules(const Function& fn) const override;
  void describe(const Function& fn, const Instr& instr, std::vector<Effect>& out) const override;
  std::optional<std::int64_t> displacement(const Function& fn, const Instr& instr,
                                           std::size_t at) const override;
  std::optional<Sum> address(const Function& fn, const Instr& instr, const Instr& original,
                             std::size_t at) const override;
  bool isEncodable(const Function& fn, const Instr& instr) const override;

private:
  const Description& description_;
  bool usesExtenders_;
};

} // namespace mcr::hexagon
