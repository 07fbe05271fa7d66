"""Where an axis is labelled, and how."""

import math

import numpy as np

from ..regions.scales import Scale

Ticks = list[tuple[float, str]]
MARGIN = 0.03  # labels keep clear of the ends of an axis, where they would be cut


def ticks_of(scale: Scale) -> Ticks:
    """The places along a scale that are labelled, with their labels. A map's axis has none."""
    if scale.ends:
        return []
    if scale.levels:
        return [(float(place), level.label) for place, level in enumerate(scale.levels)]
    return ticks(scale.low, scale.high, whole=scale.whole) if scale.shift is None else _log_ticks(scale)


def title_of(scale: Scale) -> str:
    """The title of an axis. It says if the scale is logarithmic, and names the column that a projection follows."""
    if scale.follows:
        return f"{scale.title}: {scale.follows}"
    return scale.title if scale.shift is None else f"{scale.title} (log scale)"


def ticks(low: float, high: float, most: int = 5, whole: bool = False) -> Ticks:
    """Round values between `low` and `high`, with short labels. They can be held to `whole` numbers."""
    low, high = low + MARGIN * (high - low), high - MARGIN * (high - low)
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(power * digit for digit in (1, 2, 5, 10) if (high - low) / (power * digit) <= most)
    step = max(step, 1) if whole else step
    values = np.arange(math.ceil(low / step), math.floor(high / step) + 1) * float(step)
    return [(value, _label(value, step)) for value in values.tolist()]


def _log_ticks(scale: Scale, most: int = 5) -> Ticks:
    powers = 10.0 ** np.arange(math.floor(scale.low), math.ceil(scale.high) + 1)
    for digits in ((1, 2, 5), (1, 3), (1,)):
        values = np.outer(powers, digits).ravel()
        values = np.append(0.0, values[values >= 3 * scale.shift]) if scale.shift else values
        values = values[np.abs(scale.shares(scale.places(values)) - 0.5) <= 0.5 - MARGIN]
        if len(values) <= most:
            break
    values = values[:: math.ceil(len(values) / most) or 1]
    return [(float(place), _label(value, value)) for place, value in zip(scale.places(values), values, strict=True)]


def _label(value: float, step: float) -> str:
    unit, suffix = next((pair for pair in ((1e9, "G"), (1e6, "M"), (1e3, "k")) if 1e12 > step >= pair[0]), (1, ""))
    return f"{value / unit:.10g}{suffix if value else ''}".replace("-", "−")
