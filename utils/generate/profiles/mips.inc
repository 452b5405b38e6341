# What all modes of MIPS share.
classes: gpr32 fgr32 acc64
opcodes: ADDu SUBu AND OR XOR NOR SLT SLTu SLLV SLL MUL MOV{N,Z}_I_I
operation: _ = INS _, 3, 8
opcodes: Pseudo{MULT,MULTu,MADD,MSUBU,MFHI,MFLO,MTLOHI}
opcodes: F{ADD,SUB,MUL,NEG,MOV}_S M{T,F}C1 MOVN_I_S
operation: _ = {ADDiu $zero, <-32768..32767>|LUi <0..65535>|ADDiu _, <-32768..32767>|ADDu _, $zero}
store 4: {SW|SWC1} _, <object>, <offset 32000>
store 1: SB _, <object>, <offset 32000>
load 4: _ = {LW|LWC1} <object>, <offset 32000>
load 1: _ = {LBu|LEA_ADDiu} <object>, <offset 32000>
first-stack-argument: 16
alloca: ADJCALLSTACKDOWN 0, 0; %new = SUBu $sp, _; $sp = COPY %new; ADJCALLSTACKUP 0, 0; _:gpr32 = COPY %new
arguments gpr32: a0 a1 a2 a3
results gpr32: v0 v1
return: RetRA
jump: J <block>
branch: {BNE _, _|BEQ _, $zero|BGTZ _}, <block>
indirect-jump: PseudoIndirectBranch
