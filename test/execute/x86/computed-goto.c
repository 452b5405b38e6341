// An interpreter keeps its state across computed gotos, whose edges can hold no code.
// RUN: %execute x86-64 %s | FileCheck --match-full-lines %s
// RUN: %execute x86-64 %s --ssa | FileCheck --match-full-lines %s
// RUN: %execute x86 %s | FileCheck --match-full-lines %s
// RUN: %execute x86 %s --ssa | FileCheck --match-full-lines %s
#include "Inputs/crowd.h"

APART unsigned outside(unsigned value) { return value * crowdSeed; }

APART unsigned interpret(const volatile unsigned char* code) {
  static const void* const handlers[] = {&&add, &&swap, &&call, &&stir, &&stop};
  GATHER_CROWD
  unsigned a = 1, b = 2;
  goto* handlers[*code++];
add:
  a += b + member2;
  goto* handlers[*code++];
swap:;
  const unsigned old = a;
  a = b;
  b = old;
  goto* handlers[*code++];
call:
  member5 = outside(a);
  goto* handlers[*code++];
stir:
  STIR_CROWD(b);
  goto* handlers[*code++];
stop:
  return MIX_CROWD(a * 3 + b);
}

int main(void) {
  static const unsigned char mixed[] = {0, 1, 1, 2, 3, 1, 0, 0, 3, 3, 2, 2, 1, 4}, empty[] = {4};
  printf("mixed %u\n", interpret(mixed));
  printf("empty %u\n", interpret(empty));
}

// CHECK: mixed 2141108339
// CHECK-NEXT: empty 462105461
