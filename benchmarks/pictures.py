"""How well the map agrees with the four default models, on the bundled tables and on real files.

The files are those that `files/expected.json` lists in the folder that BOUNDARYLAB_CORPUS names.
"""

import json
import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from core.data.dataset import Task
from core.data.sources import EXAMPLES, Builtin, File, Upload
from core.study.comparison import Comparison, run
from core.study.experiment import Experiment
from core.study.lab import Lab
from core.study.problem import Files, load_table

THRESHOLDS = ("at_0.5", "at_share_of_positives")


def tables(corpus: str | None, lab: Lab) -> Iterator[tuple[str, Experiment, Files]]:
    for name in EXAMPLES:
        yield name, Experiment(Builtin(name)), {}
    for case in json.loads(Path(corpus, "files", "expected.json").read_text(encoding="utf-8")) if corpus else []:
        if isinstance(case["target_index"], int):  # the others have several targets
            file = File.open(Path(corpus or "", "files", case["name"]))
            source, files = Upload(file.name, file.digest), {file.digest: file}
            target = case["target"] or load_table(source, 0, files, lab).columns[case["target_index"]].name
            yield file.name, Experiment(source, Task(target)), files


def _by_model(comparison: Comparison) -> dict[str, float]:
    """A model with no regions counts as 0."""
    found = {rival.name: comparison.agreement(rival) or 0.0 for rival in comparison.rivals}
    return {"mean": float(np.mean(list(found.values())))} | found


def agreement(quick: bool) -> dict[str, object]:
    """Three or more classes have no threshold, so their two figures are the same."""
    corpus, lab, figures = None if quick else os.environ.get("BOUNDARYLAB_CORPUS"), Lab(), {}
    for name, experiment, files in tables(corpus, lab):
        comparison = run(experiment, files, lab)
        if comparison.scene.kind == "map":
            share = float(np.mean(comparison.problem.dataset.y == comparison.focus))
            at_share = run(experiment.deciding(threshold=share), files, lab)
            figures[name] = dict(zip(THRESHOLDS, map(_by_model, (comparison, at_share)), strict=True))
        if quick and len(figures) == 2:
            break
    means = {at: [table[at]["mean"] for table in figures.values()] for at in THRESHOLDS}
    summary = {at: {"mean": float(np.mean(own)), "lowest_table": min(own)} for at, own in means.items()}
    return {"real_files": "included" if corpus else "left out"} | summary | {"tables": figures}
