"""The options of the commands and of the Python functions, and the one way in which they change an experiment.

Both kinds of caller come through here, so they accept and refuse the same things.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from ..data.dataset import TargetSpec
from ..data.sources import Upload
from ..data.splits import GroupingKind, Mode, Splitting
from ..data.steps import Step
from ..errors import InputError, unknown
from ..evaluation.saving import has_costs
from ..evaluation.scorer import Scorer
from ..evaluation.thresholds import Rule
from .money import Money
from .settings import Entry, Experiment, FeatureView, ViewKind

# Writes an option's name as its caller types it: --cost-fn for a command, and `cost_fn` for a function.
Spelling = Callable[[str], str]

WAYS_OF_SCORING = ("holdout", "cv", "train")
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
    "review_above",
    "one_threshold",
)


@dataclass(frozen=True)
class Options:
    """What a caller asked for, under the names of the command's options. None stands for one that was not given."""

    derive: tuple[tuple[str, str], ...] | None = None  # each new column's name and formula
    where: tuple[str, ...] | None = None
    target: str | None = None
    features: tuple[str, ...] | None = None
    keep: tuple[str, ...] | None = None
    labels: tuple[str, ...] | None = None
    scores: tuple[str, ...] | None = None
    turn: tuple[str, ...] | None = None
    cut: float | None = None
    merge: tuple[tuple[str, ...], ...] | None = None
    drop: tuple[str, ...] | None = None
    view: ViewKind | None = None
    axes: tuple[str, ...] | None = None
    evaluate: Mode | None = None
    test_file: Upload | None = None
    validation_share: float | None = None
    test_share: float | None = None
    folds: int | None = None
    repeats: int | None = None
    group: str | None = None
    date: str | None = None
    at_random: bool | None = None
    duplicates_together: bool | None = None
    let_cross: tuple[GroupingKind, ...] | None = None
    checks: bool | None = None
    all_rows: bool | None = None
    seed: int | None = None
    model: tuple[Entry, ...] | None = None  # empty where the only models are the caller's own, which no entry holds
    positive: str | None = None
    threshold: float | None = None
    cost_fp: float | None = None
    cost_fn: float | None = None
    miss_column: str | None = None
    gain: float | None = None
    gain_column: str | None = None
    contact: float | None = None
    review_cost: float | None = None
    review_above: float | None = None
    one_threshold: bool | None = None
    top: int | None = None
    prevalence: float | None = None
    cost_matrix: tuple[tuple[float, ...], ...] | None = None
    rule: Rule | None = None
    level: float | None = None
    confidence: float | None = None
    shared: bool | None = None
    currency: str | None = None
    volume: str | int | None = None


def with_options(base: Experiment, options: Options, spell: Spelling) -> Experiment:
    """The experiment as the options change it. Raises InputError for options that contradict each other."""
    changes = _given(
        task=_task(base.task, options, spell),
        view=_view(base.view, options, spell),
        split=_split(base.split, options, spell),
        models=options.model,
        chosen=0 if options.model is not None or options.scores else None,  # whoever lists models chooses the first
        seed=options.seed,
        sizing="full" if options.all_rows else None,
        money=_money(base.money, options),
    )
    experiment = replace(base, **changes)
    if options.repeats not in (None, 1):
        _refuse_idle_repeats(experiment, spell)
    return _with_decision(experiment, options, spell)


def _refuse_idle_repeats(experiment: Experiment, spell: Spelling) -> None:
    """Raises InputError if repeats were asked for, and there is no cross-validation that could be repeated."""
    repeats = f"{spell('repeats')} repeats a cross-validation"
    if experiment.fits_nothing:
        raise InputError(f"{repeats}, and no model is fitted here. Leave it out, or add a model with {spell('model')}.")
    if experiment.split.mode != "cv":
        others = f"{spell('test_file')} or {spell('validation_share')}"
        raise InputError(
            f"{repeats}, and these models are scored another way. Set {spell('evaluate')} to cv, with no {others}."
        )
    if experiment.split.date:
        raise InputError(f"{repeats} on other folds, and there is only one order of {spell('date')}. Leave one out.")


def refuse_idle(options: Options, scorer: Scorer, spell: Spelling) -> None:
    """Raises InputError for an option that changes nothing on this data, lest it pass for one that was heeded."""
    if scorer.two_class:
        idle = {"cost_matrix": f"with two classes: use {spell('cost_fp')} and {spell('cost_fn')}"}
    else:
        when = f"with three or more classes, unless {spell('positive')} names one against the rest"
        idle = dict.fromkeys(_TWO_CLASS_ONLY, when)
    if scorer.decision.rule is None:
        idle |= dict.fromkeys(("level", "shared"), f"without {spell('rule')}")
    if not scorer.decision.sets_minimum:
        idle["confidence"] = f"unless {spell('rule')} is precision or recall"
    if scorer.budgeted:
        idle.setdefault("shared", "under a budget, which gives each model its own cut-off")
    if scorer.decision.gain_column:
        idle.setdefault("gain", f"beside {spell('gain_column')}")
    if scorer.decision.miss_column:
        idle.setdefault("cost_fn", f"beside {spell('miss_column')}")
    if not scorer.decision.stake_columns:
        idle.setdefault("one_threshold", "unless a column gives each row its own cost or gain")
    if options.currency and not (has_costs(scorer) or options.cost_fp or options.cost_fn):
        costs = f"{spell('cost_fp')} and {spell('cost_fn')}" if scorer.two_class else spell("cost_matrix")
        idle["currency"] = f"without costs: give {costs}"
    for name, when in idle.items():
        if getattr(options, name) is not None:
            raise InputError(f"{spell(name)} has no effect {when}.")


