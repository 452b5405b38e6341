#include "Machine.h"

#include <cmath>

namespace mcr::interpreter {
namespace {

using Word = std::uint64_t;
using Signed = std::int64_t;

constexpr Word kSignBit = Word{1} << 63;

Word integer(Machine& m, std::size_t at) { return static_cast<Word>(m.read(at, 'r')); }
Word floatBits(Machine& m, std::size_t at) { return static_cast<Word>(m.read(at, 'f')); }
Word widen(Word longword) { return static_cast<Word>(Signed{static_cast<std::int32_t>(longword)}); }

/// A single lies in a register as the double of the same value, and STS drops the other bits.
Word singleToRegister(Word single) {
  const Word exponent = (single >> 23) & 0xff;
  const Word wide = exponent == 0xff ? 0x7ff : exponent == 0 ? 0 : exponent + 896;
  return ((single >> 31) << 63) | (wide << 52) | ((single & 0x7fffff) << 29);
}
Word registerToSingle(Word bits) { return ((bits >> 62) << 30) | ((bits >> 29) & 0x3fffffff); }

Word address(Machine& m) {
  const Word displacement = m.isFrameObject(1) ? integer(m, 1) : static_cast<Word>(m.signedField(1, 16));
  return displacement + integer(m, 2);
}

Operation onRegisters(Word (*compute)(Word, Word)) {
  return [=](Machine& m) { m.write(0, 'r', compute(integer(m, 1), integer(m, 2))); };
}
Operation onLiteral(Word (*compute)(Word, Word)) {
  return [=](Machine& m) { m.write(0, 'r', compute(integer(m, 1), m.unsignedField(2, 8))); };
}
/// Every NaN becomes zero, as the host's choice among payloads depends on the order of the operands.
Operation onFloats(double (*compute)(double, double), bool isSingle = false) {
  return [=](Machine& m) {
    const double result =
        compute(std::bit_cast<double>(floatBits(m, 1)), std::bit_cast<double>(floatBits(m, 2)));
    const Word bits = std::isnan(result) ? 0 : std::bit_cast<Word>(result);
    m.write(0, 'f', isSingle ? singleToRegister(registerToSingle(bits)) : bits);
  };
}
Operation load(char file, unsigned bytes, Word (*extend)(Word)) {
  return [=](Machine& m) { m.write(0, file, extend(static_cast<Word>(m.load(address(m), bytes)))); };
}
Operation store(char file, unsigned bytes, Word (*narrow)(Word)) {
  return [=](Machine& m) {
    m.store(address(m), bytes, [&] { return narrow(static_cast<Word>(m.read(0, file))); });
  };
}

/// In the order of COND_BRANCH_I's conditions.
constexpr const char* kBranches[] = {"BEQ", "BNE", "BLT", "BLE", "BGT", "BGE", "BLBC", "BLBS"};
bool holds(std::size_t condition, Word word) {
  const auto value = static_cast<Signed>(word);
  const bool outcomes[] = {value == 0, value != 0, value < 0,        value <= 0,
                           value > 0,  value >= 0, (value & 1) == 0, (value & 1) != 0};
  return outcomes[condition];
}

void addArithmetic(Operations& to) {
  const auto add = [](Word a, Word b) { return a + b; };
  const auto subtract = [](Word a, Word b) { return a - b; };
  const auto both = [](Word a, Word b) { return a & b; };
  const auto equal = [](Word a, Word b) -> Word { return a == b ? 1 : 0; };
  const auto copySign = [](Machine& m) {
    m.write(0, 'f', (floatBits(m, 1) & kSignBit) | (floatBits(m, 2) & ~kSignBit));
  };
  to.insert({
      {"ADDQr", onRegisters(add)},
      {"ADDQi", onLiteral(add)},
      {"SUBQr", onRegisters(subtract)},
      {"SUBQi", onLiteral(subtract)},
      {"ANDr", onRegisters(both)},
      {"ANDi", onLiteral(both)},
      {"CMPEQ", onRegisters(equal)},
      {"CMPEQi", onLiteral(equal)},
      {"ADDLr", onRegisters([](Word a, Word b) { return widen(a + b); })},
      {"MULQr", onRegisters([](Word a, Word b) { return a * b; })},
      {"BISr", onRegisters([](Word a, Word b) { return a | b; })},
      {"XORr", onRegisters([](Word a, Word b) { return a ^ b; })},
      {"SLr", onRegisters([](Word a, Word b) { return a << (b & 63); })},
      {"SRLr", onRegisters([](Word a, Word b) { return a >> (b & 63); })},
      {"SRAr",
       onRegisters([](Word a, Word b) { return static_cast<Word>(static_cast<Signed>(a) >> (b & 63)); })},
      {"CMPLT", onRegisters([](Word a, Word b) -> Word { return (a ^ kSignBit) < (b ^ kSignBit) ? 1 : 0; })},
      {"CMPULT", onRegisters([](Word a, Word b) -> Word { return a < b ? 1 : 0; })},
      {"CMOVEQr", [](Machine& m) { m.write(0, 'r', integer(m, integer(m, 3) == 0 ? 2 : 1)); }},
      {"CMOVNEr", [](Machine& m) { m.write(0, 'r', integer(m, integer(m, 3) != 0 ? 2 : 1)); }},
      {"ADDS", onFloats([](double a, double b) { return a + b; }, true)},
      {"ADDT", onFloats([](double a, double b) { return a + b; })},
      {"SUBT", onFloats([](double a, double b) { return a - b; })},
      {"MULT", onFloats([](double a, double b) { return a * b; })},
      {"DIVT", onFloats([](double a, double b) { return a / b; })},
      {"CPYSS", copySign},
      {"CPYST", copySign},
  });
}

void addMemoryAndControl(Operations& to) {
  const auto same = [](Word word) { return word; };
  // No generated code reaches data through the global pointer, so its value is of no interest.
  const auto setGlobalPointer = [](Machine& m) { m.write(0, 'r', integer(m, 2) + m.signedField(1, 16)); };
  to.insert({
      {"LDA", [](Machine& m) { m.write(0, 'r', address(m)); }},
      {"LDAH",
       [](Machine& m) { m.write(0, 'r', static_cast<Word>(m.signedField(1, 16) * 65536) + integer(m, 2)); }},
      {"LDAHg", setGlobalPointer},
      {"LDAg", setGlobalPointer},
      {"LDQ", load('r', 8, same)},
      {"LDL", load('r', 4, widen)},
      {"LDBU", load('r', 1, same)},
      {"LDT", load('f', 8, same)},
      {"LDS", load('f', 4, singleToRegister)},
      {"STQ", store('r', 8, same)},
      {"STL", store('r', 4, same)},
      {"STB", store('r', 1, same)},
      {"STT", store('f', 8, same)},
      {"STS", store('f', 4, registerToSingle)},
      {"BR", [](Machine& m) { m.branchIf(true, 0); }},
      {"COND_BRANCH_I", [](Machine& m) { m.branchIf(holds(m.unsignedField(0, 3), integer(m, 1)), 2); }},
      {"BSR", &Machine::call},
      {"JSR",
       [](Machine& m) {
         m.observe(m.read("r27"));
         m.call();
       }},
      {"RETDAG", &Machine::leave},
  });
  for (std::size_t condition = 0; condition < std::size(kBranches); ++condition)
    to[kBranches[condition]] = [=](Machine& m) { m.branchIf(holds(condition, integer(m, 0)), 1); };
}

Bits valueOf(Bits bits, char file, std::string_view regClass) {
  const auto word = static_cast<Word>(bits);
  if (file == 'r')
    return word;
  const Word nearOne = (word & 0x803fffffffffffff) | 0x3fc0000000000000;
  return regClass == "f4rc" ? singleToRegister(registerToSingle(nearOne)) : nearOne;
}

} // namespace

Isa alpha() {
  Isa isa{.stackPointer = "r30",
          .preserved = "r9-r15 f2-f9",
          .restored = "r26",
          .arguments = "r16-r21 f16-f21",
          .results = "r0 f0",
          .constants = {{"r31", 0}, {"f31", 0}},
          .fileOf = [](std::string_view reg) { return reg.front(); },
          .valueOf = valueOf};
  addArithmetic(isa.operations);
  addMemoryAndControl(isa.operations);
  return isa;
}

} // namespace mcr::interpreter
