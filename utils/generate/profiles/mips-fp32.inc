include: mips.inc
classes: afgr64
opcodes: F{ADD,SUB,MUL,MOV}_D32 CVT_{D32_S,S_D32} BuildPairF64 ExtractElementF64
store 8: SDC1 _, <object>, <offset 32000>
load 8: _ = LDC1 <object>, <offset 32000>
arguments afgr64: d6 d7
results afgr64: d0
call: ADJCALLSTACKDOWN 16, 0; {JAL <callee>|JALRPseudo _}, csr_o32, implicit-def $sp; ADJCALLSTACKUP 16, 0
call: ADJCALLSTACKDOWN 40000, 0; SW _, $sp, 16; ...; JAL <callee>, csr_o32, implicit-def $sp; \
      ADJCALLSTACKUP 40000, 0
