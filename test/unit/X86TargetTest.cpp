#include "x86/X86Target.h"

#include "ir/Error.h"
#include "target/Features.h"
#include "x86/X87Block.h"
#include "x86/X87Forms.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace mcr::x86 {
namespace {

X86Target targetFor(const std::string& architecture, std::string features = "", std::string cpu = "") {
  const TargetSpec spec{architecture + "-unknown-linux", std::move(cpu), std::move(features)};
  return {spec, resolveFeatures(mode::bits64, spec)};
}

class X86 : public testing::Test {
protected:
  X86() { fn.layout.push_back(fn.addBlock()); }

  Instr& add(Opcode opcode, std::span<const Operand> operands) {
    return Emitter(fn, mode::bits64, fn.blocks.front().instrs, Location::unknown())(opcode, operands);
  }

  /// The register form of a rule, with one register in the operands that fold.
  Instr sample(const FoldRule& rule, Reg folded) {
    std::vector<Operand> operands;
    for (std::size_t at = 0; at < mode::bits64.operands(rule.from).size(); ++at) {
      const RegClassId regClass = mode::bits64.operandClass(rule.from, at);
      if (regClass == RegClassId::None) {
        operands.push_back(Operand::immediate(1));
        continue;
      }
      const Reg reg = ((rule.operands >> at) & 1) != 0 ? folded : Reg(fn.addVReg(regClass));
      operands.push_back(at < mode::bits64.info(rule.from).numDefs ? Operand::def(reg) : Operand::use(reg));
    }
    return add(rule.from, operands);
  }

