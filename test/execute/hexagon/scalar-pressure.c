// Pairs, predicates and modifier registers survive spilling, inside nested hardware loops too.
// RUN: %execute hexagon %s --keep %t | FileCheck %s
// RUN: FileCheck %s -check-prefix=USES < %t/out.mir
// RUN: %execute hexagon %s --ssa --args=-hexagon-no-extenders | FileCheck %s
// CHECK-COUNT-3: right
// USES-DAG: ENDLOOP0
// USES-DAG: ENDLOOP1
// USES-DAG: C2_tfrrp
// USES-DAG: L2_loadri_pbr

int puts(const char*);

#define KEPT __attribute__((noinline, weak))
#define PLAIN __attribute__((noinline, optnone))
#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < (count); ++i)

typedef unsigned long long Wide;
Wide seeds[24];
int table[16384] __attribute__((aligned(65536)));

#define PAIRS(name)                                                                                          \
  Wide name(int outer, int inner) {                                                                          \
    Wide x[24], sum = 0;                                                                                     \
    EACH(i, 24) x[i] = seeds[i];                                                                             \
    _Pragma("nounroll") for (int a = 0; a < outer; ++a) {                                                    \
      _Pragma("nounroll") for (int b = 0; b < inner; ++b) EACH(i, 12) x[i] += x[i + 5] ^ (x[(i + 1) % 12] >> 32); \
      EACH(i, 12) x[i + 12] ^= x[i] << 3;                                                                    \
    }                                                                                                        \
    EACH(i, 24) sum = (sum * 3) + x[i];                                                                      \
    return sum;                                                                                              \
  }
KEPT PAIRS(pairs) PLAIN PAIRS(plainPairs)

KEPT unsigned next(unsigned x) { return (x * 5) + 1; }

#define PREDICATES(name)                                                                                     \
  unsigned name(int rounds) {                                                                                \
    _Bool greater[8];                                                                                        \
    unsigned x = 1;                                                                                          \
    EACH(i, 8) greater[i] = seeds[i] > seeds[i + 8];                                                         \
    while (rounds-- > 0)                                                                                     \
      EACH(i, 8) x = greater[i] ? next(x) : x ^ (x >> 3);                                                    \
    return x;                                                                                                \
  }
KEPT PREDICATES(predicates) PLAIN PREDICATES(plainPredicates)

/// Each load steps its pointer by a modifier register, and there are only two.
KEPT int modifiers(int rounds, int a, int b, int c) {
  int *p = table, *q = table, *r = table, x, y, z, sum = 0;
  _Pragma("nounroll") while (rounds-- > 0) {
    p = __builtin_brev_ldw(p, &x, a);
    q = __builtin_brev_ldw(q, &y, b);
    r = __builtin_brev_ldw(r, &z, c);
    sum = next(sum + x + (10 * y) + (100 * z));
  }
  return sum;
}

static void expect(Wide result, Wide wanted) { puts(result == wanted ? "right" : "wrong"); }

int main(void) {
  Wide state = 1;
  for (int i = 0; i < 24; ++i)
    seeds[i] = state = (state * 6364136223846793005ULL) + 1442695040888963407ULL;
  expect(pairs(5, 7), plainPairs(5, 7));
  expect(predicates(9), plainPredicates(9));
  // The low 16 bits of the address are reversed: 0x2000 is word 1, 0x1000 word 2 and 0x800 word 4.
  table[1] = 1, table[2] = 2, table[4] = 3;
  expect(modifiers(2, 0x2000, 0x1000, 0x800), next(next(0) + 321));
}
