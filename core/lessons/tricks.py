"""Two classic mistakes, made on purpose. No experiment, link or command can ask for them."""

from dataclasses import replace

import numpy as np

from ..data.dataset import Task
from ..data.sources import Upload
from ..study.comparison import Comparison, prepared, run
from ..study.experiment import Experiment
from ..study.fitting import fit_model
from ..study.lab import Lab
from ..study.problem import Files
from ..study.training import planned
from .lesson import Trick


def run_with(trick: Trick | None, experiment: Experiment, files: Files, lab: Lab) -> Comparison:
    if trick is None:
        return run(experiment, files, lab)
    wrong = _oversampled_first if trick == "oversample before the split" else _calibrated_on_training_rows
    return replace(wrong(experiment, files, lab), experiment=experiment)


def _oversampled_first(experiment: Experiment, files: Files, lab: Lab) -> Comparison:
    """Copies of one row then fall on both sides of the split."""
    from imblearn.over_sampling import RandomOverSampler

    honest = prepared(experiment, files, lab)
    problem, dataset = honest.scene.prepared.problem, honest.scene.prepared.problem.dataset
    rows = RandomOverSampler(random_state=problem.seed).fit_resample(np.arange(len(dataset.y))[:, None], dataset.y)[0][
        :, 0
    ]
    frame = problem.rows(rows).assign(**{dataset.target: np.array(dataset.classes)[dataset.y[rows]]})
    source = Upload(experiment.source.title, problem.key.then("oversampled").digest)
    task = Task(dataset.target, tuple(dataset.features.columns))
    copied = replace(
        experiment.deciding(positive=honest.positive),
        source=source,
        task=task,
        split=replace(experiment.split, checked=False),
    )
    return run(copied, {source.digest: frame.reset_index(drop=True)}, lab)


def _calibrated_on_training_rows(experiment: Experiment, files: Files, lab: Lab) -> Comparison:
    """The map from scores to probabilities is fitted on the very rows that the model has learnt."""
    comparison = run(experiment, files, lab)
    problem, contenders = comparison.problem, []
    for contender in comparison.contenders:
        if contender.spec and contender.spec["calibration"] != "none":
            plan = planned(problem, contender.spec, problem.split.train, [], None)
            same = np.arange(len(problem.split.train))
            model = plan.model.set_params(cv=[(same, same)])
            contender = replace(
                contender, fit=lab.job(contender.fit.key.then("on training rows"), fit_model, problem, model)
            )
        contenders.append(contender)
    return replace(comparison, contenders=tuple(contenders))
