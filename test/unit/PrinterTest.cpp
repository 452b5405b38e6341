#include "TextFixture.h"
#include "text/Yaml.h"

#include <random>

namespace mcr {
namespace {

void expectText(const std::string& text, std::string_view part, bool present = true) {
  EXPECT_EQ(text.find(part) != std::string::npos, present) << part << " in\n" << text;
}

TEST(Printer, CallSitesFollowTheirCalls) {
  ReadFunction read(withBody("CALL64pcrel32 @g, csr_64",
                             "callSites: [ { bb: 0, offset: 0, fwdArgRegs: [ { arg: 0, reg: '$edi' } ] } ]\n"
                             "calledGlobals: [ { bb: 0, offset: 0, callee: g, flags: 1 } ]\n"));
  std::vector<Instr>& instrs = read.fn.blocks.front().instrs;
  instrs.insert(instrs.begin(), 2, read.fn.makeInstr(op::KILL, {}, instrs.front().location));
  read.fn.layout.insert(read.fn.layout.begin(), read.fn.addBlock());
  expectText(read.print(), "- { bb: 1, offset: 2, fwdArgRegs: [ { arg: 0, reg: '$edi' } ] }\n");
  expectText(read.print(), "- { bb: 1, offset: 2, callee: g, flags: 1 }\n");
}

TEST(Printer, ShowsWhatPassesAddAndRemove) {
  ReadFunction read(withBody("NOOP :: (load (s8) from %stack.4)\n  NOOP",
                             "stack: [ { id: 4, size: 1 } ]\nconstants: [ { id: 2, value: i8 0 } ]\n"));
  Function& fn = read.fn;
  fn.frame.objects.front().isRemoved = true;
  const FrameId slot = fn.frame.addSpillSlot(16, 16);
  fn.addMemOperand(fn.blocks.front().instrs[1], fn.frameAccess(slot, 8, 4, false, true));
  fn.addedConstants.push_back(-5);
  const std::string text = read.print();
  expectText(text, "id: 4", false);
  expectText(text, "NOOP\n    NOOP :: (store (s64) into %stack.5 + 4, align 4)\n");
  expectText(text, "- id:              3\n    value:           '<{ i32 }> <{ i32 -5 }>'\n");
  EXPECT_EQ(ReadFunction(text).print(), text);
}

TEST(Printer, AllocationUpdatesThePropertiesAndDropsSavePoints) {
  ReadFunction read(withBody("NOOP", "noVRegs: false\nframeInfo: { savePoint: '%bb.0' }\n"));
  expectText(read.print(), "noVRegs:         false");
  expectText(read.print(), "savePoint");
  read.parsed.isAllocated = true;
  expectText(read.print(), "isSSA:           false\nnoVRegs:         true");
  expectText(read.print(), "savePoint", false);
}

TEST(Printer, SuccessorsWithNoProbabilityShareTheRest) {
  ReadFunction read(withBody("successors: %bb.0(1), %bb.1(3)\n bb.1:"));
  read.fn.blocks.front().successors[1].probability = Successor::kUnknown;
  expectText(read.print(), "successors: %bb.0(0x20000000), %bb.1(0x60000000)\n");
}

Operand randomOperand(std::mt19937_64& random, Function& fn, const Description& description) {
  const auto pick = [&](std::size_t count) { return static_cast<std::uint32_t>(random() % count); };
  const RegFlags flags = pick(RegFlag::Debug) & ~RegFlag::Implicit;
  switch (pick(6)) {
  case 0: return fn.immediate(static_cast<std::int64_t>(random()) >> pick(64));
  case 1: return Operand::to(BlockId{pick(fn.blocks.size())});
  case 2: return Operand::to(FrameId{pick(fn.frame.objects.size())});
  case 3: return Operand::use(static_cast<PhysReg>(pick(description.registers.size())), flags);
  default:
    Operand operand = Operand::use(Reg(), flags);
    operand.setReg(VReg{pick(fn.vregs.size())},
                   static_cast<SubRegIdx>(pick(description.subRegIndices.size())));
    return operand;
  }
}

void fillRandomly(std::mt19937_64& random, Function& fn, const Description& description) {
  for (int count = 0; count < 5; ++count) {
    fn.nextVRegNumber += random() % 500'000'000;
    fn.addVReg(static_cast<RegClassId>(random() % description.classes.size()));
    fn.nextBlockNumber += random() % 1000;
    fn.layout.push_back(fn.addBlock());
    fn.frame.addSpillSlot(random() % 100, 1U << (random() % 8));
  }
  for (Block& block : fn.blocks)
    for (std::size_t count = random() % 6; count != 0; --count) {
      std::vector<Operand> operands(random() % 6);
      for (Operand& operand : operands)
        operand = randomOperand(random, fn, description);
      Instr instr = fn.makeInstr(op::KILL, operands, Location::unknown());
      instr.flags = (random() % 4) | (InstrFlag::FirstSpelled << (random() % 16));
      if (!block.instrs.empty() && random() % 3 == 0)
        instr.flags |= InstrFlag::Bundled;
      const bool loads = random() % 2 == 0;
      MemOperand access = fn.frameAccess(static_cast<FrameId>(random() % 5), random() % 20,
                                         static_cast<std::int32_t>(random() % 64) - 32, loads, !loads);
      access.flags = access.flags.withVolatile(random() % 2 == 0);
      fn.addMemOperand(instr, access);
      block.instrs.push_back(instr);
    }
}

void expectSame(const Function& fn, const Instr& instr, const Function& copyFn, const Instr& copy) {
  EXPECT_EQ(copy.flags, instr.flags);
  ASSERT_EQ(copy.numOperands, instr.numOperands);
  for (std::size_t at = 0; at < instr.numOperands; ++at) {
    EXPECT_TRUE(copy[at].sameValue(instr[at]) && copy[at].flags == instr[at].flags);
    if (instr[at].kind == OperandKind::WideImmediate) {
      EXPECT_EQ(copyFn.immediateOf(copy[at]), fn.immediateOf(instr[at]));
    }
  }
  const auto fields = [](const MemOperand& access) {
    return std::tuple(access.bytes, access.frame, access.offset, access.flags.bits(), bool{access.loads});
  };
  EXPECT_EQ(fields(copyFn.memoryOf(copy).front()), fields(fn.memoryOf(instr).front()));
}

TEST(RoundTrip, RandomFunctionsReadBackAsTheyWereBuilt) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937_64 random(seed);
    ReadFunction built("name: f\nisSSA: false\n");
    fillRandomly(random, built.fn, built.description);
    SCOPED_TRACE(built.print());
    const ReadFunction copy(built.print());
    for (const BlockId id : built.fn.blocks.ids()) {
      const Block &block = built.fn.blocks[id], &copyBlock = copy.fn.blocks[id];
      EXPECT_EQ(copyBlock.number, block.number);
      EXPECT_TRUE(copyBlock.successors.empty());
      ASSERT_EQ(copyBlock.instrs.size(), block.instrs.size());
      for (std::size_t at = 0; at < block.instrs.size(); ++at)
        expectSame(built.fn, block.instrs[at], copy.fn, copyBlock.instrs[at]);
    }
  }
}

