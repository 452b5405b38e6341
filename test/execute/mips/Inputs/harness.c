// Compiled by clang alone: watches the frames of the rewritten code from above and from below.
#include <stdio.h>
#include <string.h>
#include <unwind.h>

static int faults;

// The unwinder must find the values that `callWatched` left in s0 to s7.
static _Unwind_Reason_Code lookForWatcher(struct _Unwind_Context* context, void* found) {
  extern char watchedReturn[];
  if (_Unwind_GetIP(context) != (unsigned long)watchedReturn)
    return _URC_NO_REASON;
  *(int*)found = 1;
  for (int reg = 16; reg < 24; ++reg)
    faults += _Unwind_GetGR(context, reg) != (unsigned)reg;
  return _URC_END_OF_STACK;
}

__attribute__((noinline)) void fill(void* memory, int size, int alignment) {
  int found = 0;
  _Unwind_Backtrace(lookForWatcher, &found);
  faults += !found || (unsigned long)__builtin_frame_address(0) % 8 != 0 || (unsigned long)memory % alignment != 0;
  memset(memory, 1, size);
}

// Calls the function with s0 to s7 and fp holding their numbers, and returns 0 in place of its result if they
// come back changed.
int callWatched(int argument, int (*function)(int));
__asm__(".text\n.set push\n.set reorder\n.globl watchedReturn\ncallWatched:\n.cfi_startproc\naddiu $sp, -144\n"
        ".cfi_def_cfa_offset 144\nsw $31, 124($sp)\n.cfi_offset 31, -20\n"
        ".irp n,16,17,18,19,20,21,22,23,30\nsw $\\n, 4*\\n($sp)\nli $\\n, \\n\n.endr\n"
        "move $25, $5\njalr $25\nwatchedReturn:\n"
        ".irp n,16,17,18,19,20,21,22,23,30\nxori $3, $\\n, \\n\nmovn $2, $0, $3\nlw $\\n, 4*\\n($sp)\n.endr\n"
        "lw $31, 124($sp)\naddiu $sp, 144\njr $31\n.cfi_endproc\n.set pop\n");

void report(const char* name, int (*function)(int), int argument) {
  faults = 0;
  const int result = callWatched(argument, function);
  printf("%s %d%s\n", name, result, faults ? " BAD FRAME" : "");
}
