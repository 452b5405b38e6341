modes:
  - {name: bits32, triple: sparc-linux-gnu}
  - {name: bits64, triple: sparcv9-linux-gnu}
architectures: [{name: sparc}, {name: sparcel}, {name: sparcv9}]
