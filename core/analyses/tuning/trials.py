"""One setting of a search, and its score."""

from dataclasses import dataclass

import numpy as np

from ...models.spec import ModelSpec


@dataclass(frozen=True)
class Score:
    """A metric over the folds of a cross-validation."""

    mean: float
    spread: float  # the standard deviation over the folds
    error: float  # the standard error of the mean

    @classmethod
    def of(cls, folds: np.ndarray) -> "Score | None":
        """Sums up the folds' scores. A fold that holds no row of a rare class has no score, and does not count."""
        known = folds[np.isfinite(folds)]
        if not len(known):
            return None
        spread = float(known.std(ddof=1)) if len(known) > 1 else 0.0
        return cls(float(known.mean()), spread, spread / len(known) ** 0.5)


@dataclass(frozen=True)
class Candidate:
    """One model with one choice of settings, which a search is to try."""

    slot: int
    spec: ModelSpec
    varied: tuple[str, ...]  # the parameters in which it differs from its fellows
    share: float = 1.0  # of the training rows
    turn: int = 0  # lower turns are tried first

    def outdated_by(self, spec: ModelSpec) -> list[str]:
        """The settings that the search held fixed, and that the model no longer has."""
        return [name for name, value in self.spec.settings if name not in self.varied and spec[name] != value]


@dataclass(frozen=True)
class Trial:
    """A candidate that has been tried, with its scores or the error that stopped it."""

    candidate: Candidate
    score: Score | None = None
    training: Score | None = None
    rows: int = 0
    error: str | None = None
    unconverged: bool = False  # in some fold, its fit did not converge

    @property
    def parameters(self) -> dict[str, object]:
        """The values of the settings that the search varied."""
        return {name: self.candidate.spec[name] for name in self.candidate.varied}
