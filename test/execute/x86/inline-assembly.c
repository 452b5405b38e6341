// Inline assembly gets its ties, early clobbers, fixed registers and clobbers under register pressure.
// RUN: %execute x86-64 %s | FileCheck --match-full-lines %s
// RUN: %execute x86-64 %s --ssa | FileCheck --match-full-lines %s
// RUN: %execute x86 %s | FileCheck --match-full-lines %s
// RUN: %execute x86 %s --ssa | FileCheck --match-full-lines %s
#include "Inputs/crowd.h"

// Both inputs are read again afterwards, so neither tie may overwrite its source.
APART unsigned ties(unsigned a, unsigned b) {
  GATHER_CROWD
  unsigned x, y;
  __asm__("xchgl %0, %1; addl %1, %0" : "=r"(x), "=r"(y) : "0"(a), "1"(b) : "cc");
  return MIX_CROWD(x * 1000 + y * 100 + a * 10 + b);
}

APART unsigned earlyClobber(unsigned a, unsigned b) {
  GATHER_CROWD
  unsigned x, y;
  __asm__("movl $1, %0; addl %2, %1; addl %3, %0; addl %1, %0" : "=&r"(x), "=&r"(y) : "r"(a), "r"(b), "1"(a) : "cc");
  return MIX_CROWD(x * 100 + y);
}

APART unsigned clobbers(unsigned rounds, double scale) {
  GATHER_CROWD
  for (unsigned i = 0; i < rounds; ++i) {
    __asm__ volatile("movl $-1, %%eax; movl %%eax, %%ebx; movl %%eax, %%ecx; movl %%eax, %%edx; movl %%eax, %%esi;"
                     "pcmpeqd %%xmm0, %%xmm0; pcmpeqd %%xmm1, %%xmm1"
                     ::: "eax", "ebx", "ecx", "edx", "esi", "xmm0", "xmm1");
    scale *= 1.5;
    STIR_CROWD(i);
  }
  return MIX_CROWD((int)scale);
}

APART unsigned fixedRegisters(unsigned a, unsigned b) {
  GATHER_CROWD
  unsigned low, high, inMemory = b;
  unsigned char below;
  __asm__("mull %4; addl %%eax, %2; cmpl %%eax, %%edx; setb %3"
          : "=a"(low), "=&d"(high), "+m"(inMemory), "=q"(below) : "c"(b), "0"(a) : "cc");
  return MIX_CROWD(low ^ high ^ inMemory ^ below ^ a);
}

int main(void) {
  printf("ties %u\n", ties(crowdSeed, crowdSeed + 1));
  printf("early clobber %u\n", earlyClobber(crowdSeed, crowdSeed + 1));
  printf("clobbers %u\n", clobbers(crowdSeed, crowdSeed));
  printf("fixed registers %u\n", fixedRegisters(crowdSeed << 28, crowdSeed * 1000));
}

// CHECK: ties 228495122
// CHECK-NEXT: early clobber 2812971642
// CHECK-NEXT: clobbers 1764579367
// CHECK-NEXT: fixed registers 3124275231
