// An interrupt handler finds its frame and error code, and leaves every register as it was.
// RUN: %execute x86-64 %s --cflags=-mgeneral-regs-only | FileCheck %s
// RUN: %execute x86 %s --cflags='-mgeneral-regs-only -mfpmath=387' | FileCheck %s
// CHECK:      code 0, backward 1 0, misaligned 0
// CHECK-NEXT: kept 1 2 3
// CHECK-NEXT: code 7, backward 1 0, misaligned 0
// CHECK-NEXT: kept 1 2 3
#include <stdio.h>

struct Frame { unsigned long ip, cs, flags; };
enum { kDirection = 10 };
#ifdef __x86_64__
#define read_flags (unsigned long)__builtin_ia32_readeflags_u64
#else
#define read_flags (unsigned long)__builtin_ia32_readeflags_u32
#endif

__attribute__((noinline, weak)) void report(unsigned long code, unsigned long flags) {
  printf("code %lu, backward %lu %lu, misaligned %d\n", code, flags >> kDirection & 1,
         read_flags() >> kDirection & 1,
         sizeof code == 8 && (unsigned long)__builtin_frame_address(0) % 16 != 0);
}

__attribute__((interrupt)) void plain(struct Frame *frame) { report(0, frame->flags); }
__attribute__((interrupt)) void with_code(struct Frame *frame, unsigned long code) { report(code, frame->flags); }

// Builds what the processor would.
#ifdef __x86_64__
#define ENTER(handler, code)                                                                                        \
  "mov %%rsp, %%rbx; sub $128, %%rsp; and $-16, %%rsp; mov %%ss, %%esi; push %%rsi; push %%rbx; std; pushf;"        \
  "mov %%cs, %%esi; push %%rsi; lea 1f(%%rip), %%rsi; push %%rsi;" code "jmp " handler "; 1: cld"
#else
#define ENTER(handler, code) "std; pushf; push %%cs; push $1f;" code "jmp " handler "; 1: cld"
#endif

int main(void) {
  int a = 1, c = 2, d = 3;
  __asm__ volatile(ENTER("plain", "") : "+a"(a), "+c"(c), "+d"(d) : : "ebx", "esi", "memory");
  printf("kept %d %d %d\n", a, c, d);
  __asm__ volatile(ENTER("with_code", "push $7;") : "+a"(a), "+c"(c), "+d"(d) : : "ebx", "esi", "memory");
  printf("kept %d %d %d\n", a, c, d);
}
