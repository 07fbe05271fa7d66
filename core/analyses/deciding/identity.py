"""Says which opening of the test a comparison's decision amounts to.

An opening is known by what the rows hold, never by what they are called or by a cache key. So it stays the same when a
column is renamed, when the costs change but the cut-off does not, and from one release to the next.
"""

from collections.abc import Iterator
from dataclasses import astuple, dataclass, replace

import numpy as np
import pandas as pd

from ...comparison.comparison import Comparison
from ...comparison.reference_scores import column_scores
from ...data.dataset import Dataset
from ...data.formulas import parse
from ...errors import InputError
from ...experiment.old_openings import Resolved, old_choice_digest, old_table_digest
from ...experiment.openings import Opening
from ...experiment.uses import digest_of, table_identity
from ...models.spec import ModelSpec
from ...problems.problem import Problem
from ...problems.sizing import most_rows, suited

CELLS_AT_ONCE = 2_000_000


def opening_of(comparison: Comparison) -> Opening:
    """The opening for the model that is decided on, without its `answers`. It waits for a rule to pick a threshold."""
    whole, spec = comparison.prepared.problem, comparison.chosen.spec
    test = whole.split.test
    return Opening(
        table=table_identity(comparison.experiment),
        sheet=_sheet(comparison),
        target=_target(comparison),
        rows=digest_of(_whole_numbers(whole.dataset.features.index[test])),
        model=spec.in_full if spec else "",
        inputs=_inputs(comparison),
        cut_off=_cut_off(comparison),
    )


def openings_on_table(comparison: Comparison) -> list[Opening]:
    """The experiment's openings that were made on the comparison's table."""
    experiment, sheet = comparison.experiment, _sheet(comparison)
    tables = table_identity(experiment), old_table_digest(experiment)
    on_table = [opening for opening in experiment.openings if opening.table in tables]
    return [opening for opening in on_table if not sheet or opening.sheet in ("", sheet)]


def same_scores(first: Opening, second: Opening, dataset: Dataset) -> bool:
    """Whether two openings set the same model against the same test rows, whatever their cut-offs."""
    if (first.target, first.rows, first.inputs) != (second.target, second.rows, second.inputs):
        return False
    try:
        return first.model == second.model or _in_force(first.model, dataset) == _in_force(second.model, dataset)
    except InputError:
        return False


def old_opening_of(comparison: Comparison) -> Opening | None:
    """The opening that format 1 or 2 stored for just this model and threshold, if the experiment has one."""
    experiment, problem = comparison.experiment, comparison.problem
    if not (old := [each for each in experiment.openings if each.version == 1]) or not comparison.models:
        return None
    if problem.dataset.columns.pooled or any(_steps(comparison)):  # those formats had neither pooling nor steps
        return None
    if comparison.scorer.reviews or comparison.scorer.by_row:  # nor any answer but that of one threshold
        return None
    chosen = comparison.chosen
    resolved = Resolved(
        model=chosen.name if chosen.spec is None else _as_once_named(chosen.spec).for_digests(problem.dataset),
        is_column=chosen.is_column,
        pair=tuple(problem.dataset.features) if problem.is_pair else (),
        projection=problem.projection,
        mode=problem.split.mode,
        positive=comparison.positive,
        positive_index=comparison.positive_index,
        threshold=None if experiment.decision.rule else comparison.threshold,
    )
    wanted = old_table_digest(experiment), old_choice_digest(experiment, resolved)
    return next((opening for opening in old if (opening.table, opening.old_choice) == wanted), None)


def _as_once_named(spec: ModelSpec) -> ModelSpec:
    """A model as formats 1 and 2 would have named it, with no word of the settings that they lacked.

    One that is fitted in another way gets a name that they never wrote, since it is not the model that they tested.
    """
    former = spec.classifier.former
    swapped = {name: spec.default(name) if spec[name] == value else value for name, value in former.items()}
    return spec.changed(swapped) if swapped else spec.with_members(_as_once_named)


def upgraded_openings(comparison: Comparison) -> tuple[Opening, ...]:
    """The comparison's old opening, if it has one, in the present form, which outlasts new names and costs."""
    if not comparison.is_decided or (old := old_opening_of(comparison)) is None:
        return ()
    if (choice := comparison.chosen.choice) and choice.error:
        return ()
    return (replace(opening_of(comparison), old_choice=old.old_choice),)


def answers_digest(answers: np.ndarray) -> str:
    """An opening's `answers`, from the class, or the review, that each test row is given."""
    return digest_of(_whole_numbers(answers))


def _in_force(model: str, dataset: Dataset) -> tuple[str, dict[str, object]]:
    spec = ModelSpec.parse(model)
    return spec.name, {parameter.name: spec[parameter.name] for parameter in spec.in_force(dataset)}


