"""Prints seeded random functions in SSA form: random_ssa.py TARGET FIRST_SEED COUNT.

A few variables of each class are assigned at random over a random flow graph, and every block opens with a PHI for
each. Assigning one variable to another emits nothing, which is what tangles the PHIs."""

import random
import re
import sys

DEAD = "implicit-def dead $eflags"
# <c> reads a variable of class c, and <=c> assigns one.
X86 = {
    "start": {"gr8": "MOV8rm $rsp, 1, $noreg, 8, $noreg", "gr32": "MOV32rm $rsp, 1, $noreg, 8, $noreg",
              "gr64": "MOV64rm $rsp, 1, $noreg, 8, $noreg"},
    "work": [
        f"<=gr32> = ADD32rr <gr32>, <gr32>, {DEAD}",
        f"<=gr64> = ADD64ri32 <gr64>, 3, {DEAD}",
        f"<=gr64> = SUB64rr <gr64>, <gr64>, {DEAD}",
        f"<=gr8> = XOR8rr <gr8>, <gr8>, {DEAD}",
        f"<=gr32> = MOV32r0 {DEAD}",
        "<=gr64>, <=gr64> = XCHG64rr <gr64>, <gr64>",
        f"early-clobber <=gr32> = POPCNT32rr <gr32>, {DEAD}",
        "<=gr32> = COPY <gr32>",
        "<=gr32> = COPY <gr64>.sub_32bit",
        "<=gr8> = EXTRACT_SUBREG <gr32>, %subreg.sub_8bit",
        "<=gr32> = INSERT_SUBREG <gr32>, <gr8>, %subreg.sub_8bit",
        "<=gr64> = INSERT_SUBREG <gr64>, <gr8>, %subreg.sub_8bit",
        "<=gr32> = MOV32rr <gr32>; <=gr64> = SUBREG_TO_REG 0, <last>, %subreg.sub_32bit",
        "CMP32rr <gr32>, <gr32>, implicit-def $eflags; <=gr64> = CMOV64rr <gr64>, <gr64>, 2, implicit $eflags",
        "MOV8mr <gr64>, 1, $noreg, 0, $noreg, <gr8>",
    ],
    "branch": "TEST32rr <gr32>, <gr32>, implicit-def $eflags; JCC_1 {}, 4, implicit $eflags",
    "jump": "JMP_1 {}",
    "computed": "JMP64r <gr64>",
    "return": "$rax = COPY <gr64>; $edx = COPY <gr32>; RET 0, $rax, $edx",
}
HEXAGON = {
    "start": {"intregs": "L2_loadri_io $r29, 0", "doubleregs": "L2_loadrd_io $r29, 0"},
    "work": [
        "<=intregs> = A2_add <intregs>, <intregs>",
        "<=intregs> = A2_tfrsi 5",
        "<=intregs> = M2_acci <intregs>, <intregs>, <intregs>",
        "<=doubleregs> = A2_addp <doubleregs>, <doubleregs>",
        "<=doubleregs> = M2_dpmpyss_acc_s0 <doubleregs>, <intregs>, <intregs>",
        "<=intregs>, <=intregs> = L2_loadri_pi <intregs>, 4",
        "<=doubleregs> = COPY <doubleregs>",
        "<=intregs> = COPY <doubleregs>.isub_lo",
        "<=intregs> = COPY <doubleregs>.isub_hi",
        "<=doubleregs> = REG_SEQUENCE <intregs>, %subreg.isub_lo, <intregs>, %subreg.isub_hi",
        "<=doubleregs> = REG_SEQUENCE <doubleregs>.isub_hi, %subreg.isub_lo, <intregs>, %subreg.isub_hi",
        "<=doubleregs> = INSERT_SUBREG <doubleregs>, <intregs>, %subreg.isub_hi",
        "S2_storerd_io <intregs>, 0, <doubleregs>",
    ],
    "branch": "<=predregs> = C2_cmpeq <intregs>, <intregs>; J2_jumpt <last>, {}, implicit-def dead $pc",
    "jump": "J2_jump {}, implicit-def dead $pc",
    "computed": "J2_jumpr <intregs>, implicit-def dead $pc",
    "return": "$d0 = COPY <doubleregs>; PS_jmpret $r31, implicit-def dead $pc, implicit $d0",
}


class Function:
    def __init__(self, target, seed):
        self.target, self.seed, self.rng = target, seed, random.Random(seed)
        self.width = self.rng.randint(1, 4)
        self.variables = [(kind, n) for kind in target["start"] for n in range(self.width)]
        self.values = {}
        self.count = 0

    def assign(self, variable):
        self.count += 1
        self.values[variable] = f"%{self.count}"
        return f"%{self.count}:{variable[0]}"

    def pick(self, kind):
        return kind, self.rng.randrange(self.width)

    def expand(self, template):
        for line in template.split("; "):
            line = line.replace("<last>", f"%{self.count}")
            line = re.sub(r"<(\w+)>", lambda found: self.values[self.pick(found[1])], line)
            yield re.sub(r"<=(\w+)>", lambda found: self.assign(self.pick(found[1])), line)

    def body(self, successors, computed):
        for _ in range(self.rng.randint(0, 7)):
            if self.rng.random() < 0.25:
                to = self.rng.choice(self.variables)
                self.values[to] = self.values[self.pick(to[0])]
            else:
                yield from self.expand(self.rng.choice(self.target["work"]))
        labels = [f"%bb.{block}" for block in successors]
        if computed or not labels:
            yield from self.expand(self.target["computed" if labels else "return"])
            return
        if len(labels) > 1:
            yield from self.expand(self.target["branch"].format(labels[1]))
        yield self.target["jump"].format(labels[0])

    def text(self):
        size = self.rng.randint(2, 9)
        flow = [list(dict.fromkeys([block + 1, self.rng.randrange(1, size)])) for block in range(size - 1)] + [[]]
        computed = [self.rng.random() < 0.1 for _ in flow]
        results, bodies, exits = [], [], []
        for block, successors in enumerate(flow):
            results.append({variable: self.assign(variable) for variable in self.variables})
            bodies.append(list(self.body(successors, computed[block])))
            exits.append(dict(self.values))
        lines = ["---", f"name: f{self.seed}", "tracksRegLiveness: true", "body: |"]
        for block, successors in enumerate(flow):
            before = [other for other in range(size) if block in flow[other]]
            taken = " (machine-block-address-taken)" * any(computed[other] for other in before)
            lines += [f"  bb.{block}{taken}:", "    successors: " + ", ".join(f"%bb.{to}" for to in successors)]
            for variable, result in results[block].items():
                inputs = ", ".join(f"{exits[other][variable]}, %bb.{other}" for other in before)
                lines.append(f"    {result} = " + (f"PHI {inputs}" if before else self.target["start"][variable[0]]))
            lines += [f"    {line}" for line in bodies[block]]
        return "\n".join([*lines, "..."])


if __name__ == "__main__":
    first, count = int(sys.argv[2]), int(sys.argv[3])
    for seed in range(first, first + count):
        print(Function({"x86-64": X86, "hexagon": HEXAGON}[sys.argv[1]], seed).text())
