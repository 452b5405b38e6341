"""The lit suite. `build/bin/lit test/PATH` runs a part of it; docs/testing.md lists what tests can use."""

import os
import shlex
import shutil
import sys
from pathlib import Path

import lit.formats

root = Path(__file__).resolve().parent.parent
build = Path(lit_config.params.get("build", root / "build")).resolve()
llvm = lit_config.params.get("llvm", "/usr/lib/llvm-22/bin")

config.name = "mcrewrite"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".mir", ".ll", ".c", ".cpp", ".test"]
config.excludes = ["Inputs", "unit", "support", "fuzz", "interpreter"]
config.test_source_root = str(root / "test")
config.test_exec_root = str(build / "test")

config.environment["PATH"] = os.pathsep.join([str(build / "bin"), llvm, config.environment["PATH"]])
config.environment["MEASURE_CACHE"] = os.environ.get("MEASURE_CACHE", str(build / "measure-cache"))
config.environment["PYTHONPATH"] = str(root / "utils/measure")
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"


def script(path):
    return shlex.join([sys.executable, str(root / path)])


config.substitutions += [
    ("%execute", script("test/support/execute.py")),
    ("%measure", script("utils/measure/measure") + " --tool " + shlex.quote(str(build / "bin/mcrewrite"))),
    ("%check-generated", script("utils/check-generated") + " --bin " + shlex.quote(str(build / "bin"))),
    ("%python", shlex.quote(sys.executable)),
    # `%exits 2 COMMAND` passes only if COMMAND exits with 2.
    ("%exits", "sh " + shlex.quote(str(root / "test/support/exits.sh"))),
    ("%live-values", "sh " + shlex.quote(str(root / "test/support/live-values.sh"))),
    ("%{root}", str(root)),
    ("%{build}", str(build)),
]

for program in ("gdb", "ccache", "chromium", "dpkg-deb", "groff"):
    if shutil.which(program):
        config.available_features.add(program)
if lit_config.params.get("sanitize"):
    config.available_features.add("sanitizer")
    # LLVM's libraries are not instrumented, so they do not lift the poison that its inline allocators lay.
    # They also install a signal stack of their own, which the sanitizer would try to free.
    needed = "allow_user_poisoning=0:use_sigaltstack=0:"
    config.environment["ASAN_OPTIONS"] = needed + os.environ.get("ASAN_OPTIONS", "")