def steps_of(options: Options, spell: Spelling) -> Iterator[Step]:
    """The steps that the options ask for. The filters come last, so that they may use the derived columns."""
    for name, formula in (*(options.derive or ()), *((None, formula) for formula in options.where or ())):
        try:
            yield Step(formula, name)
        except InputError as error:
            option = spell("where") if name is None else f"{spell('derive')} for '{name}'"
            raise InputError(f"{option} cannot be used. {error}") from error


def _given(**values: Any) -> dict[str, Any]:
    """The values that the caller gave."""
    return {name: value for name, value in values.items() if value is not None}


def _task(task: TargetSpec, options: Options, spell: Spelling) -> TargetSpec:
    """What is predicted, and from which columns, as the options change it.

    Columns of scores are judged alone, on every row, unless a model is given to challenge them.
    """
    has_models = options.model is not None
    if options.scores and not has_models and (options.test_file or options.features):
        raise InputError(
            f"Columns of scores alone are judged on every row, so {spell('scores')} takes no {spell('features')} or "
            f"{spell('test_file')}. Add a model with {spell('model')}."
        )
    changes = _given(
        target=options.target,
        features=options.features,
        keep=options.keep,
        labels=options.labels,
        scores=options.scores,
        turned=options.turn,
        cut=options.cut,
        dropped=options.drop,
        groups=options.merge,
    )
    task = replace(task, steps=(*task.steps, *steps_of(options, spell)), **changes)
    scores = {name.strip().casefold() for name in task.scores}
    if stray := [name for name in options.turn or () if name.strip().casefold() not in scores]:
        raise InputError(
            f"{spell('turn')} has no effect on '{stray[0]}', which is not judged as a column of scores. Name it under "
            f"{spell('scores')} too."
        )
    return replace(task, challengers=has_models) if options.scores or (has_models and task.scores) else task


def _view(view: FeatureView, options: Options, spell: Spelling) -> FeatureView:
    """The view as the options change it. Axes by themselves ask for a slice."""
    axes = options.axes
    if axes is not None and len(axes) != 2:
        raise InputError(f"{spell('axes')} takes two columns, not {len(axes)}. Give two, or leave it out.")
    if axes and options.view not in (None, "all", "pair"):
        raise InputError(
            f"{spell('axes')} has no effect with {spell('view')} {options.view}. Leave one out, or use the view 'all' "
            "for a slice."
        )
    kind = options.view or ("all" if axes and view.kind == "map" else None)
    return replace(view, **_given(kind=kind, axes=axes))


def _split(split: Splitting, options: Options, spell: Spelling) -> Splitting:
    """The split as the options change it.

    Switching the checks on for a stored experiment also undoes the settings that stood in for them.
    """
    if options.evaluate not in (None, *WAYS_OF_SCORING):
        raise unknown("way of scoring", options.evaluate, WAYS_OF_SCORING)
    if options.test_file and options.evaluate:
        raise InputError(
            f"{spell('test_file')} and {spell('evaluate')} both say which rows score the models. Give only one."
        )
    if options.date and options.at_random:
        raise InputError(f"{spell('date')} and {spell('at_random')} both say how to split the rows. Give only one.")
    if options.checks and not split.checked:
        split = replace(split, duplicates_together=split.duplicates_together or None, seed_seals=False)
    changes = _given(
        mode="file" if options.test_file else options.evaluate,
        test_file=options.test_file,
        validation=options.validation_share,
        test=options.test_share,
        folds=options.folds,
        repeats=options.repeats,
        group=options.group,
        date=options.date,
        at_random=False if options.date else options.at_random,
        duplicates_together=options.duplicates_together,
        let_cross=options.let_cross,
        checked=options.checks,
    )
    return split.changed(**changes | ({"date": None} if options.at_random else {}))


def _money(money: Money, options: Options) -> Money:
    if options.currency is not None:
        money = money.with_currency(options.currency)
    return money if options.volume is None else money.with_volume(options.volume)


def _with_decision(experiment: Experiment, options: Options, spell: Spelling) -> Experiment:
    """The experiment with the costs, threshold and rule that the options give."""
    changes = _given(
        positive=options.positive,
        false_alarm=options.cost_fp,
        miss=options.cost_fn,
        matrix=options.cost_matrix,
        threshold=options.threshold,
        rule=options.rule,
        level=options.level,
        confidence=options.confidence,
        shared=options.shared,
        miss_column=options.miss_column,
        prevalence=options.prevalence,
        gain=options.gain,
        gain_column=options.gain_column,
        top=options.top,
        review_cost=options.review_cost,
        review_above=options.review_above,
        one_threshold=options.one_threshold,
    )
    if options.positive is not None:
        changes["against_rest"] = True
    if options.top is not None:
        if options.rule not in (None, "budget") or options.level is not None:
            raise InputError(
                f"{spell('top')} is a budget of its own, so it takes no other {spell('rule')}, and no {spell('level')}."
            )
        changes["rule"] = "budget"
    elif options.level is not None:
        changes["top"] = None
    if options.contact is not None:
        if options.cost_fp is not None:
            raise InputError(f"{spell('contact')} takes the place of {spell('cost_fp')}. Give one of them.")
        if not (options.gain or options.gain_column or experiment.decision.earns):
            gains = " or ".join(dict.fromkeys([spell("gain"), spell("gain_column")]))
            raise InputError(f"{spell('contact')} needs {gains}, to say what a success is worth.")
        changes |= {"false_alarm": options.contact, "contact": True, "miss": options.cost_fn or 0.0}
    return experiment.deciding(**changes)
