; The module's stack alignment decides the padding for calls, and whether a vector's slot can be aligned.
; DEFINE: %{rewrite} = llc -stop-before=greedy | mcrewrite
; RUN: sed s/BYTES$/8}/ %s | %{rewrite} | FileCheck %s --check-prefix=EIGHT
; RUN: sed s/BYTES$/16}/ %s | %{rewrite} | FileCheck %s --check-prefix=SIXTEEN
; RUN: sed s/BYTES$/64}/ %s | %{rewrite} | FileCheck %s --check-prefix=WIDE
; RUN: sed s/BYTES$/16}/ %s | llc -stop-before=greedy | sed 's/alignment", i32 16/alignment", i32 24/' \
; RUN:   | %exits 1 mcrewrite 2>&1 | FileCheck %s --check-prefix=BAD
; EIGHT:   SUB64ri32 $rsp, 16,
; EIGHT:   MOVUPSmr $rsp
; SIXTEEN: SUB64ri32 $rsp, 24,
; SIXTEEN: MOVAPSmr $rsp
; WIDE:    SUB64ri32 $rsp, 56,
; BAD:     error: 'override-stack-alignment' must be a power of two
target triple = "x86_64-linux-gnu"

declare void @g()

define <4 x float> @f(<4 x float> %kept) nounwind {
  call void @g()
  ret <4 x float> %kept
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"override-stack-alignment", i32 BYTES
