# What all modes of x86 share.
classes: gr32 gr8 gr16
opcodes: {ADD,SUB,AND,OR,XOR,CMP,TEST}{8,16,32}r{r,i} IMUL{16,32}rr{,i} {NEG,NOT,INC,DEC}{8,16,32}r
opcodes: {ADC,SBB}{8,16,32}r{r,i} CMOV{16,32}rr SETCCr BT32rr
opcodes: {SHL,SHR,SAR,ROL,ROR}{8,16,32}r{i,CL} SH{L,R}D32rr{i8,CL} {MUL,IMUL,DIV,IDIV}{8,16,32}r CDQ
opcodes: MOV{S,Z}X32rr{8,16} BSWAP32r XCHG{8,32}rr XADD32rr CMPXCHG32rr MOV{8,16,32}rr
opcodes: MOV32r0 MOV{8,16,32}ri
operation: {CMP32rr|TEST8rr}; ...; {CMOV32rr|SETCCr|ADC32rr}
operation: TEST{8|16|32}rr %a, %a
store 4: {MOV32|ADD32|XOR32}mr <object>, 1, $noreg, <offset 100000>, $noreg, _
store 1: MOV8mr <object>, 1, $noreg, <offset 100000>, $noreg, _
load 4: _ = MOV32rm <object>, 1, $noreg, <offset 100000>, $noreg
load 4: _ = ADD32rm _, <object>, 1, $noreg, <offset 100000>, $noreg
load 1: _ = {MOV8rm|MOVZX32rm8} <object>, 1, $noreg, <offset 100000>, $noreg
jump: JMP_1 <block>
branch: {CMP32rr|TEST8rr|CMP32ri|SUB32rr}; {|...; }JCC_1 <block>, <0..15>
branch: JCC_1 <block>, <0..15>
