classes: rfp80 rfp64
source rfp80: LD_Fp{0|1}80
source rfp64: LD_Fp{0|1}64
sink rfp80: TST_Fp80
sink rfp64: TST_Fp64
opcodes: {ADD,SUB,MUL,DIV,CHS,ABS,SQRT}_Fp{64,80} UCOM_FpIr{64,80} CMOV{B,E}_Fp80
store 8: ST_Fp64m <object>, 1, $noreg, <offset 100000>, $noreg, _
load 8: _ = LD_Fp64m{|80} <object>, 1, $noreg, <offset 100000>, $noreg
