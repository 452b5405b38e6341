modes:
  - {name: arm, triple: armv7-linux-gnueabihf}
  - {name: thumb1, triple: thumbv6-linux-gnueabi}
architectures: [{name: arm}, {name: armeb}, {name: thumb}, {name: thumbeb}]
sub-architectures: [v4t, v5, v5te, v6, v6k, v6t2, v6m, v7, v7ve, v7r, v7m, v7em, v7s, v7k, v8, v8.1a, v8.2a, v8.3a,
                    v8.4a, v8.5a, v8.6a, v8.7a, v8.8a, v8.9a, v9a, v9.1a, v9.2a, v9.3a, v9.4a, v9.5a, v9.6a, v9.7a,
                    v8r, v8m.base, v8m.main, v8.1m.main]
