modes:
  - {name: bits64, triple: x86_64-linux-gnu, cpu: x86-64}
  - {name: bits32, triple: i686-linux-gnu, cpu: pentium4}
  - {name: x32, triple: x86_64-linux-gnux32, cpu: x86-64}
architectures: [{name: x86_64, cpu: generic}, {name: i386, cpu: generic}]
rare-opcode-prefix: V
x86-folds: true
