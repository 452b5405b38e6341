// Each test has a correct rewrite accepted, plants one error in it and has that rejected.
#include "TextFixture.h"
#include "check/Check.h"
#include "passes/fold/Fold.h"
#include "passes/frame/Frame.h"
#include "passes/spill/Spill.h"
#include "target/Features.h"
#include "x86/X86Target.h"

#include <algorithm>
#include <stdexcept>

namespace mcr::x86 {
namespace {

std::string call(std::string_view mask) {
  return R"(
    ADJCALLSTACKDOWN64 0, 0, 0, implicit-def $rsp, implicit-def dead $eflags, implicit-def $ssp, implicit $rsp, implicit $ssp
    CALL64pcrel32 &g, )" +
         std::string(mask) + R"(, implicit $rsp, implicit $ssp
    ADJCALLSTACKUP64 0, 0, implicit-def $rsp, implicit-def dead $eflags, implicit-def $ssp, implicit $rsp, implicit $ssp)";
}

class Checker : public testing::Test {
protected:
  void read(std::string_view keys, const std::string& blocks, Rewrite rewrite) {
    input_.emplace("name: f\ntracksRegLiveness: true\n" + std::string(keys) + "\nbody: |" + blocks + "\n");
    verifyInput(fn(), target);
    before_ = beginRewrite(fn());
    rewrite_ = rewrite;
  }
  Function& fn() { return input_->fn; }

  /// What the checker says; nothing if it accepts.
  std::string verdict() {
    try {
      check::RegisterLayout layout(target.description);
      checkRewrite(rewrite_, before_, fn(), target, layout);
      return {};
    } catch (const InternalError& error) {
      return error.message;
    }
  }
  void expectRejected(std::string_view why) {
    const std::string message = verdict();
    EXPECT_NE(message.find(why), std::string::npos) << "verdict: '" << message << "'\n" << input_->print();
  }

  std::pair<std::vector<Instr>*, std::vector<Instr>::iterator> locate(Opcode opcode, int skip) {
    for (const BlockId block : fn().layout) {
      std::vector<Instr>& instrs = fn().blocks[block].instrs;
      for (auto at = instrs.begin(); at != instrs.end(); ++at)
        if (at->opcode == opcode && skip-- == 0)
          return {&instrs, at};
    }
    throw std::logic_error("no " + std::string(mode::bits64.nameOf(opcode)) + " in\n" + input_->print());
  }
  Instr& find(Opcode opcode, int skip = 0) { return *locate(opcode, skip).second; }
  void erase(Opcode opcode, int skip = 0) {
    const auto [instrs, at] = locate(opcode, skip);
    instrs->erase(at);
  }
  static void add(Operand& operand, std::int64_t amount) {
    operand = Operand::immediate(operand.imm() + amount);
  }

  /// Gives all the register's explicit operands to another.
  void rename(PhysReg from, PhysReg to) {
    for (const BlockId block : fn().layout)
      for (Instr& instr : fn().blocks[block].instrs)
        for (Operand& operand : instr.operands())
          if (operand.isPhysical() && !operand.isImplicit() && operand.phys() == from)
            operand.setReg(to);
  }

  const TargetSpec spec{"x86_64-unknown-linux", "", ""};
  const X86Target target{spec, resolveFeatures(mode::bits64, spec)};

private:
  std::optional<ReadFunction> input_;
  Function before_;
  Rewrite rewrite_ = Rewrite::Allocation;
};

/// Two values outlive a call. Afterwards one is an address and the other an addend.
class Allocated : public Checker {
protected:
  void readWith(std::string_view mask) {
    read("",
         R"(
  bb.0:
    liveins: $rdi, $rsi
    %0:gr64 = MOV64rm $rdi, 1, $noreg, 0, $noreg
    %1:gr64 = MOV64rm $rsi, 1, $noreg, 0, $noreg)" +
             call(mask) + R"(
    %2:gr64 = MOVZX64rm8 %0, 1, $noreg, 0, $noreg
    %2:gr64 = ADD64rr %2, %1, implicit-def dead $eflags
    $rax = COPY %2
    RET 0, $rax)",
         Rewrite::Allocation);
  }
};

class InRegisters : public Allocated {
  void SetUp() override {
    readWith("csr_64");
    constexpr PhysReg kChosen[] = {reg::R12, reg::RBX, reg::RAX};
    for (Instr& instr : fn().blocks[fn().entry()].instrs)
      for (Operand& operand : instr.operands())
        if (operand.isVirtual())
          operand.setReg(kChosen[fn().vregs[operand.virt()].number]);
    fn().vregs.clear();
    erase(op::COPY);
    ASSERT_EQ(verdict(), "");
  }
};

class InSlots : public Allocated {
  void SetUp() override {
    readWith("csr_noregs");
    allocateRegisters(fn(), target, {}).finish();
    ASSERT_EQ(verdict(), "");
  }
};

