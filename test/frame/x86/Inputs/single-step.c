// Runs `subject` one instruction at a time. After each, the unwinder must find the way back to the caller, with
// the stack pointer and the callee-saved registers that the caller had.
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>
#include <unwind.h>

void run_stepped(void);
extern const char stepped_call[], stepped_return[], stepped_end[];
_Unwind_Word stack_at_call;

// Each callee-saved register holds 0x5a00 plus its DWARF number.
#ifdef __x86_64__
static const int saved[] = {3, 6, 12, 13, 14, 15};
#define PC REG_RIP
__asm__(".text; run_stepped: .cfi_startproc; .cfi_undefined rip\n"
        "push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15; push %rax\n"
        "mov $0x5a03, %ebx; mov $0x5a06, %ebp; mov $0x5a0c, %r12d\n"
        "mov $0x5a0d, %r13d; mov $0x5a0e, %r14d; mov $0x5a0f, %r15d\n"
        "mov %rsp, stack_at_call(%rip); pushf; orl $0x100, (%rsp); popf\n"
        "stepped_call: call subject\n"
        "stepped_return: pushf; andl $~0x100, (%rsp); popf\n"
        "pop %rax; pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx\n"
        "stepped_end: ret; .cfi_endproc");
#else
static const int saved[] = {3, 5, 6, 7};
#define PC REG_EIP
__asm__(".text; run_stepped: .cfi_startproc; .cfi_undefined eip\n"
        "push %ebx; push %ebp; push %esi; push %edi; sub $12, %esp\n"
        "mov $0x5a03, %ebx; mov $0x5a05, %ebp; mov $0x5a06, %esi; mov $0x5a07, %edi\n"
        "mov %esp, stack_at_call; pushf; orl $0x100, (%esp); popf\n"
        "stepped_call: call subject\n"
        "stepped_return: pushf; andl $~0x100, (%esp); popf\n"
        "add $12, %esp; pop %edi; pop %esi; pop %ebp; pop %ebx\n"
        "stepped_end: ret; .cfi_endproc");
#endif

static long steps, wrong;

static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *intact) {
  if (_Unwind_GetIP(frame) != (_Unwind_Word)stepped_return)
    return _URC_NO_REASON;
  *(int *)intact = _Unwind_GetCFA(frame) == stack_at_call;
  for (unsigned at = 0; at < sizeof saved / sizeof *saved; ++at)
    *(int *)intact &= _Unwind_GetGR(frame, saved[at]) == 0x5a00u + saved[at];
  return _URC_END_OF_STACK;
}

static void on_step(int number, siginfo_t *info, void *context) {
  const char *pc = (const char *)((ucontext_t *)context)->uc_mcontext.gregs[PC];
  if (pc >= stepped_call && pc <= stepped_end)
    return;
  int intact = 0;
  _Unwind_Backtrace(visit, &intact);
  ++steps;
  if (!intact && ++wrong < 10)
    printf("cannot unwind from %p\n", pc);
}

int main(void) {
  struct sigaction action = {.sa_sigaction = on_step, .sa_flags = SA_SIGINFO};
  sigaction(SIGTRAP, &action, 0);
  run_stepped();
  printf("%ld steps, %ld wrong\n", steps, wrong);
}
