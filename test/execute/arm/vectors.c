// S, D and Q registers, tuples and register pairs survive being spilled.
// RUN: %execute arm %s --cflags=-mfpu=neon | FileCheck --match-full-lines %s
// RUN: %execute thumb2 %s --cflags=-mfpu=neon --ssa | FileCheck --match-full-lines %s
#include <arm_neon.h>
#include <stdio.h>

#define APART __attribute__((noinline))
// Leaves no floating-point or vector register alone.
#define SCRAMBLE()                                                                                           \
  __asm__ volatile(".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\nvmov.i8 q\\n, #0x55\n.endr" ::             \
                       : "q0", "q1", "q2", "q3", "q4", "q5", "q6", "q7", "q8", "q9", "q10", "q11", "q12",    \
                         "q13", "q14", "q15", "memory")

int32_t input[32], output[32];

APART void tuples(void) {
  const int32x2x3_t triple = vld3_s32(input);
  const int32x4x2_t quad = vld2q_s32(input + 6);
  const int32x4x4_t eight = vld4q_s32(input + 14);
  const int32x2_t single = vld1_s32(input + 30);
  SCRAMBLE();
  vst3_s32(output, triple);
  vst2q_s32(output + 6, quad);
  vst4q_s32(output + 14, eight);
  vst1_s32(output + 30, single);
}

// A vector is defined lane by lane, with a spill between the lanes.
APART float lanes(float a, float b, double c) {
  float32x4_t vector = vdupq_n_f32(a);
  SCRAMBLE();
  vector = vsetq_lane_f32(b, vector, 1);
  SCRAMBLE();
  vector = vaddq_f32(vector, vsetq_lane_f32((float)c, vector, 3));
  SCRAMBLE();
  return vector[0] + 10 * vector[1] + 100 * vector[2] + 1000 * vector[3];
}

APART unsigned long long pair(unsigned long long* from) {
  unsigned long long value, copy;
  __asm__ volatile("ldrd %0, %H0, [%1]" : "=&r"(value) : "r"(from) : "memory");
  __asm__ volatile(".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12\nmov r\\n, #0\n.endr" ::
                       : "r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "r11", "r12", "lr");
  __asm__ volatile("strd %0, %H0, [%1]" : : "r"(value), "r"(&copy) : "memory");
  return copy;
}

volatile float one = 1;
unsigned long long wide = 0x1122334455667788;

int main(void) {
  int same = 0;
  for (int i = 0; i < 32; ++i)
    input[i] = i * i + 1;
  tuples();
  for (int i = 0; i < 32; ++i)
    same += input[i] == output[i];
  // CHECK: 32 4242 1122334455667788
  printf("%d %d %llx\n", same, (int)lanes(one, one + 1, one + 2), pair(&wide));
  return 0;
}
