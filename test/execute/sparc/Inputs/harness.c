// Compiled by clang alone.
#include <stdio.h>
#include <string.h>

static int badFrames;

// Deep enough to push every caller's window out to its frame.
__attribute__((noinline)) static int descend(volatile int depth) { return depth ? descend(depth - 1) ^ depth : 0; }

void fill(void* memory, int size, int alignment) {
  badFrames += (unsigned long)__builtin_frame_address(0) % 8 != 0 || (unsigned long)memory % alignment != 0;
  memset(memory, 1, size);
  descend(40);
}

int sum8(int a, int b, int c, int d, int e, int f, int g, int h) {
  descend(40);
  return a + b + c + d + e + f + 2 * g + 3 * h;
}

void report(const char* name, int result) { printf("%s %x%s\n", name, result, badFrames ? " BAD FRAME" : ""); }
