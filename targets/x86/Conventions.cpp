// The registers that each calling convention makes a function preserve.
#include "x86/X86Target.h"

#include <algorithm>

namespace mcr::x86 {
namespace {

enum class Convention : std::uint8_t {
  Default,
  SavesNothing,
  AnyReg,
  PreserveMost,
  PreserveAll,
  PreserveNone,
  FastTls,
  OpenCl,
  RegCall,
  GuardCheck,
  Cold,
  Win64,
  SwiftTail,
  SystemV,
  Interrupt,
};

struct Spelling {
  std::string_view name, number;
  Convention convention;
};

constexpr Spelling kSpellings[] = {
    {"coldcc", "9", Convention::Cold},
    {"ghccc", "10", Convention::SavesNothing},
    {"cc11", "11", Convention::SavesNothing},
    {"anyregcc", "13", Convention::AnyReg},
    {"preserve_mostcc", "14", Convention::PreserveMost},
    {"preserve_allcc", "15", Convention::PreserveAll},
    {"cxx_fast_tlscc", "17", Convention::FastTls},
    {"cfguard_checkcc", "19", Convention::GuardCheck},
    {"swifttailcc", "20", Convention::SwiftTail},
    {"preserve_nonecc", "21", Convention::PreserveNone},
    {"intel_ocl_bicc", "77", Convention::OpenCl},
    {"x86_64_sysvcc", "78", Convention::SystemV},
    {"win64cc", "79", Convention::Win64},
    {"x86_intrcc", "83", Convention::Interrupt},
    {"x86_regcallcc", "92", Convention::RegCall},
};

Convention spelledConvention(const Declaration& declaration) {
  std::string_view text = declaration.callingConvention;
  if (text.empty())
    return Convention::Default;
  if (text.starts_with("cc"))
    text.remove_prefix(std::min(text.find_first_not_of("c "), text.size()));
  for (const Spelling& spelling : kSpellings)
    if (text == spelling.name || text == spelling.number)
      return spelling.convention;
  return Convention::Default;
}

Convention conventionOf(const Declaration& declaration) {
  if (declaration.has("no_callee_saved_registers"))
    return Convention::SavesNothing;
  return declaration.has("no_caller_saved_registers") ? Convention::Interrupt
                                                      : spelledConvention(declaration);
}

/// One mask for each width of vector register that there may be.
struct ByVectorWidth {
  NamedMaskId pick(const X86Target& target) const {
    if (target.has(feature::avx))
      return target.has(feature::avx512f) ? avx512 : avx;
    return target.has(feature::sse) ? sse : none;
  }

  NamedMaskId none, sse, avx, avx512;
};

using namespace mask;
constexpr ByVectorWidth kAll32{CSR_32_AllRegs, CSR_32_AllRegs_SSE, CSR_32_AllRegs_AVX, CSR_32_AllRegs_AVX512};
constexpr ByVectorWidth kAll64{CSR_64_AllRegs_NoSSE, CSR_64_AllRegs, CSR_64_AllRegs_AVX,
                               CSR_64_AllRegs_AVX512};
constexpr ByVectorWidth kOpenCl{CSR_64_Intel_OCL_BI, CSR_64_Intel_OCL_BI, CSR_64_Intel_OCL_BI_AVX,
                                CSR_64_Intel_OCL_BI_AVX512};
constexpr ByVectorWidth kOpenClWindows{CSR_Win64_NoSSE, CSR_Win64, CSR_Win64_Intel_OCL_BI_AVX,
                                       CSR_Win64_Intel_OCL_BI_AVX512};

NamedMaskId preserved32(const X86Target& target, const Function& fn, Convention convention) {
  const bool sse = target.has(feature::sse);
  switch (convention) {
  case Convention::Interrupt: return kAll32.pick(target);
  case Convention::RegCall: return sse ? CSR_32_RegCall : CSR_32_RegCall_NoSSE;
  case Convention::GuardCheck: return sse ? CSR_Win32_CFGuard_Check : CSR_Win32_CFGuard_Check_NoSSE;
  default: return fn.callsEhReturn ? CSR_32EHRet : CSR_32;
  }
}

NamedMaskId preservedByDefault64(const X86Target& target, const Function& fn) {
  const bool windows = target.usesWin64Convention(fn);
  if (fn.declaration.parameters.find("swifterror") != std::string_view::npos)
    return windows ? CSR_Win64_SwiftError : CSR_64_SwiftError;
  if (windows)
    return target.has(feature::sse) ? CSR_Win64 : CSR_Win64_NoSSE;
  return fn.callsEhReturn ? CSR_64EHRet : CSR_64;
}

NamedMaskId preservedByRegCall64(const X86Target& target) {
  if (target.isWindows)
    return target.has(feature::sse) ? CSR_Win64_RegCall : CSR_Win64_RegCall_NoSSE;
  return target.has(feature::sse) ? CSR_SysV64_RegCall : CSR_SysV64_RegCall_NoSSE;
}

NamedMaskId preserved64(const X86Target& target, const Function& fn, Convention convention) {
  const bool avx = target.has(feature::avx);
  switch (convention) {
  case Convention::Interrupt: return kAll64.pick(target);
  case Convention::AnyReg: return avx ? CSR_64_AllRegs_AVX : CSR_64_AllRegs;
  case Convention::PreserveMost: return target.isWindows ? CSR_Win64_RT_MostRegs : CSR_64_RT_MostRegs;
  case Convention::PreserveAll: return avx ? CSR_64_RT_AllRegs_AVX : CSR_64_RT_AllRegs;
  case Convention::PreserveNone: return CSR_64_NoneRegs;
  case Convention::FastTls: return CSR_64_TLS_Darwin;
  case Convention::OpenCl: return (target.isWindows ? kOpenClWindows : kOpenCl).pick(target);
  case Convention::RegCall: return preservedByRegCall64(target);
  case Convention::Cold: return CSR_64_MostRegs;
  case Convention::SwiftTail: return target.isWindows ? CSR_Win64_SwiftTail : CSR_64_SwiftTail;
  default: return preservedByDefault64(target, fn);
  }
}

} // namespace

bool X86Target::usesWin64Convention(const Function& fn) const {
  const Convention convention = spelledConvention(fn.declaration);
  return is64Bit && (convention == Convention::Win64 || (isWindows && convention != Convention::SystemV));
}

std::span<const PhysReg> X86Target::conventionCalleeSaved(const Function& fn) const {
  const Convention convention = conventionOf(fn.declaration);
  if (convention == Convention::SavesNothing)
    return {};
  return description.saveOrder(is64Bit ? preserved64(*this, fn, convention)
                                       : preserved32(*this, fn, convention));
}

} // namespace mcr::x86
