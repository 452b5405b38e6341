"""Takes a program through clang, llc, mcrewrite and llc, links it and runs it. Its output is the program's."""

import argparse
import dataclasses
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from checks import Tool
from toolchain import TARGETS, Build, Failure, run


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("source", type=Path, help="C, C++, LLVM IR or MIR")
    parser.add_argument("--cflags", type=shlex.split, default=[], help="for clang, after -O2 -fno-exceptions")
    parser.add_argument("--llc", type=shlex.split, default=[], help="for both runs of llc")
    parser.add_argument("--args", type=shlex.split, default=[], help="for mcrewrite")
    parser.add_argument("--ssa", action="store_true", help="hand over before PHI elimination")
    parser.add_argument("--until", choices=["fold", "end"], default="end", help="fold: llc lowers the frame")
    parser.add_argument("--with", dest="others", type=Path, action="append", default=[],
                        help="another source, which clang compiles alone; C++ ones may throw")
    parser.add_argument("--keep", type=Path, help="a folder for a.ll, in.mir, out.mir, a.o and a.out")
    return parser.parse_args()


def to_mir(build: Build, tool: Tool, options: argparse.Namespace, folder: Path) -> Path:
    code: Path = options.source
    if code.suffix in (".c", ".cpp"):
        build.clang(*options.cflags, "-S", "-emit-llvm", code, "-o", folder / "a.ll")
        code = folder / "a.ll"
    if code.suffix == ".ll":
        build.llc(*options.llc, code, f"-stop-before={tool.first_pass}", "-o", folder / "in.mir")
        code = folder / "in.mir"
    return code


def execute(options: argparse.Namespace, folder: Path) -> int:
    target = TARGETS[options.target]
    if target.bare_linker:  # The runtime must be built for the same machine.
        machine = [flag for flag in options.cflags if flag.startswith("-m")]
        target = dataclasses.replace(target, cflags=" ".join([target.cflags, *machine]))
    build = Build(str(options.source), target)
    tool = Tool("mcrewrite", tuple(options.args), options.ssa, options.until)
    run(*tool.command(build, to_mir(build, tool, options, folder), folder / "out.mir"))
    build.finish(folder / "out.mir", folder / "a.o", *options.llc, f"-start-after={tool.last_pass}",
                 "-verify-machineinstrs", "-disable-merge-into-combines")
    objects = []
    for number, other in enumerate(options.others):
        objects.append(folder / f"with{number}.o")
        exceptions = ["-fexceptions"] if other.suffix == ".cpp" else []
        Build(str(other), target).clang(*exceptions, "-c", other, "-o", objects[-1])
    libraries = ["-lstdc++"] if any(other.suffix == ".cpp" for other in options.others) else []
    build.link(folder / "a.o", folder / "a.out", *objects, *libraries)
    status = subprocess.run([*target.emulator.split(), str(folder / "a.out")], timeout=120).returncode
    if status:
        print(f"the program ended with status {status}", file=sys.stderr)
    return status


def main() -> int:
    options = arguments()
    try:
        if options.keep:
            options.keep.mkdir(parents=True, exist_ok=True)
            return execute(options, options.keep)
        with tempfile.TemporaryDirectory() as scratch:
            return execute(options, Path(scratch))
    except Failure as failure:
        print(failure, file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
