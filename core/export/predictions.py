"""A model's answers, row by row, and the model itself."""

import io
import re
import zipfile
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.canvas import Canvas
from ..data.schema import Schema, all_read, read_rows
from ..data.sources import File
from ..errors import InputError, counted
from ..models.decider import Decider
from ..study.comparison import Comparison, Contender
from ..study.deciding.rows import predicted, side_by_side

CHUNK_ROWS = 20_000
HOLDS_ROWS = "This kind of model holds training rows, so share it as you would the data."


def scored_rows(comparison: Comparison) -> pd.DataFrame:
    """Every model's score and answer for each scored row. The sealed rows are not among them."""
    dataset, scored, classes = comparison.problem.dataset, comparison.problem.split.scored, np.array(comparison.classes)
    columns = {"row": dataset.features.index[scored] + 1, "true class": np.array(dataset.classes)[dataset.y[scored]]}
    for rival in (rival for rival in comparison.rivals if not rival.error):
        for code in [comparison.focus] if comparison.two_class else range(len(classes)):
            columns[f"{rival.title}: P({dataset.classes[code]})"] = rival.fit.result().scores[:, code]
        columns[f"{rival.title}: predicted"] = classes[predicted(comparison, rival)]
    return pd.DataFrame(columns)


def decider(comparison: Comparison, contender: Contender) -> Decider:
    if contender.spec is None or contender.error:
        raise InputError(
            f"{contender.title} has no fitted model. {contender.error or 'Its scores were made elsewhere.'}"
        )
    trained, dataset, judge = contender.fit.result().trained, comparison.problem.dataset, comparison.judge
    features, texts, columns = (
        list(dataset.features.columns),
        list(dataset.columns.texts),
        judge.board_codes(trained.codes),
    )
    positive, threshold = (
        (judge.positive, float(comparison.threshold_of(contender))) if judge.two_class else (None, None)
    )
    costs = None if judge.matrix is None else judge.matrix.tolist()
    classes, schema = list(judge.classes), _schema(comparison).to_json()
    return Decider(trained.estimator, features, texts, classes, columns.tolist(), positive, threshold, costs, schema)


def _schema(comparison: Comparison) -> Schema:
    prepared, dataset = comparison.scene.prepared, comparison.problem.dataset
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


def new_rows(comparison: Comparison, contender: Contender, file: File) -> Answers:
    """A row that cannot be read has no answer, and a `note` that says why."""
    model, new = decider(comparison, contender), read_rows(_schema(comparison), file, "new file")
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

    # The dashboard knows this package as `core`. The file must name it as an installed copy does.
    packed, renamed = zipfile.ZipFile(io.BytesIO(skops.io.dumps(model))), io.BytesIO()
    with zipfile.ZipFile(renamed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in packed.namelist():
            data = packed.read(name)
            archive.writestr(
                name,
                re.sub(rb'(?<="__module__": ")core\.', b"boundarylab.core.", data) if name == "schema.json" else data,
            )
    return renamed.getvalue()
