classes: intregs doubleregs predregs modregs
opcodes: A2_{add,sub,and,or,xor,sxt,zxt,min,max,neg,not}* A4_andn* S2_{asl,asr,lsr}_[ir]_[rp]* M2_{mpyi,maci,acci,dpmpy*}
opcodes: C2_{cmp*,and,or,xor,not,mux*,tfrpr,tfrrp,vmux} A4_{addp_c,subp_c} A2_combine{w,ii} A4_combine{ri,ir}
opcodes: A2_tfr A2_tfrsi
opcodes: A2_tfrpi PS_true PS_false
operation: _ = A2_tfrsi <-100000..100000>
operation: _ = A2_addi _, <-32768..32767>
operation: _:modregs = COPY _:intregs
operation: _, _ = L2_loadri_pr
operation: _, _ = L2_loadrd_pi _, 8
store 4: S2_storeri_io <object>, <offset 100000>, _
store 4: {L4_add_memopw_io <object>, <offset 252>, _|S4_storeiri_io <object>, <offset 252>, <-128..127>}
store 1: S2_storerb_io <object>, <offset 100000>, _
store 8: S2_storerd_io <object>, <offset 100000>, _
load 4: _ = L2_loadri_io <object>, <offset 100000>
load 4: S2_pstorerit_io _, <object>, <offset 252>, _
load 8: _ = L2_loadrd_io <object>, <offset 100000>
load 1: _ = {PS_fi|L2_loadrub_io} <object>, <offset 100000>
first-stack-argument: 8
arguments intregs: r0 r1 r2 r3
arguments doubleregs: d2
results intregs: r0 r1
call: ADJCALLSTACKDOWN 0, 0; {J2_call <callee>|J2_callr _}, hexagoncsr; ADJCALLSTACKUP 0, 0
call: ADJCALLSTACKDOWN 16, 0; S2_storerd_io $r29, <0..8/8>, _; ...; J2_call <callee>, hexagoncsr; \
      ADJCALLSTACKUP 16, 0
return: PS_jmpret $r31
return: {PS_jmpret $r31|PS_tailcall_i <callee>, hexagoncsr}
jump: J2_jump <block>
branch: J2_jump{t|f} _, <block>
branch: {J2_jumpt _, <block>|J2_jumprz _, <block>|ENDLOOP0 <block>}
indirect-jump: J2_jumpr
switch: %table = A2_tfrsi <table>; %target = L4_loadri_rr %table, _, 2; ...; J2_jumpr %target
alloca: _ = PS_alloca _, 8
