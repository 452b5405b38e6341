registers: R0-R127

lists:
  # The link register, the stack pointer and the environment pointer.
  - {name: reserved, registers: R0-R2}
  - {name: calleeSaved, registers: R0 R127-R80}
  - {name: scratch, registers: R3-R79}
  - {name: all, registers: scratch R127-R80 reserved}

preserved: R1 R80-R127

# Every access to memory moves a quadword, so no class has a smaller slot.
classes:
  - {name: GPRC, suffix: r128, bytes: 16, registers: all}
  - {name: R64C, suffix: r64, bytes: 16, registers: all}
  - {name: R64FP, suffix: f64, bytes: 16, registers: all}
  - {name: R32C, suffix: r32, bytes: 16, registers: all}
  - {name: R32FP, suffix: f32, bytes: 16, registers: all}
  - {name: R16C, suffix: r16, bytes: 16, registers: all}
  - {name: R8C, suffix: r8, bytes: 16, registers: all}
  - {name: VECREG, suffix: v16i8, bytes: 16, registers: all}

opcodes:
  - {names: Ar32 ANDr32 XORr32 NORr32 MPYUr32 CEQr32, form: "R32C = R32C, R32C", flags: commutable}
  # SF subtracts the first source from the second.
  - {names: SFr32 MPYHr32 CGTr32 CLGTr32, form: "R32C = R32C, R32C"}
  - {names: AHr16, form: "R16C = R16C, R16C", flags: commutable}
  - {names: OR*, form: "* = *, *", flags: commutable}
  - {names: LR*, form: "* = *", flags: move}
  - {names: AIr32, form: "R32C = R32C|frame, s10", flags: rematerializable cheap}
  - {names: SFIr32 ORIr32 XORIr32 CEQIr32 CGTIr32, form: "R32C = R32C, s10"}
  - {names: ILr32, form: R32C = s16, flags: rematerializable cheap}
  - {names: ILHUr32, form: R32C = u16, flags: rematerializable cheap}
  - {names: ILAr32, form: R32C = u18, flags: rematerializable cheap}
  - {names: IOHLr32, form: "R32C = tied, u16"}
  # Bits of the first source where the last has zeros, and of the second where it has ones.
  - {names: SELBr32, form: "R32C = R32C, R32C, R32C"}

  # Offsets are in bytes. The low four bits of an address are ignored.
  - {names: LQD*, form: "* = s10x16, R32C|frame", flags: load rematerializable}
  - {names: STQD*, form: "*, s10x16, R32C|frame", flags: store}
  - {names: LQX*, form: "* = R32C, R32C", flags: load}
  - {names: STQX*, form: "*, R32C, R32C", flags: store}

  - {names: BR, form: block, flags: jump}
  - {names: BRZr32 BRNZr32, form: "R32C, block", flags: branch}
  - {names: BI, form: R32C, flags: jump indirect}
  - {names: BRSL, form: symbol, flags: call, writes: R0}
  - {names: RET, flags: return, reads: R0}
  - {names: ADJCALLSTACKDOWN, form: "imm, imm", flags: opens-call}
  - {names: ADJCALLSTACKUP, form: "imm, imm", flags: closes-call}
