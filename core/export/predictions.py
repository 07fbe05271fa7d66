"""A model's answers, row by row, and the model itself."""

import zipfile
from dataclasses import dataclass, replace

import pandas as pd

from ..analyses.explaining.listing import answer_columns, with_cells
from ..comparison.comparison import Comparison
from ..comparison.model_run import ModelRun
from ..data.canvas import Canvas
from ..data.schema import Schema
from ..errors import InputError
from ..evaluation.scorer import Scorer
from ..fitting.fit import Fit
from ..models.decider import Decider

HOLDS_ROWS = "This kind of model holds training rows, so share it as you would the data."


def scored_rows(comparison: Comparison) -> pd.DataFrame:
    """Every model's score and answer for each scored row, beside its ids. The sealed rows are not among them."""
    positions = comparison.problem.dataset.features.index[comparison.problem.split.scored]
    return with_cells(comparison, positions, answer_columns(comparison), only_ids=True).reset_index(drop=True)


@dataclass(frozen=True, eq=False)
class DeciderSpec:
    """All of a `Decider` but its fitted model, which the server never opens."""

    scorer: Scorer
    features: list[str]
    texts: list[str]
    threshold: float | None
    schema: Schema
    budgeted: bool
    seed: int

    def decider(self, fit: Fit) -> Decider:
        trained, scorer = fit.trained, self.scorer
        return Decider(
            pipeline=trained.estimator,
            features=self.features,
            texts=self.texts,
            classes=list(scorer.classes),
            columns=scorer.board_codes(trained.codes).tolist(),
            positive=scorer.positive if scorer.two_class else None,
            threshold=self.threshold,
            costs=None if scorer.matrix is None else scorer.matrix.tolist(),
            schema=self.schema.to_json(),
            share=scorer.decision.target if self.budgeted and scorer.decision.top is None else None,
            top=scorer.decision.top if self.budgeted else None,
            seed=self.seed,
        )


def decider_spec(comparison: Comparison, model_run: ModelRun) -> DeciderSpec:
    if model_run.spec is None or model_run.error:
        raise InputError(
            f"{model_run.title} has no fitted model. {model_run.error or 'Its scores were made elsewhere.'}"
        )
    dataset, threshold = comparison.problem.dataset, comparison.threshold_of(model_run)
    features, texts = list(dataset.features.columns), list(dataset.columns.texts)
    scorer = replace(comparison.scorer, misses=None, gains=None, lots=None)
    return DeciderSpec(
        scorer=scorer,
        features=features,
        texts=texts,
        threshold=float(threshold) if scorer.two_class else None,
        schema=_schema(comparison),
        budgeted=comparison.scorer.budgeted,
        seed=comparison.problem.seed,
    )


def decider(comparison: Comparison, model_run: ModelRun) -> Decider:
    return decider_spec(comparison, model_run).decider(model_run.fit.result())


def _schema(comparison: Comparison) -> Schema:
    prepared, dataset = comparison.plot_data.prepared, comparison.problem.dataset
    table = prepared.table if isinstance(comparison.experiment.source, Canvas) else prepared.own
    return Schema.of(
        table, list(dataset.features.columns), dataset.labels.names if dataset.labels else [dataset.target]
    )


def to_skops(model: Decider) -> bytes:
    import skops.io

    return skops.io.dumps(model, compression=zipfile.ZIP_DEFLATED)
