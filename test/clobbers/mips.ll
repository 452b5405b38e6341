; A call to a local function keeps what that function leaves alone, but not $t9, which a linker's stub may use.
; RUN: llc -mtriple=mipsel-linux-gnu -relocation-model=static -stop-before=greedy %s -o - | mcrewrite \
; RUN:   | llc -x mir -relocation-model=static -start-after=prologepilog -verify-machineinstrs | FileCheck %s

define internal i32 @increment(i32 %x) noinline {
  %y = add i32 %x, 1
  ret i32 %y
}

; CHECK-LABEL: keeps_a3:
; CHECK: jal increment
; CHECK: addu $2, $2, $7
define i32 @keeps_a3(i32 %a, i32 %b, i32 %c, i32 %d) {
  %x = call i32 @increment(i32 %a)
  %y = add i32 %x, %d
  ret i32 %y
}

; CHECK-LABEL: loses_t9:
; CHECK: move [[KEPT:\$[0-9a-z]+]], $25
; CHECK: addu $2, $2, [[KEPT]]
define i32 @loses_t9(i32 %a) {
  %d = call i32 asm sideeffect "", "={$25}"()
  %x = call i32 @increment(i32 %a)
  %y = add i32 %x, %d
  ret i32 %y
}
