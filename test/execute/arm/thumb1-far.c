// Thumb-1 code that outgrows its short branches and offsets.
// RUN: %execute thumb1 %s | FileCheck --match-full-lines %s
#include <stdio.h>

#define APART __attribute__((noinline))
#define TEN(x) x x x x x x x x x x

volatile unsigned counter;

// A leaf whose loop is too long for a branch: llc uses a call instead, so the link register must be saved.
APART void longLoop(int rounds) {
  do {
    TEN(TEN(counter += 1; counter += 2; counter += 3; counter += 4; counter += 5;))
  } while (--rounds);
}

// Arguments lie beyond the reach of a load, and are read between the halves of additions that carry.
APART unsigned long long farArguments(unsigned long long a, unsigned long long b, unsigned long long c,
                                      unsigned long long d, unsigned long long e, unsigned long long f) {
  volatile char block[5000];
  block[4999] = 1;
  for (int i = 0; i < 3 * block[4999]; ++i) {
    a += c;
    b += d;
    c += e;
    d += f;
  }
  return a + b + c + d;
}

volatile unsigned long long allOnes = 0xffffffff;

int main(void) {
  longLoop(counter + 3);
  const unsigned long long x = allOnes;
  // 22 times 0xffffffff
  // CHECK: 4500 15ffffffea
  printf("%u %llx\n", counter, farArguments(x, x, x, x, x, x));
  return 0;
}
