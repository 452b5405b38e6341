classes: vr128 fr32 fr64
opcodes: {ADD,SUB,MUL,DIV,MIN,MAX}{SS,SD,PS,PD}rr {AND,OR,XOR}P{S,D}rr SQRT{SS,SD,PS}r UCOMIS{S,D}rr
opcodes: P{ADD,SUB}{B,W,D,Q}rr PSHUFDri SHUFPSrri UNPCK{L,H}P{S,D}rr MOV{SS,SD,APS,HLPS}rr ADDS{S,D}rr_Int
opcodes: CVT{SI2SS,SI2SD,TSS2SI,TSD2SI,SS2SD,SD2SS,DQ2PD,PS2PD}rr MOV{DI2PDI,PDI2DI,DI2SS,SS2DI}rr PINSRWrri
opcodes: V_SET0 V_SETALLONES FsFLD0S{S,D}
operation: _:{fr32|fr64} = COPY _:vr128
store 16: MOVAPSmr <object>, 1, $noreg, <offset 100000>, $noreg, _
store 8: MOVSDmr <object>, 1, $noreg, <offset 100000>, $noreg, _
load 16: _ = MOVAPSrm <object>, 1, $noreg, <offset 100000>, $noreg
load 8: _ = MOVSDrm_alt <object>, 1, $noreg, <offset 100000>, $noreg
load 4: _ = MOVSSrm_alt <object>, 1, $noreg, <offset 100000>, $noreg
