include: arm.inc
call: ADJCALLSTACKDOWN 0, 0; {tBL 14, $noreg, <callee>|tBLXr 14, $noreg, _}, csr_aapcs, implicit-def $sp; \
      ADJCALLSTACKUP 0, -1
call: ADJCALLSTACKDOWN 16, 0; tSTRspi _, $sp, <0..3>; ...; \
      tBL 14, $noreg, <callee>, csr_aapcs, implicit-def $sp; ADJCALLSTACKUP 16, -1
call: ADJCALLSTACKDOWN 2000, 0; ...; tBL 14, $noreg, <callee>, csr_aapcs, implicit-def $sp; \
      ADJCALLSTACKUP 2000, -1
return: tBX_RET
indirect-jump: tBRIND