TEST_F(InRegisters, WrongRegister) {
  find(op::MOVZX64rm8)[1].setReg(find(op::ADD64rr)[2].reg());
  expectRejected("does not find the input's %0");
}

TEST_F(InRegisters, TwoValuesInOneRegister) {
  rename(find(op::MOV64rm, 1)[0].phys(), find(op::MOV64rm)[0].phys());
  expectRejected("does not find the input's %0");
}

TEST_F(InRegisters, ClobberByACall) {
  rename(find(op::MOV64rm)[0].phys(), reg::R13);
  ASSERT_EQ(verdict(), "");
  rename(reg::R13, reg::R11);
  expectRejected("CALL64pcrel32");
}

TEST_F(InRegisters, ReservedRegister) {
  rename(find(op::MOV64rm)[0].phys(), reg::RSP);
  expectRejected("reserved");
}

TEST_F(InRegisters, WrongClass) {
  rename(find(op::MOV64rm)[0].phys(), reg::R13D);
  expectRejected("where it needs the class");
}

TEST_F(InRegisters, BrokenTie) {
  find(op::ADD64rr)[1].setReg(reg::R11);
  expectRejected("tied");
}

TEST_F(InRegisters, FalseDeadFlag) {
  find(op::MOV64rm)[0].set(RegFlag::Last);
  expectRejected("dead");
}

TEST_F(InRegisters, MissingLiveIn) {
  fn().blocks[fn().entry()].liveIns.pop_back();
  expectRejected("neither live into the block nor defined");
}

TEST_F(InRegisters, LostInstruction) {
  erase(op::CALL64pcrel32);
  expectRejected("has been lost or reordered");
}

TEST_F(InRegisters, ChangedDisplacement) {
  add(find(op::MOVZX64rm8)[4], 1);
  expectRejected("has changed or lost operand 4");
}

TEST_F(InSlots, LostSpill) {
  erase(op::MOV64mr);
  expectRejected("does not find the input's");
}

TEST_F(InSlots, LostReload) {
  erase(op::MOV64rm, 2);
  expectRejected("does not find the input's %0");
}

TEST_F(InSlots, ReloadFromTheWrongSlot) {
  find(op::MOV64rm, 2)[1] = find(op::ADD64rm)[2];
  expectRejected("does not find the input's %0");
}

TEST_F(InSlots, FoldOfTheWrongSlot) {
  find(op::ADD64rm)[2] = find(op::MOV64rm, 2)[1];
  expectRejected("does not find the input's %1");
}

TEST_F(InSlots, TwoValuesInOneSlot) {
  const Operand slot = find(op::MOV64mr)[0];
  find(op::MOV64mr, 1)[0] = find(op::MOV64rm, 2)[1] = find(op::ADD64rm)[2] = slot;
  expectRejected("does not find the input's");
}

TEST_F(InSlots, SpillOfTheWrongWidth) {
  Instr& store = find(op::MOV64mr);
  store.opcode = op::MOV32mr;
  store[5].setReg(mode::bits64.subReg(store[5].phys(), sub::sub_32bit));
  expectRejected("does not find the input's");
}

TEST_F(InSlots, FoldOfTheWrongWidth) {
  Instr& sum = find(op::ADD64rm);
  sum.opcode = op::ADD32rm;
  for (const std::size_t at : {0, 1})
    sum[at].setReg(mode::bits64.subReg(sum[at].phys(), sub::sub_32bit));
  expectRejected("ADD32rm");
}

TEST_F(InSlots, FoldThatReadsPastItsSlot) {
  fn().frame.objects[find(op::ADD64rm)[2].frame()].size = 4;
  expectRejected("reaches outside");
}

TEST_F(Checker, FalseKill) {
  read("", R"(
  bb.0:
    liveins: $rdi
    %0:gr64 = COPY $rdi
    TEST64rr %0, %0, implicit-def dead $eflags
    %1:gr32 = MOV32rm %0, 1, $noreg, 0, $noreg
    $eax = COPY %1
    RET 0, $eax)",
       Rewrite::Allocation);
  allocateRegisters(fn(), target, {}).finish();
  ASSERT_TRUE(find(op::MOV32rm)[1].isKill());
  ASSERT_EQ(verdict(), "");
  find(op::TEST64rr)[0].set(RegFlag::Last);
  expectRejected("kill");
}

TEST_F(Checker, KillOfAWholeRegisterWhosePartLivesOn) {
  read("", R"(
  bb.0:
    liveins: $rax
    TEST64rr $rax, $rax, implicit-def dead $eflags
    RET 0, $al)",
       Rewrite::Allocation);
  ASSERT_EQ(verdict(), "");
  find(op::TEST64rr)[0].set(RegFlag::Last);
  expectRejected("kill");
}

