"""What triage has found so far."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from ...comparison.comparison import Comparison
from ...comparison.recommendation import Recommendation
from ...evaluation.intervals import Estimate
from ...evaluation.reliability import Trust, trust_in
from ...experiment.settings import Experiment, FeatureView, lineup
from ...problems.findings import Finding
from .case import Case
from .shortlist import Suggestion


@dataclass(frozen=True, eq=False)
class Tried:
    """A model from the short list that has been cross-validated, with its scores and metrics."""

    suggestion: Suggestion
    scores: np.ndarray  # out of fold, for the split's held-out rows
    estimates: dict[str, Estimate]
    trust: Trust  # in its probability of the positive class, or else of the likeliest

    @classmethod
    def of(cls, case: Case, suggestion: Suggestion, scores: np.ndarray) -> "Tried":
        """Measures a model's out-of-fold scores."""
        rows, scorer = case.problem.split.held_out, case.scorer
        estimates = scorer.measure(case.problem.dataset.y[rows], rows, scores).estimates
        # Pooling folds with different class shares would give a model that ranks nothing some other value.
        flat = not any(
            np.ptp(scores[np.searchsorted(rows, held)], axis=0).any() for _, held in case.problem.split.folds
        )
        estimates = estimates | {"roc_auc": Estimate(0.5) if flat else case.auc(rows, scores)}
        y, independent = case.problem.dataset.y[rows][case.separate[rows]], scores[case.separate[rows]]
        if scorer.two_class:
            trust = trust_in(y == scorer.positive_index, independent[:, scorer.positive_index])
        else:
            trust = trust_in(y == independent.argmax(axis=1), independent.max(axis=1))
        return cls(suggestion, scores, estimates=estimates, trust=trust)

    @property
    def auc(self) -> float:
        """Its AUC, or 0 if that is undefined."""
        return self.estimates["roc_auc"].value or 0.0

    @property
    def brier(self) -> float:
        """Its Brier score, or 0 if that is undefined."""
        return self.estimates["brier"].value or 0.0


@dataclass(frozen=True)
class Signal:
    """Whether the best model does better than it would on shuffled labels."""

    status: Literal["found", "none", "too_few_rows", "unknown"]
    p_value: float
    shuffles: int


@dataclass(frozen=True, eq=False)
class Verdict:
    """All that triage has found out about a table, up to some point in its work."""

    case: Case
    doing: str = "Checking the columns"  # empty once it is finished
    progress: float = 0.0
    findings: tuple[Finding, ...] = ()
    shortlist: tuple[Suggestion, ...] = ()
    tried: tuple[Tried, ...] = ()
    failed: tuple[tuple[Suggestion, str], ...] = ()
    signal: Signal | None = None
    recommended: Tried | None = None
    recommendation: Recommendation | None = None  # why that model, and which others cannot be ruled out yet
    calibrated: bool = False  # the recommended model had to be
    threshold: float | None = None
    board: Comparison | None = None  # with the recommended model alone, where a rule picked its threshold there
    other_way: float | None = None  # the AUC with the leaks put back, or with kept ones taken out
    importances: pd.DataFrame | None = None  # a row for each fold
    pair: tuple[str, str] | None = None
    cuts: tuple[str, ...] = ()  # what was left undone, and why

    @property
    def leaks(self) -> tuple[str, ...]:
        """The columns that are suspected of giving the answer away, whether or not the user has kept them.

        A column that is made from the target is no suspect, since it can never be a feature.
        """
        barred = self.case.table.shaping.uses_target(self.case.problem.dataset.targets)
        names = (name for each in self.case.findings if each.code == "leak" for name in each.columns)
        return tuple(name for name in names if name not in barred)

    @property
    def left_out(self) -> tuple[str, ...]:
        """The suspected leaks that are not among the features."""
        return tuple(name for name in self.leaks if name not in self.case.problem.dataset.features)

    @property
    def best(self) -> Tried | None:
        """The model with the highest AUC so far. The baseline does not count."""
        return max((t for t in self.tried if t.suggestion is not self.shortlist[0]), key=lambda t: t.auc, default=None)

    def on_board(self, experiment: Experiment) -> Experiment:
        """The experiment with the short list on the board, the recommended model first."""
        specs = [suggestion.spec for suggestion in self.shortlist]
        if self.recommended:
            chosen = self.recommended.suggestion.spec
            specs = [chosen, *(spec for spec in specs if spec != chosen.changed({"calibration": spec["calibration"]}))]
        models = lineup(specs) or experiment.models
        return replace(experiment, models=models, chosen=0, view=FeatureView(axes=self.pair))
