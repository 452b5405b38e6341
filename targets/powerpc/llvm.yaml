modes:
  - {name: bits32, triple: powerpc-linux-gnu}
  - {name: bits64, triple: powerpc64le-linux-gnu, cpu: pwr8}
architectures: [{name: powerpc}, {name: powerpcle}, {name: powerpc64}, {name: powerpc64le, cpu: ppc64le},
                {name: powerpcspe, cpu: e500}]
