"""x86-64 MIR in the shapes that make allocators go quadratic, at any size."""

from typing import Callable

USUAL = 3000
FLAGS = "implicit-def dead $eflags"


def function(name: str, lines: list[str]) -> str:
    head = ["bb.0:", "  liveins: $rdi", "  %0:gr64 = COPY $rdi", "  %1:gr64 = MOV64rm %0, 1, $noreg, 0, $noreg"]
    body = "".join(f"  {line}\n" for line in [*head, *lines, "  $rax = COPY %1", "  RET 0, $rax"])
    return f"---\nname: {name}\ntracksRegLiveness: true\nbody: |\n{body}...\n"


def module(functions: dict[str, list[str]]) -> str:
    stubs = "".join(f"  define void @{name}() {{ ret void }}\n" for name in functions)
    head = f'--- |\n  target triple = "x86_64-unknown-linux-gnu"\n{stubs}...\n'
    return head + "".join(function(name, lines) for name, lines in functions.items())


def loads(count: int) -> list[str]:
    return [f"  %{2 + i}:gr64 = MOV64rm %0, 1, $noreg, {8 * i}, $noreg" for i in range(count)]


def add(to: int, value: int) -> str:
    return f"  %{to}:gr64 = ADD64rr %{to}, %{value}, {FLAGS}"


def sums(count: int) -> list[str]:
    return [add(1, 2 + i) for i in range(count)]


def branch(target: int) -> list[str]:
    return ["  TEST64rr %1, %1, implicit-def $eflags", f"  JCC_1 %bb.{target}, 4, implicit $eflags"]


def blocks(size: int, target: str) -> str:
    """`size` blocks over 40 live values; each loops on itself, or may leave for the last."""
    lines = loads(40)
    for block in range(1, size + 1):
        lines += [f"bb.{block}:", add(2 + block % 40, 2 + block * 7 % 37), add(1, 2 + block % 40)]
        lines += branch(block if target == "self" else size + 1)
    return module({"f": [*lines, f"bb.{size + 1}:", *sums(40)]})


SHAPES: dict[str, Callable[[int], str]] = {
    "values all live at once": lambda size: module({"f": loads(size) + sums(size)}),
    "one long block": lambda size: module(
        {"f": loads(40) + [add(2 + i % 40, 2 + i * 7 % 37) for i in range(4 * size)] + sums(40)}),
    "many loops": lambda size: blocks(size, "self"),
    "one block with many predecessors": lambda size: blocks(size, "exit"),
    "many functions": lambda size: module({f"f{i}": loads(20) + sums(20) for i in range(size // 10)}),
}
