// A register is four words, of which the most significant is the preferred one.
#include "Machine.h"

namespace mcr::interpreter {
namespace {

using Word = std::uint32_t;
using Compute = Word (*)(Word, Word);

constexpr Word kSignBit = 0x80000000, kTrue = 0xffffffff;

Bits splat(std::int64_t word) { return static_cast<Word>(word) * (~Bits{0} / 0xffffffff); }
Word preferred(Bits bits) { return static_cast<Word>(bits >> 96); }
Bits source(Machine& m, std::size_t at) { return m.read(at, 'r'); }

Bits eachWord(Compute compute, Bits a, Bits b) {
  Bits result = 0;
  for (unsigned shift = 0; shift < 128; shift += 32)
    result |= Bits{compute(static_cast<Word>(a >> shift), static_cast<Word>(b >> shift))} << shift;
  return result;
}
Operation onRegisters(Compute compute) {
  return [=](Machine& m) { m.write(0, 'r', eachWord(compute, source(m, 1), source(m, 2))); };
}
Operation onImmediate(Compute compute) {
  return [=](Machine& m) { m.write(0, 'r', eachWord(compute, source(m, 1), splat(m.signedField(2, 10)))); };
}

Word displaced(Machine& m) {
  return (preferred(source(m, 2)) + static_cast<Word>(m.immediate(1, -8192, 8176, 16))) & ~Word{15};
}
Word indexed(Machine& m) { return (preferred(source(m, 1)) + preferred(source(m, 2))) & ~Word{15}; }

/// The opcodes that have a form for each class. All of them move whole quadwords.
void addSuffixed(Operations& to) {
  const std::pair<std::string_view, Operation> kStems[] = {
      {"LR", [](Machine& m) { m.write(0, 'r', source(m, 1)); }},
      {"OR", onRegisters([](Word a, Word b) { return a | b; })},
      {"LQD", [](Machine& m) { m.write(0, 'r', m.load(displaced(m), 16)); }},
      {"LQX", [](Machine& m) { m.write(0, 'r', m.load(indexed(m), 16)); }},
      {"STQD", [](Machine& m) { m.store(displaced(m), 16, [&] { return source(m, 0); }); }},
      {"STQX", [](Machine& m) { m.store(indexed(m), 16, [&] { return source(m, 0); }); }}};
  for (const auto& [stem, operation] : kStems)
    for (const char* suffix : {"r128", "r64", "f64", "r32", "f32", "r16", "r8", "v16i8"})
      to[std::string(stem) + suffix] = operation;
}

void call(Machine& m) {
  if (m.hasFrame()) {
    const Word chain = preferred(m.load(preferred(m.read("r1")), 16));
    m.requireDefined("the back chain");
    if (chain != preferred(m.valueOnEntry("r1").value()))
      m.fail("the back chain does not lead to the caller's frame");
  }
  m.call();
}

} // namespace

Isa cellSpu() {
  const auto add = [](Word a, Word b) { return a + b; };
  const auto subtractFrom = [](Word a, Word b) { return b - a; };
  const auto differ = [](Word a, Word b) { return a ^ b; };
  const auto equal = [](Word a, Word b) { return a == b ? kTrue : 0; };
  const auto greater = [](Word a, Word b) { return (a ^ kSignBit) > (b ^ kSignBit) ? kTrue : 0; };
  Isa isa{.stackPointer = "r1",
          .preserved = "r80-r127",
          .restored = "r0",
          .arguments = "r3-r74",
          .results = "r3-r6",
          .firstScratchByte = 16,
          .endOfScratch = 32,
          .mayReachBelowStackPointer = true,
          .hasWordAddresses = true,
          .fileOf = [](std::string_view) { return 'r'; },
          .valueOf = [](Bits bits, char, std::string_view) { return bits; }};
  isa.operations = {
      {"Ar32", onRegisters(add)},
      {"AIr32", onImmediate(add)},
      {"SFr32", onRegisters(subtractFrom)},
      {"SFIr32", onImmediate(subtractFrom)},
      {"XORr32", onRegisters(differ)},
      {"XORIr32", onImmediate(differ)},
      {"CEQr32", onRegisters(equal)},
      {"CEQIr32", onImmediate(equal)},
      {"CGTr32", onRegisters(greater)},
      {"CGTIr32", onImmediate(greater)},
      {"CLGTr32", onRegisters([](Word a, Word b) { return a > b ? kTrue : 0; })},
      {"AHr16",
       onRegisters([](Word a, Word b) { return (((a >> 16) + (b >> 16)) << 16) | ((a + b) & 0xffff); })},
      {"ANDr32", onRegisters([](Word a, Word b) { return a & b; })},
      {"NORr32", onRegisters([](Word a, Word b) { return ~(a | b); })},
      {"ORIr32", onImmediate([](Word a, Word b) { return a | b; })},
      {"MPYUr32", onRegisters([](Word a, Word b) { return (a & 0xffff) * (b & 0xffff); })},
      {"MPYHr32", onRegisters([](Word a, Word b) { return ((a >> 16) * (b & 0xffff)) << 16; })},
      {"ILr32", [](Machine& m) { m.write(0, 'r', splat(m.signedField(1, 16))); }},
      {"ILHUr32", [](Machine& m) { m.write(0, 'r', splat(m.unsignedField(1, 16) << 16)); }},
      {"ILAr32", [](Machine& m) { m.write(0, 'r', splat(m.unsignedField(1, 18))); }},
      {"IOHLr32", [](Machine& m) { m.write(0, 'r', source(m, 1) | splat(m.unsignedField(2, 16))); }},
      {"SELBr32",
       [](Machine& m) { m.write(0, 'r', (source(m, 1) & ~source(m, 3)) | (source(m, 2) & source(m, 3))); }},
      {"BR", [](Machine& m) { m.branchIf(true, 0); }},
      {"BRZr32", [](Machine& m) { m.branchIf(preferred(source(m, 0)) == 0, 1); }},
      {"BRNZr32", [](Machine& m) { m.branchIf(preferred(source(m, 0)) != 0, 1); }},
      {"BI", [](Machine& m) { m.jumpIndirectly(preferred(source(m, 0))); }},
      {"BRSL", call},
      {"RET", &Machine::leave},
  };
  addSuffixed(isa.operations);
  return isa;
}

} // namespace mcr::interpreter
