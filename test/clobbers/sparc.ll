; A call to a local function keeps the floating-point registers that it leaves alone.
; RUN: llc -mtriple=sparc-unknown-elf -stop-before=greedy %s -o - | mcrewrite \
; RUN:   | llc -x mir -start-after=prologepilog -verify-machineinstrs | FileCheck %s

define internal i32 @increment(i32 %x) noinline {
  %y = add i32 %x, 1
  ret i32 %y
}
declare i32 @unknown(i32)

; CHECK-LABEL: keeps_float:
; CHECK-NOT:  st %f
; CHECK:      call increment
; CHECK-NOT:  ld [%fp
; CHECK:      ret
define float @keeps_float(ptr %p) {
  %a = load volatile float, ptr %p
  %x = call i32 @increment(i32 1)
  store i32 %x, ptr %p
  ret float %a
}

; CHECK-LABEL: loses_float:
; CHECK:      st %f
; CHECK:      call unknown
; CHECK:      ld [%fp+-4], %f0
define float @loses_float(ptr %p) {
  %a = load volatile float, ptr %p
  %x = call i32 @unknown(i32 1)
  ret float %a
}
