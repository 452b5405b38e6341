; A value stays in a volatile register across a call to a function that leaves it alone. Across any other
; call it does not.
; RUN: llc -mtriple=powerpc64le-linux-gnu -stop-before=greedy %s -o %t.mir
; RUN: mcrewrite %t.mir -o %t.out.mir
; RUN: FileCheck %s < %t.out.mir
; RUN: llc -start-after=prologepilog -verify-machineinstrs %t.out.mir -filetype=null

define internal i64 @leaf(i64 %a) noinline {
  %r = add i64 %a, 1
  ret i64 %r
}
declare i64 @unknown(i64)

; CHECK-LABEL: name: known{{$}}
; CHECK-NOT:  spill-slot
; CHECK:      BL8 @leaf, CustomRegMask(
; CHECK-NEXT: $x3 = ADD8 {{.*}}$x4
define i64 @known(i64 %a, i64 %b) {
  %c = call i64 @leaf(i64 %a)
  %r = add i64 %c, %b
  ret i64 %r
}

; CHECK-LABEL: name: other{{$}}
; CHECK:      spill-slot
; CHECK:      BL8_NOP @unknown, csr_ppc64_altivec
define i64 @other(i64 %a, i64 %b) {
  %c = call i64 @unknown(i64 %a)
  %r = add i64 %c, %b
  ret i64 %r
}
