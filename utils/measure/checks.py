"""The measurements. Each prints its headline last and returns whether the bar holds."""

import csv
import re
import statistics
import tempfile
import time
from argparse import Namespace
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Iterable, TypeVar

import executed
import running
import shapes
import weighted
from toolchain import LLVM, TARGETS, Build, Failure, run

Case = TypeVar("Case")


@dataclass(frozen=True)
class Tool:
    """mcrewrite, or llc standing in for it."""

    path: str
    args: tuple[str, ...]
    ssa: bool
    until: str

    @property
    def first_pass(self) -> str:
        return "phi-node-elimination" if self.ssa else "greedy"

    @property
    def last_pass(self) -> str:
        return "stack-slot-coloring" if self.until == "fold" else "prologepilog"

    def llc_span(self) -> list[str]:
        return [f"-start-before={self.first_pass}", f"-stop-after={self.last_pass}"]

    def command(self, build: Build, mir: Path, out: object, *more: str) -> list[object]:
        if self.path == "llc":
            return [LLVM / "llc", "-O2", *build.target.llc.split(), *self.llc_span(), *self.args, mir, "-o", out]
        stop = ["-stop-after=fold"] if self.until == "fold" else []
        return [self.path, *stop, *more, *self.args, mir, "-o", out]


def tally(judge: Callable[[Case], str], cases: Iterable[Case]) -> Counter[str]:
    """Counts verdicts, two cases at a time, and prints each failure."""
    def verdict(case: Case) -> str:
        try:
            return judge(case)
        except Failure as failure:
            print(f"FAIL {case}: {failure}", flush=True)
            return "failed"
    with ThreadPoolExecutor(2) as pool:
        return Counter(pool.map(verdict, cases))


def run_programs(tool: Tool, builds: list[Build], _: Namespace) -> bool:
    def llc_can_resume(build: Build) -> bool:
        try:
            own = build.mir_for_llc(f"-stop-after={tool.last_pass}")
            return build.resume(own, tool.last_pass) == build.expected()
        except Failure:
            return False

    def judge(build: Build) -> str:
        if not build.expected():
            return "skipped"
        stop = f"-stop-before={tool.first_pass}"
        mir = build.mir_for_llc(stop) if tool.until == "fold" or tool.path == "llc" else build.mir(stop)
        with tempfile.TemporaryDirectory() as scratch:
            out = Path(scratch, "out.mir")
            run(*tool.command(build, mir, out))
            try:
                got = build.resume(out, tool.last_pass)
                if got != build.expected():
                    raise Failure(f"printed {got[:80]!r}, not {build.expected()[:80]!r}")
            except Failure as failure:
                if llc_can_resume(build):
                    raise Failure(f"from {mir}: {failure}") from None
                return "skipped"
        return "passed"

    count = tally(judge, builds)
    print(f"{count['passed']} passed, {count['failed']} failed, {count['skipped']} skipped")
    return count["passed"] > 0 and not count["failed"]


def spills(tool: Tool, builds: list[Build], options: Namespace) -> bool:
    def compare(build: Build) -> tuple[float, float]:
        mir = build.mir_for_llc(f"-stop-before={tool.first_pass}")
        greedy = executed.baseline(build, mir, tool.first_pass)
        with tempfile.TemporaryDirectory() as scratch:
            run(*tool.command(build, mir, f"{scratch}/out.mir"))
            ours = executed.count(build, Path(scratch, "out.mir"), f"-start-after={tool.last_pass}")
        traffic = greedy.spill_accesses + ours.accesses - greedy.accesses
        ratios = max(traffic, 1) / greedy.spill_accesses, ours.instructions / greedy.instructions
        print(f"{build}: spill accesses {traffic} / {greedy.spill_accesses} = {ratios[0]:.3f}, "
              f"instructions {ours.instructions} / {greedy.instructions} = {ratios[1]:.3f}", flush=True)
        return ratios

    with ThreadPoolExecutor(2) as pool:
        traffic, instructions = (statistics.geometric_mean(column) for column in zip(*pool.map(compare, builds)))
    print(f"against greedy, geometric mean: spill accesses {traffic:.3f}x, instructions {instructions:.3f}x")
    return options.bar is None or (traffic <= options.bar and instructions <= 1.0)


