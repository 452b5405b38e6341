; Attributes and conventions that change the frame.
; RUN: llc -mtriple=powerpc64le-linux-gnu -stop-before=greedy %s -o %t.mir
; RUN: mcrewrite %t.mir -o %t.out.mir
; RUN: FileCheck %s < %t.out.mir
; RUN: llc -start-after=prologepilog -verify-machineinstrs %t.out.mir -filetype=null
; RUN: mcrewrite -stop-after=fold %t.mir 2>&1 >/dev/null | FileCheck %s --check-prefix=WARNING

declare void @use(ptr)

; CHECK-LABEL: name: no_red_zone{{$}}
; CHECK:      STDU $x1, -48, $x1
; CHECK-NOT:  CFI_INSTRUCTION
; CHECK:      BLR8
define void @no_red_zone() noredzone nounwind {
  %slot = alloca i64
  store volatile i64 0, ptr %slot
  ret void
}

; CHECK-LABEL: name: cold{{$}}
; CHECK:      STD killed $x4,
; CHECK:      BL8_NOP @use
; CHECK:      $x4 = frame-destroy LD
define coldcc void @cold(ptr %p) {
  call void @use(ptr %p)
  ret void
}

; CHECK-LABEL: name: probed{{$}}
; CHECK:      $x0 = frame-setup LI8 -1840
; CHECK:      STDUX $x1, $x1, killed $x0
; CHECK-NEXT: STDU $x12, -4096, $x1
; CHECK-NEXT: STDU $x12, -4096, $x1
; CHECK-NEXT: MFLR8
define void @probed() "probe-stack"="inline-asm" {
  %block = alloca [10000 x i8]
  call void @use(ptr %block)
  ret void
}

; WARNING: llc cannot lower the frame of 'dynamic' correctly, as it allocates on the stack dynamically
define void @dynamic(i64 %size) {
  %block = alloca i8, i64 %size
  call void @use(ptr %block)
  ret void
}
