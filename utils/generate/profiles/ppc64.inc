classes: g8rc
include: ppc.inc
include: ppc-altivec.inc
opcodes: ADD8 SUBF8 AND8 OR8 MULLD SLD RLDIMI ADDI8 ISEL8 EXTSW_32_64 CMP{D,LD}
opcodes: LI8 LIS8
store 8: STD _, <offset 32000>, <object>
load 8: _ = LD <offset 32000>, <object>
load 1: _ = ADDI8 <object>, <offset 32000>
first-stack-argument: 112
arguments g8rc: x3 x4 x5 x6 x7 x8 x9 x10
results g8rc: x3 x4
call: ADJCALLSTACKDOWN 112, 0; BL8_NOP <callee>, csr_ppc64_altivec, implicit-def $r1; ADJCALLSTACKUP 112, 0
call: ADJCALLSTACKDOWN 40000, 0; STD _, 112, $x1; ...; BL8_NOP <callee>, csr_ppc64_altivec, implicit-def $r1; \
      ADJCALLSTACKUP 40000, 0
return: BLR8
branch: MTCTR8; {|...; }BDNZ8 <block>
indirect-jump: MTCTR8; BCTR8
alloca-object: -8
alloca: _ = DYNALLOC8 _, 0, <object>
