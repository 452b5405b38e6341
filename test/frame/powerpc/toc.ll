; The TOC pointer is shown live into each block and defined by each call. The prologue saves it where llc has
; left that to the prologue, and otherwise does not.
; RUN: llc -mtriple=powerpc64le-linux-gnu -stop-before=greedy %s -o %t.mir
; RUN: mcrewrite %t.mir -o %t.out.mir
; RUN: FileCheck %s --check-prefixes=CHECK,V2 < %t.out.mir
; RUN: llc -start-after=prologepilog -verify-machineinstrs %t.out.mir -filetype=null
; RUN: mcrewrite -stop-after=fold %t.mir -o %t.fold.mir 2>&1 | FileCheck %s --check-prefix=WARNING
; RUN: llc -start-after=stack-slot-coloring -verify-machineinstrs %t.fold.mir -filetype=null
; RUN: llc -mtriple=powerpc64-linux-gnu -stop-before=greedy %s -o %t.mir
; RUN: mcrewrite %t.mir -o %t.out.mir
; RUN: FileCheck %s --check-prefixes=CHECK,V1 < %t.out.mir
; RUN: llc -start-after=prologepilog -verify-machineinstrs %t.out.mir -filetype=null

@g = external global i64
declare void @f()

; CHECK-LABEL: name: direct{{$}}
; CHECK:      bb.0
; CHECK:      liveins: {{.*}}$x2
; V2:         STDU $x1, -32, $x1
; V1:         STDU $x1, -112, $x1
; CHECK-NOT:  STD $x2
; CHECK:      BL8_NOP @f, {{.*}}, implicit-def $x2
; CHECK:      liveins: {{.*}}$x2
; CHECK:      ADDIStocHA8 $x2, @g
define i64 @direct(i1 %c) {
  br i1 %c, label %call, label %done
call:
  call void @f()
  br label %done
done:
  %v = load i64, ptr @g
  ret i64 %v
}

; CHECK-LABEL: name: indirect{{$}}
; V2:         frame-setup STD $x2, 24, $x1
; V1-NOT:     frame-setup STD $x2
; V1:         STD $x2, 40, $x1
; CHECK:      BCTRL8_LDinto_toc {{24|40}}, $x1, {{.*}} implicit-def $x2
; WARNING-NOT: 'direct'
; WARNING:    llc cannot lower the frame of 'indirect' correctly, as its prologue must save the TOC pointer
define void @indirect(ptr %p) {
  call void %p()
  ret void
}

; CHECK-LABEL: name: without{{$}}
; CHECK-NOT:  $x2
define i64 @without(i64 %a) {
  ret i64 %a
}
