"""Writes the methods of a paper from an experiment. It claims only what the experiment records."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ...analyses.deciding.sealed import Seal
from ...comparison.comparison import Comparison
from ...data.reading.notes import without_advice, without_cells
from ...data.sources import Upload
from ...errors import counted, listing
from ...problems.sizing import suited
from ...wording import joined
from ..libraries import versions
from .methods_decision import decision, measures
from .methods_models import models

MOST_NAMED = 30
_PRODUCTS = {"boundarylab": "Boundary Lab", "python": "Python"}


def methods(comparison: Comparison, seal: Seal | None, tuning: str, odds: Sequence[str]) -> list[tuple[str, str]]:
    """The paragraphs, each with its heading.

    `tuning` says how a search chose the settings, where the caller knows. `odds` says how any odds ratios were found.
    """
    parts: dict[str, Iterable[str]] = {
        "Data": (*_rows(comparison), *_columns(comparison), *_gaps(comparison)),
        "Validation": (*_split(comparison), *_test(comparison, seal)),
        "Models": models(comparison, tuning),
        "Decision rule": decision(comparison),
        "Statistics": (*measures(comparison), *odds, _software(comparison)),
    }
    return [(title, " ".join(filter(None, sentences))) for title, sentences in parts.items()]


def _quoted(names: Iterable[str]) -> str:
    quoted = [f"'{name}'" for name in names]
    return joined(quoted) if len(quoted) <= MOST_NAMED else listing(quoted, MOST_NAMED)


def _we(sentence: str) -> str:
    """A sentence of the app's that has no subject, such as "Left out 3 rows", as the authors would write it."""
    return f"We {sentence[0].lower()}{sentence[1:]}"


def _rows(comparison: Comparison) -> Iterator[str]:
    """The sentences on the table, its steps and its outcome."""
    experiment, prepared = comparison.experiment, comparison.prepared
    table, dataset, task = prepared.table, prepared.problem.dataset, experiment.task
    read = (prepared.unpainted or prepared).as_read.unshaped.frame
    kind = "table" if isinstance(experiment.source, Upload) else "example data set"
    yield f"The {kind} '{experiment.source.title}' held {counted(len(read), 'row')} and {read.shape[1]:,} columns."
    if test_file := experiment.split.test_file:
        yield f"A second table, '{test_file.title}', held {counted(len(table.frame) - len(read), 'row')}."
    if experiment.painting:
        yield "Rows were added or erased by hand."
    if steps := table.shaping.words():
        yield "These steps were applied, in order. " + " ".join(f"({at}) {step}" for at, step in enumerate(steps, 1))
    if task.dropped:
        yield f"We dropped the rows in which '{dataset.target}' was {_quoted(task.dropped)}."
    yield from (_we(note) for note in (*dataset.notes, *dataset.warnings) if note.startswith("Left out "))
    yield from (f"We merged the classes {_quoted(group)}." for group in task.groups)
    outcome = f"The outcome was '{dataset.target}'" + ("" if task.cut is None else f", cut at {task.cut:.12g}")
    if dataset.labels:
        outcome = f"The outcomes were {_quoted(dataset.targets)}. These results are for '{dataset.target}'"
    unsealed = prepared.problem.split.unsealed
    counts, among = np.bincount(dataset.y[unsealed]), f"Of the {counted(len(unsealed), 'row')}"
    if len(unsealed) + comparison.test_rows < len(dataset.y):
        among += " that fitted or scored the models"
    elif comparison.test_rows:
        among += " outside the test set"
    if len(dataset.y) != len(read):
        yield f"The study thus had {counted(len(dataset.y), 'row')}."
    if comparison.two_class:
        count = int((dataset.y[unsealed] == comparison.positive_index).sum())
        rest = " against all the other classes" if dataset.classes[2:] else ""
        yield f"{outcome}, with '{comparison.positive}' as the positive class{rest}."
        yield f"{among}, {count:,} ({count / len(unsealed):.1%}) were positive."
    else:
        yield f"{outcome}, which has {len(dataset.classes)} classes."
        yield f"{among}, the smallest class had {counts.min():,} and the largest {counts.max():,}."


def _columns(comparison: Comparison) -> Iterator[str]:
    """The sentences on which columns were predictors, and which were left out."""
    dataset, table, split = comparison.problem.dataset, comparison.prepared.table, comparison.problem.split
    if dataset.only_scores:
        return
    kinds = {"numbers": dataset.columns.numbers, "categories": dataset.columns.categories}
    kinds["free text"] = dataset.columns.texts
    named = "; ".join(f"{_quoted(names)} as {kind}" for kind, names in kinds.items() if names)
    count = dataset.features.shape[1]
    yield f"There {'was 1 predictor' if count == 1 else f'were {count:,} predictors'}: {named}."
    told = {*table.sources(dataset.features), *dataset.targets, *dataset.score_columns, split.date}
    for finding in comparison.findings:
        if finding.heeded and finding.code in ("leak", "predictions"):
            why = "giving the outcome away" if finding.code == "leak" else "another model's predictions"
            yield f"We excluded {_quoted(finding.columns)}, which an automatic check identified as {why}."
            told |= set(finding.columns)
    if others := [column.name for column in table.as_in_file.columns if column.name not in told]:
        yield f"We did not use {_quoted(others)} as {'predictors' if others[1:] else 'a predictor'}."
    if projection := comparison.problem.projection:
        yield f"The models saw only a flat {projection.upper()} projection of these, fitted on their training rows."