def _sheet(comparison: Comparison) -> str:
    sheet = comparison.prepared.as_read.reading.sheet
    return digest_of(sheet) if sheet else ""


def _target(comparison: Comparison) -> str:
    """Classes are numbered as they first appear, since their own order follows their names."""
    whole = comparison.prepared.problem
    y = whole.dataset.y[whole.split.test]
    return digest_of(_whole_numbers(y == comparison.positive_index if comparison.two_class else pd.factorize(y)[0]))


def _cut_off(comparison: Comparison) -> str:
    scorer, decision = comparison.scorer, comparison.experiment.decision
    if not scorer.two_class:
        costs = np.array(scorer.costs)
        review = f", review at {decision.review_cost / costs.max():.12g}" if decision.review_cost else ""
        return "cheapest by " + digest_of(*(f"{cost:.12g}" for cost in (costs / costs.max()).flat)) + review
    if scorer.budgeted:
        cut = f"top {decision.top} rows" if decision.top else f"top share {decision.target:.12g}"
    else:
        cut = f"above {comparison.threshold_of(comparison.chosen):.12g}"
    if own := scorer.own_stakes:
        whole = comparison.prepared.problem
        test = comparison.prepared.table.frame.loc[whole.dataset.features.index[whole.split.test], own.columns]
        prices = (f"{price or 0:.12g}" for price in astuple(scorer.prices))
        return f"{cut}, by stakes {digest_of(_numbers(own.of(test)), *prices)}"
    lower, upper = scorer.pair
    return f"{cut}, review above {lower:.12g}" if scorer.reviews and lower < upper else cut


@dataclass(frozen=True)
class _Digest:
    text: str


def _inputs(comparison: Comparison) -> str:
    problem, prepared, chosen = comparison.problem, comparison.prepared, comparison.chosen
    if chosen.is_column:
        whole, positive = prepared.problem, comparison.positive_index
        scores = column_scores(whole, prepared.table, column=chosen.name, positive=positive, rows=whole.split.test)
        return digest_of(_numbers(scores[:, positive]))
    make = lambda: _Digest(digest_of(*_training_rows(problem)))  # noqa: E731
    rows = comparison.job_cache.value(problem.key.then("training rows"), make).text
    if steps := list(_steps(comparison)):
        rows = digest_of(rows, *steps)
    if chosen.spec is None:
        return digest_of(rows, chosen.title)
    spec, available = suited(problem, chosen.spec), len(problem.split.train)
    return digest_of(rows, str(min(available, most_rows(problem, spec) or available)), "large" if spec.large else "")


def _steps(comparison: Comparison) -> Iterator[str]:
    """The filters, and the steps that the features need, with each column called by its place.

    Steps that agree on the training rows may still differ on the test rows.
    """
    table = comparison.prepared.table
    steps = table.shaping.needed_for(table.sources(comparison.problem.dataset.features))[0]
    places = {name.casefold(): f"column_{at}" for at, name in enumerate(table.unshaped.frame)}
    for at, step in enumerate(steps):
        formula = parse(step.formula)
        yield parse(formula.renamed({name: places.get(name.casefold(), name) for name in formula.names})).words()
        if step.name:
            places[step.name.casefold()] = f"step_{at}"


def _training_rows(problem: Problem) -> Iterator[str]:
    """Digests of all that a fit takes from the problem, piece by piece."""
    dataset, split, columns = problem.dataset, problem.split, problem.dataset.columns
    yield f"seed {problem.seed}, projection {problem.projection or 'none'}"
    yield digest_of(_whole_numbers(pd.factorize(dataset.y[split.train])[0]))
    if dataset.labels is not None:
        yield digest_of(_whole_numbers(dataset.labels.on[split.train]))
    if split.groups is not None:
        yield digest_of(_whole_numbers(pd.factorize(split.groups[split.train])[0]))
    for names in (columns.numbers, columns.categories, columns.texts, columns.many_levels):
        yield digest_of(_whole_numbers(dataset.features.columns.get_indexer(list(names))))
    if columns.pooled:
        yield "rare levels pooled"
    step = max(CELLS_AT_ONCE // dataset.features.shape[1], 1)
    for start in range(0, len(split.train), step):
        rows = problem.rows(split.train[start : start + step])
        yield digest_of(_numbers(rows[list(columns.numbers)].to_numpy(float)))
        for name in (*columns.categories, *columns.texts):
            yield digest_of("\0".join(rows[name].astype("string").fillna("")))


def _whole_numbers(values: np.ndarray | pd.Index) -> bytes:
    return np.asarray(values, dtype="<i8").tobytes()


def _numbers(values: np.ndarray) -> bytes:
    """In single precision, since machines can differ in the last digit of a generated number."""
    with np.errstate(over="ignore"):
        return np.where(np.isnan(values), np.inf, values).astype("<f4").tobytes()
