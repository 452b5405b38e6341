#include "text/Module.h"

#include <gtest/gtest.h>

#include <string>

namespace mcr {
namespace {

std::string withIr(const std::string& ir) { return "--- |\n  " + ir + "\n...\n---\nname: f\n...\n"; }

TEST(Module, OnlyDefinitionsThatCannotBeReplacedAreFinal) {
  const std::pair<const char*, bool> cases[] = {
      {"define internal void @f() {}", true},
      {"define private void @f() {}", true},
      {"define dso_local void @f() {}", true},
      {"define hidden void @f() {}", true},
      {"define void @f() {}", false},
      {"define weak dso_local void @f() {}", false},
      {"define linkonce_odr hidden void @f() {}", false},
      {"define dso_local void @f() comdat {}", false},
      {"declare dso_local void @f()", false},
      {"define %internal @f() section \"dso_local\" {}", false},
  };
  for (const auto& [ir, isFinal] : cases) {
    const std::string text = withIr(ir);
    EXPECT_EQ(Module(text).functions[0].declaration.isFinal, isFinal) << ir;
  }
}

TEST(Module, ReadsAHeaderAndItsAttributeGroups) {
  const std::string text = withIr(R"(target triple = "arm-none-eabi"
  define void @before() {
    call void asm "}", "~{memory}"() ; }
    ret void }
  define cc 10 { i32, i32 } @f(ptr nest %p, ; why not
                               ...) alignstack(16) #1 section "optsize" personality ptr @cold !dbg !7
  {
  }
  attributes #1 = { nounwind uwtable(sync) "frame-pointer"="all" })");
  const Module module(text);
  const Declaration& declaration = module.functions[0].declaration;
  EXPECT_EQ(module.triple, "arm-none-eabi");
  EXPECT_EQ(declaration.callingConvention, "cc 10");
  EXPECT_TRUE(declaration.parameters.starts_with("ptr nest %p"));
  EXPECT_TRUE(declaration.isVariadic && declaration.hasPersonality && declaration.hasDebugInfo);
  EXPECT_EQ(declaration.attribute("alignstack"), "16");
  EXPECT_EQ(declaration.attribute("uwtable"), "sync");
  EXPECT_EQ(declaration.attribute("frame-pointer"), "all");
  EXPECT_FALSE(declaration.has("optsize") || declaration.has("cold"));
}

TEST(Module, ReadsOnlyTheListedModuleFlags) {
  const std::string text = withIr(R"(declare void @f()
  !llvm.module.flags = !{!0, !12}
  !0 = !{i32 1, !"wchar_size", i32 4}
  !1 = !{i32 7, !"PIE Level", i32 1}
  !12 = !{i32 8, !"PIC Level", i32 2})");
  EXPECT_EQ(Module(text).flag("PIC Level"), 2);
  EXPECT_EQ(Module(text).flag("PIE Level"), std::nullopt);
}

TEST(Module, FindsTheFunctionThatAnOperandNames) {
  const std::string text = "name: f\n---\nname: 'a \"b'\n";
  const Module module(text);
  EXPECT_EQ(module.functionNamedBy("@f"), 0U);
  EXPECT_EQ(module.functionNamedBy(R"(@"a \22b")"), 1U);
  EXPECT_EQ(module.functionNamedBy("@f + 4"), std::nullopt);
  EXPECT_EQ(module.functionNamedBy("&f"), std::nullopt);
}

} // namespace
} // namespace mcr
