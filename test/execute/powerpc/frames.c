// Each kind of frame computes the right value, keeps the callee-saved registers, the stack's alignment and the
// back chain, and can be unwound.
// RUN: %execute ppc32 %s --with %S/Inputs/harness.c | FileCheck --match-full-lines %s
// RUN: %execute ppc64le %s --with %S/Inputs/harness.c | FileCheck --match-full-lines %s
// RUN: %execute ppc32 %s --with %S/Inputs/harness.c --ssa --cflags='-fPIC -msecure-plt -fstack-clash-protection -g' \
// RUN:   --llc=-relocation-model=pic | FileCheck --match-full-lines %s
// RUN: %execute ppc64le %s --with %S/Inputs/harness.c --ssa \
// RUN:   --cflags='-fno-omit-frame-pointer -fstack-protector-all -fstack-clash-protection' \
// RUN:   | FileCheck --match-full-lines %s
#include <setjmp.h>
#include <stdarg.h>

#define APART __attribute__((noinline))
void fill(void* memory, int size, int alignment);
long sum10(long, long, long, long, long, long, long, long, long, long);
void report(const char* name, int (*function)(int), int argument);

APART int addAll(int count, ...) {
  va_list list;
  char byte;
  double sum = 0;
  va_start(list, count);
  fill(&byte, 1, 1);
  while (count--) {
    sum += va_arg(list, long long);
    sum += va_arg(list, double);
  }
  va_end(list);
  return sum;
}
// CHECK: variadic 333
int variadic(int n) { return addAll(6, 1LL, 2., 10LL, 20., 100LL, 200., 3LL, -3., 4LL, -4., 5LL, -1. * n); }

// CHECK-NEXT: dynamic 7163
int dynamic(int n) {
  int total = 0;
  for (int size = n; size < n + 3; ++size) {
    char block[size];
    fill(block, size, 1);
    total += block[size - 1];
  }
  char* kept = __builtin_alloca(n * 200);
  fill(kept, n * 200, 16);
  return total + sum10(1, 1, 1, 1, 1, 1, 1, n, 1, 7) + kept[0] + kept[n * 200 - 1] + 1;
}

APART int realignedWith(int n, long a, long b, long c, long d, long e, long f, long g, long onStack) {
  _Alignas(256) char aligned[300];
  char* block = __builtin_alloca_with_align(n, 8 * 64);
  fill(aligned, sizeof aligned, 256);
  fill(block, n, 64);
  return aligned[299] + block[n - 1] + a + onStack;
}
// CHECK-NEXT: realigned 503
int realigned(int n) { return realignedWith(n, 1, 0, 0, 0, 0, 0, 0, 500); }

APART int largeWith(int n, long a, long b, long c, long d, long e, long f, long g, long onStack) {
  volatile long low[5000], middle[9000], high[5000];
  fill((void*)low, sizeof low, 4);
  middle[8999] = n;
  high[4999] = a;
  fill((void*)middle, 8, 4);
  return (char)low[4999] + middle[8999] + high[4999] + onStack;
}
// CHECK-NEXT: large 710
int large(int n) { return largeWith(n, 2, 0, 0, 0, 0, 0, 0, 700); }

// CHECK-NEXT: conditions 15
int conditions(int n) {
  char byte;
  __asm__ volatile("crset 12\ncrclr 9\ncrset 16" ::: "cr2", "cr3", "cr4");
  __asm__ volatile("li 20, -1\nfsub 20, 20, 20" ::: "r20", "f20");
  fill(&byte, 1, 1);
  return n * 2 + byte;
}

// A 64-bit leaf keeps all this in the red zone.
// CHECK-NEXT: leaf 9
int leaf(int n) {
  volatile int slots[8];
  slots[n & 7] = 9;
  __asm__ volatile("li 17, 0\ncrclr 14" ::: "r17", "cr3");
  return slots[7];
}

// CHECK-NEXT: wrapped 0
// CHECK-NEXT: wrapped 16
int wrapped(int n) {
  if (n == 0)
    return 0;
  char byte;
  fill(&byte, 1, 1);
  return n * 3 + byte;
}

static int twice(int n) { return 2 * n; }
int (*volatile pointer)(int) = twice;
// CHECK-NEXT: indirect 23
int indirect(int n) {
  char byte;
  const int first = pointer(n);
  fill(&byte, 1, 1);
  return first + pointer(byte + 3) + byte;
}

// CHECK-NEXT: addresses 1
APART int addresses(int n) {
  void** frame = __builtin_frame_address(0);
  return ((void**)*frame)[sizeof(long) / 4] == __builtin_return_address(0);
}

static jmp_buf buffer;
APART static void leave(void) { longjmp(buffer, 1); }
// CHECK-NEXT: jumps 8
int jumps(int n) {
  volatile int count = 0;
  if (setjmp(buffer) == 0) {
    ++count;
    leave();
  }
  return n + count;
}

int main(void) {
  report("variadic", variadic, 5);
  report("dynamic", dynamic, 50);
  report("realigned", realigned, 40);
  report("large", large, 7);
  report("conditions", conditions, 7);
  report("leaf", leaf, 7);
  report("wrapped", wrapped, 0);
  report("wrapped", wrapped, 5);
  report("indirect", indirect, 7);
  report("addresses", addresses, 0);
  report("jumps", jumps, 7);
}
