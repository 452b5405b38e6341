#pragma once

#include "target/Description.h"
#include "target/Semantics.h"

namespace mcr::hexagon {

class HexagonSemantics final : public Semantics {
public:
  HexagonSemantics(const Description& description, bool isMusl)
      : description_(description), isMusl_(isMusl) {}

  StackRules stackRules(const Function& fn) const override;
  void describe(const Function& fn, const Instr& instr, std::vector<Effect>& out) const override;
  std::optional<std::int64_t> displacement(const Function& fn, const Instr& instr,
                                           std::size_t at) const override;
  std::optional<Sum> address(const Function& fn, const Instr& instr, const Instr& original,
                             std::size_t at) const override;
  bool isEncodable(const Function& fn, const Instr& instr) const override;

private:
  const Description& description_;
  bool isMusl_;
};

} // namespace mcr::hexagon
