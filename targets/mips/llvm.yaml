modes:
  - {name: bits32, triple: mipsel-linux-gnu, cpu: mips32r2}
  - {name: bits64, triple: mips64el-linux-gnuabi64, cpu: mips64r2}
architectures: [{name: mips}, {name: mipsel}, {name: mips64}, {name: mips64el}, {name: mipsisa32r6},
                {name: mipsisa32r6el}, {name: mipsisa64r6}, {name: mipsisa64r6el}]
