classes: vrrc
opcodes: V{ADD,SUB}U{B,W}M VAND VOR VPERM VSEL VMADDFP VCMPEQUW_rec
opcodes: V_SET0 V_SETALLONES VSPLTISW
arguments vrrc: v2 v3 v4 v5
results vrrc: v2
