"""How well the map agrees with the four default models, on the bundled tables and on real files.

The files are those that `files/expected.json` lists in the folder that BOUNDARYLAB_CORPUS names.
"""

import json
import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.comparison.running import run
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.sources import EXAMPLES, Builtin, File, Files, Upload
from boundarylab.core.data.splits import Splitting
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.problems.loading import load_table
from boundarylab.core.runtime.jobs import JobCache

THRESHOLDS = ("at_0.5", "at_share_of_positives")


def tables(corpus: str | None, job_cache: JobCache) -> Iterator[tuple[str, Experiment, Files]]:
    for name in EXAMPLES:
        yield name, Experiment(Builtin(name)), {}
    for case in json.loads(Path(corpus, "files", "expected.json").read_text(encoding="utf-8")) if corpus else []:
        if isinstance(case["target_index"], int):  # the others have several targets
            file = File.open(Path(corpus or "", "files", case["name"]))
            source, files = Upload(file.name, file.digest), {file.digest: file}
            target = case["target"] or load_table(source, 0, files, job_cache).columns[case["target_index"]].name
            yield file.name, Experiment(source, TargetSpec(target), split=Splitting("holdout")), files


def _by_model(comparison: Comparison) -> dict[str, float]:
    """A model with no regions counts as 0."""
    found = {model.name: comparison.agreement(model) or 0.0 for model in comparison.models}
    return {"mean": float(np.mean(list(found.values())))} | found


def agreement(quick: bool) -> dict[str, object]:
    """Three or more classes have no threshold, so their two figures are the same."""
    corpus, job_cache, figures = None if quick else os.environ.get("BOUNDARYLAB_CORPUS"), JobCache(), {}
    for name, experiment, files in tables(corpus, job_cache):
        comparison = run(experiment, files, job_cache)
        if comparison.pictures.plot_data.kind == "map":
            share = float(np.mean(comparison.problem.dataset.y == comparison.positive_index))
            at_share = run(experiment.deciding(threshold=share), files, job_cache)
            figures[name] = dict(zip(THRESHOLDS, map(_by_model, (comparison, at_share)), strict=True))
        if quick and len(figures) == 2:
            break
    means = {at: [table[at]["mean"] for table in figures.values()] for at in THRESHOLDS}
    summary = {at: {"mean": float(np.mean(own)), "lowest_table": min(own)} for at, own in means.items()}
    return {"real_files": "included" if corpus else "left out"} | summary | {"tables": figures}
