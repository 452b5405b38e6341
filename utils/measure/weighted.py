"""Counts the spill code in allocated MIR of any target, each block weighted by its estimated frequency."""

import heapq
import re
from collections import defaultdict
from typing import Iterator, NamedTuple

Flow = dict[int, dict[int, float]]  # each block's successors, with their probabilities; the entry comes first

SLOT = re.compile(r"^  - \{ id: (\d+),(?: name: [^\n]*?,)?\s+type: spill-slot", re.MULTILINE)
ACCESS = re.compile(r"\((?:[\w\"-]+ )*?(load store|load|store) \([^)]*\) \w+ (%(?:fixed-)?stack\.\d+)")
OPCODE = re.compile(r"(?:^| )([a-z0-9]*[A-Z]\w*)")
# These save and restore registers without a memory operand to say so.
LISTS = re.compile(r"tPUSH|tPOP(_RET)?|(t2|V)?(STMD?DB|LDMD?IA)_(UPD|RET)")
SINGLES = re.compile(r"(PUSH|POP)(32|64)r|LEAVE(64)?"
                     r"|STR_PRE_IMM|LDR_POST_IMM|t2STR_PRE|t2LDR_POST|tLDRspi"
                     r"|ST[WD]U?X?8?|LWZ8?|LD")
LINKS = re.compile(r"S2_allocframe|L2_deallocframe|L4_return")
NO_CODE = re.compile(r"CFI_INSTRUCTION|DBG_\w+|KILL|IMPLICIT_DEF|BUNDLE|EH_LABEL|LIFETIME_\w+")
LEAK = 0.01


class Counts(NamedTuple):
    spill_accesses: float  # spills, reloads, folded forms, saves and restores
    instructions: float


def with_exits(flow: Flow) -> Flow:
    """Lets a little out of each block that has no way out, so that endless loops get finite frequencies."""
    predecessors = defaultdict(list)
    for block, successors in flow.items():
        for successor in successors:
            predecessors[successor].append(block)
    pending = [block for block, successors in flow.items() if not successors]
    leaves = set(pending)
    while pending:
        found = set(predecessors[pending.pop()]) - leaves
        leaves |= found
        pending += found
    return {block: {to: share * (1 if block in leaves else 1 - LEAK) for to, share in successors.items()}
            for block, successors in flow.items()}


def frequencies(flow: Flow) -> dict[int, float]:
    """Runs of each block per call. Solves the flow equations by taking out the least connected block in turn."""
    caller = -1
    out = {caller: {next(iter(flow)): 1.0}, **with_exits(flow)}
    into: dict[int, set[int]] = {block: set() for block in out}
    for block, successors in out.items():
        for successor in successors:
            into[successor].add(block)

    queue = [(0, block) for block in sorted(flow)]
    removed = []
    while queue:
        known, block = heapq.heappop(queue)
        if (cost := len(into[block]) * len(out[block])) > known:
            heapq.heappush(queue, (cost, block))
            continue
        repeats = 1 / max(1 - out[block].pop(block, 0), 1e-15)
        arrivals = {source: out[source].pop(block) * repeats for source in into[block] - {block}}
        for successor, share in out[block].items():
            into[successor].discard(block)
            into[successor].update(arrivals)
            for source, arriving in arrivals.items():
                out[source][successor] = out[source].get(successor, 0) + arriving * share
        removed.append((block, arrivals))

    runs = {caller: 1.0}
    for block, arrivals in reversed(removed):
        runs[block] = sum(runs[source] * share for source, share in arrivals.items())
    return runs


def successors_of(body: str) -> dict[int, float]:
    line = re.search(r"^    successors:(.*)", body, re.MULTILINE)
    weights: dict[int, float] = defaultdict(float)
    for block, weight in re.findall(r"%bb\.(\d+)[^(,]*(?:\((\w+)\))?", line[1] if line else ""):
        weights[int(block)] += max(int(weight or "1", 0), 1)
    total = sum(weights.values())
    return {block: weight / total for block, weight in weights.items()}


def spill_accesses(opcode: str, line: str, slots: set[str]) -> int:
    operands, _, memory = line.partition(" :: ")
    if named := [kind for kind, slot in ACCESS.findall(memory) if slot in slots]:
        return sum(len(kind.split()) for kind in named)
    if LINKS.fullmatch(opcode):
        return 1
    if memory:
        return 0
    if LISTS.fullmatch(opcode):
        listed = operands.partition("$noreg")[2].split(",")
        return sum("$" in operand and "implicit" not in operand for operand in listed)
    return bool(SINGLES.fullmatch(opcode))


def count_block(body: str, slots: set[str]) -> Counts:
    accesses = instructions = 0
    for line in body.splitlines():
        opcode = None if line.startswith(("    successors:", "    liveins:")) else OPCODE.search(line)
        if opcode and not NO_CODE.fullmatch(opcode[1]):
            accesses += spill_accesses(opcode[1], line, slots)
            instructions += 1
    return Counts(accesses, instructions)


def spill_slots(header: str) -> set[str]:
    slots = set()
    for key, prefix in (("fixedStack", "%fixed-stack"), ("stack", "%stack")):
        if section := re.search(rf"^{key}:.*\n((?: .*\n)*)", header, re.MULTILINE):
            slots |= {f"{prefix}.{number}" for number in SLOT.findall(section[1])}
    return slots


def functions(mir: str) -> Iterator[tuple[str, Counts]]:
    for document in re.split(r"^name: +", mir, flags=re.MULTILINE)[1:]:
        header, _, body = document.partition("\nbody:")
        parts = re.split(r"^  bb\.(\d+).*\n", body.partition("\n...")[0], flags=re.MULTILINE)
        blocks = dict(zip(map(int, parts[1::2]), parts[2::2]))
        if not blocks:
            continue
        runs = frequencies({number: successors_of(text) for number, text in blocks.items()})
        slots = spill_slots(header + "\n")
        weighted = [[runs[number] * plain for plain in count_block(text, slots)] for number, text in blocks.items()]
        yield header.partition("\n")[0], Counts(*map(sum, zip(*weighted)))


def total(counts: dict[str, Counts]) -> Counts:
    return Counts(*map(sum, zip(Counts(0, 0), *counts.values())))
