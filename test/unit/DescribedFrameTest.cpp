// The checker knows the frames of Alpha, CellSPU and IA-64: it accepts each, and rejects one planted error.
#include "Backends.h"
#include "alpha/Tables.h"
#include "cellspu/Tables.h"
#include "check/Check.h"
#include "ia64/Tables.h"
#include "ir/Error.h"
#include "passes/frame/Frame.h"
#include "text/Parser.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace mcr {
namespace {

/// A function of one block, with one small object below a large one.
class LoweredFrame : public testing::Test {
protected:
  void lower(std::string_view backend, const std::string& instrs) {
    target_ = (*std::ranges::find(allBackends(), backend, &Backend::name))->makeTarget({});
    text_ = "name: f\ntracksRegLiveness: true\nfixedStack: [{id: 0, offset: 0, size: 16}]\n"
            "stack: [{id: 0, size: 16, alignment: 16}, {id: 1, size: 100000, alignment: 16}]\n"
            "body: |\n bb.0:" +
            instrs + "\n";
    const Module& module = module_.emplace(text_);
    LinePatterns patterns;
    parsed_ = parseFunction(module, module.functions.back(), target_->description, patterns);
    before_ = beginRewrite(parsed_.function);
    lowerFrame(parsed_.function, *target_, {});
    ASSERT_EQ(verdict(), "");
  }

  /// The last instruction with this opcode that names the register.
  Instr& find(Opcode opcode, PhysReg reg) {
    const auto names = [&](const Operand& operand) { return operand.sameValue(Operand::use(reg)); };
    const auto found = std::find_if(instrs().rbegin(), instrs().rend(), [&](const Instr& instr) {
      return instr.opcode == opcode && std::ranges::any_of(instr.operands(), names);
    });
    return instrs().at(instrs().rend() - found - 1);
  }
  void erase(Opcode opcode, PhysReg reg) {
    instrs().erase(instrs().begin() + (&find(opcode, reg) - instrs().data()));
  }
  static void add(Operand& operand, std::int64_t amount) {
    operand = Operand::immediate(operand.imm() + amount);
  }

  void expectRejected(std::string_view why) {
    const std::string message = verdict();
    EXPECT_NE(message.find(why), std::string::npos) << "verdict: '" << message << "'";
  }

private:
  std::vector<Instr>& instrs() { return parsed_.function.blocks[parsed_.function.entry()].instrs; }

  std::string verdict() {
    try {
      check::RegisterLayout layout(target_->description);
      checkRewrite(Rewrite::Frame, before_, parsed_.function, *target_, layout);
      return {};
    } catch (const InternalError& error) {
      return error.message;
    }
  }

  std::unique_ptr<Target> target_;
  std::string text_;
  std::optional<Module> module_;
  ParsedFunction parsed_;
  Function before_;
};

class AlphaFrame : public LoweredFrame {
  void SetUp() override {
    lower("alpha", R"(
      STL $r31, %stack.0, $r31
      BSR &g
      $r0 = LDL %fixed-stack.0, $r31
      RETDAG implicit $r0)");
  }
};

TEST_F(AlphaFrame, PlaceholderLeftAsBase) {
  find(alpha::op::STL, alpha::reg::R30)[2].setReg(alpha::reg::R31);
  expectRejected("is not known to point into the frame");
}

TEST_F(AlphaFrame, StoredZeroReplaced) {
  find(alpha::op::STL, alpha::reg::R30)[0].setReg(alpha::reg::R30);
  expectRejected("has changed operand 0");
}

TEST_F(AlphaFrame, DisplacementTooWide) {
  add(find(alpha::op::LDL, alpha::reg::R28)[1], 65536);
  expectRejected("does not fit its field");
}

TEST_F(AlphaFrame, MissedArgument) {
  add(find(alpha::op::LDL, alpha::reg::R28)[1], 8);
  expectRejected("misses %fixed-stack.0");
}

TEST_F(AlphaFrame, UnrestoredReturnAddress) {
  erase(alpha::op::LDQ, alpha::reg::R26);
  expectRejected("without restoring $r26");
}

class SpuFrame : public LoweredFrame {
  void SetUp() override {
    lower("cellspu", R"(
      BRSL &g
      $r3 = LQDr32 0, %fixed-stack.0
      RET implicit $r3)");
  }
};

TEST_F(SpuFrame, WrongHighHalf) {
  add(find(cellspu::op::ILHUr32, cellspu::reg::R3)[1], 1);
  expectRejected("misses %fixed-stack.0");
}

TEST_F(SpuFrame, LinkFromTheWrongSlot) {
  add(find(cellspu::op::LQDr32, cellspu::reg::R0)[1], 16);
  expectRejected("without restoring $r0");
}

class Ia64Frame : public LoweredFrame {
  void SetUp() override {
    lower("ia64", R"(
      $p5 = CMPEQ $r0, $r0
      $out1 = ADDS %stack.0, 0
      BRCALL &g, implicit $out1
      RET)");
  }
};

TEST_F(Ia64Frame, TooFewLocals) {
  add(find(ia64::op::ALLOC, ia64::reg::R32)[2], -1);
  expectRejected("does not fit its field");
}

TEST_F(Ia64Frame, TooFewOutputs) {
  add(find(ia64::op::ALLOC, ia64::reg::R32)[3], -1);
  expectRejected("does not fit its field");
}

TEST_F(Ia64Frame, WideAdditionToTheStackPointer) {
  add(find(ia64::op::ADDIMM22, ia64::reg::OUT1)[2], 8192);
  expectRejected("does not fit its field");
}

TEST_F(Ia64Frame, UnrestoredGlobalPointer) {
  erase(ia64::op::MOV, ia64::reg::R1);
  expectRejected("without restoring $r1");
}

TEST_F(Ia64Frame, UnrestoredFrameState) {
  erase(ia64::op::MOV, ia64::reg::AR_PFS);
  expectRejected("without restoring $ar_pfs");
}

TEST_F(Ia64Frame, PredicateFromAnotherRegister) {
  find(ia64::op::CMPNE, ia64::reg::P5)[1].setReg(ia64::reg::R22);
  expectRejected("without restoring $p5");
}

} // namespace
} // namespace mcr
