include: ppc64.inc
classes: vsrc vsfrc vssrc
opcodes: XV{ADD,MUL,MADDA}DP XXL{AND,OR} XXPERMDI XS{ADD,MUL,MADDA}{DP,SP} XSCMPUDP M{T,F}VSRD
opcodes: XXLXOR{z,dpz}
