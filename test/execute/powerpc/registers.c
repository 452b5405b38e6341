// Values of each kind outnumber their registers and live across calls.
// RUN: env QEMU_CPU=g4 %execute ppc32 %s --cflags='-maltivec -mcrbits' | FileCheck --match-full-lines %s
// RUN: %execute ppc64le %s | FileCheck --match-full-lines %s
// RUN: %execute ppc64le %s --cflags=-mcpu=power9 --ssa --args=-regalloc=linearscan | FileCheck --match-full-lines %s
// RUN: %execute ppc64le %s --ssa --args=-regalloc=simple | FileCheck --match-full-lines %s
#include <stdio.h>

#define EIGHT(m, p) m(p##0) m(p##1) m(p##2) m(p##3) m(p##4) m(p##5) m(p##6) m(p##7)
#define MANY(m) EIGHT(m, 0) EIGHT(m, 01) EIGHT(m, 02) EIGHT(m, 03) EIGHT(m, 04) EIGHT(m, 05) EIGHT(m, 06) EIGHT(m, 07)
typedef int Vector __attribute__((vector_size(16)));

static void idle(void) {}
void (*volatile call)(void) = idle;
volatile Vector vectors[64];
volatile double doubles[64];
volatile float singles[64];
volatile int ints[64];

#define LOAD(n) const __typeof__(table[0] + 0) v##n = table[n];
#define MIX(name, type, from)                                                                                \
  __attribute__((noinline)) type name(void) {                                                                \
    volatile type* table = from;                                                                             \
    type sum = {0};                                                                                          \
    MANY(LOAD)                                                                                               \
    call();                                                                                                  \
    MANY(ADD)                                                                                                \
    return sum;                                                                                              \
  }
#define ADD(n) sum += v##n * (n + 1);
MIX(mixVectors, Vector, vectors)
MIX(mixDoubles, double, doubles)
MIX(mixSingles, float, singles)

// Each comparison is made once, and tested on every trip.
#define COMPARE(n) const _Bool b##n = ints[n] % 3 == 0;
#define TEST(n) if (b##n) { call(); sum += n; }
__attribute__((noinline)) int mixConditions(int trips) {
  int sum = 0;
  MANY(COMPARE)
  while (trips--) {
    MANY(TEST)
  }
  return sum;
}

// llc drops the extension to 64 bits, so the upper half must survive the call.
__attribute__((noinline)) long long extended(int choose, const short* shorts) {
  int value = choose ? shorts[0] : shorts[1] >> 3;
  for (int trip = 0; trip < ints[2]; ++trip) {
    call();
    value ^= shorts[trip];
  }
  return value;
}

int main(void) {
  for (int n = 0; n < 64; ++n) {
    vectors[n] = (Vector){n, 1, -n, 2};
    doubles[n] = singles[n] = ints[n] = n;
  }
  const Vector mixed = mixVectors();
  // The sums of n(n+1) and of n+1, for n below 64.
  // CHECK: 87360 2080 -87360 4160
  printf("%d %d %d %d\n", mixed[0], mixed[1], mixed[2], mixed[3]);
  // CHECK-NEXT: 87360 87360
  printf("%.0f %.0f\n", mixDoubles(), mixSingles());
  // CHECK-NEXT: 1386
  printf("%d\n", mixConditions(ints[2]));
  // CHECK-NEXT: -7
  printf("%lld\n", extended(ints[1], (const short[]){5, -7}));
}
