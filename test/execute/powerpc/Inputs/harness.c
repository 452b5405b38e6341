// Compiled by clang alone: watches the frames of the rewritten code from above and from below.
#include <stdio.h>
#include <string.h>
#include <unwind.h>

#ifdef __powerpc64__
#define STORE "std"
#define LOAD "ld"
#define CALL "std 2, 24(1)\nbctrl\nwatchedReturn:\nld 2, 24(1)\n"
#else
#define STORE "stw"
#define LOAD "lwz"
#define CALL "bctrl\nwatchedReturn:\n"
#endif
#define GENERAL ".irp n,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
#define FLOATING ".irp n,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
#define TEN(p) p "0", p "1", p "2", p "3", p "4", p "5", p "6", p "7", p "8", p "9"

extern char watchedReturn[] __attribute__((visibility("hidden")));
static int frameFaults;

static _Unwind_Reason_Code checkWatched(struct _Unwind_Context* context, void* found) {
  if (_Unwind_GetIP(context) != (_Unwind_Ptr)watchedReturn)
    return _URC_NO_REASON;
  *(int*)found = 1;
  for (int n = 15; n < 32; ++n)
    frameFaults += _Unwind_GetGR(context, n) != n;
  return _URC_END_OF_STACK;
}

// Fills the memory. Notes whether it is aligned, and whether both the unwinder and the back chain lead to
// `report`, the unwinder with its registers.
__attribute__((noinline)) void fill(void* memory, int size, int alignment) {
  int unwound = 0, chained = 0;
  _Unwind_Backtrace(checkWatched, &unwound);
  for (void** frame = __builtin_frame_address(0); frame != NULL && !chained; frame = *frame) {
    frameFaults += (unsigned long)frame % 16 != 0;
    chained = frame[sizeof(long) / 4] == watchedReturn;
  }
  frameFaults += !unwound || !chained || (unsigned long)memory % alignment != 0;
  memset(memory, 1, size);
}

long sum10(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j) {
  return a + b + c + d + e + f + g + h + 100 * i + 1000 * j;
}

// Calls the function with each callee-saved register holding its number.
__attribute__((noinline)) void report(const char* name, int (*function)(int), int argument) {
  static struct {
    double before[32], after[32];
    union { unsigned long word; double room; } general[32];
  } seen;
  for (int n = 0; n < 32; ++n)
    seen.before[n] = n;
  frameFaults = 0;
  register long result __asm__("r3") = argument;
  register void* target __asm__("r12") = function;
  register void* table __asm__("r14") = &seen;
  // The compiler may have reserved r30 and r31.
  __asm__ volatile(STORE " 30, 520(14)\n" STORE " 31, 528(14)\n"
                   "lis 0, 0x5a\nori 0, 0, 0x3000\nmtcrf 0x38, 0\nmtctr 12\n"
                   GENERAL "li \\n, \\n\n.endr\n" FLOATING "lfd \\n, 8*\\n(14)\n.endr\n" CALL
                   GENERAL STORE " \\n, 512+8*\\n(14)\n.endr\n" FLOATING "stfd \\n, 256+8*\\n(14)\n.endr\n"
                   "mfcr 0\n" STORE " 0, 512(14)\n" LOAD " 30, 520(14)\n" LOAD " 31, 528(14)\n"
                   : "+r"(result), "+r"(target), "+r"(table)
                   :
                   : "r0", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "r11", "r15", "r16", "r17", "r18", "r19",
                     TEN("r2"), TEN("f"), TEN("f1"), TEN("f2"), "f30", "f31", "cr0", "cr1", "cr2",
                     "cr3", "cr4", "cr5", "cr6", "cr7", TEN("v"), TEN("v1"), "ctr", "lr", "xer", "memory");
  const int value = result;
  int intact = (seen.general[0].word & 0xfff000) == 0x5a3000;
  for (int n = 14; n < 32; ++n)
    intact &= seen.after[n] == n && (n == 14 || seen.general[n].word == n);
  printf("%s %d%s%s\n", name, value, intact ? "" : " CLOBBERED", frameFaults ? " BAD FRAME" : "");
}
