// A C++ exception passes through rewritten frames of each shape, and its catcher finds its registers intact.
// RUN: %execute x86-64 %s --with %S/Inputs/catcher.cpp | FileCheck %s
// RUN: %execute x86 %s --with %S/Inputs/catcher.cpp | FileCheck %s
// CHECK-COUNT-4: caught 42 with 1 2 3 4 5 6

#define OPAQUE __attribute__((noinline, weak))

long may_throw(long x);
long pass_through(long depth, long path);

OPAQUE long with_stack_arguments(long a, long b, long c, long d, long e, long f, long depth, long path) {
  return pass_through(depth, path) + a + b + c + d + e + f;
}

OPAQUE long realigned(long depth, long path) {
  _Alignas(64) volatile char aligned[64];
  volatile char variable[depth + 1];
  aligned[0] = variable[0] = 1;
  return pass_through(depth, path) + aligned[0] + variable[0] + depth;
}

// Each level saves other registers than the one before.
OPAQUE long pass_through(long depth, long path) {
  if (depth == 0)
    return may_throw(0) + 1;
  switch ((depth + path) % 4) {
  case 0: return pass_through(depth - 1, path) % depth;
  case 1: return with_stack_arguments(9, 9, 9, 9, 9, 9, depth - 1, path) % path;
  case 2: return realigned(depth - 1, path) % 7;
  default: {
    const long a = may_throw(11), b = may_throw(12), c = may_throw(13), d = may_throw(14), e = may_throw(15);
    return pass_through(depth - 1, path) % a % b % c % d % e;
  }
  }
}
