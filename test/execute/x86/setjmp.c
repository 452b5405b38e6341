// Values from before a setjmp are intact after the longjmp, though others were spilled while they seemed dead.
// RUN: %execute x86-64 %s | FileCheck --match-full-lines %s
// RUN: %execute x86-64 %s --ssa | FileCheck --match-full-lines %s
// RUN: %execute x86 %s | FileCheck --match-full-lines %s
// RUN: %execute x86 %s --ssa | FileCheck --match-full-lines %s
#include "Inputs/crowd.h"
#include <setjmp.h>

static jmp_buf place;
static volatile unsigned sink;

APART void leave(unsigned value) {
  GATHER_CROWD
  sink = MIX_CROWD(value);
  if (value != 0)
    longjmp(place, 1);
}

APART unsigned returnsTwice(void) {
  GATHER_CROWD
  if (setjmp(place) == 0) {
    GATHER_CROWD
    STIR_CROWD(crowdSeed);
    leave(0);
    leave(MIX_CROWD(1));
    return 0;
  }
  return MIX_CROWD(sink);
}

// The caller's values are in callee-saved registers, which the jump must restore.
int main(void) {
  GATHER_CROWD
  printf("callee %u\n", returnsTwice());
  printf("caller %u\n", MIX_CROWD(0));
}

// CHECK: callee 3275536145
// CHECK-NEXT: caller 2285491568
