"""From the shared options to an experiment, and its comparison."""

import argparse
from dataclasses import replace
from typing import Any

from ..comparison.comparison import Comparison
from ..comparison.running import run
from ..data.dataset import TargetSpec
from ..data.sources import File, Files, Upload, named_source
from ..data.splits import Splitting
from ..data.table import Reading
from ..errors import InputError
from ..evaluation.scorer import Scorer
from ..experiment import stored
from ..experiment.edits import with_split
from ..experiment.settings import Experiment, FeatureView, lineup
from ..experiment.uses import after_use
from ..models.spec import ModelSpec
from ..runtime.jobs import JobCache
from .reading import reading_of

_TWO_CLASS_ONLY = (
    "threshold",
    "cost_fp",
    "cost_fn",
    "miss_column",
    "prevalence",
    "rule",
    "gain",
    "gain_column",
    "top",
    "contact",
)


def experiment_of(arguments: argparse.Namespace) -> tuple[Experiment, dict[str, File]]:
    a, files = arguments, dict[str, File]()

    def upload(path: str) -> Upload:
        file = File.open(path)
        files[file.digest] = file
        return Upload(file.name, file.digest, reading_of(a))

    if [a.file, a.dataset, a.experiment].count(None) != 2:
        raise InputError("Give one source of data: a FILE, --dataset NAME or --experiment FILE.")
    if a.experiment is None:
        base = Experiment(upload(a.file) if a.file is not None else named_source(a.dataset))
    else:
        earlier, saved = stored.from_file(File.open(a.experiment).data)
        files |= saved
        base = earlier
    if a.checks and not base.split.checked:
        base = with_split(base, duplicates_together=base.split.duplicates_together or None)
    if a.test_file:
        if a.evaluate:
            raise InputError("--test-file and --evaluate both say which rows score the models. Give only one.")
        base = base.tested_on(replace(upload(a.test_file), reading=Reading(skip_unreadable=a.skip_unreadable)))
    changes = _given(
        task=_task(a, base.task),
        view=_view(a, base.view),
        split=_split(a, base.split),
        models=a.model and lineup([ModelSpec.parse(spec) for spec in a.model]),
        seed=a.seed,
        sizing="full" if a.all_rows else None,
    )
    experiment = _with_decision(a, replace(base, **changes))
    return experiment if a.experiment is None else after_use(earlier, experiment), files


def _given(**values: Any) -> dict[str, Any]:
    """Those that the user gave."""
    return {name: value for name, value in values.items() if value is not None}


def _task(a: argparse.Namespace, task: TargetSpec) -> TargetSpec:
    if a.scores and not a.model and (a.test_file or a.features):
        raise InputError("--scores alone judges every row, so it takes no --features or --test-file. Add a --model.")
    changes = _given(
        target=a.target,
        features=a.features,
        keep=a.keep,
        pool_levels=a.pool_levels,
        labels=a.labels,
        scores=a.scores,
        cut=a.cut,
        dropped=a.drop,
        groups=a.merge and tuple(a.merge),
    )
    task = replace(task, **changes)
    return replace(task, challengers=bool(a.model)) if a.scores or (a.model and task.scores) else task


def _view(a: argparse.Namespace, view: FeatureView) -> FeatureView:
    """Axes by themselves ask for a slice."""
    if a.axes is not None and len(a.axes) != 2:
        raise InputError(f"--axes takes two columns, as in --axes height,weight, and {len(a.axes)} were given.")
    if a.axes and a.view not in (None, "all", "pair"):
        raise InputError(f"--axes has no effect with --view {a.view}. Leave one out, or use --view all for a slice.")
    kind = a.view or ("all" if a.axes and view.kind == "map" else None)
    return replace(view, **_given(kind=kind, axes=a.axes))


def _split(a: argparse.Namespace, split: Splitting) -> Splitting:
    changes = _given(
        mode=a.evaluate,
        validation=a.validation_share,
        test=a.test_share,
        folds=a.folds,
        group=a.group,
        date=a.date,
        duplicates_together=a.duplicates_together,
        checked=a.checks,
    )
    return replace(split, **changes)


def _with_decision(a: argparse.Namespace, experiment: Experiment) -> Experiment:
    changes = _given(
        positive=a.positive,
        false_alarm=a.cost_fp,
        miss=a.cost_fn,
        matrix=a.cost_matrix,
        threshold=a.threshold,
        rule=a.rule,
        level=a.level,
        shared=a.shared,
        miss_column=a.miss_column,
        prevalence=a.prevalence,
        gain=a.gain,
        gain_column=a.gain_column,
        top=a.top,
    )
    if a.positive is not None:
        changes["against_rest"] = True
    if a.top is not None:
        if a.rule not in (None, "budget") or a.level is not None:
            raise InputError("--top is a budget of its own, so it takes no other --rule, and no --level.")
        changes["rule"] = "budget"
    elif a.level is not None:
        changes["top"] = None
    if a.contact is not None:
        if a.cost_fp is not None:
            raise InputError("--contact takes the place of --cost-fp. Give one of them.")
        if not (a.gain or a.gain_column or experiment.decision.earns):
            raise InputError("--contact needs --gain or --gain-column, to say what a success is worth.")
        changes |= {"false_alarm": a.contact, "contact": True, "miss": a.cost_fn or 0.0}
    return experiment.deciding(**changes)


def start_models(
    arguments: argparse.Namespace, experiment: Experiment, files: Files, job_cache: JobCache
) -> Comparison:
    """Raises InputError if there are none, or if an option has no effect on them."""
    comparison = run(experiment, files, job_cache)
    refuse_idle(arguments, comparison.scorer)
    if not comparison.models:
        raise InputError("This experiment has no models. Give at least one with --model.")
    return comparison


def refuse_idle(arguments: argparse.Namespace, scorer: Scorer) -> None:
    """An option that would change nothing must not pass for one that was heeded."""
    if scorer.two_class:
        idle = {"cost_matrix": "with two classes: use --cost-fp and --cost-fn"}
    else:
        idle = dict.fromkeys(
            _TWO_CLASS_ONLY, "with three or more classes, unless --positive names one against the rest"
        )
    if scorer.decision.rule is None:
        idle |= dict.fromkeys(("level", "shared"), "without --rule")
    if scorer.budgeted:
        idle.setdefault("shared", "under a budget, which gives each model its own cut-off")
    if scorer.decision.gain_column:
        idle.setdefault("gain", "beside --gain-column")
    if scorer.decision.miss_column:
        idle.setdefault("cost_fn", "beside --miss-column")
    for name, when in idle.items():
        if getattr(arguments, name) is not None:
            raise InputError(f"--{name.replace('_', '-')} has no effect {when}.")
