"""A command starts quickly: it imports only what it uses, and its workers import meanwhile."""

import json
import multiprocessing
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

UNUSED = (
    *("streamlit", "plotly", "matplotlib", "xgboost", "skops", "dask", "pydantic", "openpyxl"),
    *(f"boundarylab.core.{name}" for name in ("board", "figures", "workspace", "export.report", "export.script")),
    *(f"boundarylab.core.analyses.{name}" for name in ("explaining", "inspection", "triage", "tuning", "best")),
)
# Runs the command as its own process would, and notes its children's commands when it first imports pandas.
PROGRAM = """
import gc, json, sys, psutil
from boundarylab.core.cli import main

early = []
def note(event, arguments):
    if event == "import" and arguments[0] == "pandas" and not early:
        early.append([" ".join(child.cmdline()) for child in psutil.Process().children()])

sys.addaudithook(note)
status = main()
print(json.dumps({"status": status, "modules": list(sys.modules), "early": early[0], "collects": gc.isenabled()}))
"""


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    path = tmp_path_factory.mktemp("start") / "shop.csv"
    rows = [f"{n * 37 % 101},{'abc'[n % 3]},{'yes' if n * 37 % 101 + n % 7 * 9 > 70 else 'no'}" for n in range(120)]
    path.write_text("\n".join(["spend,plan,churn", *rows]))
    done = subprocess.run([sys.executable, "-c", PROGRAM, "compare", path], capture_output=True, text=True, check=True)
    *printed, last = done.stdout.splitlines()
    found = json.loads(last)
    assert found["status"] == 0 and "Forest (random_forest)" in printed and not done.stderr
    return found


def test_compare_imports_no_code_for_pages_charts_or_files_that_it_was_not_asked_for(compared):
    assert "sklearn" in compared["modules"]
    assert [name for name in UNUSED if name in compared["modules"]] == []


@pytest.mark.skipif("forkserver" not in multiprocessing.get_all_start_methods(), reason="workers are spawned here")
def test_the_workers_imports_begin_before_the_commands_own(compared):
    assert any("boundarylab.core.comparison.preload" in child for child in compared["early"])


def test_garbage_is_collected_again_after_the_imports(compared):
    assert compared["collects"]


def test_ctrl_c_during_the_imports_ends_the_command_quietly():
    program = (
        "import signal, sys; from boundarylab.core.cli import main;"
        "sys.addaudithook(lambda event, of: event == 'import' and of[0] == 'pandas' and signal.raise_signal(2));"
        "sys.exit(main())"
    )
    done = subprocess.run([sys.executable, "-c", program, "inspect", "any.csv"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "")