def wall(tool: Tool, builds: list[Build], options: Namespace) -> bool:
    ratios = []
    for build in builds:
        mir = build.mir_for_llc(f"-stop-before={tool.first_pass}")
        with tempfile.TemporaryDirectory() as scratch:
            out = Path(scratch, "out.mir")
            run(*tool.command(build, mir, out))
            ratios.append(running.ratio(build, (out, f"-start-after={tool.last_pass}"),
                                        (mir, f"-start-before={tool.first_pass}")))
        print(f"{build}: wall time {ratios[-1]:.3f}", flush=True)
    mean = statistics.geometric_mean(ratios)
    print(f"against greedy, geometric mean: wall time {mean:.3f}x")
    return options.bar is None or mean <= options.bar


def weighted_spills(tool: Tool, builds: list[Build], options: Namespace) -> bool:
    ratios: dict[str, list[tuple[float, float]]] = {build.target.name: [] for build in builds}

    def compare(build: Build) -> str:
        greedy = dict(weighted.functions(build.mir(f"-stop-after={tool.last_pass}").read_text()))
        stop = f"-stop-before={tool.first_pass}"
        mir = build.mir_for_llc(stop) if tool.path == "llc" else build.mir(stop)
        ours = dict(weighted.functions(run(*tool.command(build, mir, "-")).stdout))
        mine, theirs = weighted.total(ours), weighted.total(greedy)
        traffic = max(mine.spill_accesses, 1) / max(theirs.spill_accesses, 1)
        instructions = mine.instructions / theirs.instructions
        ratios[build.target.name].append((traffic, instructions))
        lines = [f"{build}: spill accesses {mine.spill_accesses:.0f} / {theirs.spill_accesses:.0f} = {traffic:.3f}, "
                 f"instructions {instructions:.3f}"]
        for name in sorted(ours, key=lambda f: greedy[f].spill_accesses - ours[f].spill_accesses)[:options.worst]:
            lines.append(f"  {name}: {ours[name].spill_accesses:.0f} / {greedy[name].spill_accesses:.0f} in {mir}")
        print("\n".join(lines), flush=True)
        return "counted"

    holds = not tally(compare, builds)["failed"]
    for target, rows in ratios.items():
        if rows:
            traffic, instructions = (statistics.geometric_mean(column) for column in zip(*rows))
            print(f"{target} against greedy, geometric mean: spill accesses {traffic:.3f}x, "
                  f"instructions {instructions:.3f}x")
            holds &= options.bar is None or traffic <= options.bar
    return holds


def timed(*command: object) -> tuple[float, int, str]:
    """Wall seconds, peak MiB and standard error of a whole process."""
    start = time.perf_counter()
    errors = run("/usr/bin/time", "-f", "%M", *command).stderr
    return time.perf_counter() - start, int(errors.split()[-1]) // 1024, errors


def pass_seconds(report: str) -> float:
    """llc's wall time in its passes, less printing; parsing is in no pass."""
    table = report[report.index("Pass execution timing report"):]

    def wall(name: str) -> float:
        return float(re.findall(rf"([\d.]+) \(\s*[\d.]+%\)\s+{name}\n", table)[0])
    return wall("Total") - wall("MIR Printing Pass")


def speed(tool: Tool, builds: list[Build], options: Namespace) -> bool:
    rows = []
    for build in builds:
        mir = build.mir_for_llc(f"-stop-before={tool.first_pass}")
        llc = Tool("llc", (), tool.ssa, tool.until).command(build, mir, "/dev/null")
        samples = []
        with tempfile.TemporaryDirectory() as scratch:
            for _ in range(3):
                ours, our_memory, _ = timed(*tool.command(build, mir, f"{scratch}/out.mir", "-j1"))
                whole, llc_memory, _ = timed(*llc)
                samples.append((ours, whole / ours, pass_seconds(timed(*llc, "-time-passes")[2]) / ours))
        ours, whole, passes = (statistics.median(column) for column in zip(*samples))
        print(f"{build}: {mir.stat().st_size / 1e6:.1f} MB in {ours:.3f} s, {our_memory} MiB (llc: {llc_memory}); "
              f"{whole:.1f}x llc, {passes:.2f}x llc's passes alone", flush=True)
        rows.append((whole, passes))
    whole, passes = (statistics.geometric_mean(column) for column in zip(*rows))
    print(f"one thread, geometric mean: {whole:.1f}x llc, {passes:.2f}x llc's passes alone")
    return options.bar is None or passes >= options.bar


