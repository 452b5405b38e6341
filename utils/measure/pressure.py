"""Seeded C programs with high register pressure and awkward frames, and no global data."""

import random

INTEGER_TYPES = ["u32"] * 5 + ["u64"] * 2 + ["unsigned short", "unsigned char"]
PRELUDE = """typedef unsigned u32; typedef unsigned long long u64;
u32 mix(u32, u64, u32, u32, u64, u32, u32, u32, u32, u32);
u32 touch(unsigned char *, u32, u32);
"""


class Function:
    """One function over `values` integers that all stay live until it returns."""

    def __init__(self, rng: random.Random, values: int) -> None:
        self.rng = rng
        self.integers = [f"v{i}" for i in range(values)]
        self.reals = [f"r{i}" for i in range(rng.choice([0, 4, values]))]
        self.block_size = rng.choice([0, 200, 5000, 70000, 300000])

    def value(self) -> str:
        return self.rng.choice(self.integers)

    def assignment(self) -> str:
        rng, a, b, c = self.rng, self.value(), self.value(), self.value()
        forms = [
            f"{a} += {b} ^ (u32){c} >> {rng.randrange(1, 8)};",
            f"{a} ^= (u32){b} * ((u32){c} | 1);",
            f"{a} -= (u32){b} << ({c} & 7);",
            f"{a} += {b} < {c} ? {self.value()} : {rng.randrange(1 << 20)}u;",
            f"{a} += input[{b} & 63];",
        ]
        if self.reals:
            x, y = rng.choice(self.reals), rng.choice(self.reals)
            forms.append(f"{x} = (float)(signed char){a} - {y};")
        if self.block_size:
            forms.append(f"{a} += block[{rng.randrange(self.block_size)}]++;")
        if rng.random() < 0.06:
            return f"{a} += mix({', '.join(self.value() for _ in range(10))});"
        return rng.choice(forms)

    def statements(self, count: int, depth: int) -> str:
        lines = []
        while count > 0:
            size = min(count, self.rng.randrange(3, 24)) if depth < 3 and self.rng.random() < 0.12 else 1
            count -= size
            if size == 1:
                lines.append(self.assignment())
            elif self.rng.random() < 0.5:
                head = f"for (u32 n = 2 + ({self.value()} & 3); n; --n)"
                lines.append(f"{head} {{\n{self.statements(size, depth + 1)}\n}}")
            else:
                then, other = (self.statements(size // 2, depth + 1) for _ in range(2))
                lines.append(f"if ({self.value()} & 4) {{\n{then}\n}} else {{\n{other}\n}}")
        return "\n".join(lines)

    def text(self, name: str, size: int) -> str:
        rng = self.rng
        lines = [f"__attribute__((noinline)) u64 {name}(const u32 *input) {{"]
        lines += [f"{rng.choice(INTEGER_TYPES)} {v} = input[{i % 64}] + {i};" for i, v in enumerate(self.integers)]
        lines += [f"{rng.choice(['float', 'double'])} {r} = (signed char)input[{i % 64}];"
                  for i, r in enumerate(self.reals)]
        if self.block_size:
            alignment = rng.choice([1, 8, 64])
            lines.append(f"_Alignas({alignment}) unsigned char block[{self.block_size}];")
            lines.append(f"v0 += touch(block, sizeof block, {alignment});")
        dynamic = rng.random() < 0.3
        if dynamic:
            lines.append("unsigned char dynamic[64 + (v1 & 63)]; v1 += touch(dynamic, sizeof dynamic, 1);")
        lines.append(self.statements(size, 0))
        lines.append(f"u64 hash = {'dynamic[v2 & 63]' if dynamic else '0'};")
        lines += [f"hash = (hash << 5 | hash >> 59) + {v};" for v in self.integers]
        lines += [f"hash = (hash << 5 | hash >> 59) + (int){r};" for r in self.reals]
        return "\n".join([*lines, "return hash;\n}"])


def program(seed: int, functions: int = 4, size: int = 120) -> str:
    rng = random.Random(seed)
    names = [f"f{i}" for i in range(functions)]
    bodies = [Function(rng, rng.choice([6, 14, 30, 60])).text(name, size) for name in names]
    calls = " + ".join(f"{name}(input)" for name in names)
    return "\n".join([PRELUDE, *bodies, f"u64 subject(const u32 *input) {{ return {calls}; }}\n"])
