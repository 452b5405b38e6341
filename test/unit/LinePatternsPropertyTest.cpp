// An instruction that a pattern serves must read just as it does alone, errors and their places included.
#include "TextFixture.h"

#include <random>

namespace mcr {
namespace {

/// `#` stands for a number.
constexpr std::string_view kShapes[] = {
    "%#:gr32 = ADD32ri %#, #, implicit-def dead $eflags",
    "%#:gr64 = MOV64rm %stack.#, 1, $noreg, -#, $noreg",
    "undef %#.sub_8bit:gr32 = COPY killed %#.sub_8bit",
    "$rax = LEA64r $rip, 1, $noreg, target-flags(x86-gotpcrel) @g.# + #, $noreg",
    "$r1# = MOV64ri 0x#",
    "JCC_1 %bb.#, #, implicit $eflags",
    "CALL64pcrel32 @\"a # b\", csr_#, implicit $rsp",
    "CALL64pcrel32 &f, implicit %#, csr_64",
    "DBG_VALUE %#, $noreg, !#, !DIExpression(DW_OP_plus_uconst, #)",
    "INLINEASM &\"x::#\", # /* # */, 10, def %#, 9, %#(tied-def #)",
    "NOOP",
    "$eax = MOV32ri #"};
constexpr std::string_view kNumbers[] = {"0",  "0",   "1",        "1",         "2",          "3",
                                         "64", "007", "99999999", "123456789", "4294967296", "1x"};
constexpr std::string_view kEndings[] = {"",
                                         "",
                                         "",
                                         "",
                                         "\r",
                                         " ",
                                         ",",
                                         " ; #",
                                         "#",
                                         ".sub_16bit",
                                         ", 5",
                                         ", debug-location !#",
                                         " debug-location !#",
                                         ", debug-use $eax",
                                         " :: (load (s#))"};

std::string randomLine(std::mt19937& random) {
  const auto pick = [&](const auto& list) { return list[random() % std::size(list)]; };
  std::string line(pick(kShapes));
  line += pick(kEndings);
  for (std::size_t at = line.find('#'); at != std::string::npos; at = line.find('#'))
    line.replace(at, 1, pick(kNumbers));
  return line;
}

std::string outcome(const std::string& line, LinePatterns& patterns) {
  const std::string text =
      withBody(line + "\n bb.1:\n  ; A line needs this much text after it to have a pattern at all.",
               "registers: [{id: 0, class: gr32}, {id: 1, class: gr32}, {id: 2, class: gr64}]\n"
               "stack: [{id: 0, size: 8}, {id: 1, size: 8}]\n");
  try {
    const Module module(text);
    const ParsedFunction parsed = parseFunction(module, module.functions.back(), x86::mode::bits64, patterns);
    std::string printed;
    printFunction(parsed, x86::mode::bits64, printed);
    return printed;
  } catch (const InputError& error) {
    return "error at " + std::to_string(index(error.where)) + ": " + error.message;
  }
}

TEST(LinePatternsProperty, EarlierLinesChangeNothing) {
  std::mt19937 random(1);
  LinePatterns shared;
  unsigned accepted = 0, recalled = 0;
  for (int round = 0; round < 20000; ++round) {
    const std::string line = randomLine(random), padded = line + std::string(64, '\n');
    LinePatterns::Fillings fillings;
    recalled +=
        shared.find(LinePatterns::Line(padded), fillings, [](auto&&...) { return true; }) != nullptr ? 1 : 0;
    LinePatterns fresh;
    const std::string expected = outcome(line, fresh);
    ASSERT_EQ(outcome(line, shared), expected) << line;
    accepted += expected.starts_with("error") ? 0 : 1;
  }
  EXPECT_GT(accepted, 3000U);
  EXPECT_GT(recalled, 5000U);
}

} // namespace
} // namespace mcr
