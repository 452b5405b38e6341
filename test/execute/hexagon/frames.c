// Large, realigned and growing frames hold their objects, arguments and saved registers.
// RUN: %execute hexagon %s | FileCheck %s
// RUN: %execute hexagon %s --cflags=-fomit-frame-pointer | FileCheck %s
// RUN: %execute hexagon %s --cflags='-fomit-frame-pointer -g' --args=-hexagon-no-extenders | FileCheck %s
// CHECK-COUNT-7: right

int puts(const char*);

#define KEPT __attribute__((noinline, weak))
#define ALIGNED(bytes) __attribute__((aligned(bytes)))

/// Fills the object and gives its misalignment. The last two arguments are on the stack.
KEPT int fill(void* object, int bytes, int alignment, int a, int b, int c, int first, int step) {
  for (int i = 0; i < bytes; ++i)
    ((char*)object)[i] = first + (step * i);
  return (unsigned long)object % alignment;
}
#define FILL(object, alignment, first) fill(object, sizeof object, alignment, 0, 0, 0, first, 0)

KEPT int largeLeaf(int i) {
  volatile int near[4], far[20000];
  near[i] = 1, far[i] = 20, far[19999] = 300;
  far[19999] += 4000;
  return near[i] + far[i] + far[19999];
}

KEPT int large(int a, int b, int c, int d, int e, int f, int onStack) {
  char low[50000], high[50000];
  return FILL(low, 1, a) + FILL(high, 1, b) + low[0] + low[49999] + high[0] + high[49999] + onStack;
}

KEPT int realigned(int a, int b, int c, int d, int e, int f, int onStack) {
  char small[3], aligned[64] ALIGNED(256);
  return FILL(small, 1, a) + FILL(aligned, 256, b) + small[2] + aligned[0] + onStack;
}

KEPT int growing(int bytes) {
  int sum = 0;
  char fixed[8];
  FILL(fixed, 1, 7);
  for (int i = 1; i <= 3; ++i) {
    char array[bytes * i];
    sum += FILL(array, 8, i) + array[0] + array[(bytes * i) - 1];
  }
  return sum + fixed[0] + fixed[7];
}

KEPT int growingAndRealigned(int bytes, int b, int c, int d, int e, int f, int onStack) {
  char aligned[32] ALIGNED(64), small[5], array[bytes];
  char* more = __builtin_alloca_with_align(bytes, 8 * 512);
  const int misaligned = FILL(aligned, 64, 1) + FILL(small, 1, 2) + FILL(array, 8, 4) +
                         fill(more, bytes, 512, 0, 0, 0, 8, 0);
  return misaligned + aligned[31] + small[0] + array[0] + more[0] + more[bytes - 1] + onStack;
}

KEPT int twice(int a) { return 2 * a; }
KEPT int tailCall(int a) { return twice(twice(a) + a); }

KEPT int clobbersSavedRegisters(int a) {
  __asm__ volatile("r17:16 = combine(#-1, #-1)\n r27 = #-1\n r31 = #-1" : : : "r16", "r17", "r27", "r31");
  return a;
}

KEPT void expect(int result, int wanted) { puts(result == wanted ? "right" : "wrong"); }

int main(int one, char** unused) {
  expect(largeLeaf(one), 4321);
  expect(large(1, 10, 0, 0, 0, 0, 300), 322);
  expect(realigned(1, 20, 0, 0, 0, 0, 300), 321);
  expect(growing(13), 26);
  expect(growingAndRealigned(13, 0, 0, 0, 0, 0, 100), 123);
  expect(tailCall(7), 42);
  const int before = twice(one);
  expect(clobbersSavedRegisters(5) + before + one, 8);
}
