// Integers and floating-point values survive calls whose masks come from their callees' code.
// RUN: %execute x86-64 %s --keep %t | FileCheck %s
// RUN: grep -q CustomRegMask %t/out.mir
// RUN: %execute x86-64-avx2 %s | FileCheck %s
// RUN: %execute x86 %s | FileCheck %s
// CHECK: 2285083567 426 151

int printf(const char*, ...);
void abort(void);
#define OPAQUE static __attribute__((noinline))
typedef float Floats __attribute__((vector_size(32)));

OPAQUE unsigned step(unsigned x) { return x * 2654435761u + 1; }
OPAQUE unsigned divide(unsigned x, unsigned y) {
  if (y == 0)
    abort();
  return x / y + x % y;
}
OPAQUE unsigned twice(unsigned x) { return step(step(x) ^ x); }
OPAQUE double halve(double x) { return x / 2; }
volatile unsigned rounds = 50;

int main(void) {
  unsigned a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8;
  double x = 1, y = 2;
  Floats lanes = {1, 2, 3, 4, 5, 6, 7, 8};
  for (unsigned i = 0, n = rounds; i < n; ++i) {
    a += step(b);
    b ^= divide(c, d | 1);
    c += twice(e) ^ f;
    d += g, e ^= h + a, f += b, g ^= c, h += d;
    x += halve(y) + (a & 7), y = (b & 15) + 1;
    lanes += (float)(c & 3);
  }
  printf("%u %u %u\n", a ^ b ^ c ^ d ^ e ^ f ^ g ^ h, (unsigned)(int)x, (unsigned)(int)(lanes[0] + lanes[7]));
  return 0;
}
