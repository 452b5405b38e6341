"""Takes a C or C++ program to LLVM 22 MIR, and MIR to a running executable, for each target."""

import functools
import hashlib
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

import pressure

HERE = Path(__file__).resolve().parent
LLVM = Path("/usr/lib/llvm-22/bin")
CACHE = Path(os.environ.get("MEASURE_CACHE", Path(tempfile.gettempdir()) / "mcrewrite-measure"))

REPAIRS = [
    (r"(= (?:[\w-]+ )*(?:t2)?(?:ADC|SBC|RSC)r\w+ .*\$noreg, implicit (?:killed )?\$cpsr)", r"\1, implicit-def $cpsr"),
    (r"(debug-info-(?:variable|location): '!\d+)(?:!\d+)+'", r"\1'"),
    (r"(debug-info-expression: '!DIExpression\([^)]*\))[^']+'", r"\1'"),
]
TOC_REPAIRS = [
    (r"(\n  bb\.\d+.*:\n(?:    successors:.*\n)?)", r"\1    liveins: $x2\n"),
    (r"(, csr_\w+)", r"\1, implicit-def $x2"),
]


# llc cannot parse a global's name in a constant pool, but it can parse an expression that folds to one.
POOLED_GLOBAL = r"(\n    value: +')ptr (@[^']+)'", r"\1ptr getelementptr (i8, ptr \2, i32 0)'"
# SPARC's operand flags print as unknown. Without PIC, `sethi` takes a symbol's high part and the rest its low part.
SPARC_SYMBOL = r"(?:\.L|[A-Za-z_])[\w.$]*(?:[+-]\d+)?"
SPARC_HALVES = [
    (rf"^(\tsethi )({SPARC_SYMBOL}),", r"\1%hi(\2),"),
    (rf"^(\t(?:add|or) %\w+, )({SPARC_SYMBOL}),", r"\1%lo(\2),"),
    (rf"^(\t\w.*\[%\w+\+)({SPARC_SYMBOL})\]", r"\1%lo(\2)]"),
]


class Failure(Exception):
    """A step failed; the message names the command and shows its first lines of errors."""


def run(*words: object, timeout: float = 600) -> subprocess.CompletedProcess[str]:
    command = [str(word) for word in words]
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=timeout)
    except subprocess.TimeoutExpired:
        raise Failure(f"no answer in {timeout} s: {' '.join(command)}") from None
    if done.returncode:
        start = max(done.stderr.find("*** Bad machine code"), 0)
        errors = "\n".join(line[:240] for line in done.stderr[start:].splitlines()[:5])
        raise Failure(f"exit {done.returncode}: {' '.join(command)}\n{errors}")
    return done


@dataclass(frozen=True)
class Target:
    name: str
    cflags: str
    emulator: str = ""
    llc: str = "-relocation-model=static"
    link: str = "-fuse-ld=lld"
    bare_linker: str = ""  # set where no C library is packaged: bare/runtime.c stands in


TARGETS = {target.name: target for target in [
    Target("x86-64", "--target=x86_64-linux-gnu -fpie", llc="-relocation-model=pic"),
    Target("x86-64-avx2", "--target=x86_64-linux-gnu -fpie -march=x86-64-v3", llc="-relocation-model=pic"),
    Target("x86", "--target=i686-linux-gnu -fno-pic -msse2 -mfpmath=sse", "qemu-i386"),
    Target("hexagon", "--target=hexagon-unknown-linux-musl -fno-pic -mv67 -G0", "qemu-hexagon",
           llc="-relocation-model=static -mcpu=hexagonv67 -hexagon-small-data-threshold=0",
           bare_linker=f"{LLVM}/ld.lld"),
    Target("arm", "--target=armv7-linux-gnueabihf -fno-pic -marm", "qemu-arm"),
    Target("thumb2", "--target=armv7-linux-gnueabihf -fno-pic -mthumb", "qemu-arm"),
    Target("thumb1", "--target=armv6-linux-gnueabi -fno-pic -mthumb -mfloat-abi=soft", "qemu-arm"),
    Target("mips", "--target=mipsel-linux-gnu -fno-pic", "qemu-mipsel", link="-fuse-ld=lld -Wl,-z,execstack"),
    Target("mipseb", "--target=mips-linux-gnu -fno-pic -mno-abicalls -G0", "qemu-mips",
           bare_linker=f"{LLVM}/ld.lld -e _start"),
    Target("ppc32", "--target=powerpc-linux-gnu -fno-pic", "qemu-ppc"),
    Target("ppc64le", "--target=powerpc64le-linux-gnu -fno-pic", "qemu-ppc64le"),
    Target("sparc", "--target=sparc-unknown-elf -mcpu=v8 -fno-pic -fno-jump-tables", "qemu-sparc",
           bare_linker="sparc64-linux-gnu-ld -m elf32_sparc"),
]}


def cached(name: str, key: object, make: Callable[[Path], object]) -> Path:
    path = CACHE / hashlib.sha256(repr(key).encode()).hexdigest()[:12] / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            make(Path(scratch) / name)
            try:
                (Path(scratch) / name).replace(path)
            except OSError:
                if not path.is_dir():  # A folder that another job made meanwhile cannot be replaced.
                    raise
    return path


