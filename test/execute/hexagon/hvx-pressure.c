// More vectors, vector pairs and vector predicates than there are registers keep their values, across calls and
// beside a variable-sized array too. qemu has only 128-byte vectors, so llc's verifier judges the 64-byte code.
// RUN: %execute hexagon %s --cflags='-mhvx -mhvx-length=128b' --keep %t | FileCheck %s
// RUN: FileCheck %s -check-prefix=SPILLS < %t/out.mir
// RUN: %execute hexagon %s --cflags='-mhvx -mhvx-length=128b' --args=-hexagon-no-extenders --ssa | FileCheck %s
// RUN: clang --target=hexagon -O2 -mv67 -mhvx -mhvx-length=64b -S -emit-llvm %s -o - | llc -stop-before=greedy \
// RUN:   | mcrewrite | llc -x mir -start-after=prologepilog -verify-machineinstrs -filetype=obj -o %t.o
// CHECK:      vectors right
// CHECK-NEXT: pairs right
// CHECK-NEXT: predicates right
// CHECK-NEXT: beside an array right
// SPILLS-DAG: V6_vS32b_ai {{.*}} into %stack.
// SPILLS-DAG: V6_vandqrt
// SPILLS-DAG: V6_vandvrt

int printf(const char*, ...);

#if __HVX_LENGTH__ == 128
#define HVX(name) __builtin_HEXAGON_V6_##name##_128B
#else
#define HVX(name) __builtin_HEXAGON_V6_##name
#endif
#define KEPT __attribute__((noinline, weak))
#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < (count); ++i)

enum { LANES = __HVX_LENGTH__ / 4, COUNT = 40, ROUNDS = 3 };
typedef int Vector __attribute__((vector_size(__HVX_LENGTH__), aligned(__HVX_LENGTH__)));
typedef int Pair __attribute__((vector_size(2 * __HVX_LENGTH__), aligned(__HVX_LENGTH__)));
typedef union {
  Vector vector;
  int lane[LANES];
} Lanes;

Lanes in[COUNT], out[COUNT];

KEPT void scramble(void* touched) {
  __asm__ volatile("v0 = vsplat(%0)\n v1 = v0\n v2 = v0\n v3 = v0\n q0 = vand(v0, %0)\n q1 = not(q0)"
                   :
                   : "r"(touched)
                   : "v0", "v1", "v2", "v3", "q0", "q1");
}

static inline __attribute__((always_inline)) void addNeighbours(int rounds, void* touched) {
  Vector v[COUNT];
  EACH(i, COUNT) v[i] = in[i].vector;
  for (int round = 0; round < rounds; ++round) {
    EACH(i, COUNT) v[i] = HVX(vaddw)(v[i], v[(i + 7) % COUNT]);
    if (touched)
      scramble(touched);
  }
  EACH(i, COUNT) out[i].vector = v[i];
}

KEPT void vectors(int rounds) { addNeighbours(rounds, 0); }

KEPT void besideArray(int rounds) {
  char array[rounds];
  addNeighbours(rounds, array);
}

KEPT void pairs(int rounds) {
  Pair w[COUNT / 2];
  EACH(i, COUNT / 2) w[i] = HVX(vcombine)(in[2 * i + 1].vector, in[2 * i].vector);
  for (int round = 0; round < rounds; ++round)
    EACH(i, COUNT / 2) w[i] = HVX(vaddw_dv)(w[i], w[(i + 3) % (COUNT / 2)]);
  EACH(i, COUNT / 2) out[2 * i].vector = HVX(lo)(w[i]), out[2 * i + 1].vector = HVX(hi)(w[i]);
}

/// The comparisons are made before the loop and used in it, while every vector register is taken.
KEPT void predicates(int rounds) {
  Vector v[COUNT];
  EACH(i, COUNT) v[i] = in[i].vector;
#define GREATER(n) const __auto_type q##n = HVX(vgtw)(v[n], v[n + 8]);
#define ADD_IF(n) EACH(i, 5) v[8 * i + n] = HVX(vaddwq)(q##n, v[8 * i + n], v[(8 * i + n + 7) % COUNT]);
#define EIGHT(step) step(0) step(1) step(2) step(3) step(4) step(5) step(6) step(7)
  EIGHT(GREATER)
  for (int round = 0; round < rounds; ++round) {
    EIGHT(ADD_IF)
  }
  EACH(i, COUNT) out[i].vector = v[i];
}

enum Kind { VECTORS, PAIRS, PREDICATES };

__attribute__((optnone, noinline)) static const char* verdict(enum Kind kind) {
  for (int lane = 0; lane < LANES; ++lane) {
    unsigned x[COUNT];
    for (int i = 0; i < COUNT; ++i)
      x[i] = in[i].lane[lane];
    for (int step = 0; step < ROUNDS * COUNT; ++step) {
      const int turn = step % COUNT, i = kind == PREDICATES ? turn % 5 * 8 + turn / 5 : turn;
      if (kind != PREDICATES || in[i % 8].lane[lane] > in[i % 8 + 8].lane[lane])
        x[i] += x[(i + (kind == PAIRS ? 6 : 7)) % COUNT];
    }
    for (int i = 0; i < COUNT; ++i)
      if (x[i] != (unsigned)out[i].lane[lane])
        return "wrong";
  }
  return "right";
}

int main(void) {
  unsigned state = 1;
  for (int i = 0; i < COUNT * LANES; ++i)
    in[i / LANES].lane[i % LANES] = state = state * 1664525 + 1013904223;
  vectors(ROUNDS);
  printf("vectors %s\n", verdict(VECTORS));
  pairs(ROUNDS);
  printf("pairs %s\n", verdict(PAIRS));
  predicates(ROUNDS);
  printf("predicates %s\n", verdict(PREDICATES));
  besideArray(ROUNDS);
  printf("beside an array %s\n", verdict(VECTORS));
}
