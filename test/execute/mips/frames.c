// Each kind of frame computes the right value, keeps the callee-saved registers and the stack's alignment,
// and can be unwound.
// RUN: %execute mips %s --with %S/Inputs/harness.c | FileCheck --match-full-lines %s
// RUN: %execute mips %s --with %S/Inputs/harness.c --ssa --llc=-mips-tail-calls \
// RUN:   --cflags='-g -fno-omit-frame-pointer -fstack-protector-all' | FileCheck --match-full-lines %s
#include <stdarg.h>

#define APART __attribute__((noinline))
#define USE_SAVED() __asm__ volatile("li $16, 0\nli $19, 0\nli $22, 0" ::: "$16", "$19", "$22")
void fill(void* memory, int size, int alignment);
void report(const char* name, int (*function)(int), int argument);

APART int addAll(int count, ...) {
  va_list list;
  char byte;
  double sum = 0;
  va_start(list, count);
  fill(&byte, 1, 1);
  while (count--) {
    sum += va_arg(list, int);
    sum += va_arg(list, double);
  }
  return (int)sum + byte;
}
// CHECK: variadic 23
int variadic(int n) { return addAll(3, n, 2.0, 3, 4.0, 5, 7.0); }

struct Big {
  int words[10000];
};
APART int takeBig(int at, struct Big big) {
  fill(&big.words[1], 4, 4);
  return big.words[0] + big.words[at] + big.words[9998];
}
// The outgoing arguments put every local out of reach.
// CHECK-NEXT: byValue 20009
int byValue(int n) {
  struct Big big;
  volatile int local = n;
  for (int i = 0; i < 10000; ++i)
    big.words[i] = i + n;
  return takeBig(9999, big) + local;
}

// CHECK-NEXT: variable 12
int variable(int n) {
  char run[n], fixed[40000];
  USE_SAVED();
  fill(run, n, 1);
  fill(fixed, sizeof fixed, 1);
  return run[0] + run[n - 1] + fixed[39999] + n;
}

APART int alignedWithArguments(int a, int b, int c, int d, int e) {
  _Alignas(65536) char block[8];
  USE_SAVED();
  fill(block, 8, 65536);
  return a + b + c + d + e + block[7];
}
// CHECK-NEXT: aligned 16
int aligned(int n) { return alignedWithArguments(n, 2, 3, 4, 5); }

// CHECK-NEXT: alignedVariable 8
int alignedVariable(int n) {
  _Alignas(64) char block[2000];
  char run[n];
  fill(block, 2000, 64);
  fill(run, n, 1);
  return block[0] + block[1999] + run[n - 1] + n;
}

APART int largeWithArguments(int a, int b, int c, int d, int e, int f) {
  volatile double real = b;
  char block[70001];
  USE_SAVED();
  fill(block, sizeof block, 1);
  return a + (int)real + c + d + e + f + block[70000];
}
// CHECK-NEXT: large 22
int large(int n) { return largeWithArguments(n, 2, 3, 4, 5, 6); }

#define REPORT(function, argument) report(#function, function, argument)
int main(void) {
  REPORT(variadic, 1);
  REPORT(byValue, 3);
  REPORT(variable, 9);
  REPORT(aligned, 1);
  REPORT(alignedVariable, 5);
  REPORT(large, 1);
  return 0;
}
