"""A model's answers, row by row, and the model itself."""

import zipfile
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..analyses.deciding.rows import predicted, side_by_side
from ..comparison.comparison import Comparison
from ..comparison.model_run import ModelRun
from ..data.canvas import Canvas
from ..data.schema import Schema, all_read, read_rows
from ..data.sources import File
from ..errors import InputError, counted
from ..models.decider import Decider

CHUNK_ROWS = 20_000
HOLDS_ROWS = "This kind of model holds training rows, so share it as you would the data."


def scored_rows(comparison: Comparison) -> pd.DataFrame:
    """Every model's score and answer for each scored row. The sealed rows are not among them."""
    dataset, scored, classes = comparison.problem.dataset, comparison.problem.split.scored, np.array(comparison.classes)
    columns = {"row": dataset.features.index[scored] + 1, "true class": np.array(dataset.classes)[dataset.y[scored]]}
    for model in (model for model in comparison.models if not model.error):
        for code in [comparison.positive_index] if comparison.two_class else range(len(classes)):
            columns[f"{model.title}: P({dataset.classes[code]})"] = model.fit.result().scores[:, code]
        columns[f"{model.title}: predicted"] = classes[predicted(comparison, model)]
    return pd.DataFrame(columns)


def decider(comparison: Comparison, model_run: ModelRun) -> Decider:
    if model_run.spec is None or model_run.error:
        raise InputError(
            f"{model_run.title} has no fitted model. {model_run.error or 'Its scores were made elsewhere.'}"
        )
    trained, dataset, scorer = model_run.fit.result().trained, comparison.problem.dataset, comparison.scorer
    features, texts, columns = (
        list(dataset.features.columns),
        list(dataset.columns.texts),
        scorer.board_codes(trained.codes),
    )
    positive, threshold = (
        (scorer.positive, float(comparison.threshold_of(model_run))) if scorer.two_class else (None, None)
    )
    costs = None if scorer.matrix is None else scorer.matrix.tolist()
    classes, schema = list(scorer.classes), _schema(comparison).to_json()
    return Decider(trained.estimator, features, texts, classes, columns.tolist(), positive, threshold, costs, schema)


def _schema(comparison: Comparison) -> Schema:
    prepared, dataset = comparison.plot_data.prepared, comparison.problem.dataset
    table = prepared.table if isinstance(comparison.experiment.source, Canvas) else prepared.own
    return Schema.of(
        table, list(dataset.features.columns), dataset.labels.names if dataset.labels else [dataset.target]
    )


@dataclass(frozen=True, eq=False)
class Answers:
    rows: pd.DataFrame  # one for each of the file's: the answer and probabilities, and then its cells as typed
    answered: int
    warnings: tuple[str, ...]
    notes: tuple[str, ...]


def new_rows(comparison: Comparison, model_run: ModelRun, file: File) -> Answers:
    """A row that cannot be read has no answer, and a `note` that says why."""
    model, new = decider(comparison, model_run), read_rows(_schema(comparison), file, "new file")
    features = new.frame.drop(list(new.problems))
    if features.empty:
        all_read(new, "new file")
    scores = np.vstack([model.scores(features.iloc[i : i + CHUNK_ROWS]) for i in range(0, len(features), CHUNK_ROWS)])
    probabilities = {f"P({label})": own for label, own in zip(model.classes, scores.T, strict=True)}
    ours = pd.DataFrame({"predicted": model.decide(scores)} | probabilities, features.index).reindex(new.frame.index)
    warnings = list(new.warnings)
    if new.problems:
        ours["note"] = pd.Series(new.problems) + "."
        row, problem = next(iter(new.problems.items()))
        warnings.insert(
            0, f"{counted(len(new.problems), 'row')} could not be read and got no answer. Row {row + 1:,}: {problem}."
        )
    return Answers(side_by_side(ours, new.as_typed()), len(features), tuple(warnings), new.notes)


def to_skops(model: Decider) -> bytes:
    import skops.io

    return skops.io.dumps(model, compression=zipfile.ZIP_DEFLATED)
