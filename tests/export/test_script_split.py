"""A long split goes into a file beside the exported script."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from boundarylab.core.export import script
from boundarylab.core.export.files import zipped

pytestmark = pytest.mark.slow

FIT = ("data.csv", "--target", "ill", "--evaluate", "cv", "--no-checks", "--view", "scores", "--model", "lda")


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng, rows = np.random.default_rng(0), 2000
    frame = pd.DataFrame(rng.normal(size=(rows, 2)).round(3), columns=["a", "b"])
    frame = frame.assign(ward=rng.integers(0, 40, rows), ill=np.where(frame["a"] + rng.normal(size=rows) > 0, "y", "n"))
    frame.to_csv("data.csv", index=False)
    frame[:200].to_csv("small.csv", index=False)


def test_a_long_split_is_written_beside_the_script_which_says_so_when_it_is_lost(command, matrices, capsys):
    Path("out").mkdir()
    done = command("compare", *FIT, "--script", "out/x.py", "--json")
    (split,) = Path("out").glob("x-split-*.npz")
    source, scope = Path("out/x.py").read_text(), {"__file__": "out/x.py"}
    assert split.name in done.err and "b64decode" not in source and len(source) < 4000
    exec(source, dict(scope))
    assert matrices(capsys.readouterr().out) == [json.loads(done.out)["models"][0]["confusion"]]
    split.unlink()
    with pytest.raises(SystemExit, match=f"{split.name} is missing"):
        exec(source, dict(scope))


def test_a_notebook_finds_its_groups_in_the_file_that_is_zipped_with_it(compared, execute, matrices):
    comparison, files = compared(*FIT[:-1], "gaussian_nb:calibration=sigmoid", "--group", "ward", "--folds", "2")
    zipfile.ZipFile(io.BytesIO(zipped(script.exported(comparison, files, {}, name="x.ipynb")))).extractall()
    code = [cell["source"] for cell in json.loads(Path("x.ipynb").read_text())["cells"] if cell["cell_type"] == "code"]
    assert "groups = split['groups']" in "".join(code)
    assert matrices(execute(*code)) == [comparison.measures(comparison.chosen).confusion.tolist()]


def test_a_short_split_stays_in_the_script_and_so_does_that_of_a_script_that_must_stand_alone(compared):
    assert list(script.exported(*compared("small.csv", *FIT[1:]), {}, name="x.py")) == ["x.py"]
    assert list(script.exported(*compared(*FIT), {}, name="x.py", alone=True)) == ["x.py"]
