"""usage: examples.py FOLDER PAGE...  Runs the `console` blocks of Markdown pages, each page's in a fresh FOLDER.

A line that starts with `$ ` is a command, which must succeed unless an error is shown for it. The lines up to
the next command are all that it prints. In them, `...` stands for any text, and indentation does not count.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def squeezed(text: str) -> str:
    return "\n".join(" ".join(line.split()) for line in text.splitlines() if line.strip())


def holds(command: str, shown: str, folder: Path) -> bool:
    done = subprocess.run(["bash", "-o", "pipefail", "-c", command], cwd=folder, text=True, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    pattern = ".*".join(re.escape(piece.strip()) for piece in squeezed(shown).split("..."))
    if re.fullmatch(pattern, squeezed(done.stdout), re.DOTALL) and (done.returncode != 0) == ("error:" in shown):
        return True
    print(f"$ {command}\nexited with {done.returncode} and printed:\n{done.stdout}")
    return False


def page_holds(page: Path, folder: Path) -> bool:
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(ROOT / "examples", folder / "examples")
    blocks = "".join(re.findall(r"^```console\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL))
    examples = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", blocks, re.MULTILINE)
    verdicts = [holds(command, shown, folder) for command, shown in examples]
    print(f"{page.name}: {sum(verdicts)} of {len(verdicts)} examples hold")
    return bool(verdicts) and all(verdicts)


if __name__ == "__main__":
    sys.exit(not all([page_holds(Path(page), Path(sys.argv[1])) for page in sys.argv[2:]]))
