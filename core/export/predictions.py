"""A model's answers, row by row, and the model itself."""

from dataclasses import asdict, dataclass, replace

import pandas as pd

from ..analyses.explaining.listing import answer_columns, with_cells
from ..comparison.comparison import Comparison
from ..comparison.model_run import ModelRun
from ..comparison.paired_tests import answers_of
from ..data.schema import Schema
from ..errors import InputError
from ..evaluation.scorer import Scorer
from ..fitting.fit import Fit
from ..models.budget import clear_of_ties
from ..models.decider import Decider
from .schemas import whole_schema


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
        """Joins a fit to these settings, giving a model that answers new rows."""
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
            review_cost=scorer.decision.review_cost and float(scorer.decision.review_cost),
            review_above=float(scorer.pair[0]) if scorer.two_class and scorer.reviews else None,
            stakes=asdict(own) if (own := scorer.own_stakes) else None,
        )


def decider_spec(comparison: Comparison, model_run: ModelRun) -> DeciderSpec:
    """What a model needs beside its fit to answer new rows. Raises InputError if it was not fitted here."""
    if model_run.spec is None or model_run.error:
        raise InputError(
            f"{model_run.title} has no fitted model. {model_run.error or 'Its scores were made elsewhere.'}"
        )
    dataset = comparison.problem.dataset
    features, texts = list(dataset.features.columns), list(dataset.columns.texts)
    scorer = replace(comparison.scorer, misses=None, gains=None, tie_breakers=None)
    return DeciderSpec(
        scorer=scorer,
        features=features,
        texts=texts,
        threshold=cut_off(comparison, model_run),
        schema=whole_schema(comparison, model_run.spec),
        budgeted=comparison.scorer.budgeted,
        seed=comparison.problem.seed,
    )


def cut_off(comparison: Comparison, model_run: ModelRun) -> float | None:
    """The score above which the saved model flags a row, whatever its batch. None with three or more classes."""
    if not comparison.two_class:
        return None
    threshold = float(comparison.threshold_of(model_run))
    if not comparison.scorer.budgeted:
        return threshold
    board = answers_of(comparison, model_run)
    score, scorer = board.scores[:, 0], comparison.scorer
    if scorer.by_row:
        score = scorer.prices.at_average_stake(score, scorer.stakes(comparison.problem.split.scored), scorer.mean_stake)
    return clear_of_ties(threshold, score, board.predicted == 1)