def scale(tool: Tool, _: list[Build], options: Namespace) -> bool:
    worst = 0.0
    with tempfile.TemporaryDirectory() as scratch:
        mir = Path(scratch, "in.mir")
        for name, write in shapes.SHAPES.items():
            figures = []
            for size in (shapes.USUAL, 10 * shapes.USUAL):
                mir.write_text(write(size))
                command = tool.command(Build(name, TARGETS["x86-64"]), mir, f"{scratch}/out.mir", "-j1")
                figures.append(min(timed(*command)[:2] for _ in range(2)))
            (small, small_memory), (large, large_memory) = figures
            print(f"{name}: {small:.3f} -> {large:.3f} s, {small_memory} -> {large_memory} MiB", flush=True)
            worst = max(worst, large / small, large_memory / small_memory)
    print(f"ten times the input costs at worst {worst:.1f}x")
    return options.bar is None or worst <= options.bar


def suite_index(folder: Path | None) -> list[dict[str, str]]:
    if folder is None or not (folder / "index.tsv").is_file():
        raise Failure("suite needs --folder: a folder of MIR files with an index.tsv of path, flags and verdict")
    with open(folder / "index.tsv") as index:
        return list(csv.DictReader(index, delimiter="\t"))


def suite(tool: Tool, _: list[Build], options: Namespace) -> bool:
    rows = {row["path"]: row for row in suite_index(options.folder) if re.search(options.only, row["path"])}

    def output(path: str, *flags: str) -> str | None:
        """None where the tool refuses the file with a located error."""
        try:
            return run(tool.path, *rows[path]["flags"].split(), *flags, options.folder / path, timeout=20).stdout
        except Failure as failure:
            if re.match(r"exit 1:.*\n.*\.mir:\d+:\d+: ", str(failure)):
                return None
            raise

    def as_llc_reads(path: str, text: str) -> str:
        with tempfile.TemporaryDirectory() as scratch:
            mir = Path(scratch, "in.mir")
            mir.write_text(re.sub(r"(savePoint|restorePoint): +''", r"\1: []", text))  # LLVM 22 wants lists
            printed = run(LLVM / "llc", *rows[path]["flags"].split(), "-run-pass=none", mir, "-o", "-").stdout
            return re.sub(r".*(ModuleID|source_filename).*|<0x\w+>", "", printed)

    def reprint(path: str) -> str:
        text = output(path, "-run-pass=none")
        if rows[path]["verdict"] == "reject":
            return "refused" if text is None else "tolerated"
        if text is None:
            raise Failure("a valid file was refused")
        if as_llc_reads(path, text) != as_llc_reads(path, (options.folder / path).read_text()):
            raise Failure("llc reads the reprinted file differently")
        return "kept"

    def rewrite(path: str) -> str:
        text = output(path, *tool.args)
        if text is None:
            return "declined"
        if re.search(r"^noVRegs: +false", as_llc_reads(path, text), re.MULTILINE):
            raise Failure("virtual registers remain")
        return "rewritten"

    kinds = Counter(row["verdict"] for row in rows.values())
    to_allocate = [path for path, row in rows.items() if row["verdict"] == "allocate"]
    count = tally(reprint, rows) + tally(rewrite, to_allocate)
    print(f"{count['kept']}/{len(rows) - kinds['reject']} valid files kept whole, "
          f"{count['refused']}/{kinds['reject']} malformed refused, "
          f"{count['rewritten']}/{kinds['allocate']} rewritten, {count['failed']} failed")
    share = options.bar or 0
    return (not count["failed"] and count["refused"] >= share * kinds["reject"]
            and count["rewritten"] >= share * kinds["allocate"])