def source_of(program: str) -> Path:
    """`program` is a path, a name under programs/, `pressure:SEED` or `csmith:SEED`."""
    kind, _, seed = program.partition(":")
    if kind == "pressure":
        text = pressure.program(int(seed))
        return cached(f"pressure{seed}.c", text, lambda out: out.write_text(text))
    if kind == "csmith":
        return cached(f"csmith{seed}.c", program, lambda out: subprocess.run(
            ["csmith", "--seed", seed, "--no-packed-struct", "--no-argc", "-o", out], cwd=out.parent, check=True))
    return Path(program).resolve() if Path(program).is_file() else next((HERE / "programs").glob(f"{program}.*"))


@dataclass(frozen=True)
class Build:
    """One program on one target."""

    program: str
    target: Target
    cflags: str = ""

    def __str__(self) -> str:
        return f"{self.target.name} {Path(self.program).stem}"

    def clang(self, *words: object) -> None:
        headers = cached("include", "headers", link_headers)
        libc = ["-nostdlibinc", f"-I{HERE}/bare/include"] if self.target.bare_linker else ["-funwind-tables"]
        driver = "clang++" if source_of(self.program).suffix == ".cpp" else "clang"
        run(LLVM / driver, *self.target.cflags.split(), "-O2", "-w", "-ffp-contract=off", "-fno-exceptions", *libc,
            f"-I{headers}", "-I/usr/include/csmith", *words)

    def llc(self, *words: object) -> subprocess.CompletedProcess[str]:
        return run(LLVM / "llc", "-O2", *self.target.llc.split(), *words)

    def ir(self) -> Path:
        source = source_of(self.program)
        return cached(f"{source.stem}.ll", (self, source.read_text()),
                      lambda out: self.clang(*self.cflags.split(), "-S", "-emit-llvm", source, "-o", out))

    def mir(self, *flags: str) -> Path:
        ir = self.ir()
        return cached(f"{ir.stem}.mir", (ir, flags), lambda out: self.llc(ir, *flags, "-o", out))

    def mir_for_llc(self, stop: str = "-stop-before=greedy") -> Path:
        """MIR without the losses that stop llc from reading back its own output (docs/build-pipelines.md)."""
        mir = self.mir(stop, "-no-x86-call-frame-opt")
        repairs = [*REPAIRS, *(TOC_REPAIRS if self.target.name == "ppc64le" else [])]

        def make(out: Path) -> None:
            text = mir.read_text()
            for pattern, replacement in repairs:
                text = re.sub(pattern, replacement, text)
            out.write_text(text)
        return cached(mir.name, (mir, repairs), make)

    def compile_helper(self, source: Path, out: Path) -> None:
        self.clang("-fno-builtin", "-x", "c", "-c", source, "-o", out)

    def link(self, code: Path, executable: Path, *more: object) -> None:
        extras = [HERE / "programs/pressure_main.c"] if self.program.startswith("pressure:") else []
        if self.target.bare_linker:
            extras.append(HERE / "bare/runtime.c")
        objects = [cached(f"{c.stem}.o", (self.target, c.read_text()), functools.partial(self.compile_helper, c))
                   for c in extras]
        if self.target.bare_linker:
            run(*self.target.bare_linker.split(), "-static", code, *objects, *more, "-o", executable)
        else:
            self.clang("-static", *self.target.link.split(), code, *objects, *more, "-lm", "-o", executable)

    def finish(self, code: Path, out: Path, *llc_flags: str) -> None:
        """Makes an object of IR or MIR, working around the symbols that llc cannot read back."""
        if code.suffix == ".mir":
            text = re.sub(*POOLED_GLOBAL, code.read_text(errors="surrogateescape"))
            code = out.with_suffix(".readable.mir")
            code.write_text(text.replace("target-flags(<unknown>) ", ""), errors="surrogateescape")
        if code.suffix != ".mir" or self.target.name != "sparc":
            self.llc(code, *llc_flags, "-filetype=obj", "-o", out)
            return
        text = self.llc(code, *llc_flags, "-o", "-").stdout
        for pattern, replacement in SPARC_HALVES:
            text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
        out.with_suffix(".s").write_text(text)
        run(LLVM / "llvm-mc", "-triple=sparc", "-mcpu=v9", "-filetype=obj", out.with_suffix(".s"), "-o", out)

    def output_of(self, code: Path, *llc_flags: str, timeout: float = 60) -> str:
        """Finishes IR or MIR with llc, links it, runs it and returns what it printed."""
        with tempfile.TemporaryDirectory() as scratch:
            self.finish(code, Path(scratch, "a.o"), *llc_flags)
            self.link(Path(scratch, "a.o"), Path(scratch, "a.out"))
            return run(*self.target.emulator.split(), f"{scratch}/a.out", timeout=timeout).stdout

    def resume(self, mir: Path, after: str) -> str:
        """What the program prints when llc takes over after its pass `after`."""
        return self.output_of(mir, f"-start-after={after}", "-verify-machineinstrs", "-disable-merge-into-combines")

    def expected(self) -> str:
        """What the program prints when LLVM compiles it alone; empty where a generated one hangs or crashes."""
        def make(out: Path) -> None:
            try:
                out.write_text(self.output_of(self.ir(), timeout=2 if ":" in self.program else 60))
            except Failure as failure:
                hung_or_crashed = re.match(r"(no answer|exit -).*a\.out$", str(failure), re.MULTILINE)
                if ":" not in self.program or not hung_or_crashed:
                    raise
                out.write_text("")
        return cached("expected.txt", self.ir(), make).read_text()


def link_headers(folder: Path) -> None:
    """Lets cross builds see the portable header libraries without seeing the host's libc."""
    folder.mkdir()
    for name in ("stb", "xxhash.h", "nlohmann", "eigen3/Eigen"):
        (folder / Path(name).name).symlink_to(f"/usr/include/{name}")
