#include "Backends.h"
#include "arm/Tables.h"
#include "hexagon/Tables.h"
#include "ir/Error.h"
#include "target/Features.h"
#include "x86/Tables.h"

#include <gtest/gtest.h>

namespace mcr {
namespace {

class EveryDescription : public testing::TestWithParam<const Backend*> {
protected:
  std::unique_ptr<Target> target = GetParam()->makeTarget(
      {.triple = std::string(GetParam()->architectures.front().tripleArch) + "-unknown-linux"});
  const Description& description = target->description;
};

INSTANTIATE_TEST_SUITE_P(, EveryDescription, testing::ValuesIn(allBackends()),
                         [](const auto& info) { return std::string(info.param->name); });

TEST_P(EveryDescription, FindsEachRowByItsName) {
  for (const Opcode id : IdRange<Opcode>(description.opcodes.size()))
    ASSERT_EQ(description.findOpcode(description.nameOf(id)), id);
  for (const PhysReg id : IdRange<PhysReg>(description.registers.size()))
    ASSERT_EQ(description.findRegister(description.nameOf(id)), id);
  for (const RegClassId id : IdRange<RegClassId>(description.classes.size()))
    ASSERT_EQ(description.findClass(description.nameOf(id)), id);
  for (const NamedMask& mask : description.masks)
    ASSERT_EQ(description.findMask(description.text(mask.name)), &mask);
  EXPECT_EQ(description.findOpcode("COPY"), op::COPY);
  EXPECT_EQ(description.findOpcode("COP"), std::nullopt);
  EXPECT_EQ(description.findSubRegIdx(""), std::nullopt);
}

TEST_P(EveryDescription, ARegistersWordOfBitsIsItsListOfUnits) {
  const IdRange<PhysReg> registers(description.registers.size());
  for (const PhysReg reg : registers) {
    UnitSet atOnce, oneByOne;
    atOnce.insertAll(description.units(reg));
    for (const RegUnit unit : description.units(reg))
      oneByOne.insert(unit);
    ASSERT_EQ(atOnce, oneByOne) << description.nameOf(reg);
    for (const PhysReg other : registers)
      ASSERT_EQ(description.overlap(reg, other),
                oneByOne.containsAny(std::span<const RegUnit>(description.units(other))));
  }
}

TEST_P(EveryDescription, PartsOfPartsAreParts) {
  for (const PhysReg whole : IdRange<PhysReg>(description.registers.size()))
    for (const SubRegister& outer : description.subRegs(whole)) {
      ASSERT_TRUE(description.overlap(whole, outer.reg));
      for (const SubRegister& inner : description.subRegs(outer.reg))
        ASSERT_EQ(description.subReg(whole, description.compose(outer.idx, inner.idx)), inner.reg)
            << description.nameOf(whole);
    }
}

TEST_P(EveryDescription, ACommonSubClassHoldsOnlyRegistersOfBoth) {
  const IdRange<RegClassId> classes(description.classes.size());
  for (const RegClassId a : classes)
    for (const RegClassId b : classes) {
      const RegClassId common = description.commonSubClass(a, b);
      ASSERT_TRUE(
          common == RegClassId::None ||
          (description.info(a).members & description.info(b).members).containsAll(description.order(common)));
    }
}

TEST(Description, ModesDifferInPointerClassesSpillSizesAndParts) {
  using namespace x86;
  EXPECT_EQ(mode::bits64.operandClass(x86::op::MOV32rm, 1), rc::GR64);
  EXPECT_EQ(mode::bits32.operandClass(x86::op::MOV32rm, 1), rc::GR32);
  EXPECT_EQ(mode::bits64.classWithPartIn(rc::GR32, sub::sub_8bit, rc::GR8), rc::GR32);
  EXPECT_EQ(mode::bits32.classWithPartIn(rc::GR32, sub::sub_8bit, rc::GR8), rc::GR32_ABCD);
  EXPECT_EQ(hexagon::mode::hvx64.info(hexagon::rc::HvxVR).spillSize, 64);
  EXPECT_EQ(hexagon::mode::hvx128.info(hexagon::rc::HvxVR).spillSize, 128);
}

TEST(Description, ListsSavedRegistersInThePrologueOrder) {
  using namespace x86::reg;
  const std::span<const PhysReg> order = x86::mode::bits64.saveOrder(x86::mask::CSR_64);
  EXPECT_EQ(std::vector(order.begin(), order.end()), (std::vector{RBX, R12, R13, R14, R15, RBP}));
}

TEST(Description, ASaveOrderHasAllThatItsMaskPreservesAndNoTuples) {
  const Description& description = x86::mode::bits64;
  for (const NamedMaskId mask : IdRange<NamedMaskId>(description.masks.size())) {
    RegSet unsaved = description.info(mask).preserved - description.info(x86::rc::VK16PAIR).members;
    for (const PhysReg reg : description.saveOrder(mask)) {
      EXPECT_TRUE(unsaved.contains(reg)) << description.nameOf(mask) << " " << description.nameOf(reg);
      unsaved.erase(reg);
      for (const SubRegister& part : description.subRegs(reg))
        unsaved.erase(part.reg);
    }
    EXPECT_TRUE(unsaved.empty()) << description.nameOf(mask);
  }
}

FeatureSet x86Features(std::string cpu, std::string list, bool lenient = false) {
  return resolveFeatures(x86::mode::bits64, {.triple = "x86_64-unknown-linux",
                                             .cpu = std::move(cpu),
                                             .features = std::move(list),
                                             .ignoresUnknownNames = lenient});
}

TEST(Features, ComeFromTheTripleAndTheCpu) {
  EXPECT_TRUE(x86Features("", "").contains(x86::feature::sse2));
  EXPECT_FALSE(x86Features("", "").contains(x86::feature::avx));
  EXPECT_TRUE(
      x86Features("haswell", "").containsAll(std::array{x86::feature::avx, x86::feature::_64bit_mode}));
  const FeatureSet thumb = resolveFeatures(arm::mode::arm, {.triple = "thumbv7-unknown-linux"});
  EXPECT_TRUE(thumb.containsAll(std::array{arm::feature::thumb_mode, arm::feature::thumb2}));
  EXPECT_FALSE(
      resolveFeatures(arm::mode::arm, {.triple = "thumbv6-unknown-linux"}).contains(arm::feature::thumb2));
}

TEST(Features, TurningOneOffTurnsOffWhatNeedsIt) {
  const FeatureSet features = x86Features("", "+avx512f,-avx2");
  EXPECT_TRUE(features.contains(x86::feature::avx));
  EXPECT_FALSE(features.containsAny(std::array{x86::feature::avx2, x86::feature::avx512f}));
}

TEST(Features, UnknownNamesAreRefusedUnlessTheInputHasThem) {
  EXPECT_THROW(x86Features("", "+avx3"), InputError);
  EXPECT_THROW(x86Features("z80", ""), InputError);
  EXPECT_EQ(x86Features("z80", "+avx3", true), x86Features("", ""));
}

} // namespace
} // namespace mcr
