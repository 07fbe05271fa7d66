"""The time of `boundarylab compare` beside a plain script with the same models, from a new Python to its end.

The table is Telco's if `BOUNDARYLAB_CORPUS` names its folder, and otherwise a made-up one of its size. If
`BOUNDARYLAB_OTHER_CHECKOUT` names another checkout of the project, its command is timed too. It needs Linux.
"""

import ctypes
import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import Any

from .large_tables import mixed

ROOT = Path(__file__).parents[1]
REPEATS = 5
PR_SET_CHILD_SUBREAPER = 36  # from Linux's prctl.h


def measure(quick: bool) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        path, target = _table(Path(scratch), quick)
        command = ["-m", "boundarylab.core.cli", "compare", str(path)]
        script = [str(Path(__file__).with_name("command_baseline.py")), str(path), target]
        programs = {"command": (command, ROOT), "script": (script, ROOT)}
        if other := os.environ.get("BOUNDARYLAB_OTHER_CHECKOUT"):
            programs["other_checkout"] = (command, Path(other).resolve())
        rounds = [
            {name: _seconds(words, checkout, Path(scratch)) for name, (words, checkout) in programs.items()}
            for _ in range(1 if quick else 1 + REPEATS)
        ][-REPEATS:]  # the first round compiles the modules, and brings them into memory
    clocks = ("wall_s", "processor_s")
    times = {name: {clock: median(each[name][clock] for each in rounds) for clock in clocks} for name in programs}
    ratios = {
        f"{name}_{clock.removesuffix('_s')}": times[name][clock] / times["command"][clock]
        for name in programs
        for clock in clocks
        if name != "command"
    }
    return {"ratios": ratios, "table": path.name, **times}


def _table(scratch: Path, quick: bool) -> tuple[Path, str]:
    """The table's path, and the name of its target."""
    if (corpus := os.environ.get("BOUNDARYLAB_CORPUS")) and not quick:
        return Path(corpus, "files", "Telco-Customer-Churn.csv").resolve(), "Churn"
    mixed(700 if quick else 7000).to_csv(path := scratch / "mixed.csv", index=False)
    return path, "label"


def _seconds(words: list[str], checkout: Path, scratch: Path) -> dict[str, float]:
    """Runs Python with these words, until its output closes. The processor time is that of all its processes.

    The process that workers fork from outlives the command by a moment. This one adopts it, or its time and the
    workers' would go uncounted.
    """
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    variables = os.environ | {"PYTHONPATH": str(checkout / ".clone")}
    variables.pop("PYTHONDONTWRITEBYTECODE", None)
    before, started = _processor_seconds(), time.perf_counter()
    subprocess.run([sys.executable, *words], cwd=scratch, env=variables, stdout=subprocess.PIPE, check=True)
    wall = time.perf_counter() - started
    with suppress(ChildProcessError):
        while True:
            os.wait()
    return {"wall_s": wall, "processor_s": _processor_seconds() - before}


def _processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
