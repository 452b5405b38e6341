// A frame of 5 GiB, of which only a few pages are touched.
// RUN: %execute x86-64 %s | FileCheck %s
// CHECK: 1 2 3 4 7
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>

#define OPAQUE __attribute__((noinline, weak))
#define GIB (1L << 30)

OPAQUE void set(volatile char *byte, int value) { *byte = value; }

OPAQUE void huge(long a, long b, long c, long d, long e, long f, long onStack) {
  volatile char low[2 * GIB], high[3 * GIB];
  low[0] = 1;
  high[3 * GIB - 1] = 2;
  set(&low[2 * GIB - 1], 3);
  high[a] = 4;
  printf("%d %d %d %d %ld\n", low[0], high[3 * GIB - 1], low[2 * GIB - 1], high[a], onStack);
}

static void start(void) { huge(GIB, 2, 3, 4, 5, 6, 7); }

int main(void) {
  static ucontext_t outside, inside;
  getcontext(&inside);
  inside.uc_link = &outside;
  inside.uc_stack.ss_size = 6 * GIB;
  inside.uc_stack.ss_sp = mmap(0, 6 * GIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  makecontext(&inside, start, 0);
  return swapcontext(&outside, &inside);
}
