// LLVM names these opcodes by rule. A flat one is STEM_Fp, then letters and widths; its real forms are
// STEM_F, then P if they pop, then the width of the memory operand.
#include "x86/X87Forms.h"

#include "ir/Error.h"

#include <string>

namespace mcr::x86 {
namespace {

struct FlatName {
  FlatName(const Description& description, Opcode flat) {
    const std::string_view name = description.nameOf(flat);
    const std::size_t split = name.find("_Fp");
    stem = name.substr(0, split);
    rest = split == std::string_view::npos ? "" : name.substr(split + 3);
  }

  /// As in `32m`. Loads and integer operands have it first (`LD_Fp32m80`, `ADD_FpI16m80`); elsewhere it is
  /// last if it differs from the register's (`ST_Fp80m32`).
  std::string memoryWidth() const {
    const std::size_t mark = rest.find('m');
    const bool isFirst =
        stem == "LD" || stem.starts_with('I') || rest.starts_with('I') || rest.ends_with('m');
    return std::string(rest.starts_with('I') ? "I" : "")
               .append(rest.substr(isFirst ? mark - 2 : mark + 1, 2)) +
           "m";
  }

  std::string stem;
  std::string_view rest;
};

std::optional<Opcode> compareForm(const FlatName& name, bool pops) {
  const bool setsFlags = name.rest.starts_with('I');
  if (name.stem == "UCOM")
    return setsFlags ? (pops ? op::UCOM_FIPr : op::UCOM_FIr) : (pops ? op::UCOM_FPr : op::UCOM_Fr);
  return setsFlags ? (pops ? op::COM_FIPr : op::COM_FIr) : (pops ? op::COMP_FST0r : op::COM_FST0r);
}

} // namespace

std::optional<Opcode> stackForm(const Description& description, Opcode flat, bool pops) {
  const FlatName name(description, flat);
  if (shapeOf(description, flat) == X87Shape::Compare)
    return compareForm(name, pops);
  std::string real = name.stem + (pops ? "_FP" : "_F");
  if (name.rest.find('m') != std::string_view::npos)
    real += name.memoryWidth();
  else if (name.stem == "LD")
    real += name.rest.front();
  return description.findOpcode(real);
}

Opcode binaryForm(const Description& description, Opcode flat, BinaryResult result, bool overwritesLeft) {
  std::string real = FlatName(description, flat).stem;
  if (!overwritesLeft && (real == "SUB" || real == "DIV"))
    real += 'R';
  constexpr std::array<std::string_view, 3> kEndings{"_FST0r", "_FrST0", "_FPrST0"};
  if (const std::optional<Opcode> opcode = description.findOpcode(real.append(kEndings.at(index(result)))))
    return *opcode;
  bug(SourcePos::Unknown, "the description has no opcode " + real);
}

} // namespace mcr::x86
