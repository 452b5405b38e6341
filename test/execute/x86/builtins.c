// Built-in functions that reach into frames.
// RUN: %execute x86-64 %s --cflags='-fstack-clash-protection -fzero-call-used-regs=all' | FileCheck %s
// RUN: %execute x86 %s --cflags=-fstack-clash-protection | FileCheck %s
#include <stdio.h>
#include <x86intrin.h>

#define OPAQUE __attribute__((noinline, weak))

OPAQUE int same(int x) { return x; }

static void *back[5];
OPAQUE void leave(void) { __builtin_longjmp(back, 1); }

OPAQUE int returns_twice(int x) {
  const int a = same(x), b = same(x + 1);
  if (__builtin_setjmp(back) != 0)
    return a * 10 + b;
  const int c = same(9), d = same(9);
  leave();
  return c + d;
}

OPAQUE void *return_address(int x) { return same(x) ? __builtin_return_address(0) : 0; }
OPAQUE int frame_holds_return_address(int x) {
  return same(x) && ((void **)__builtin_frame_address(0))[1] == __builtin_return_address(0);
}

OPAQUE int flags_beside_a_local(int x) {
  volatile int local = x;
  __writeeflags(__readeflags() | 1);
  return local;
}

OPAQUE int all_saved(int x) {
  __builtin_unwind_init();
  return same(x) + x;
}

OPAQUE int allocates(int count) {
  _Alignas(128) volatile char fixed[100000];
  int sum = 0;
  for (int round = 1; round <= count; ++round) {
    volatile char variable[round * 5000];
    volatile char *aligned = __builtin_alloca_with_align(round, 2048);
    fixed[round] = variable[round] = *aligned = round;
    sum += same(fixed[round]) + variable[round] + *aligned + same((long)aligned) % 256 + same((long)fixed) % 128;
  }
  return sum;
}

int main(void) {
  const char *inside = return_address(1);
  // CHECK: 34 1 1 5 12 18
  printf("%d %d %d %d %d %d\n", returns_twice(3), inside > (char *)main && inside < (char *)main + 200,
         frame_holds_return_address(1), flags_beside_a_local(5), all_saved(6), allocates(3));
}
