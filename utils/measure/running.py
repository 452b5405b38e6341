"""Times finished programs against each other (x86 only; they run natively)."""

import statistics
import tempfile
import time
from pathlib import Path

from toolchain import HERE, Build, Failure, run

SECONDS_PER_RUN = 0.08
PAIRS = 7
# Where code happens to lie moves its time by several percent, so each pair of programs is linked a few times.
PADDINGS = (0, 16, 32, 48)


def seconds(build: Build, program: Path, rounds: int) -> float:
    start = time.perf_counter()
    printed = run(program, rounds).stdout
    elapsed = time.perf_counter() - start
    if not printed.startswith(build.expected()):
        raise Failure(f"{build}: the program printed something else")
    return elapsed


def ratio(build: Build, ours: tuple[Path, str], theirs: tuple[Path, str]) -> float:
    """The wall time of one over the other's. Each is MIR, and the option that tells llc where to resume."""
    with tempfile.TemporaryDirectory() as scratch:
        repeat, padding = Path(scratch, "repeat.o"), Path(scratch, "padding.s")
        build.compile_helper(HERE / "programs/repeat_main.c", repeat)
        programs = [Path(scratch, "ours"), Path(scratch, "theirs")]
        for program, (mir, start) in zip(programs, (ours, theirs)):
            build.finish(mir, program.with_suffix(".o"), start)
        ratios = []
        for size in PADDINGS:
            padding.write_text(f".text\n.balign 64\n.skip {size}\n")
            for program in programs:
                build.link(padding, program, program.with_suffix(".o"), repeat, "-Wl,--wrap=main")
            rounds = 1 + int(SECONDS_PER_RUN / seconds(build, programs[1], 1))
            pairs = [[seconds(build, program, rounds) for program in programs] for _ in range(PAIRS)]
            mine, others = (min(column) for column in zip(*pairs))
            ratios.append(mine / others)
        return statistics.geometric_mean(ratios)
