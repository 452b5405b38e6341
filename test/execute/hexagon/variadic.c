// Variadic functions find their named and unnamed arguments under musl's convention and under the ELF one.
// RUN: %execute hexagon %s | FileCheck %s
// RUN: %execute hexagon %s --args=-hexagon-no-extenders --cflags=-fomit-frame-pointer | FileCheck %s
// RUN: %execute hexagon %s --cflags=--target=hexagon-unknown-elf | FileCheck %s
// CHECK-COUNT-9: right
#include <stdarg.h>

int puts(const char*);

#define KEPT __attribute__((noinline, weak))
#define UNNAMED 1, 2, 3, 4, 5, 6, 7, 8LL << 32
#define SUM_AFTER(last)                                                                                      \
  ({                                                                                                         \
    va_list list;                                                                                            \
    va_start(list, last);                                                                                    \
    int sum = 0;                                                                                             \
    for (int i = 0; i < 7; ++i)                                                                              \
      sum = sum * 10 + va_arg(list, int);                                                                    \
    sum = sum * 10 + (va_arg(list, long long) >> 32);                                                        \
    va_end(list);                                                                                            \
    sum;                                                                                                     \
  })

struct Words {
  int word[6];
};
struct Page {
  int word[2500];
} page = {{[0] = 100, [1300] = 20, [2499] = 3}};

KEPT int one(int a) { return a; }
KEPT int afterOne(int a, ...) { return SUM_AFTER(a) + a; }
KEPT int afterTwo(int a, int b, ...) { return one(a) + SUM_AFTER(b) + b; }
KEPT int afterFive(int a, int b, int c, int d, int e, ...) { return SUM_AFTER(e) + a + e; }
KEPT int afterSix(int a, int b, int c, int d, int e, int f, ...) { return SUM_AFTER(f) + f; }
KEPT int afterStack(int a, long long b, long long c, long long d, ...) { return SUM_AFTER(d) + a + c + d; }
KEPT int afterStruct(int a, int b, struct Words s, ...) { return SUM_AFTER(s) + a + s.word[0] + s.word[5]; }
KEPT int afterPage(int a, struct Page p, ...) { return SUM_AFTER(p) + p.word[0] + p.word[1300] + p.word[2499]; }
KEPT int neverStarts(int a, struct Words s, ...) { return 12345678 + a + s.word[5]; }
KEPT int withArray(int a, ...) {
  volatile char array[a];
  array[a - 1] = 9;
  return SUM_AFTER(a) + array[a - 1];
}

static void expect(int result, int named) { puts(result == 12345678 + named ? "right" : "wrong"); }

int main(void) {
  const struct Words words = {{10, 0, 0, 0, 0, 200}};
  expect(afterOne(5, UNNAMED), 5);
  expect(afterTwo(5, 60, UNNAMED), 65);
  expect(afterFive(5, 0, 0, 0, 70, UNNAMED), 75);
  expect(afterSix(0, 0, 0, 0, 0, 80, UNNAMED), 80);
  expect(afterStack(5, 0, 60, 700, UNNAMED), 765);
  expect(afterStruct(5, 0, words, UNNAMED), 215);
  expect(afterPage(0, page, UNNAMED), 123);
  expect(neverStarts(5, words, UNNAMED), 205);
  expect(withArray(21, UNNAMED), 9);
}
