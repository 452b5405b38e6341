# OUT0 to OUT7 are the stacked registers that follow the function's last local one. RP is b0.
registers: R0-R127 F0-F127 P0-P63 OUT0-OUT7 RP AR_PFS
constants: R0 F0 F1 P0

lists:
  # R1 is the global, R5 the frame, R12 the stack and R13 the thread pointer. The frame uses R2 and R22.
  - {name: reserved, registers: R0-R2 R5 R12 R13 R22 F0 F1 P0 RP AR_PFS}
  - {name: stacked, registers: R32-R127}
  - {name: outputs, registers: OUT0-OUT7}
  - {name: scratch, registers: R3 R8-R11 R14-R21 R23-R31}
  - {name: saved, registers: R4-R7 F2-F5 F16-F31 P1-P5 P16-P63}
  - {name: calleeSaved, registers: saved RP AR_PFS R1}
  - {name: generalOrder, registers: scratch stacked}
  - {name: floatingOrder, registers: F6-F15 F32-F127}
  - {name: predicateOrder, registers: P6-P15}

# The register stack keeps a caller's locals, so no callee has to save them.
preserved: saved stacked R12 R13

classes:
  # What MOV can name.
  - {name: MOVABLE, bytes: 8, allocatable: false, registers: R0-R127 outputs RP AR_PFS}
  - {name: GR, bytes: 8, registers: generalOrder R0-R127 outputs}
  - {name: FP, bytes: 16, registers: floatingOrder F0-F127}
  - {name: PR, bytes: 8, registers: predicateOrder P0-P63}

opcodes:
  - {names: ADD AND OR XOR, form: "GR = GR, GR", flags: commutable}
  - {names: SUB SHL SHRU SHRS, form: "GR = GR, GR"}
  - {names: ADDS, form: "GR = GR|frame, s14", flags: rematerializable cheap}
  # Only R0 to R3 can take all 22 bits; other sources take 14.
  - {names: ADDIMM22, form: "GR = GR|frame, s22", flags: rematerializable cheap}
  - {names: MOVLIMM64, form: GR = imm, flags: rematerializable}
  - {names: SHLI, form: "GR = GR, u6"}
  - {names: SXT4 ZXT4, form: GR = GR}
  - {names: MOV, form: MOVABLE = MOVABLE|frame, flags: move never-folded}
  # These two change the result only if the predicate holds.
  - {names: CMOV, form: "GR = tied, GR, PR"}
  - {names: CADDIMM22, form: "GR = tied, s14, PR"}

  - {names: FADD FMPY, form: "FP = FP, FP", flags: commutable}
  - {names: FSUB, form: "FP = FP, FP"}
  - {names: FMA XMAL, form: "FP = FP, FP, FP", flags: commutable}
  - {names: FMOV, form: FP = FP, flags: move never-folded}
  - {names: GETFSIG, form: GR = FP}
  - {names: SETFSIG, form: FP = GR}

  - {names: CMPEQ CMPNE, form: "PR = GR, GR", flags: commutable}
  - {names: CMPLT CMPLTU, form: "PR = GR, GR"}
  - {names: FCMPEQ, form: "PR = FP, FP", flags: commutable}
  # True if the predicate holds and the two registers are equal.
  - {names: PCMPEQUNC, form: "PR = GR, GR, PR", flags: never-folded}

  # An address is one register.
  - {names: LD1 LD4 LD8, form: GR = GR|frame, flags: load rematerializable}
  - {names: LDF8 LDF_FILL, form: FP = GR|frame, flags: load rematerializable}
  - {names: ST1 ST4 ST8, form: "GR|frame, GR", flags: store}
  - {names: STF8 STF_SPILL, form: "GR|frame, FP", flags: store}
  # No instruction loads or stores a predicate. The frame pass takes these through R2.
  - {names: FILL_PR, form: PR = GR|frame, flags: load pseudo}
  - {names: SPILL_PR, form: "GR|frame, PR", flags: store pseudo}

  # The numbers of input, local, output and rotating registers. The result is a copy of AR_PFS.
  - {names: ALLOC, form: "GR = u7, u7, u7, u7", flags: side-effects, reads: AR_PFS}
  - {names: BRL_NOTCALL, form: block, flags: jump}
  - {names: BRLCOND_NOTCALL, form: "PR, block", flags: branch}
  - {names: BRCALL, form: symbol, flags: call, writes: RP AR_PFS R1}
  - {names: RET, flags: return, reads: RP AR_PFS}
  - {names: ADJCALLSTACKDOWN, form: "imm, imm", flags: opens-call}
  - {names: ADJCALLSTACKUP, form: "imm, imm", flags: closes-call}
