// A floating-point register is a 64-bit significand, with a 17-bit exponent and the sign above it.
#include "Machine.h"

#include <cmath>

namespace mcr::interpreter {
namespace {

using Word = std::uint64_t;
using Signed = std::int64_t;

constexpr Word kSignBit = Word{1} << 63;
/// The exponent with which the significand is a whole number.
constexpr int kIntegerExponent = 0x1003e;
constexpr Bits kNegative = Bits{1} << 81;

Word integer(Machine& m, std::size_t at) { return static_cast<Word>(m.read(at, 'r')); }
Word significand(Machine& m, std::size_t at) { return static_cast<Word>(m.read(at, 'f')); }
bool predicate(Machine& m, std::size_t at) { return m.read(at, 'p') != 0; }
Bits scaled(Word significand, int power) {
  return (static_cast<Bits>(kIntegerExponent + power) << 64) | significand;
}

/// Computes in the host's double precision, which is enough to tell operands apart.
double real(Machine& m, std::size_t at) {
  const Bits bits = m.read(at, 'f');
  const double magnitude = std::ldexp(static_cast<double>(static_cast<Word>(bits)),
                                      static_cast<int>((bits >> 64) & 0x1ffff) - kIntegerExponent);
  return (bits & kNegative) != 0 ? -magnitude : magnitude;
}
void writeReal(Machine& m, double value) {
  int power = 0;
  const double fraction = std::frexp(std::isfinite(value) ? std::fabs(value) : 0, &power);
  m.write(0, 'f',
          scaled(static_cast<Word>(std::ldexp(fraction, 64)), power - 64) | (value < 0 ? kNegative : 0));
}

Operation onRegisters(char file, Word (*compute)(Word, Word)) {
  return [=](Machine& m) { m.write(0, file, compute(integer(m, 1), integer(m, 2))); };
}
Operation load(char file, unsigned bytes) {
  return [=](Machine& m) { m.write(0, file, m.load(integer(m, 1), bytes)); };
}
Operation store(char file, unsigned bytes) {
  return [=](Machine& m) { m.store(integer(m, 0), bytes, [&] { return m.read(1, file); }); };
}
/// The pseudos that spill predicates, which the frame must replace.
Operation beforeFrame(const Operation& operation) {
  return [=](Machine& m) { m.hasFrame() ? m.fail("a pseudo is left") : operation(m); };
}

void addLongImmediate(Machine& m) {
  const std::string_view source = m.registerName(1);
  const bool takesAll = source == "r0" || source == "r1" || source == "r2" || source == "r3";
  m.write(0, 'r', integer(m, 1) + static_cast<Word>(m.signedField(2, takesAll ? 22 : 14)));
}

void addIfSet(Machine& m) {
  const auto amount = static_cast<Word>(m.signedField(2, 14));
  m.write(0, 'r', integer(m, 1) + (predicate(m, 3) ? amount : 0));
}

void allocate(Machine& m) {
  m.immediate(4, 0, 0);
  m.limitWindow(m.unsignedField(1, 7) + m.unsignedField(2, 7), m.unsignedField(3, 7));
  m.write(0, 'r', m.read("ar_pfs"));
}

void call(Machine& m) {
  if (m.hasFrame() && m.read("r1") != m.valueOnEntry("r1"))
    m.fail("the global pointer is not restored before a call");
  m.call();
}

Operations integerOperations() {
  return {
      {"ADD", onRegisters('r', [](Word a, Word b) { return a + b; })},
      {"SUB", onRegisters('r', [](Word a, Word b) { return a - b; })},
      {"AND", onRegisters('r', [](Word a, Word b) { return a & b; })},
      {"OR", onRegisters('r', [](Word a, Word b) { return a | b; })},
      {"XOR", onRegisters('r', [](Word a, Word b) { return a ^ b; })},
      {"SHL", onRegisters('r', [](Word a, Word b) { return b < 64 ? a << b : 0; })},
      {"SHRU", onRegisters('r', [](Word a, Word b) { return b < 64 ? a >> b : 0; })},
      {"SHRS", onRegisters('r',
                           [](Word a, Word b) {
                             return static_cast<Word>(static_cast<Signed>(a) >> std::min<Word>(b, 63));
                           })},
      {"CMPEQ", onRegisters('p', [](Word a, Word b) -> Word { return a == b ? 1 : 0; })},
      {"CMPNE", onRegisters('p', [](Word a, Word b) -> Word { return a != b ? 1 : 0; })},
      {"CMPLT",
       onRegisters('p', [](Word a, Word b) -> Word { return (a ^ kSignBit) < (b ^ kSignBit) ? 1 : 0; })},
      {"CMPLTU", onRegisters('p', [](Word a, Word b) -> Word { return a < b ? 1 : 0; })},
      {"PCMPEQUNC",
       [](Machine& m) { m.write(0, 'p', predicate(m, 3) && integer(m, 1) == integer(m, 2) ? 1 : 0); }},
      {"ADDS", [](Machine& m) { m.write(0, 'r', integer(m, 1) + static_cast<Word>(m.signedField(2, 14))); }},
      {"ADDIMM22", addLongImmediate},
      {"CADDIMM22", addIfSet},
      {"MOVLIMM64", [](Machine& m) { m.write(0, 'r', static_cast<Word>(m.signedField(1, 64))); }},
      {"SHLI", [](Machine& m) { m.write(0, 'r', integer(m, 1) << m.unsignedField(2, 6)); }},
      {"SXT4",
       [](Machine& m) {
         m.write(0, 'r', static_cast<Word>(Signed{static_cast<std::int32_t>(integer(m, 1))}));
       }},
      {"ZXT4", [](Machine& m) { m.write(0, 'r', integer(m, 1) & 0xffffffff); }},
      {"MOV", [](Machine& m) { m.write(0, 'r', integer(m, 1)); }},
      {"CMOV", [](Machine& m) { m.write(0, 'r', integer(m, predicate(m, 3) ? 2 : 1)); }},
  };
}

Operations otherOperations() {
  return {
      {"FADD", [](Machine& m) { writeReal(m, real(m, 1) + real(m, 2)); }},
      {"FSUB", [](Machine& m) { writeReal(m, real(m, 1) - real(m, 2)); }},
      {"FMPY", [](Machine& m) { writeReal(m, real(m, 1) * real(m, 2)); }},
      {"FMA", [](Machine& m) { writeReal(m, std::fma(real(m, 1), real(m, 2), real(m, 3))); }},
      {"FCMPEQ", [](Machine& m) { m.write(0, 'p', real(m, 1) == real(m, 2) ? 1 : 0); }},
      {"XMAL",
       [](Machine& m) {
         m.write(0, 'f', scaled((significand(m, 1) * significand(m, 2)) + significand(m, 3), 0));
       }},
      {"FMOV", [](Machine& m) { m.write(0, 'f', m.read(1, 'f')); }},
      {"GETFSIG", [](Machine& m) { m.write(0, 'r', significand(m, 1)); }},
      {"SETFSIG", [](Machine& m) { m.write(0, 'f', scaled(integer(m, 1), 0)); }},
      {"LD1", load('r', 1)},
      {"LD4", load('r', 4)},
      {"LD8", load('r', 8)},
      {"LDF_FILL", load('f', 16)},
      {"LDF8", [](Machine& m) { m.write(0, 'f', scaled(static_cast<Word>(m.load(integer(m, 1), 8)), 0)); }},
      {"FILL_PR", beforeFrame(load('p', 8))},
      {"ST1", store('r', 1)},
      {"ST4", store('r', 4)},
      {"ST8", store('r', 8)},
      {"STF8", store('f', 8)},
      {"STF_SPILL", store('f', 16)},
      {"SPILL_PR", beforeFrame(store('p', 8))},
      {"ALLOC", allocate},
      {"BRL_NOTCALL", [](Machine& m) { m.branchIf(true, 0); }},
      {"BRLCOND_NOTCALL", [](Machine& m) { m.branchIf(predicate(m, 0), 1); }},
      {"BRCALL", call},
      {"RET", &Machine::leave},
  };
}

Bits valueOf(Bits bits, char file, std::string_view) {
  const auto word = static_cast<Word>(bits);
  if (file == 'f')
    return scaled(word | kSignBit, static_cast<int>((bits >> 64) & 3) - 65) | (bits & kNegative);
  return file == 'p' ? word & 1 : word;
}

} // namespace

Isa ia64() {
  Isa isa{.stackPointer = "r12",
          .preserved = "r4-r7 r13 f2-f5 f16-f31 p1-p5 p16-p63",
          .restored = "rp ar_pfs r1",
          .arguments = "r32-r39 f8-f15",
          .results = "r8 f8",
          .window = "r32-r127",
          .outputs = "out0-out7",
          .setByUnwinder = "r1",
          .constants = {{"r0", 0}, {"f0", 0}, {"f1", scaled(kSignBit, -63)}, {"p0", 1}},
          .endOfScratch = 16,
          .fileOf = [](std::string_view reg) { return reg[0] == 'f' || reg[0] == 'p' ? reg[0] : 'r'; },
          .valueOf = valueOf,
          .operations = integerOperations()};
  isa.operations.merge(otherOperations());
  return isa;
}

} // namespace mcr::interpreter