def _gaps(comparison: Comparison) -> Iterator[str]:
    """The sentences on missing values, and on what the models did with them."""
    whole, dataset = comparison.prepared.problem, comparison.problem.dataset
    if dataset.only_scores:
        return
    rows = whole.rows(whole.split.unsealed)[list(dataset.features)]
    gaps, texts = rows.isna(), list(dataset.columns.texts)
    gaps[texts] = rows[texts] == ""
    among = " outside the test set" if len(whole.split.test) else ""
    if not (counts := gaps.sum()[gaps.any()].sort_values(ascending=False, kind="stable")).size:
        yield f"No predictor had a missing value{among}."
        return
    each = listing((f"{count:,} in '{name}'" for name, count in counts.items()), 8)
    lacking = gaps.any(axis=1).sum()
    yield f"Of the {counted(len(rows), 'row')}{among}, {lacking:,} lacked a value ({each}). We kept those rows."
    numbers, categories = (
        set(counts.index) & set(kind) for kind in (dataset.columns.numbers, dataset.columns.categories)
    )
    imputed = ["a missing number took the median of the rows that fitted the model"] * bool(numbers)
    imputed += ["a missing category was a level of its own"] * bool(categories)
    specs = {m.title: suited(comparison.problem, m.spec) for m in comparison.fitted if m.spec}
    keeping = [
        title
        for title, spec in specs.items()
        if not comparison.problem.projection
        and any(
            each.classifier.inputs == "levels" and each["rebalance"] != "smote" and each["polynomial"] == 1
            for each in spec.members or (spec,)
        )
    ]
    if imputed and (others := [title for title in specs if title not in keeping]):
        yield f"For {joined(others)}, {joined(imputed)}."
    if imputed and keeping:
        yield f"The trees of {joined(keeping)} took missing values as they were."


def _split(comparison: Comparison) -> Iterator[str]:
    """The sentences on how the rows were divided, and on any sample."""
    split, whole = comparison.problem.split, comparison.prepared.problem.split
    train, scored, test = len(whole.train), len(whole.scored), len(whole.test)
    at_random = "at random" + ", stratified by class" * whole.stratified
    how = f"in order of '{whole.date}'" if whole.in_time and whole.date else at_random
    folds = f"{len(split.folds)}-fold cross-validation"
    match split.mode:
        case "given":
            yield f"No model was fitted here, and all {scored:,} rows were scored."
        case "train":
            yield f"The models were fitted and scored on the same {train:,} rows, so their performance is optimistic."
        case "file":
            yield f"We fitted on {train:,} rows of the first table, and scored on {scored:,} of the second."
        case "holdout":
            sizes = [
                f"{train:,} for training",
                f"{scored:,} for validation",
                *[f"{test:,} for a sealed test"] * bool(test),
            ]
            yield f"We divided the rows {how}: {joined(sizes)}. The models were compared on the validation rows."
        case "cv":
            if test:
                yield f"We set {test:,} rows aside for a sealed test, chosen {how}."
            rows = f"{'the other' if test else 'all'} {train:,} rows"
            yield f"The models were compared by {folds} on {rows}, with the folds formed {how}."
            if whole.in_time:
                yield f"Each fold was predicted from earlier rows alone, so {scored:,} of the rows were scored."
            yield "Each measure was computed once from the pooled out-of-fold predictions" + (
                "." if split.repeats == 1 else " of each repeat."
            )
            if split.repeats > 1:
                yield (
                    f"The cross-validation was repeated {split.repeats} times with different folds. Estimates and the "
                    "ends of their intervals are means over the repeats, so the repeats do not narrow an interval."
                )
    if split.kept_together and split.mode in ("holdout", "cv"):
        yield f"In every division, we kept {joined(split.kept_together)} on the same side."
    if drawn := split.drawn_from:
        sampled = f"{len(split.train):,} of the {drawn.train:,} training rows"
        if drawn.sampled < drawn.scored and split.mode not in ("cv", "train"):
            sampled += f", and {drawn.sampled:,} of the {drawn.scored:,} {split.scored_name} rows"
        yield f"To save time, the models used a stratified random sample of {sampled}."


def _test(comparison: Comparison, seal: Seal | None) -> Iterator[str]:
    """The sentences on the sealed test: whether it was opened, and whether its result is independent."""
    if seal is None:
        return
    model = comparison.chosen.title
    if seal.current:
        fit = ", as fitted on the training rows," if comparison.chosen.estimator_spec else ""
        yield f"{model}{fit} was then scored on the {seal.rows:,} test rows."
    else:
        yield f"{model} has not been tested with this decision rule, and no result here comes from the test rows."
    if seal.clean and seal.current:
        yield "The experiment records no other use of them."
    if seal.used:
        yield f"Of the test rows, {seal.used:,} had fitted or scored models under an earlier split."
    if earlier := seal.openings - seal.current:
        yield f"The test was also opened for {counted(earlier, 'other choice')} of model, threshold or split."
    if not seal.clean:
        yield "Its result is therefore not independent of the choices that were made."


def _software(comparison: Comparison) -> str:
    packages = [name for model in comparison.models if model.spec for name in model.spec.packages]
    named = [f"{_PRODUCTS.get(name, name)} {version}" for name, version in versions(packages).items()]
    return f"We used {named[0]}, with {joined(named[1:])}. The random seed was {comparison.experiment.seed}."


def to_check(comparison: Comparison) -> list[str]:
    """What the authors should look into before they submit: doubts about the data, and how the file was read."""
    table = comparison.prepared.table
    doubts = [each.message for each in comparison.findings if not each.heeded and not each.settled]
    doubts += [each for each in comparison.problem.dataset.warnings if not each.startswith("Left out ")]
    failed = [f"{model.title} failed, and is left out. {model.error}" for model in comparison.models if model.error]
    reading = [
        f"In reading the file: {without_cells(without_advice(note), table.frame.columns)}" for note in table.notes
    ]
    return [*doubts, *failed, *reading]
