; A call to a function that cannot be replaced clobbers only what that function writes, so a value can stay in a
; caller-saved register. The callees stand after their callers.
; RUN: llc -relocation-model=pic -stop-before=greedy %s -o %t.mir
; RUN: mcrewrite %t.mir -o %t.out && FileCheck %s < %t.out
; RUN: llc -x mir -run-pass=none -verify-machineinstrs %t.out -o %t.again

; Only final code has a clobber set, and only the global allocator uses it.
; RUN: mcrewrite %t.mir -stop-after=fold | not grep CustomRegMask
; RUN: mcrewrite %t.mir -regalloc=linearscan | not grep CustomRegMask
; RUN: mcrewrite %t.mir -disable-clobber-sets | not grep CustomRegMask
target triple = "x86_64-unknown-linux-gnu"

; CHECK-LABEL: name: calls_leaf
; CHECK-NOT:   {{MOV64mr|\$rbx}}
; CHECK:       @leaf, CustomRegMask(
define i64 @calls_leaf(i64 %a, i64 %kept) {
  %r = call i64 @leaf(i64 %a)
  %s = mul i64 %r, %kept
  ret i64 %s
}

; CHECK-LABEL: name: keeps_nothing
; CHECK:       @leaf, csr_64
define i64 @keeps_nothing(i64 %a) {
  %r = call i64 @leaf(i64 %a)
  %s = add i64 %r, 1
  ret i64 %s
}

; The set covers the callee's own calls and tail calls, but not a call that never returns.
; CHECK-LABEL: name: calls_callers
; CHECK:       @tail_calls_leaf, CustomRegMask(
; CHECK:       @may_abort, CustomRegMask(
define i64 @calls_callers(i64 %a, i64 %kept) {
  %r = call i64 @tail_calls_leaf(i64 %a)
  %s = call i64 @may_abort(i64 %r)
  %t = mul i64 %s, %kept
  ret i64 %t
}

; Each of these may write any register.
; CHECK-LABEL: name: calls_opaque
; CHECK:       @replaceable, csr_64
; CHECK:       @preemptible, csr_64
; CHECK:       @calls_unknown, csr_64
; CHECK:       @tail_calls_unknown, csr_64
; CHECK:       @has_assembly, csr_64
; CHECK:       @patchable, csr_64
; CHECK:       @recursive, csr_64
define i64 @calls_opaque(i64 %a, i64 %kept) {
  %1 = call i64 @replaceable(i64 %a)
  %2 = call i64 @preemptible(i64 %1)
  %3 = call i64 @calls_unknown(i64 %2)
  %4 = call i64 @tail_calls_unknown(i64 %3)
  %5 = call i64 @has_assembly(i64 %4)
  %6 = call i64 @patchable(i64 %5)
  %7 = call i64 @recursive(i64 %6)
  %8 = mul i64 %7, %kept
  ret i64 %8
}

; The unwinder restores only callee-saved registers.
; CHECK-LABEL: name: catches
; CHECK:       @may_abort, csr_64
define i64 @catches(i64 %a, i64 %kept) personality ptr @__gxx_personality_v0 {
  %r = invoke i64 @may_abort(i64 %a) to label %returned unwind label %caught
returned:
  %s = mul i64 %r, %kept
  ret i64 %s
caught:
  %e = landingpad { ptr, i32 } catch ptr null
  ret i64 %kept
}

; So does longjmp, for the function that calls setjmp and for its callers.
; CHECK-LABEL: name: sets_jump
; CHECK:       @leaf, csr_64
define internal i64 @sets_jump(ptr %buffer, i64 %kept) {
  %j = call i64 @setjmp(ptr %buffer) returns_twice
  %r = call i64 @leaf(i64 %j)
  %s = mul i64 %r, %kept
  ret i64 %s
}

; CHECK-LABEL: name: leaf
define internal i64 @leaf(i64 %a) {
  %r = add i64 %a, 3
  ret i64 %r
}
define internal i64 @tail_calls_leaf(i64 %a) {
  %r = tail call i64 @leaf(i64 %a)
  ret i64 %r
}
define internal i64 @may_abort(i64 %a) {
  %bad = icmp eq i64 %a, 0
  br i1 %bad, label %fail, label %fine
fail:
  call void @fatal()
  unreachable
fine:
  ret i64 %a
}
define weak dso_local i64 @replaceable(i64 %a) {
  ret i64 %a
}
define i64 @preemptible(i64 %a) {
  ret i64 %a
}
define internal i64 @calls_unknown(i64 %a) {
  %r = call i64 @unknown(i64 %a)
  ret i64 %r
}
define internal i64 @tail_calls_unknown(i64 %a) {
  %r = tail call i64 @unknown(i64 %a)
  ret i64 %r
}
define internal i64 @has_assembly(i64 %a) {
  call void asm sideeffect "nop", ""()
  ret i64 %a
}
define internal i64 @patchable(i64 %a) "patchable-function-entry"="5" {
  ret i64 %a
}
define internal i64 @recursive(i64 %a) {
  %done = icmp eq i64 %a, 0
  br i1 %done, label %out, label %again
again:
  %less = sub i64 %a, 1
  %r = call i64 @recursive(i64 %less)
  %s = mul i64 %r, %a
  ret i64 %s
out:
  ret i64 1
}

declare i64 @unknown(i64)
declare void @fatal() noreturn
declare i64 @setjmp(ptr) returns_twice
declare i32 @__gxx_personality_v0(...)