constexpr std::string_view kSampleIr = R"(--- |
  @g = global i32 0
  define void @f(ptr %p) #0 {
  entry:
    %"a b" = load ptr, ptr %p
    ret void
  }
  attributes #0 = { "a"="b" }
  !1 = !DILocation(line: 1)
...
---
)";
constexpr std::string_view kSampleKeys = R"(name: f
other:
  - a: [ b, { c: 'd' } ]
    e: f g
  - 'h'
frameInfo:
  stackProtector: '%stack.0'
stack:
- { id: 0, size: 4,
    alignment: 4 }
constants:
  - id: 0
    value: double 1.0
)";
constexpr std::string_view kSampleBody = R"(registers:
  - { id: 0, class: gr64, preferred-register: '' }
body: |
  bb.0.entry (align 4, call-frame-size 8):
    successors: %bb.0(0x10)
    liveins: $rdi:0x3
    %0 = MOV64rm $rip, 1, _, target-flags(x86-got) @g + 1, _, debug-location !1 :: (load (s64) from %ir."a b")
    BUNDLE {
      %x:_(<2 x s8>) = nsw KILL killed %0.sub_8bit, i8 1 /* c */, CustomRegMask($al), %const.0 ; d
    }
    CFI_INSTRUCTION offset $rbx, -8
)";

std::string damaged(std::string text, std::mt19937_64& random) {
  constexpr std::string_view kMarks = "\n\t\r :,-#'\"{}[]()|%$!@&*\\0a";
  for (std::size_t edits = 1 + (random() % 2); edits != 0; --edits) {
    const std::size_t at = random() % text.size();
    text.replace(at, random() % 4, random() % 2, kMarks[random() % kMarks.size()]);
  }
  return text;
}

TEST(RoundTrip, DamagedTextIsRefusedWithAPlaceOrPrintsStably) {
  const std::string sample = std::string(kSampleIr) + std::string(kSampleKeys) + std::string(kSampleBody);
  std::mt19937_64 random(1);
  unsigned accepted = 0;
  for (unsigned round = 0; round < 6000; ++round) {
    const std::string text = round < sample.size() ? sample.substr(0, round) : damaged(sample, random);
    std::string printed;
    try {
      if (Module(text).functions.empty())
        continue;
      printed = ReadFunction(text).print();
    } catch (const InputError& error) {
      ASSERT_LE(index(error.where), text.size()) << error.message << '\n' << text;
      continue;
    }
    ++accepted;
    try {
      ASSERT_EQ(ReadFunction(printed).print(), printed) << text;
    } catch (const InputError& error) {
      FAIL() << error.message << '\n' << text << printed;
    }
  }
  EXPECT_GT(accepted, 300U);
}

std::string flatten(const YamlNode& node) {
  std::string text =
      std::string(node.key) + "=" + std::to_string(index(node.kind)) + std::string(node.value) + "(";
  for (const YamlNode& child : node.children())
    text += flatten(child);
  return text + ")";
}

TEST(RoundTrip, TheDirectYamlReaderAgreesWithTheLibraryOnWhatItTakes) {
  std::mt19937_64 random(2);
  unsigned compared = 0;
  for (unsigned round = 0; round < 6000; ++round) {
    const std::string text = damaged(std::string(kSampleKeys), random);
    Arena arena;
    const std::optional<YamlDocument> direct = readLlcLayout(text, SourcePos{0}, arena);
    if (!direct)
      continue;
    ++compared;
    try {
      ASSERT_EQ(flatten(direct->root), flatten(readAnyYaml(text, SourcePos{0}, arena).root)) << text;
    } catch (const InputError& error) {
      FAIL() << error.message << '\n' << text;
    }
  }
  EXPECT_GT(compared, 300U);
}

} // namespace
} // namespace mcr
