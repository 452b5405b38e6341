// Values, and the results of an asm goto itself, reach each of its targets, also where several jumps share one.
// RUN: %execute x86-64 %s | FileCheck --match-full-lines %s
// RUN: %execute x86-64 %s --ssa | FileCheck --match-full-lines %s
// RUN: %execute x86 %s | FileCheck --match-full-lines %s
// RUN: %execute x86 %s --ssa | FileCheck --match-full-lines %s
#include "Inputs/crowd.h"

APART unsigned sharedTarget(unsigned rounds) {
  GATHER_CROWD
  unsigned carried = 1;
  for (unsigned i = 0; i < rounds; ++i) {
    __asm__ goto("testl $1, %0; jnz %l1" :: "r"(i) : "cc", "ebx" : join);
    carried += member3;
    STIR_CROWD(carried);
    __asm__ goto("testl $2, %0; jnz %l1" :: "r"(i) : "cc", "esi" : join);
    carried ^= member9;
  join:
    STIR_CROWD(carried + i);
  }
  return MIX_CROWD(carried);
}

APART unsigned results(unsigned left) {
  GATHER_CROWD
  unsigned twice = 0;
again:
  STIR_CROWD(twice + left);
  __asm__ goto("leal (%0,%0), %1; decl %0; jz %l[done]; testl $1, %0; jnz %l[again]"
               : "+r"(left), "=&r"(twice) :: "cc" : again, done);
  twice += member1;
  goto again;
done:
  return MIX_CROWD(twice + left);
}

int main(void) {
  printf("shared target %u\n", sharedTarget(crowdSeed));
  printf("results %u\n", results(crowdSeed));
}

// CHECK: shared target 1602909596
// CHECK-NEXT: results 823974066
