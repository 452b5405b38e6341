"""Cuts the lit tests into small seeds for the fuzzers: one function each, under a comment that names its target."""

import hashlib
import re
import sys
from pathlib import Path
from typing import Iterator

ROOT = Path(__file__).resolve().parents[2]
LARGEST = 6000


def target_options(test: str) -> str:
    command = re.search(r"mcrewrite .*-m(?:arch|triple)=.*", test)
    return " ".join(re.findall(r"-m(?:arch|triple|cpu|attr)=[\w+,.-]+", command[0] if command else ""))


def modules(test: str) -> Iterator[str]:
    for part in re.split(r"^#--- .*\n", test, flags=re.MULTILINE):
        text = re.sub(r"^#.*\n", "", part, flags=re.MULTILINE).lstrip("\n")
        pieces = [text] if text.startswith("--- |") else re.split(r"^---\n", text, flags=re.MULTILINE)
        yield from (piece for piece in pieces if re.search(r"^body:", piece, re.MULTILINE) and len(piece) < LARGEST)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(f"usage: {sys.argv[0]} FOLDER")
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for path in [*ROOT.glob("test/**/*.mir"), *ROOT.glob("test/**/*.test"), *ROOT.glob("examples/*.mir")]:
        test = path.read_text()
        for module in modules(test):
            seed = f"# {target_options(test)}\n{module}".encode()
            (folder / hashlib.sha1(seed).hexdigest()).write_bytes(seed)


if __name__ == "__main__":
    main()
