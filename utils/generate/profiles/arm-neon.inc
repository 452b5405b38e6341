classes: spr dpr qpr dpair dtriple qqpr dquad qqqqpr
opcodes: V{ADD,SUB,MUL,DIV,MLA,NEG,ABS,MOV}{S,D} VCVT{DS,SD} VMOV{RS,SR,RRD,DRR}
opcodes: V{ADD,MUL,MLA}{v2i32,v4i32,fd,fq} V{AND,ORR,BSL}{d,q} VMULLsv2i64 VMOVNv2i32 V{ZIP,TRN}{d16,q32}
opcodes: VMULslf{d,q} VMULslv8i16 VDUP32{d,q} V{GET,SET}LNi32 VTB{L,X}{1,2,3Pseudo,4Pseudo}
opcodes: VMOVv{2i32,4i32} FCONST{S,D}
store 4: VSTRS _, <object>, <offset 1020/4>
store 8: VSTRD _, <object>, <offset 1016/4>
store 16: VSTMQIA _, <object>
load 4: _ = VLDRS <object>, <offset 1020/4>
load 8: _ = VLDRD <object>, <offset 1016/4>
load 16: _ = VLD1q64 <object>, 0
arguments spr: s0 s1 s2 s3
arguments dpr: d2 d3
arguments qpr: q2 q3
results dpr: d0 d1
