// Variadic functions, thread-local variables, structure results, and conventions other than C's.
// RUN: %execute x86-64 %s --cflags='-fPIC -fstack-protector-all' | FileCheck %s
// RUN: %execute x86 %s --cflags='-fPIC -fstack-protector-all' --llc=-relocation-model=pic | FileCheck %s
// RUN: %execute x86-64 %s --cflags='-O0 -mcmodel=large' --llc=-code-model=large | FileCheck %s
#include <stdarg.h>
#include <stdio.h>

#define OPAQUE __attribute__((noinline, weak))
#ifdef __x86_64__
#define FIRST __attribute__((ms_abi))
#define SECOND __attribute__((preserve_most))
#define THIRD __attribute__((preserve_all))
#define FOURTH __attribute__((preserve_none))
#else
#define FIRST __attribute__((stdcall))
#define SECOND __attribute__((fastcall))
#define THIRD __attribute__((regparm(3)))
#define FOURTH __attribute__((regcall))
#endif

OPAQUE double variadic(int pairs, ...) {
  va_list list;
  va_start(list, pairs);
  double sum = 0;
  while (pairs-- > 0) {
    const int factor = va_arg(list, int);
    sum += factor * va_arg(list, double);
  }
  va_end(list);
  return sum;
}

__thread int general = 5;
static __thread int local[2] = {6, 7};
OPAQUE int threaded(int a, int b) { return a < 0 ? 0 : (general += a) * 100 + local[a & 1]++ * 10 + local[b & 1] + b; }

struct Big { int parts[6]; };
OPAQUE struct Big reversed(struct Big big) {
  return (struct Big){{big.parts[5], big.parts[4], big.parts[3], big.parts[2], big.parts[1], big.parts[0]}};
}

#define DEFINE(CONVENTION, name)                                                                                      \
  OPAQUE CONVENTION int name(int a, int b, int c, int d, int e, double f, int g) {                                    \
    return a == 0 ? g : (int)variadic(2, a, f, b, f) + c * d + e - g;                                                 \
  }
DEFINE(FIRST, first)
DEFINE(SECOND, second)
DEFINE(THIRD, third)
DEFINE(FOURTH, fourth)

OPAQUE double across(int a, int b, double f) {
  const int c = first(a, b, 3, 4, 5, f, 6), d = second(a, b, c, 1, 5, f, 6), e = third(a, b, c, 1, d, f, 6);
  return fourth(a, b, c, 1, e, f, d) + second(0, 0, 0, 0, 0, f, e) + a + b + c + d + f;
}

int main(void) {
  // CHECK: 22.5
  printf("%.1f\n", variadic(9, 1, .5, 2, .5, 3, .5, 4, .5, 5, .5, 6, .5, 7, .5, 8, .5, 9, .5));
  // CHECK-NEXT: 678
  printf("%d\n", threaded(1, 2));
  const struct Big big = reversed((struct Big){{1, 2, 3, 4, 5, 6}});
  // CHECK-NEXT: 6 1
  printf("%d %d\n", big.parts[0], big.parts[5]);
  // CHECK-NEXT: 123.0
  printf("%.1f\n", across(1, 2, 2));
}
