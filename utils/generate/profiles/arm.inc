# What all modes of ARM share.
predicate: 14, $noreg
optional-def: cpsr
first-stack-argument: 0
arguments gpr: r0 r1 r2 r3
results gpr: r0 r1
