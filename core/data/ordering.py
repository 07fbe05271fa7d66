"""Sorts labels into the order in which people expect to see them listed."""

import math
import re
from collections.abc import Iterable

FEWEST_ON_A_SCALE = 3  # two labels keep the alphabet's order, in which 'no' comes before 'yes'
_SCALES = [
    scale.split(", ")
    for scale in (
        "none, minimal, very low, vlow, low, below average, med, medium, mid, middle, moderate, normal, average, "
        "above average, elevated, high, very high, vhigh, urgent, severe, critical, extreme",
        "none, absent, normal, minor, slight, light, mild, moderate, major, heavy, serious, severe, critical, fatal",
        "tiny, very small, small, med, medium, big, large, very large, extra large, huge",
        "xxs, xs, s, m, l, xl, xxl",
        "terrible, very bad, very poor, bad, poor, fair, average, ok, okay, medium, neutral, good, very good, great, "
        "excellent",
        "very negative, negative, mixed, neutral, positive, very positive",
        "strongly disagree, disagree, somewhat disagree, neutral, undecided, neither agree nor disagree, "
        "somewhat agree, agree, strongly agree",
        "very dissatisfied, dissatisfied, somewhat dissatisfied, neutral, somewhat satisfied, satisfied, "
        "very satisfied",
        "very unlikely, unlikely, neutral, likely, very likely",
        "never, rarely, seldom, occasionally, sometimes, often, frequently, usually, always",
        "cold, cool, mild, warm, hot",
        "short, medium, long, tall",
        "slow, medium, fast",
        "easy, medium, hard",
        "young, adult, middle, middle aged, old, senior",
        "beginner, intermediate, advanced, expert",
        "first, second, third, fourth, fifth",
        "mon, monday, tue, tuesday, wed, wednesday, thu, thursday, fri, friday, sat, saturday, sun, sunday",
        "jan, january, feb, february, mar, march, apr, april, may, jun, june, jul, july, aug, august, sep, september, "
        "oct, october, nov, november, dec, december",
    )
]
_AMOUNT = r"[$€£]?(\d[\d,]*(?:\.\d+)?)"
_BAND = re.compile(rf"(<=?|≤|under|below|less than|up to)? ?(>=?|≥|over|above|more than)? ?{_AMOUNT}(?:[-–+%]| |$)")


def sort_labels(labels: Iterable[object], naturally: bool = True, by_digits: bool = True) -> tuple[str, ...]:
    """The distinct labels: numbers and bands of them by value, the steps of a scale in order, and others as text.

    With `by_digits`, a number inside a text counts by its value, so that 'Region 2' comes before 'Region 10'.
    """
    texts = sorted({str(label) for label in labels})
    ranks = _by_value(texts)
    if naturally and len(texts) >= FEWEST_ON_A_SCALE:
        ranks = ranks or _on_a_scale(texts) or _by_band(texts)
    if ranks:
        return tuple(text for _, text in sorted(zip(ranks, texts, strict=True)))
    return tuple(sorted(texts, key=natural_key) if naturally and by_digits else texts)


def natural_key(text: str) -> str:
    """Sorts texts by their letters, and by the value of any digits among them: 'Region 2' before 'Region 10'."""
    return re.sub(r"(?<![0-9])(?<![0-9]\.)[0-9]+", lambda digits: digits[0].zfill(20), text)  # but not a fraction's


def _by_value(texts: list[str]) -> list[float]:
    """The numbers that the texts spell; empty unless they all spell one."""
    try:
        values = [float(text.replace("−", "-").replace(",", ".")) for text in texts]
    except ValueError:
        return []
    return [] if any(map(math.isnan, values)) else values


def _on_a_scale(texts: list[str]) -> list[float]:
    """Each text's place on a known scale, such as low to high; empty if no scale has them all.

    Classes that were merged, such as 'low + medium', stand where their first one would.
    """
    words = [re.sub(r"[-_ ]+", " ", text.split(" + ")[0].casefold()) for text in texts]
    return next(([scale.index(word) for word in words] for scale in _SCALES if set(words) <= set(scale)), [])


def _by_band(texts: list[str]) -> list[float]:
    """Where each band starts, for texts such as 'under 5', '5–10' and '10+'; empty unless all are bands."""
    found = [band for text in texts if (band := _BAND.match(text.casefold()))]
    if len(found) < len(texts):
        return []
    return [_start_of(band) for band in found]


def _start_of(band: re.Match[str]) -> float:
    """The number by which a band is sorted. 'Under 5' comes just before 5, and 'over 5' just after."""
    under, over, amount = band.groups()
    start = float(amount.replace(",", ""))
    if under or over:
        return math.nextafter(start, -math.inf if under else math.inf)
    return start