TEST_F(Checker, FoldThatNeedsMoreAlignment) {
  read("stack: [{id: 0, type: spill-slot, size: 16, alignment: 16}]", R"(
  bb.0:
    liveins: $xmm0, $xmm1
    MOVUPSmr %stack.0, 1, $noreg, 0, $noreg, killed $xmm1
    INLINEASM &"", 1, 12, implicit-def dead early-clobber $xmm1
    $xmm1 = MOVUPSrm %stack.0, 1, $noreg, 0, $noreg
    $xmm0 = PADDDrr $xmm0, killed $xmm1
    RET 0, $xmm0)",
       Rewrite::Allocation);
  foldMemoryOperands(fn(), target);
  ASSERT_EQ(verdict(), "");
  fn().frame.objects[find(op::PADDDrm)[2].frame()].alignment = 8;
  expectRejected("needs more alignment");
}

TEST_F(Checker, ZeroRecomputedWhereTheFlagsAreLive) {
  read("", R"(
  bb.0:
    liveins: $edi
    %0:gr32 = MOV32r0 implicit-def dead $eflags
    TEST32rr $edi, $edi, implicit-def $eflags
    $al = SETCCr 4, implicit $eflags
    $edx = COPY %0
    RET 0, $al, $edx)",
       Rewrite::Allocation);
  erase(op::COPY);
  std::vector<Instr>& instrs = fn().blocks[fn().entry()].instrs;
  instrs[0][0].setReg(reg::EDX);
  instrs[0].flags |= InstrFlag::Rematerialized;
  fn().vregs.clear();
  ASSERT_EQ(verdict(), "");
  std::swap(instrs[0], instrs[1]);
  expectRejected("$eflags");
}

/// One arm of a branch needs `rbx`, two locals and an aligned stack.
class Framed : public Checker {
  void SetUp() override {
    read("stack: [{id: 0, size: 8, alignment: 8}, {id: 1, size: 8, alignment: 8}]\n"
         "fixedStack: [{id: 0, offset: 0, size: 8, alignment: 16}]",
         R"(
  bb.0:
    liveins: $rdi
    TEST64rr $rdi, $rdi, implicit-def $eflags
    JCC_1 %bb.2, 4, implicit $eflags
  bb.1:
    liveins: $rdi
    $rbx = MOV64rm %fixed-stack.0, 1, $noreg, 0, $noreg
    MOV64mr %stack.0, 1, $noreg, 0, $noreg, $rdi
    MOV64mr %stack.1, 1, $noreg, 0, $noreg, $rdi)" +
             call("csr_64") + R"(
    $rbx = ADD64rm $rbx, %stack.0, 1, $noreg, 0, $noreg, implicit-def dead $eflags
    $rax = COPY $rbx
    RET 0, $rax
  bb.2:
    RET 0)",
         Rewrite::Frame);
    lowerFrame(fn(), target, {});
    ASSERT_EQ(verdict(), "");
  }
};

TEST_F(Framed, UnrestoredRegister) {
  find(op::POP64r)[0].setReg(reg::RCX);
  expectRejected("without restoring $rbx");
}

TEST_F(Framed, UnsavedRegister) {
  find(op::PUSH64r)[0] = Operand::use(reg::RDI);
  expectRejected("without restoring $rbx");
}

TEST_F(Framed, UnrestoredStackPointer) {
  erase(op::ADD64ri32);
  expectRejected("without restoring the stack pointer");
}

TEST_F(Framed, RestoreOverTheResult) {
  find(op::POP64r)[0].setReg(reg::RAX);
  expectRejected("which code for the frame has overwritten");
}

TEST_F(Framed, MisalignedCall) {
  add(find(op::SUB64ri32)[2], 8);
  add(find(op::ADD64ri32)[2], 8);
  add(find(op::MOV64rm)[4], 8);
  expectRejected("misaligned stack pointer");
}

TEST_F(Framed, ReferencesThatDisagree) {
  add(find(op::ADD64rm)[5], 8);
  expectRejected("disagree on where %stack.0 is");
}

TEST_F(Framed, OverlappingObjects) {
  find(op::MOV64mr, 1)[3] = find(op::MOV64mr)[3];
  expectRejected("overlaps");
}

TEST_F(Framed, ObjectOverASavedRegister) {
  find(op::MOV64mr, 1)[3] = find(op::SUB64ri32)[2];
  expectRejected("without restoring $rbx");
}

TEST_F(Framed, ObjectInTheRedZoneAcrossACall) {
  find(op::MOV64mr, 1)[3] = Operand::immediate(-8);
  expectRejected("to the callee to overwrite");
}

TEST_F(Framed, ObjectBelowTheRedZone) {
  find(op::MOV64mr, 1)[3] = Operand::immediate(-136);
  expectRejected("below the stack pointer");
}

TEST_F(Framed, MissedArgument) {
  add(find(op::MOV64rm)[4], 8);
  expectRejected("misses %fixed-stack.0");
}

} // namespace
} // namespace mcr::x86