  Function fn;
};

TEST_F(X86, EveryFoldUnfoldsToWhatItCameFrom) {
  const X86Target target = targetFor("x86_64");
  const Attribute forSize{"optsize", ""};
  fn.declaration.attributes = {&forSize, 1};
  const SlotRef slot{fn.frame.addSpillSlot(64, 64)};
  const Reg folded = fn.addVReg(rc::GR32);
  for (const FoldRule& rule : foldTable.byResult) {
    SCOPED_TRACE(mode::bits64.nameOf(rule.from));
    const Instr instr = sample(rule, folded);
    ASSERT_FALSE(target.foldForm(fn, instr, rule.operands, {rule.bytes - 1U, 64}));
    ASSERT_EQ(target.foldForm(fn, instr, rule.operands, {rule.bytes, 1}).has_value(), rule.alignment == 1);
    const std::optional<FoldForm> form = target.foldForm(fn, instr, rule.operands, {rule.bytes, 64});
    ASSERT_TRUE(form);
    const Instr memoryForm = target.foldSlot(fn, instr, rule.operands, *form, slot);
    const std::optional<Unfolded> parts = target.unfoldTo(fn, memoryForm, folded, rule.from);
    ASSERT_TRUE(parts && parts->slot && parts->operands == rule.operands);
    ASSERT_TRUE(std::ranges::equal(parts->operation.operands(), instr.operands(),
                                   [](const Operand& a, const Operand& b) {
                                     return a.sameValue(b) && a.isDef() == b.isDef() && a.tiedTo == b.tiedTo;
                                   }));
  }
}

TEST_F(X86, ReservesWhatTheModeAndTheFeaturesLack) {
  const auto reserves = [&](const X86Target& target, PhysReg reg) {
    return target.reservedRegisters(fn).contains(reg);
  };
  EXPECT_TRUE(reserves(targetFor("x86_64"), reg::R16D));
  EXPECT_FALSE(reserves(targetFor("x86_64", "+egpr"), reg::R16D));
  EXPECT_TRUE(reserves(targetFor("x86_64", "+avx2"), reg::YMM16));
  EXPECT_FALSE(reserves(targetFor("x86_64", "+avx512f"), reg::YMM16));
  EXPECT_TRUE(reserves(targetFor("i686", "+avx512f"), reg::ZMM8));
  EXPECT_FALSE(reserves(targetFor("i686", "+avx512f"), reg::ZMM7));
  EXPECT_TRUE(reserves(targetFor("i686"), reg::SIL));
  EXPECT_FALSE(reserves(targetFor("i686"), reg::ESI));
}

TEST_F(X86, HighBytesComeLastOrNever) {
  const X86Target narrow = targetFor("i686");
  const std::span<const PhysReg> order = narrow.allocationOrder(rc::GR8);
  EXPECT_EQ(std::vector(order.begin(), order.end()),
            (std::vector{reg::AL, reg::CL, reg::DL, reg::BL, reg::AH, reg::CH, reg::DH, reg::BH}));
  const X86Target wide = targetFor("x86_64");
  EXPECT_EQ(std::ranges::count(wide.allocationOrder(rc::GR8), reg::AH), 0);
  EXPECT_EQ(wide.footprint(reg::AH), reg::RAX);
}

TEST_F(X86, TheConventionDecidesWhatIsSaved) {
  const X86Target target = targetFor("x86_64");
  const auto saves = [&](std::string_view convention, PhysReg reg) {
    fn.declaration.callingConvention = convention;
    return std::ranges::count(target.calleeSaved(fn), reg) == 1;
  };
  EXPECT_TRUE(saves("", reg::RBX));
  EXPECT_FALSE(saves("", reg::RSI));
  EXPECT_TRUE(saves("win64cc", reg::XMM6));
  EXPECT_TRUE(saves("preserve_mostcc", reg::RSI));
  EXPECT_FALSE(saves("preserve_mostcc", reg::R11));
  EXPECT_TRUE(saves("cc 15", reg::XMM0));
  EXPECT_FALSE(saves("preserve_nonecc", reg::RBX));
  EXPECT_FALSE(saves("ghccc", reg::RBP));
  EXPECT_FALSE(saves("swifttailcc", reg::R13));
}

TEST_F(X86, AllowsForWhatLlcAddsToACallee) {
  const auto hides = [&](const X86Target& target, PhysReg reg) {
    return target.hiddenClobbers(fn).value().containsAll(mode::bits64.units(reg));
  };
  add(op::MOV8ri, std::array{Operand::def(reg::CL), Operand::immediate(1)});
  EXPECT_TRUE(hides(targetFor("x86_64"), reg::RCX));
  EXPECT_FALSE(hides(targetFor("x86_64"), reg::RDX));
  EXPECT_FALSE(hides(targetFor("x86_64"), reg::XMM3));
  EXPECT_TRUE(hides(targetFor("x86_64", "+avx"), reg::XMM3));
  EXPECT_FALSE(targetFor("x86_64", "", "atom").hiddenClobbers(fn));
}

TEST_F(X86, EveryFlatX87InstructionHasAStackForm) {
  const Description& description = mode::bits64;
  for (const Opcode flat : IdRange<Opcode>(description.opcodes.size())) {
    const X87Shape shape = shapeOf(description, flat);
    if (shape == X87Shape::Binary)
      EXPECT_NO_THROW(binaryForm(description, flat, BinaryResult::InOtherAndPop, false));
    else
      EXPECT_TRUE(shape == X87Shape::None || stackForm(description, flat, false) ||
                  stackForm(description, flat, true))
          << description.nameOf(flat);
  }
}

TEST_F(X86, TheX87CheckCatchesPlantedErrors) {
  add(op::SUB_Fp80, std::array{Operand::def(reg::FP0), Operand::use(reg::FP0), Operand::use(reg::FP1)});
  add(op::RET, std::array{Operand::immediate(0), Operand::use(reg::FP0)});
  const IdVector<BlockId, BlockBounds> bounds{BlockBounds{.entry = {0, 1}, .liveIn = 0b11}};
  StackedBlock stacked = stackifyBlock(fn, mode::bits64, fn.blocks.front(), bounds.front(), nullptr);
  const auto checkWith = [&](Opcode opcode) {
    stacked.instrs.front().opcode = opcode;
    checkStackedBlock(fn, mode::bits64, fn.entry(), stacked, bounds);
  };
  EXPECT_NO_THROW(checkWith(op::SUBR_FPrST0));
  EXPECT_THROW(checkWith(op::SUB_FPrST0), InternalError); // The operands are swapped.
  EXPECT_THROW(checkWith(op::SUBR_FrST0), InternalError); // The pop is lost.
  EXPECT_THROW(checkWith(op::DIVR_FPrST0), InternalError);
}

} // namespace
} // namespace mcr::x86
