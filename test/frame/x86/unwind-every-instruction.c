// Unwinding is right at every instruction, after llc has reordered, merged and copied the blocks.
// DEFINE: %{step} = %s --with %S/Inputs/single-step.c
// RUN: %execute x86-64 %{step} | FileCheck %s
// RUN: %execute x86-64 %{step} --cflags=-fno-omit-frame-pointer | FileCheck %s
// RUN: %execute x86-64 %{step} --cflags='-Os -mno-red-zone' | FileCheck %s
// RUN: %execute x86 %{step} | FileCheck %s
// CHECK: {{^[0-9][0-9][0-9][0-9]+}} steps, 0 wrong

// The test notices a register that is changed without a directive.
// RUN: %execute x86-64 %{step} --cflags=-DUNDESCRIBED | FileCheck %s --check-prefix=PLANTED
// PLANTED: steps, 1 wrong

#define OPAQUE __attribute__((noinline, weak))

volatile long sink;

OPAQUE long work(long x) { return sink = x * 3 + 1; }
OPAQUE void fill(volatile char *bytes) { bytes[0] = 1; }
OPAQUE long many(long a, long b, long c, long d, long e, long f, long g, long h, long i) {
  return a + b + c + d + e + f + g + h + i;
}
struct Triple { long a, b, c; };
OPAQUE struct Triple triple(long x) { return (struct Triple){x, x + 1, x + 2}; }

OPAQUE long early_exit(long x) { return x % 3 == 0 ? x : work(x) + x; }

OPAQUE long nested(long x) {
  if (x & 1)
    return 1;
  long a = work(x);
  if (x & 2) {
    long b = work(a), c = work(b);
    if (__builtin_expect(x & 4, 0)) {
      long d = work(c), e = work(d);
      a += work(e) * d + e;
    }
    a += b * c;
  }
  return a + x;
}

OPAQUE long arms(long x) {
  switch (x % 6) {
  case 0: return work(x) + 1;
  case 1: { long a = work(x); return work(a) * a + 1; }
  case 2: return many(x, 1, 2, 3, 4, 5, 6, x, 8) + many(1, 2, 3, 4, 5, 6, 7, 8, x);
  case 3: return triple(x).c + x;
  case 4: return work(work(x) ^ x);
  default: return 0;
  }
}

// A leaf that needs callee-saved registers on one path.
OPAQUE long crowded_leaf(long x) {
  if (x % 4 != 1)
    return x;
  long a = sink, b = sink, c = sink, d = sink, e = sink, f = sink, g = sink, h = sink, i = sink, j = sink;
  long k = sink, l = sink;
  sink = l, sink = k, sink = j, sink = i, sink = h, sink = g, sink = f, sink = e, sink = d, sink = c, sink = b;
  return a;
}

OPAQUE long rare_call_in_loop(long x) {
  long sum = 0;
  for (long at = 0; at < x % 5; ++at)
    sum += __builtin_expect(at == 2, 0) ? work(sum) : sink;
  return sum;
}

OPAQUE long realigned(long x) {
  _Alignas(64) char aligned[64];
  char variable[x + 1];
  fill(aligned);
  fill(variable);
  return many(x, 1, 2, 3, 4, 5, 6, 7, aligned[0]) + x;
}

OPAQUE long local_on_one_path(long x) {
  if (x % 3 != 1)
    return work(x);
  char bytes[300];
  fill(bytes);
  return bytes[0];
}

OPAQUE void run(void) {
  for (long x = 0; x < 12; ++x)
    sink = early_exit(x) + nested(x) + arms(x) + crowded_leaf(x) + rare_call_in_loop(x) + realigned(x) +
           local_on_one_path(x);
}

void subject(void) {
#ifdef UNDESCRIBED
  __asm__ volatile("not %r15; not %r15");
#endif
  run();
}
