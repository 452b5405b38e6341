"""usage: interrupt.py INPUT OUTPUT  Interrupts mcrewrite once its temporary file exists, and prints how it ended."""

import signal
import subprocess
import sys
from pathlib import Path

# The process blocks on its full standard error, so it cannot finish first.
process = subprocess.Popen(["mcrewrite", "-print-after-all", sys.argv[1], "-o", sys.argv[2]], stderr=subprocess.PIPE,
                           preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
process.stderr.read(1)
print("temporary files:", len(list(Path(sys.argv[2]).parent.glob(".mcrewrite-*"))))
process.send_signal(signal.SIGINT)
process.communicate()
print("ended by", signal.Signals(-process.returncode).name)
