// Holds values in callee-saved registers while an exception passes through `pass_through`.
#include <cstdio>

extern "C" long pass_through(long depth, long path);
extern "C" long may_throw(long x) {
  if (x == 0)
    throw 42;
  return x;
}

static volatile long seed = 1;

[[gnu::noinline]] static void attempt(long path) {
  const long a = seed, b = seed + 1, c = seed + 2, d = seed + 3, e = seed + 4, f = seed + 5;
  try {
    pass_through(4, path);
  } catch (int thrown) {
    std::printf("caught %d with %ld %ld %ld %ld %ld %ld\n", thrown, a, b, c, d, e, f);
  }
}

int main() {
  for (long path = 0; path < 4; ++path)
    attempt(path);
}
