// More doubles, singles, accumulators and vectors live across a call than there are registers, in each
// floating-point mode and extension. Each is compared with the same sum done one value at a time.
// RUN: %execute mipseb %s | FileCheck %s
// RUN: %execute mipseb %s --cflags='-march=mips32 -mfpxx' --ssa | FileCheck %s
// RUN: %execute mips %s --cflags='-mfp32 -modd-spreg' | FileCheck %s
// RUN: env QEMU_CPU=74Kf %execute mipseb %s --cflags='-mfp64 -mno-odd-spreg -mdspr2' | FileCheck %s
// RUN: env QEMU_CPU=P5600 %execute mipseb %s --cflags='-march=mips32r5 -mfp64 -mmsa -mnan=2008' | FileCheck %s
// RUN: %execute mipseb %s --cflags=-march=mips32r6 --llc=-mcpu=mips32r6 | FileCheck %s
// CHECK:      doubles agree
// CHECK-NEXT: singles agree
// CHECK-NEXT: products agree
// CHECK-NEXT: vectors agree
#include <stdio.h>

#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define EACH(X) EIGHT(X, 0) EIGHT(X, 01) EIGHT(X, 02) EIGHT(X, 03) EIGHT(X, 04)
enum { kCount = 050 };
typedef short Vector __attribute__((vector_size(16)));

static volatile int seeds[kCount];
static double passOn(int unused, double value) { return value; }
static double (*volatile barrier)(int, double) = passOn;

#define MAKE(n) const Type value##n = make(seeds[n]);
#define ADD(n) sum = mix(sum, value##n);
#define TEST(name, T, same)                                                                                  \
  __attribute__((noinline)) static void name(void) {                                                         \
    typedef T Type;                                                                                          \
    Type sum = {0}, expected = {0};                                                                          \
    EACH(MAKE)                                                                                               \
    const int passed = barrier(0, seeds[3] + 0.5) == seeds[3] + 0.5;                                         \
    EACH(ADD)                                                                                                \
    for (volatile int at = 0; at < kCount; ++at)                                                             \
      expected = mix(expected, make(seeds[at]));                                                             \
    puts(passed && (same) ? #name " agree" : #name " differ");                                               \
  }

#define make(seed) ((seed) / 7.0)
#define mix(sum, value) ((sum) / 2 + (value))
TEST(doubles, double, sum == expected)
#undef make
#define make(seed) ((seed) / 7.0F)
TEST(singles, float, sum == expected)

#undef make
#undef mix
#define make(seed) ((long long)(seed) * 1234567891)
#ifdef __mips_dsp
#define mix(sum, value) __builtin_mips_madd(__builtin_mips_shilo(value, 1), (int)(sum), 3)
#else
#define mix(sum, value) ((value) + (long long)(int)(sum) * 3)
#endif
TEST(products, long long, sum == expected)

#undef make
#undef mix
#define make(seed) ((Vector){1, 2, 3, 4, 5, 6, 7, 8} * (short)(seed))
#define mix(sum, value) (((sum) >> 1) + (value))
TEST(vectors, Vector, sum[0] == expected[0] && sum[3] == expected[3] && sum[6] == expected[6])

int main(void) {
  for (int at = 0; at < kCount; ++at)
    seeds[at] = at * at * 13 - 999;
  doubles();
  singles();
  products();
  vectors();
  return 0;
}
