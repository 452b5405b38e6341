include: x86.inc
classes: gr64
opcodes: {ADD,SUB,AND,OR,XOR,CMP,TEST,ADC}64r{r,i32} IMUL64rr {NEG,INC}64r CMOV64rr {SHL,SAR}64r{i,CL}
opcodes: {MUL,DIV}64r CQO MOVSX64rr{8,16,32} MOV64ri{,32} MOV32ri64
operation: _ = {LEA64r|LEA64_32r|MOV64rm} _, {1|8}, _, <-128..127>, $noreg
operation: _ = LEA64r _, 1, $noreg, <-128..127>, $noreg
operation: MOV32mr _, 4, _, <-128..127>, $noreg, _
store 8: MOV64mr <object>, 1, $noreg, <offset 100000>, $noreg, _
load 8: _ = MOV64rm <object>, 1, $noreg, <offset 100000>, $noreg
load 1: _ = LEA64r <object>, 1, $noreg, <offset 100000>, $noreg
first-stack-argument: 0
alloca: ADJCALLSTACKDOWN64 0, 0, 0; %size = AND64ri32 _, -16; %old:gr64 = COPY $rsp; \
        %new = SUB64rr %old, %size; $rsp = COPY %new; ADJCALLSTACKUP64 0, 0; _:gr64 = COPY %new
arguments gr64: rdi rsi rdx rcx r8 r9
results gr64: rax rdx
call: ADJCALLSTACKDOWN64 0, 0, 0; {CALL64pcrel32 <callee>|CALL64r _}, csr_64, implicit-def $rsp; \
      ADJCALLSTACKUP64 0, 0
call: ADJCALLSTACKDOWN64 24, 0, 0; MOV64mr $rsp, 1, $noreg, <0..16/8>, $noreg, _; ...; \
      CALL64pcrel32 <callee>, csr_64, implicit-def $rsp; ADJCALLSTACKUP64 24, 0
call: ADJCALLSTACKDOWN64 16, 0, 16; PUSH64r; ...; PUSH64r; CALL64pcrel32 <callee>, csr_64, implicit-def $rsp; \
      ADJCALLSTACKUP64 16, 0
return: RET 0
return: {RET 0|TCRETURNdi64 <callee>, 0, csr_64|TCRETURNri64 _, 0, csr_64}
indirect-jump: JMP64r
switch: {JMP64m $noreg, 8, _, <table>, $noreg|%target = MOV64rm $noreg, 8, _, <table>, $noreg; JMP64r %target}
