#include "part.h"

int total;
int triangle(int n) {
  for (volatile int i = 1; i <= n; ++i)
    total += i;
  return total;
}
