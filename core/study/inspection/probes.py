"""The point that a view explains."""

import numpy as np

from ..comparison import Comparison
from ..fitting import Fit
from .exhibit import Marks
from .subject import Probe

__all__ = ["Probe", "marked", "place_of", "row_options", "telling_row"]

MOST_OPTIONS = 300


def telling_row(comparison: Comparison, fit: Fit) -> int:
    """A drawn row that the model is unsure of: the best one to explain first."""
    scored, drawn = comparison.problem.split.scored, comparison.scene.drawn_scored
    ranked = np.sort(fit.scores[np.searchsorted(scored, drawn)], axis=1)
    return int(drawn[np.abs(ranked[:, -1] - ranked[:, -2] - 0.25).argmin()])


def place_of(comparison: Comparison, probe: Probe) -> tuple[float, float]:
    x, y = comparison.scene.points[probe] if isinstance(probe, int) else probe
    return float(x), float(y)


def marked(comparison: Comparison, probe: Probe | None) -> list[Marks]:
    return [] if probe is None else [Marks("This point", np.array([place_of(comparison, probe)]), "star", 15)]


def row_options(comparison: Comparison, probe: int) -> dict[int, str]:
    """Scored rows to choose from where there is no plane to click, each in one line."""
    dataset = comparison.problem.dataset
    rows = np.union1d(comparison.scene.drawn_scored[:MOST_OPTIONS], [probe]).tolist()
    cells = dataset.features.iloc[rows, :8]
    return {
        row: f"{number + 1} ({dataset.classes[dataset.y[row]]}): {', '.join(map(str, values))[:160]}"
        for row, (number, *values) in zip(rows, cells.itertuples(), strict=True)
    }
