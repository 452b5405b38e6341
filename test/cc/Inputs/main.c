#include "part.h"
#include <stdio.h>

int main(void) {
  printf("%s %d\n", GREETING, triangle(10) + seven());
  return 0;
}
