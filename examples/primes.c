#include <stdio.h>

int main(void) {
  enum { kLimit = 1000 };
  char composite[kLimit] = {0};
  int count = 0;
  for (int n = 2; n < kLimit; ++n) {
    if (composite[n])
      continue;
    ++count;
    for (int multiple = n * n; multiple < kLimit; multiple += n)
      composite[multiple] = 1;
  }
  printf("%d primes below %d\n", count, kLimit);
}
