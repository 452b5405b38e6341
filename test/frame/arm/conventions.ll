; Attributes and triples choose the frame pointer, the order of the pushes and what is saved.
; RUN: llc -mtriple=thumbv7-linux-gnueabihf -stop-before=greedy %s -o - | mcrewrite \
; RUN:   | llc -x mir -start-after=prologepilog -verify-machineinstrs | FileCheck %s --check-prefix=THUMB
; RUN: llc -mtriple=armv7-linux-gnueabihf -stop-before=greedy %s -o - | mcrewrite \
; RUN:   | llc -x mir -start-after=prologepilog -verify-machineinstrs | FileCheck %s --check-prefix=ARM
; RUN: llc -mtriple=armv7-apple-ios -stop-before=greedy %s -o - | mcrewrite \
; RUN:   | llc -x mir -start-after=prologepilog -verify-machineinstrs | FileCheck %s --check-prefix=DARWIN

declare void @callee()

; The saved frame pointer lies next to the return address. Darwin does not preserve r9.
; THUMB-LABEL: chained:
; THUMB:      .save {r4, r7, lr}
; THUMB:      .setfp r7, sp, #4
; THUMB:      .save {r8, r9}
; ARM-LABEL: chained:
; ARM:        .save {r4, r8, r9, r11, lr}
; ARM:        .setfp r11, sp, #12
; DARWIN-LABEL: chained:
; DARWIN:      push {r4, r7, lr}
; DARWIN-NEXT: add r7, sp, #4
; DARWIN-NEXT: push {r8}
define void @chained() "frame-pointer"="all" {
  call void asm sideeffect "", "~{r4},~{r8},~{r9}"()
  ret void
}

; THUMB-LABEL: unchained:
; THUMB:      .save {r4, r8, r9}
; THUMB-NOT:  .setfp
; THUMB:      bx lr
define void @unchained() "frame-pointer"="non-leaf" {
  call void asm sideeffect "", "~{r4},~{r8},~{r9}"()
  ret void
}

; A handler keeps every core register, and cannot trust the stack's alignment.
; ARM-LABEL: handler:
; ARM:      push {r0, r1, r2, r3, r11, r12, lr}
; ARM:      bic sp, sp, #7
; ARM:      pop {r0, r1, r2, r3, r11, r12, lr}
; ARM-NEXT: subs pc, lr, #4
define void @handler() alignstack(8) "interrupt"="IRQ" {
  call void @callee()
  ret void
}

; ARM-LABEL: fast_handler:
; ARM:      push {r0, r1, r2, r3, r11, lr}
define void @fast_handler() alignstack(8) "interrupt"="FIQ" {
  call void @callee()
  ret void
}
