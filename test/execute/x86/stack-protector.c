// An array that overflows hits the guard.
// RUN: %execute x86-64 %s --cflags=-fstack-protector-strong | FileCheck %s
// RUN: %execute x86 %s --cflags='-fstack-protector-strong -fno-omit-frame-pointer' | FileCheck %s
// CHECK:      16 bytes fit
// CHECK-NEXT: guard hit
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#define OPAQUE __attribute__((noinline, weak))

static void on_abort(int number) {
  puts("guard hit");
  exit(0);
}

OPAQUE void flip(volatile char *bytes, int count, int *done) {
  for (*done = 0; *done < count; ++*done)
    bytes[*done] ^= 0xff;
}

OPAQUE int overflow(int count) {
  char bytes[16];
  int done;
  flip(bytes, count, &done);
  return done;
}

int main(void) {
  signal(SIGABRT, on_abort);
  printf("%d bytes fit\n", overflow(16));
  printf("%d bytes fit\n", overflow(32));
}
