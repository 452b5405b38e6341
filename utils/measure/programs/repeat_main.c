/* Linked with --wrap=main, lengthens a program's work: `PROGRAM N` runs its main N times. */
#include <stdlib.h>

int __real_main(int argc, char **argv);

int __wrap_main(int argc, char **argv) {
  int status = 0;
  for (int round = atoi(argv[1]); round > 0 && status == 0; --round) status = __real_main(1, argv);
  return status;
}
