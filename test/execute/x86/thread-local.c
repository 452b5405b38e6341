// Thread-local variables are reached under register pressure in each model. The dynamic ones hide a call.
// RUN: %execute x86-64 %s | FileCheck --match-full-lines %s
// RUN: %execute x86-64 %s --ssa | FileCheck --match-full-lines %s
// RUN: %execute x86 %s | FileCheck --match-full-lines %s
// RUN: %execute x86 %s --ssa | FileCheck --match-full-lines %s
// RUN: %execute x86-64 %s --cflags='-fno-pie -fPIC' --llc=-relocation-model=pic | FileCheck --match-full-lines %s
// RUN: %execute x86-64 %s --ssa --cflags='-fno-pie -fPIC' --llc=-relocation-model=pic | FileCheck --match-full-lines %s
// RUN: %execute x86 %s --cflags='-fno-pie -fPIC' --llc=-relocation-model=pic | FileCheck --match-full-lines %s
// RUN: %execute x86 %s --ssa --cflags='-fno-pie -fPIC' --llc=-relocation-model=pic | FileCheck --match-full-lines %s
#include "Inputs/crowd.h"

#define MODEL(name) __attribute__((tls_model(name)))

__thread volatile unsigned general = 1;
static __thread volatile unsigned first = 2, second = 3;
__thread volatile unsigned initial MODEL("initial-exec") = 4;
__thread volatile unsigned local MODEL("local-exec") = 5;

APART unsigned leaf(unsigned rounds, double scale) {
  GATHER_CROWD
  for (unsigned i = 0; i < rounds; ++i) {
    if (i & 1)
      general += member4;
    else
      first += second++;
    initial ^= member7;
    local += initial;
    scale *= 1.25;
    STIR_CROWD(local);
  }
  return MIX_CROWD(general + first + (int)scale);
}

int main(void) {
  printf("result %u\n", leaf(crowdSeed, crowdSeed));
  printf("variables %u %u %u %u %u\n", general, first, second, initial, local);
}

// CHECK: result 3315463010
// CHECK-NEXT: variables 1000061 20 7 7877488 9287589
