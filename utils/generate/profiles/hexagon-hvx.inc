include: hexagon.inc
classes: hvxvr hvxwr hvxqr
opcodes: V6_v{add,sub}{b,h,w}{,_dv} V6_v{combine,assign,mux,swap,shuffvdd,mpyh,mpyh_acc,addcarry,addwq}
opcodes: V6_v{eq,gt}{b,w}{,_and} V6_pred_{and,or,not} V6_{vandqrt,vandvrt,lvsplatw,extractw}
opcodes: V6_vd0 PS_vdd0 PS_q{true,false}
arguments hvxvr: v0 v1 v2 v3
results hvxwr: w0
alloca-opening: $r{16|27} = PS_aligna 128
