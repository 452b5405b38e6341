// A program whose every value goes through memory keeps its meaning when the fold pass runs on it alone.
// RUN: clang -O2 -fpie -S -emit-llvm %s -o - | llc -relocation-model=pic -stop-before=greedy -o %t.in.mir
// RUN: mcrewrite -regalloc=simple -run-pass=spill %t.in.mir | mcrewrite -run-pass=fold -o %t.mir
// RUN: FileCheck %s --check-prefix=FOLDS < %t.mir
// RUN: %execute x86-64 %t.mir --until fold | FileCheck %s

// FOLDS-DAG: {{ADD|INC}}{{32|64}}m{{.*}} %stack
// FOLDS-DAG: CMP{{32|64}}{{m|rm}}{{.*}} %stack

#include <stdio.h>

static volatile unsigned start = 27;

int main(void) {
  unsigned steps = 0, peak = 0;
  for (unsigned n = start; n != 1; ++steps) {
    n = n % 2 != 0 ? 3 * n + 1 : n / 2;
    peak = n > peak ? n : peak;
  }
  // CHECK: 111 steps, peak 9232
  printf("%u steps, peak %u\n", steps, peak);
}
