# What all modes of PowerPC share.
classes: gprc f8rc f4rc crrc crbitrc
opcodes: ADD4 SUBF AND OR XOR MULLW SLW RLWIMI ADDI ADDC ADDE ISEL AND_rec
opcodes: F{ADD,SUB,MUL,MADD}{,S} FMR FRSP
opcodes: CMP{W,LW,WI} FCMPUD CR{AND,OR,XOR,NOR} MCRF
opcodes: LI LIS CRSET CRUNSET
operation: _ = OR %a, %a
store 4: {STW|STFS} _, <offset 32000>, <object>
store 8: STFD _, <offset 32000>, <object>
load 4: _ = {LWZ|LFS} <offset 32000>, <object>
load 8: _ = LFD <offset 32000>, <object>
arguments f8rc: f1 f2 f3 f4 f5 f6 f7 f8
results f8rc: f1
jump: B <block>
branch: BCC {12|4|76|68}, _:crrc, <block>
branch: {BC|BCn} _, <block>
