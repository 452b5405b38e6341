#include "TextFixture.h"

namespace mcr {
namespace {

TEST(Parser, IdsAreDenseWhateverTheNumbers) {
  const ReadFunction read(withBody("%4000000000:gr32 = COPY %7:gr32"));
  EXPECT_EQ(read.fn.vregs.size(), 2U);
  EXPECT_EQ(read.instr(0)[0].virt(), VReg{0});
  EXPECT_EQ(read.fn.nextVRegNumber, 4000000001U);
  EXPECT_EQ(index(read.instr(0).where()), read.text.find("%4"));
}

TEST(Parser, TiesAreOnBothEnds) {
  const ReadFunction read(
      withBody("$eax = NOT32r $eax\n  INLINEASM &\"\", 0, 10, def $ecx, 9, $ecx(tied-def 3)"));
  EXPECT_EQ(read.instr(0)[0].tiedTo, 1);
  EXPECT_EQ(read.instr(0)[1].tiedTo, 0);
  EXPECT_EQ(read.instr(1)[3].tiedTo, 5);
  EXPECT_EQ(read.instr(1)[5].tiedTo, 3);
}

TEST(Parser, OpcodesGiveEarlyClobbersAndDebugUses) {
  const ReadFunction read(
      withBody("$zmm0 = VFMULCPHZrr $zmm1, $zmm2, implicit $mxcsr\n"
               "  DBG_VALUE $eax, $noreg, !1, !DIExpression()\n  $ecx = COPY debug-use $eax"));
  EXPECT_TRUE(read.instr(0)[0].has(RegFlag::EarlyClobber));
  EXPECT_TRUE(read.instr(1)[0].has(RegFlag::Debug));
  EXPECT_FALSE(read.instr(2)[1].has(RegFlag::Debug));
}

TEST(Parser, ImplicitOperandsGoLast) {
  const ReadFunction read(withBody("CALL64pcrel32 @g, implicit $rsp, csr_64"));
  EXPECT_TRUE(read.instr(0)[1].isMask());
  EXPECT_TRUE(read.instr(0)[2].isImplicit());
}

TEST(Parser, ComputesSsaUnlessTheKeyDeniesIt) {
  EXPECT_TRUE(ReadFunction(withBody("%0:gr32 = COPY $eax")).fn.isSsa);
  EXPECT_FALSE(ReadFunction(withBody("%0:gr32 = COPY $eax", "isSSA: false\n")).fn.isSsa);
  EXPECT_FALSE(ReadFunction(withBody("%0:gr32 = COPY $eax\n  %0 = COPY $ecx")).fn.isSsa);
  EXPECT_FALSE(ReadFunction(withBody("undef %0.sub_8bit:gr32 = COPY $al")).fn.isSsa);
  EXPECT_TRUE(ReadFunction(withBody("%0:gr32 = PHI")).fn.hasPhis);
}

TEST(Parser, AnEmptySuccessorListIsNotInferred) {
  EXPECT_EQ(ReadFunction(withBody("NOOP\n bb.1:")).fn.blocks.front().successors.size(), 1U);
  EXPECT_TRUE(ReadFunction(withBody("successors:\n  NOOP\n bb.1:")).fn.blocks.front().successors.empty());
  EXPECT_TRUE(ReadFunction(withBody("RET64\n bb.1:")).fn.blocks.front().successors.empty());
}

TEST(Parser, DecodesMemoryOperands) {
  const ReadFunction read(
      withBody("NOOP :: (dereferenceable invariant load (<4 x s32>) from %stack.5 + 4, basealign 16),"
               "(load store seq_cst monotonic (s16) on %ir.p), (store unknown-size into got)",
               "stack: [ { id: 5, size: 32 } ]\n"));
  const std::span<const MemOperand> memory = read.fn.memoryOf(read.instr(0));
  ASSERT_EQ(memory.size(), 3U);
  EXPECT_TRUE(memory[0].loads && !memory[0].stores && memory[0].invariant && memory[0].dereferenceable);
  EXPECT_EQ(memory[0].bytes, 16U);
  EXPECT_EQ(memory[0].frame, FrameId{0});
  EXPECT_EQ(memory[0].offset, 4);
  EXPECT_EQ(memory[0].flags, MemFlags(4));
  EXPECT_TRUE(memory[1].loads && memory[1].stores);
  EXPECT_EQ(memory[1].flags, MemFlags(2).withVolatile(true));
  EXPECT_EQ(memory[2].bytes, 0U);
  EXPECT_EQ(memory[2].base, MemBase::GlobalOffsetTable);
}

/// `^` marks the place of the error and is no part of the text.
void expectError(std::string text, std::string_view message) {
  const std::size_t place = text.find('^');
  text.erase(place, 1);
  try {
    const ReadFunction read(text);
    ADD_FAILURE() << "accepted:\n" << text;
  } catch (const InputError& error) {
    EXPECT_EQ(index(error.where), place) << text;
    EXPECT_NE(error.message.find(message), std::string::npos) << error.message;
  }
}

TEST(Parser, RefusesBadInstructions) {
  const std::pair<const char*, const char*> cases[] = {
      {"$eax = ^MOV32irr 1", "unknown instruction 'MOV32irr'; did you mean 'MOV32rr'?"},
      {"%0:^gr23 = COPY $eax", "did you mean 'gr32'?"},
      {"$al = COPY %0.^sub_8bt:gr32", "did you mean 'sub_8bit'?"},
      {"$ecx = COPY ^eax", "did you mean '$eax'?"},
      {"$ecx = COPY ^%eax", "did you mean '$eax'?"},
      {"$ecx = COPY ^kiled $eax", "did you mean 'killed'?"},
      {"$ecx = COPY ^dead $eax", "a use cannot be 'dead'"},
      {"$ecx = COPY killed ^killed $eax", "repeats"},
      {"%0:gr32 = COPY %0:^gr64", "was given the class 'gr32' before"},
      {"^$eax = MOV32r0", "needs the operand 'implicit-def $eflags'"},
      {"^KILL $eax, $eax(tied-def 0)", "not a definition"},
      {"JMP_1 ^%bb.1", "undefined block '%bb.1'"},
      {"%^4200000001:gr32 = COPY $eax", "too large"},
      {"$rax = MOV64ri ^18446744073709551616", "too large"},
      {"$rax = MOV64ri ^%stack.0", "undefined stack object"},
      {"$rax = MOV64ri ^%const.0", "undefined constant"},
      {"$rax = MOV64ri ^%jump-table.0", "undefined jump table"},
      {"$rax = MOV64ri target-flags(^x86-gott) @g", "did you mean 'x86-got'?"},
      {"$rax = MOV64ri &^\"open", "not closed"},
      {"NOOP :: (load (s8), align ^3)", "not a power of two"},
      {"$ecx = COPY^\xc2\xa0$eax", "a no-break space"},
      {"BUNDLE ^{\n  NOOP", "no closing '}'"},
      {"NOOP\n ^bb.0:", "defined twice"},
      {"NOOP\n ^bb.1:\n  successors: %bb.0, %bb.0", "listed twice"},
  };
  for (const auto& [line, message] : cases)
    expectError(withBody(line), message);
}

TEST(Parser, RefusesBadKeys) {
  const std::pair<const char*, const char*> cases[] = {
      {"stack: [ { id: 0, ^sise: 4 } ]", "did you mean 'size'?"},
      {"stack: [ { id: 0, size: 4, type: ^spill } ]", "unknown type 'spill'"},
      {"stack: [ { id: 0, size: 4, alignment: ^12 } ]", "a power of two"},
      {"^\x1b[0mstack: []", "control character"},
      {"stack: ^4", "expected a list"},
      {"isSSA: true\n^isSSA: true", "given twice"},
      {"isSSA: ^maybe", "true or false"},
      {"noVRegs: ^true\nregisters: [ { id: 0, class: gr32 } ]", "has virtual registers"},
      {"callSites: [ ^{ bb: 0, offset: 0 } ]\nbody: 'bb.0: NOOP'", "there is no call"},
      {"body: |\n^bb.0:\n  NOOP", "must be indented"},
      {"^body:\n  bb.0:\n    NOOP", "'body: |'"},
      {"---\nname: ^f", "defined twice"},
  };
  for (const auto& [keys, message] : cases)
    expectError("name: f\n" + std::string(keys) + "\n", message);
  expectError("  ^name: f\nbody: |\n  bb.0:\n", "indented less");
}

TEST(Parser, ChecksReferencesToTheIr) {
  const std::string ir = "--- |\n  @total = global i32 0\n  define void @f(ptr %p, i32 %n) {\n  entry:\n"
                         "    %0 = load ptr, ptr %p\n    ret void\n  }\n  !0 = !{}\n...\n---\n";
  const std::pair<const char*, const char*> cases[] = {
      {"$rax = MOV64ri ^@totl", "did you mean '@total'?"},
      {"NOOP :: (load (s8) from ^%ir.q)", "undefined IR value"},
      {"NOOP :: (load (s8) from ^%ir.77)", "undefined IR value"},
      {"NOOP :: (load (s8) from ^%ir.n)", "not a pointer"},
      {"NOOP :: (load (s8), !tbaa ^!1)", "undefined metadata"},
      {"NOOP debug-location ^!0", "not a DILocation"},
      {"NOOP\n ^bb.1.exit:", "has no block 'exit'"},
      {"NOOP\n bb.1 (^%ir-block.0):", "undefined IR block"},
  };
  for (const auto& [line, message] : cases)
    expectError(ir + withBody(line), message);
  EXPECT_NO_THROW(ReadFunction(ir + withBody("NOOP :: (load (s8) from %ir.0, !tbaa !0)\n bb.1.entry:")));
}

} // namespace
} // namespace mcr
