"""Files past the real limits, given to the real command, which has too little memory to unpack them."""

import gzip
import subprocess
import sys
import zipfile

import pytest

from benchmarks.harness import ROOT
from tests.hosting.watching import PATIENCE

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory"),
]

# One process takes all the files, since its imports take longer than they do.
CAPPED = """
import resource, sys, psutil
import boundarylab.core.cli.inspect
from boundarylab.core.cli import main
cap = psutil.Process().memory_info().data + 300 * 2**20
resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
for path in sys.argv[1:]:
    print(main(["inspect", path]))
"""
MEGABYTE = b"1234567," * 2**17


def zipped(path, member, *empty):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in empty:
            archive.writestr(name, "")
        with archive.open(member, "w") as stream:
            for _ in range(501):
                stream.write(MEGABYTE)


def test_each_limit_is_enforced_within_300_mb(tmp_path):
    with (tmp_path / "large.csv").open("wb") as sparse:
        sparse.truncate(501 * 2**20)
    (tmp_path / "large.gz").write_bytes(gzip.compress(MEGABYTE) * 4000)
    zipped(tmp_path / "large.zip", "table.csv")
    zipped(tmp_path / "large.xlsx", "xl/sharedStrings.xml", "xl/workbook.xml")
    (tmp_path / "long.csv").write_bytes(b"a,b\n" + b"1,2\n" * 5_100_000)
    (tmp_path / "wide.csv").write_bytes((b"1," * 25_000 + b"1\n") * 5)
    limits = dict.fromkeys(("large.csv", "large.gz", "large.zip", "large.xlsx"), "500 MB")
    limits |= {"long.csv": "5,000,000", "wide.csv": "25,000"}

    command = [sys.executable, "-c", CAPPED, *(tmp_path / name for name in limits)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=PATIENCE)
    assert done.stdout.split() == ["2"] * len(limits), done.stderr
    for limit, message in zip(limits.values(), done.stderr.splitlines(), strict=True):
        assert limit in message


def test_too_many_cells_and_too_long_a_cell_are_refused_within_300_mb(tmp_path):
    (tmp_path / "cells.gz").write_bytes(gzip.compress((b"1," * 999 + b"1\n") * 1000) * 250)
    (tmp_path / "cell.csv").write_bytes(b"a,b\n1,2\n3," + b"x" * 100 * 2**20 + b"\n")
    command = [sys.executable, "-c", CAPPED, tmp_path / "cells.gz", tmp_path / "cell.csv"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=PATIENCE)
    cells, cell = done.stderr.splitlines()
    assert done.stdout.split() == ["2", "2"] and "100,000,000 cells" in cells and "5 MB" in cell
