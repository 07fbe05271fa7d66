"""A model's answers, row by row, and the model itself."""

import io
import re
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd

from ..data.reading import read
from ..data.sources import File, Upload
from ..data.table import Reading
from ..data.testfile import aligned
from ..errors import InputError
from ..models.decider import Decider
from ..study.comparison import Comparison, Contender
from ..study.deciding.rows import predicted, side_by_side

CHUNK_ROWS = 20_000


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
    return Decider(
        trained.estimator, features, texts, list(judge.classes), columns.tolist(), positive, threshold, costs
    )


def new_rows(comparison: Comparison, contender: Contender, file: File) -> pd.DataFrame:
    """A file of rows with no class, with the model's answer and probabilities in front of its own columns."""
    model, source = decider(comparison, contender), comparison.experiment.source
    reading = (
        replace(source.reading, header_row=None, sheet=None, kinds=()) if isinstance(source, Upload) else Reading()
    )
    table = read(file.data, file.name, reading)
    prepared, dataset = comparison.scene.prepared, comparison.problem.dataset
    known, targets = (
        (prepared.unpainted or prepared).table,
        dataset.labels.names if dataset.labels else [dataset.target],
    )
    unlabelled = tuple(column for column in known.columns if column.name not in targets)
    if len(table.columns) == len(unlabelled) and not (table.header and known.header):
        known = replace(known, columns=unlabelled)  # so that columns with no names are matched by their places
    features = aligned(known, table, model.features, "new file")
    scores = np.vstack(
        [model.predict_proba(features.iloc[i : i + CHUNK_ROWS]) for i in range(0, len(features), CHUNK_ROWS)]
    )
    ours = {"predicted": model.decide(scores)} | {
        f"P({label})": own for label, own in zip(model.classes, scores.T, strict=True)
    }
    # Written back as the file spells them, so that an id such as 007 survives.
    spelt = table.frame.assign(**{name: table.labels(name) for name in table.spellings})
    return side_by_side(pd.DataFrame(ours), spelt)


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
