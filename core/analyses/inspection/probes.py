"""The point that a view explains."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...comparison.comparison import Comparison
from ...fitting.fit import Fit
from ...regions.agreement import agreements
from ...regions.picture import Picture
from ...regions.plane import Plane
from ...regions.scales import places_of, values_of
from ...regions.surface import Surface, with_patch
from ...wording import amount
from .exhibit import Marks
from .inspected import Probe, place_of

MOST_OPTIONS = 300


def uncertain_row(comparison: Comparison, fit: Fit) -> int:
    """A drawn row that the model is unsure of: the best one to explain first."""
    scored, drawn = comparison.problem.split.scored, comparison.pictures.plot_data.drawn_scored
    ranked = np.sort(fit.scores[np.searchsorted(scored, drawn)], axis=1)
    return int(drawn[np.abs(ranked[:, -1] - ranked[:, -2] - 0.25).argmin()])


def through(comparison: Comparison, probe: Probe | None) -> Comparison:
    """The comparison whose slice passes through the row, so that the colours around it are about that row."""
    if comparison.pictures.plot_data.kind == "slice" and isinstance(probe, int):
        return replace(
            comparison, pictures=replace(comparison.pictures, plot_data=comparison.pictures.plot_data.through(probe))
        )
    return comparison


def marked(picture: Picture, probe: Probe | None) -> list[Marks]:
    """The star that shows the probe in the picture. There is none without a probe."""
    return [] if probe is None else [Marks("This point", place_of(picture, probe)[None], symbol="star", size=15)]


def true_at_probe(
    comparison: Comparison, surface: Surface, probe: Probe, scores: np.ndarray, threshold: float
) -> Surface:
    """Makes sure that the probe lies on the colour of its `scores`, by patching the surface if it does not."""
    assert comparison.pictures.layout is not None
    picture, question = comparison.pictures.layout.result(), comparison.pictures.question
    shares = picture.shares(place_of(picture, probe)[None])
    if np.isnan(shares).any():
        return surface
    cuts = np.array(comparison.pictures.cuts(threshold))
    found = agreements(surface, shares, scores[None], question=question, thresholds=cuts)
    return surface if all(each.value for each in found) else with_patch(surface, shares[0], scores, question=question)


def typed_values(plane: Plane, probe: Probe) -> tuple[float, float]:
    """The probe's place on numeric axes, in the columns' units."""
    x, y = values_of(plane.scales, place_of(plane, probe)[None])[0]
    return float(x), float(y)


def typed_probe(plane: Plane, values: tuple[float, float]) -> Probe:
    """The probe at the values that were typed for a plane's two columns."""
    x, y = places_of(plane.scales, np.array([values]))[0]
    return float(x), float(y)


def row_options(comparison: Comparison, probe: int) -> dict[int, str]:
    """Scored rows to choose from where there is no place to type, each in one line."""
    dataset = comparison.problem.dataset
    rows = np.union1d(comparison.pictures.plot_data.drawn_scored[:MOST_OPTIONS], [probe]).tolist()
    cells = dataset.features.iloc[rows, :8]
    options = {}
    for row, (number, *values) in zip(rows, cells.itertuples(), strict=True):
        spelt = map(_spelt, values)
        described = ", ".join(f"{name} {value}" for name, value in zip(cells, spelt, strict=True))
        options[row] = f"Row {number + 1:,} ({dataset.shown_classes[dataset.y[row]]}): {described[:160]}"
    return options


def _spelt(value: object) -> str:
    if pd.isna(value):
        return "missing"
    return amount(value) if isinstance(value, float) else str(value)
