modes:
  - {name: hvx64, triple: hexagon-linux-musl, cpu: hexagonv68, features: "+hvxv68,+hvx-length64b"}
  - {name: hvx128, triple: hexagon-linux-musl, cpu: hexagonv68, features: "+hvxv68,+hvx-length128b"}
architectures: [{name: hexagon}]
empty-register-prefix: VF
