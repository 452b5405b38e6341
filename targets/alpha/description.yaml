registers: R0-R31 F0-F31
constants: R31 F31

lists:
  # The frame pointer, the frame's scratch register, the global pointer, the stack pointer and the zeros.
  - {name: reserved, registers: R15 R28-R31 F31}
  # R26 holds the return address.
  - {name: calleeSaved, registers: R26 R9-R15 F2-F9}
  - {name: floating, registers: F0 F1 F10-F30 F2-F9 F31}

preserved: R9-R15 R30 F2-F9

classes:
  - {name: GPRC, bytes: 8, registers: R0-R8 R16-R25 R27 R26 R9-R14 R15 R28-R31}
  - {name: F4RC, bytes: 4, registers: floating}
  - {name: F8RC, bytes: 8, registers: floating}

opcodes:
  - {names: ADDQr ADDLr MULQr ANDr BISr XORr CMPEQ, form: "GPRC = GPRC, GPRC", flags: commutable}
  - {names: SUBQr SLr SRLr SRAr CMPLT CMPULT, form: "GPRC = GPRC, GPRC"}
  - {names: ADDQi SUBQi ANDi CMPEQi, form: "GPRC = GPRC, u8"}
  # The result is the first source or, if the last is zero (or is not), the second.
  - {names: CMOVEQr CMOVNEr, form: "GPRC = tied, GPRC, GPRC"}
  - {names: ADDS, form: "F4RC = F4RC, F4RC", flags: commutable}
  - {names: ADDT MULT, form: "F8RC = F8RC, F8RC", flags: commutable}
  - {names: SUBT DIVT, form: "F8RC = F8RC, F8RC"}
  # The sign of the first source with the rest of the second.
  - {names: CPYSS, form: "F4RC = F4RC, F4RC"}
  - {names: CPYST, form: "F8RC = F8RC, F8RC"}

  # An address is a displacement and a base. A frame index is a displacement from R31.
  - {names: LDA, form: "GPRC = s16|frame, GPRC", flags: rematerializable cheap}
  - {names: LDAH, form: "GPRC = s16, GPRC", flags: rematerializable cheap}
  # A pair that adds the distance from the code address in its base to the global pointer.
  - {names: LDAHg LDAg, form: "GPRC = s16, GPRC", flags: side-effects}
  - {names: LDQ LDL LDBU, form: "GPRC = s16|frame, GPRC", flags: load rematerializable}
  - {names: LDS, form: "F4RC = s16|frame, GPRC", flags: load rematerializable}
  - {names: LDT, form: "F8RC = s16|frame, GPRC", flags: load rematerializable}
  - {names: STQ STL STB, form: "GPRC, s16|frame, GPRC", flags: store}
  - {names: STS, form: "F4RC, s16|frame, GPRC", flags: store}
  - {names: STT, form: "F8RC, s16|frame, GPRC", flags: store}

  - {names: BR, form: block, flags: jump}
  - {names: BEQ BNE BLT BLE BGT BGE BLBC BLBS, form: "GPRC, block", flags: branch}
  # The immediate picks one of the eight branches above, from 0.
  - {names: COND_BRANCH_I, form: "imm, GPRC, block", flags: branch}
  - {names: BSR, form: symbol, flags: call, writes: R26}
  - {names: JSR, flags: call, reads: R27 R29, writes: R26}
  # It reads R26, but only the epilogue says so: until then that register is free to hold values.
  - {names: RETDAG, flags: return}
  - {names: ADJCALLSTACKDOWN, form: "imm, imm", flags: opens-call}
  - {names: ADJCALLSTACKUP, form: "imm, imm", flags: closes-call}
