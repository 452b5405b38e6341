// One function for each thing that llc's later passes or its printer need to know about a function.
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#define APART __attribute__((noinline))

// On ARM these two need constant pool entries that llc cannot read back.
#ifdef __arm__
#define THREAD_LOCAL
#define GO_TO(condition, yes, no) if (condition) goto yes; else goto no
#else
#define THREAD_LOCAL _Thread_local
#define GO_TO(condition, yes, no) void* volatile next = (condition) ? &&yes : &&no; goto* next
#endif

struct Big {
  long words[9];
};

int counter = 3;
static int hidden = 5;
THREAD_LOCAL int local = 7;
static jmp_buf back;

APART int globals(int x) { return (counter += x) + (hidden *= x); }
APART int threads(int x) { return local += x; }
APART double constants(double x, float y) { return x * 1.25 + y * 3.5F; }
APART long double extended(long double x, int n) { return x * n + 0.5L; }
APART long long wide(long long a, long long b) { return a * b + a / b + 0x123456789abcLL; }
APART int leaf(int a, int b) { return a * b + 1; }
APART int tail(int a) { return leaf(a, a + 1); }
APART int indirect(int (*volatile callee)(int), int a) { return callee(a) + 1; }
APART int atomic(int* at) { return __atomic_add_fetch(at, 2, __ATOMIC_SEQ_CST); }
APART void leap(int x) { longjmp(back, x); }

APART int table(int x, int y) {
  switch (x) {
  case 0: return y + 11;
  case 1: return y * 13;
  case 2: return y ^ 17;
  case 3: return leaf(y, 19);
  case 4: return y << 3;
  case 5: return y - 23;
  default: return 0;
  }
}

APART int computed(int x) {
  GO_TO(x & 1, odd, even);
odd:
  return x * 3;
even:
  return x / 2;
}

APART double variadic(int count, ...) {
  va_list list;
  va_start(list, count);
  double sum = 0;
  while (count-- > 0) {
    sum += va_arg(list, int);
    sum += va_arg(list, double);
  }
  va_end(list);
  return sum;
}

APART struct Big byValue(int x, struct Big big, int y) {
  for (int at = 0; at < 9; ++at)
    big.words[at] += x * at + y;
  return big;
}

APART int sumOf(volatile char* bytes, int count) {
  int sum = 0;
  for (int at = 0; at < count; at += 7)
    sum += bytes[at] = (char)(at & 63);
  return sum;
}

APART int dynamic(int count) {
  _Alignas(64) char aligned[64];
  char sized[count];
  return sumOf(sized, count) + sumOf(aligned, 64) + (int)((unsigned long)aligned & 63);
}

APART int large(void) {
  char bytes[70000];
  return sumOf(bytes, sizeof bytes) + counter;
}

APART int jumps(int x) {
  volatile int kept = x;
  if (setjmp(back) == 0)
    leap(kept += 2);
  return kept;
}

int main(void) {
  int cell = 1;
  const struct Big big = byValue(2, (struct Big){{1, 2, 3, 4, 5, 6, 7, 8, 9}}, 3);
  const int sum = globals(2) + threads(1) + tail(4) + indirect(tail, 5) + atomic(&cell) + table(3, 2) + table(1, 2);
  printf("%d %d %ld %lld\n", sum, computed(7) + computed(8), big.words[8], wide(1LL << 33, 5));
  printf("%g %g %g\n", constants(2, 4), (double)extended(1.5L, 3), variadic(3, 1, 0.5, 2, 0.25, 3, 8.0));
  printf("%d %d %d\n", dynamic(100), large(), jumps(4));
}
