"""usage: terminal.py INPUT  Shows what reaches a terminal while mcrewrite's reader stalls."""

import os
import pty
import subprocess
import sys

terminal, far_end = pty.openpty()
process = subprocess.Popen(["mcrewrite", sys.argv[1]], stdout=subprocess.PIPE, stderr=far_end)
os.close(far_end)
shown = os.read(terminal, 1000)
process.communicate()
while not shown.endswith(b"\x1b[K"):
    shown += os.read(terminal, 1000)
print(shown)
