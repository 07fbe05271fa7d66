"""How numbers and messages are written, everywhere. The board's format.js follows the same rules for numbers."""

import math
import re
from collections.abc import Sequence

# A tie such as 0.9195 rounds away from zero, whichever side of it its float happens to lie.
_NUDGE = 1 + 1e-12
_FLAGS = r"--[a-z][a-z-]*(?: (?:or|with) --[a-z][a-z-]*)*"
_FLAG_ASIDE = re.compile(rf" \({_FLAGS}\)(?=[.,])|, or with {_FLAGS}(?=\.)")


def number(value: float | None) -> str:
    """Writes a metric with three decimals; fewer if it is large, and two significant digits if it is small."""
    if value is None or math.isnan(value):
        return "undefined"
    size = abs(value)
    if size < 1e-7 or size >= 0.00995:
        decimals = 0 if size >= 1000 else 1 if size >= 100 else 2 if size >= 10 else 3
    else:
        decimals = min(9, 1 - math.floor(math.log10(size)))
    return f"{value * _NUDGE:,.{decimals}f}".replace("-", "−")


def span(interval: tuple[float, float] | None) -> str:
    """Writes an interval as '0.120 to 0.340', or as nothing if there is none."""
    return "" if interval is None else f"{number(interval[0])} to {number(interval[1])}"


def threshold(value: float) -> str:
    """Writes a threshold in few digits, but never rounded to 0 or 1."""
    value = 0 if -1e-12 < value < 0 else value  # a budget's cut-off among scores of 0
    if abs(value) > 1:  # on a scale of its own, such as a credit score's
        return f"{float(f'{value:.6g}'):.15g}"
    return f"{value:.3g}" if value <= 0.9 or value >= 1 else f"{1 - float(f'{1 - value:.2g}'):.12g}"


def p_value(value: float) -> str:
    """Writes a p-value with three decimals, or as 'under 0.001'."""
    return "under 0.001" if value < 0.001 else f"{value:.3f}"


def percent(share: float) -> str:
    """Writes a share as a whole percentage, or with two significant digits if it is small."""
    if 0.995 <= share < 1:  # it must not pass for all
        return f"{math.floor(1000 * share) / 10:g}%"
    return f"{share:.0%}" if share >= 0.095 or share == 0 else f"{100 * share:.2g}%"


def amount(value: float) -> str:
    """A value in the user's own units, to four significant digits."""
    return (f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value + 0.0:.4g}").replace("-", "−")


def joined(texts: Sequence[str]) -> str:
    """Texts as a list in a sentence: "a, b and c"."""
    return " and ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def beside_numbers(label: str) -> str:
    """A class's name, in quotes if it could run into the number or the words next to it."""
    return f"'{label}'" if label[:1].isdigit() or label[-1:].isdigit() or ": " in label else label


def without_flags(message: str) -> str:
    """A message without its asides on the commands' options, such as "(--keep)", for a reader who has no command."""
    return _FLAG_ASIDE.sub("", message)
