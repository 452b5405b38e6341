"""Counts what a program's own code executes, under callgrind (x86 only; the same on every run)."""

import json
import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from toolchain import LLVM, Build, Failure, cached, run

SPILL_LINE = re.compile(r"^\t(?:push|pop)[lq]\t|^\t\w.*-byte (?:Folded )?(?:Spill|Reload)")


class Counts(NamedTuple):
    instructions: int
    accesses: int  # every data read and write
    spill_accesses: int  # those made by spills, reloads, folded forms, pushes and pops


def symbols(binary: Path) -> list[tuple[int, int, str]]:
    lines = run(LLVM / "llvm-nm", "--defined-only", "-S", binary).stdout.splitlines()
    return [(int(at, 16), int(size, 16), name) for at, size, kind, name in map(str.split, lines) if kind in "tTwW"]


def count(build: Build, mir: Path, start: str) -> Counts:
    with tempfile.TemporaryDirectory() as scratch:
        source, code, program, profile = (Path(scratch, name) for name in ("a.s", "a.o", "a.out", "profile"))
        build.llc(mir, start, "-o", source)
        lines = enumerate(source.read_text(errors="surrogateescape").split("\n"))
        source.write_text("\n".join(f"spill.{n}:\n{line}" if SPILL_LINE.search(line) else line for n, line in lines),
                          errors="surrogateescape")
        run(LLVM / "clang", build.target.cflags.split()[0], "-c", source, "-o", code)
        build.link(code, program)
        done = run("valgrind", "--tool=callgrind", "--cache-sim=yes", "--dump-instr=yes", "--dump-line=no",
                   "--compress-pos=no", f"--callgrind-out-file={profile}", program)
        if done.stdout != build.expected():
            raise Failure(f"{build}: the program printed something else")
        names = {name for _, _, name in symbols(code)}
        own = [symbol for symbol in symbols(program) if symbol[2] in names]
        own_code = {address for at, size, _ in own for address in range(at, at + size)}
        spill_code = {at for at, _, name in own if name.startswith("spill.")}
        instructions = accesses = spill_accesses = 0
        # The line after "calls=" is the callee's cost, which is listed again under the callee.
        for line in re.findall(r"^0x.*", re.sub(r"calls=.*\n.*\n", "", profile.read_text()), re.MULTILINE):
            address, fetches, reads, writes = (int(word, 0) for word in (*line.split(), "0", "0")[:4])
            if address in own_code:
                instructions += fetches
                accesses += reads + writes
                spill_accesses += (reads + writes) * (address in spill_code)
        return Counts(instructions, accesses, spill_accesses)


def baseline(build: Build, mir: Path, first_pass: str) -> Counts:
    start = f"-start-before={first_pass}"
    path = cached("greedy.json", mir, lambda out: out.write_text(json.dumps(count(build, mir, start))))
    return Counts(*json.loads(path.read_text()))
