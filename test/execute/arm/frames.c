// Each kind of frame computes the right value, keeps the callee-saved registers and the stack's alignment,
// and can be unwound, in each instruction set and with and without a frame chain.
// RUN: %execute arm %s --with %S/Inputs/harness.c | FileCheck --match-full-lines %s
// RUN: %execute thumb2 %s --with %S/Inputs/harness.c | FileCheck --match-full-lines %s
// RUN: %execute thumb1 %s --with %S/Inputs/harness.c | FileCheck --match-full-lines %s
// RUN: %execute arm %s --with %S/Inputs/harness.c --cflags='-g -fno-omit-frame-pointer -fstack-protector-all' \
// RUN:   | FileCheck --match-full-lines %s
// RUN: %execute thumb2 %s --with %S/Inputs/harness.c --cflags='-Oz -fno-omit-frame-pointer' --ssa \
// RUN:   | FileCheck --match-full-lines %s
// RUN: %execute thumb1 %s --with %S/Inputs/harness.c --cflags='-Os -fno-omit-frame-pointer' --ssa \
// RUN:   | FileCheck --match-full-lines %s
// RUN: %execute thumb1 %s --with %S/Inputs/harness.c --cflags=-march=armv4t | FileCheck --match-full-lines %s
// RUN: %execute arm %s --with %S/Inputs/harness.c --cflags='-march=armv4t -mfpu=vfp' \
// RUN:   | FileCheck --match-full-lines %s
#include <stdarg.h>

#define APART __attribute__((noinline))
void fill(void* memory, int size, int alignment);
int sum6(int, int, int, int, int, int);
void report(const char* name, int (*function)(int), int argument);

APART int addAll(int count, ...) {
  va_list list;
  char byte;
  long long sum = 0;
  va_start(list, count);
  fill(&byte, 1, 1);
  while (count--) {
    sum += va_arg(list, int);
    sum += va_arg(list, long long);
  }
  va_end(list);
  return (int)(sum >> 32) + (int)sum + byte;
}
// CHECK: variadic 23
int variadic(int n) { return addAll(3, n, 2LL, 3, 4LL << 32, 5, 7LL); }

struct Big {
  int words[600];
};
APART int takeBig(int at, struct Big big) {
  fill(&big.words[1], 4, 4);
  return big.words[0] + big.words[2] + big.words[at] + (big.words[1] & 3);
}
// A structure split between registers and a call frame too large to reserve.
// CHECK-NEXT: byValue 613
int byValue(int n) {
  struct Big big;
  volatile int local = n;
  for (int i = 0; i < 600; ++i)
    big.words[i] = i + n;
  return takeBig(599, big) + local - 1;
}

// CHECK-NEXT: variable 108
int variable(int n) {
  char run[n], fixed[300];
  fill(run, n, 1);
  fill(fixed, 300, 1);
  return sum6(run[0], run[n - 1], fixed[0], fixed[299], n, n) - 1;
}

APART int alignedWithArguments(int a, int b, int c, int d, int e) {
  _Alignas(1024) char block[8];
  fill(block, 8, 1024);
  return a + b + c + d + e + block[7];
}
// CHECK-NEXT: aligned 16
int aligned(int n) { return alignedWithArguments(n, 2, 3, 4, 5); }

// CHECK-NEXT: alignedVariable 32
int alignedVariable(int n) {
  _Alignas(64) char block[2000];
  char run[n];
  fill(block, 2000, 64);
  fill(run, n, 1);
  return sum6(block[0], block[1999], run[0], run[n - 1], 2, 2);
}

APART int largeWithArguments(int a, int b, int c, int d, int e, int f) {
  volatile short near = (short)a;
  volatile double real = b;
  char block[70001];
  fill(block, sizeof block, 1);
  return near + (int)real + c + d + e + f + block[70000];
}
// CHECK-NEXT: large 22
int large(int n) { return largeWithArguments(n, 2, 3, 4, 5, 6); }

// CHECK-NEXT: highRegisters 8
int highRegisters(int n) {
  char byte;
  __asm__ volatile("mov r8, %0\nmov r10, %0" : : "r"(n) : "r8", "r10");
  fill(&byte, 1, 1);
  return n + byte;
}

// All four argument registers carry the result, so none is free for the return address.
typedef int Four __attribute__((vector_size(16)));
APART Four makeFour(int a, ...) {
  va_list list;
  char byte;
  va_start(list, a);
  fill(&byte, 1, 1);
  return (Four){a, va_arg(list, int), va_arg(list, int), byte};
}
// CHECK-NEXT: fullResult 1231
int fullResult(int n) {
  const Four four = makeFour(n, 2, 3);
  return four[0] * 1000 + four[1] * 100 + four[2] * 10 + four[3];
}

APART int add4(int a, int b, int c, int d) { return a + 2 * b + 3 * c + 4 * d; }
int (*volatile indirect)(int, int, int, int) = add4;
// CHECK-NEXT: tailCall 50
int tailCall(int n) {
  static char byte;
  fill(&byte, 1, 1);
  return indirect(n, n, n, n);
}

// CHECK-NEXT: addresses 1
int addresses(int n) {
  char byte;
  fill(&byte, n, 1);
  return (char*)__builtin_frame_address(0) > &byte && __builtin_return_address(0) != 0;
}

#define REPORT(function, argument) report(#function, function, argument)
int main(void) {
  REPORT(variadic, 1);
  REPORT(byValue, 3);
  REPORT(variable, 9);
  REPORT(aligned, 1);
  REPORT(alignedVariable, 5);
  REPORT(large, 1);
  REPORT(highRegisters, 7);
  REPORT(fullResult, 1);
  REPORT(tailCall, 5);
  REPORT(addresses, 1);
  return 0;
}
