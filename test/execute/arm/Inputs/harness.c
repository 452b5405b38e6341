// Compiled by clang alone: watches the frames of the rewritten code from above and from below.
#include <stdio.h>
#include <string.h>
#include <unwind.h>

static void* volatile outerReturn;
static int unwindFailures;

static _Unwind_Reason_Code lookForOuter(struct _Unwind_Context* context, void* found) {
  *(int*)found |= _Unwind_GetIP(context) == ((unsigned long)outerReturn & ~1UL);
  return _URC_NO_REASON;
}

// Fills the memory, and notes whether the stack is aligned and can be unwound up to `report`.
__attribute__((noinline)) void fill(void* memory, int size, int alignment) {
  int found = 0;
  unsigned long stack;
  __asm__ volatile("mov %0, sp" : "=r"(stack));
  _Unwind_Backtrace(lookForOuter, &found);
  unwindFailures += !found || stack % 8 != 0 || (unsigned long)memory % alignment != 0;
  memset(memory, 1, size);
}

int sum6(int a, int b, int c, int d, int e, int f) { return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f; }

// Calls the function with r4 to r11 holding 4 to 11, and leaves what they hold afterwards in `after`.
int callWatched(int argument, int (*function)(int), int* after);
__asm__(".text\n.arm\n.align 2\n.type callWatched, %function\ncallWatched:\n.fnstart\n"
        ".save {r3-r11, lr}\npush {r2, r4-r11, lr}\n"
        ".irp n,4,5,6,7,8,9,10,11\nmov r\\n, #\\n\n.endr\n"
        "blx r1\nldr r1, [sp]\nstm r1, {r4-r11}\npop {r2, r4-r11, pc}\n.fnend\n"
#ifdef __thumb__
        ".thumb\n"
#endif
);

__attribute__((noinline)) void report(const char* name, int (*function)(int), int argument) {
  int after[8], intact = 1;
  outerReturn = __builtin_return_address(0);
  unwindFailures = 0;
  const int result = callWatched(argument, function, after);
  for (int i = 0; i < 8; ++i)
    intact &= after[i] == i + 4;
  printf("%s %d%s%s\n", name, result, intact ? "" : " CLOBBERED", unwindFailures ? " BAD FRAME" : "");
}
