// Each kind of frame computes the right value, and survives its window being written out to it.
// RUN: %execute sparc %s --with %S/Inputs/harness.c | FileCheck --match-full-lines %s
// RUN: %execute sparc %s --with %S/Inputs/harness.c --ssa --cflags='-Os -g -funwind-tables' \
// RUN:   | FileCheck --match-full-lines %s
// RUN: %execute sparc %s --with %S/Inputs/harness.c --cflags=-O0 | FileCheck --match-full-lines %s
#include <stdarg.h>

#define APART __attribute__((noinline))
void fill(void* memory, int size, int alignment);
int sum8(int, int, int, int, int, int, int, int);
void report(const char* name, int result);

// CHECK: leaf 00000024
APART int leaf(int a, int b, int c, int d, int e, int f, int g, int h) { return a + b + c + d + e + f + g + h; }

// CHECK-NEXT: variadic 0000001d
APART int variadic(int count, ...) {
  va_list list;
  char byte;
  int sum = 0;
  va_start(list, count);
  fill(&byte, 1, 1);
  while (count--)
    sum += va_arg(list, int);
  va_end(list);
  return sum + byte;
}

// CHECK-NEXT: variable 00000015
APART int variable(int n) {
  _Alignas(64) char fixed[5000];
  char run[n];
  fill(run, n, 1);
  fill(fixed, sizeof fixed, 64);
  return sum8(0, 0, 0, 0, 0, 0, n, 0) + run[0] + run[n - 1] + fixed[4999];
}

// CHECK-NEXT: large 0000000c
APART int large(int n) {
  volatile double real = n;
  volatile char first[20000], middle[20000], last[20000];
  fill((char*)first, 20000, 1);
  fill((char*)middle, 20000, 1);
  fill((char*)last, 20000, 1);
  middle[10000] = 5;
  return sum8(first[0], first[19999], middle[10000], last[0], last[19999], (int)real, 0, 0);
}

struct Five {
  int words[5];
};
APART struct Five makeFive(int n) { return (struct Five){{n, n + 1, n + 2, n + 3, n + 4}}; }
// CHECK-NEXT: structure 00000006
APART int structure(int n) { return makeFive(n).words[4]; }

APART double twice(double x) { return x + x; }
// CHECK-NEXT: reals 00000018
APART int reals(double x, float y, long long z) {
  char byte;
  const double kept = x * y;
  fill(&byte, 1, 1);
  return (int)(kept + twice(kept)) + (int)(z >> 32) + byte;
}

APART int subtract(int a, int b) { return a - b; }
int (*volatile indirect)(int, int) = subtract;
// CHECK-NEXT: leafTailCall 00000005
APART int leafTailCall(int a, int b) { return subtract(b, a); }
// CHECK-NEXT: tailCall 00000003
APART int tailCall(int a) {
  static char byte;
  fill(&byte, 1, 1);
  return indirect(a, byte);
}

// Assembly keeps its own value in g1, and takes two far addresses at once.
// CHECK-NEXT: assembly 00000009
APART int assembly(int n) {
  int words[6000];
  fill(words, sizeof words, 4);
  words[2500] = 2;
  register int g1 __asm__("g1") = n;
  __asm__ volatile("ld %2, %%o7; add %0, %%o7, %0; st %0, %1"
                   : "+r"(g1), "=m"(words[3500])
                   : "m"(words[2500])
                   : "o7");
  return words[3500];
}

#define REPORT(function, ...) report(#function, function(__VA_ARGS__))
int main(void) {
  REPORT(leaf, 1, 2, 3, 4, 5, 6, 7, 8);
  REPORT(variadic, 7, 1, 2, 3, 4, 5, 6, 7);
  REPORT(variable, 9);
  REPORT(large, 3);
  REPORT(structure, 2);
  REPORT(reals, 2, 3, 5LL << 32);
  REPORT(leafTailCall, 2, 7);
  REPORT(tailCall, 4);
  REPORT(assembly, 7);
  return 0;
}
