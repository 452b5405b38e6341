// Programs that keep values on the x87 stack through loops, calls, spills and inline assembly run correctly.
// RUN: %execute x86-64 %s | FileCheck %s
// RUN: %execute x86-64 %s --ssa --cflags=-g | FileCheck %s
// RUN: %execute x86 %s | FileCheck %s
// RUN: %execute x86 %s --cflags='-fzero-call-used-regs=all -march=i486 -mno-sse -mfpmath=387' | FileCheck %s

#include <stdio.h>

#define OPAQUE __attribute__((noinline))

static volatile long double two = 2, three = 3;

OPAQUE float halve(float x) { return x / 2; }
OPAQUE _Complex long double swap(long double a, long double b) { return __builtin_complex(b, a); }

// Ten values are live in the loop, which is more than the stack holds.
OPAQUE long double crowd(int rounds) {
  long double a = two, b = three, c = a - b, d = b / a, e = a * b, f = -a, g = b + 1, h = 1 - b, i = a + b, j = d - e;
  for (int round = 0; round < rounds; ++round) {
    a += b, b -= c, c = d - c, d += e, e = f - e;
    if (round % 3 == 0)
      f += halve((float)round);
    else
      g = g < h ? i : g - j;
    h += i, i -= j, j = 2 - j;
  }
  return a + b - c + d - e + f - g + h - i + j;
}

OPAQUE long double choose(int which, long double a, long double b) {
  switch (which) {
  case 0: return a - b;
  case 1: return b - a;
  case 2: return a / b;
  case 3: return __builtin_fabsl(a - 10);
  case 4: return (long long)(a * b);
  default: return b;
  }
}

OPAQUE long double assemble(long double a, long double b) {
  long double scaled, mantissa, exponent;
  int rounded;
  __asm__("fscale" : "=t"(scaled) : "0"(a), "u"(b));
  __asm__("fxtract" : "=t"(mantissa), "=u"(exponent) : "0"(scaled));
  __asm__("fadd %2, %0" : "=&t"(mantissa) : "0"(mantissa), "f"(exponent));
  __asm__("fmulp" : "=t"(scaled) : "0"(mantissa), "u"(a) : "st(1)");
  __asm__("fistpl %0" : "=m"(rounded) : "t"(scaled) : "st");
  __asm__ goto("jmp %l0" : : : : taken);
  return -1;
taken:
  return rounded * 100 + scaled - b;
}

int main(void) {
  // CHECK: -6.00
  printf("%.2Lf\n", crowd(10));
  // CHECK-NEXT: 1.00 -1.00 1.50 7.00 6.00 2.00
  for (int which = 0; which < 6; ++which)
    printf("%.2Lf ", choose(which, three, two));
  const _Complex long double pair = swap(two, three);
  // CHECK-NEXT: 3.00 2.00 1007.00
  printf("\n%.2Lf %.2Lf %.2Lf\n", __real__ pair, __imag__ pair, assemble(two, three));
}
