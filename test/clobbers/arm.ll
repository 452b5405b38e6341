; A call to a local function keeps what that function leaves alone, but not r12, which a linker's veneer may
; use, nor any argument register if llc may merge the callee's stores and take one for their base.
; RUN: llc -mtriple=armv7-linux-gnueabihf -stop-before=greedy %s -o - | mcrewrite \
; RUN:   | llc -x mir -start-after=prologepilog -verify-machineinstrs | FileCheck %s

define internal i32 @increment(i32 %x) noinline {
  %y = add i32 %x, 1
  ret i32 %y
}

define internal i32 @store_three(ptr %p) noinline {
  %a = getelementptr i32, ptr %p, i32 10
  %b = getelementptr i32, ptr %p, i32 11
  %c = getelementptr i32, ptr %p, i32 12
  store ptr %p, ptr %a
  store ptr %p, ptr %b
  store ptr %p, ptr %c
  ret i32 0
}

; CHECK-LABEL: keeps_r3:
; CHECK:      bl increment
; CHECK-NEXT: add r0, r0, r3
define i32 @keeps_r3(i32 %a, i32 %b, i32 %c, i32 %d) {
  %x = call i32 @increment(i32 %a)
  %y = add i32 %x, %d
  ret i32 %y
}

; CHECK-LABEL: loses_r3:
; CHECK:      bl store_three
; CHECK-NEXT: {{add r0, r0, r4|ldr r[0-9]+, \[sp}}
define i32 @loses_r3(ptr %a, i32 %b, i32 %c, i32 %d) {
  %x = call i32 @store_three(ptr %a)
  %y = add i32 %x, %d
  ret i32 %y
}

; CHECK-LABEL: loses_r12:
; CHECK:      mov [[KEPT:r[1-4]]], r12
; CHECK:      bl increment
; CHECK-NEXT: add r0, r0, [[KEPT]]
define i32 @loses_r12(i32 %a) {
  %d = call i32 asm sideeffect "", "={r12}"()
  %x = call i32 @increment(i32 %a)
  %y = add i32 %x, %d
  ret i32 %y
}
