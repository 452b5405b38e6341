// A function saves what its own calling convention promises, and its callers keep values in those registers.
// RUN: %execute x86-64 %s | FileCheck --match-full-lines %s
// RUN: %execute x86-64 %s --ssa | FileCheck --match-full-lines %s
// RUN: %execute x86 %s | FileCheck --match-full-lines %s
// RUN: %execute x86 %s --ssa | FileCheck --match-full-lines %s
// RUN: %execute x86-64-avx2 %s | FileCheck --match-full-lines %s
#include "Inputs/crowd.h"

// Weak, so that a caller can go by nothing but the convention.
#define UNKNOWN __attribute__((weak))

static volatile double fraction = 0.5;

UNKNOWN unsigned plain(unsigned value) {
  __asm__ volatile("pcmpeqd %%xmm1, %%xmm1; pcmpeqd %%xmm6, %%xmm6; pcmpeqd %%xmm7, %%xmm7" ::: "xmm1", "xmm6", "xmm7");
  GATHER_CROWD
  STIR_CROWD(value);
  return MIX_CROWD(0);
}

#define CONVENTION(name) \
  UNKNOWN __attribute__((name)) unsigned callee_##name(unsigned a, unsigned b, unsigned c) { \
    GATHER_CROWD \
    STIR_CROWD(plain(a) + b); \
    return MIX_CROWD(c); \
  } \
  APART unsigned caller_##name(void) { \
    GATHER_CROWD \
    double x = fraction, y = fraction * 3, z = fraction * 5; \
    for (unsigned i = 0; i < crowdSeed; ++i) { \
      STIR_CROWD(callee_##name(member1, member2, i)); \
      x += y, y += z, z += 1; \
    } \
    return MIX_CROWD((int)(x + y + z)); \
  }

#ifdef __x86_64__
#define CONVENTIONS(x) x(preserve_most) x(preserve_all) x(preserve_none) x(ms_abi) x(regcall)
#else
#define CONVENTIONS(x) x(stdcall) x(fastcall) x(thiscall) x(vectorcall) x(regcall)
#endif

CONVENTION(cdecl)
CONVENTIONS(CONVENTION)

#define REPORT(name) printf(" %u", caller_##name());

int main(void) {
  printf("results");
  REPORT(cdecl)
  CONVENTIONS(REPORT)
  printf("\n");
}

// CHECK: results 1270648388 1270648388 1270648388 1270648388 1270648388 1270648388
