// Each variable has one value for all its life, so a debugger must show that value or none. The second batch
// takes over the first one's slots.
#include <stdio.h>

#define FIRST(x) x(a, 1) x(b, 2) x(c, 3) x(d, 4) x(e, 5) x(f, 6) x(g, 7) x(h, 8) x(i, 9) x(j, 10) x(k, 11) x(l, 12)
#define SECOND(x) x(m, 13) x(n, 14) x(o, 15) x(p, 16) x(q, 17) x(r, 18) x(s, 19) x(t, 20) x(u, 21) x(v, 22)
#define LOAD(name, number) const int name = one * (100 + number);
#define USE(name, number) sink = name;

volatile int one = 1, sink;

__attribute__((noinline, weak)) void stop(void) {
  __asm__ volatile("" ::: "memory");
}

__attribute__((noinline)) void crowded(void) {
  FIRST(LOAD)
  const int sum = a + b, next = c + 1;
  do {
    stop();
    if (one) {
      FIRST(USE)
    }
  } while (!one);
  SECOND(LOAD)
  stop();
  SECOND(USE)
}

int main(void) {
  crowded();
  printf("%d\n", sink);
}
