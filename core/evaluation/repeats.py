"""Sums up the repeats of a cross-validation.

Each repeat is judged by itself, since the mean of the repeats' scores would be a blend that beats any one model. All
the repeats score the same rows, so they steady a value but bring no new evidence: an interval is as wide as for one.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import ndtr, ndtri

from .intervals import Estimate, mean_of_defined
from .metrics import Measures
from .paired import PairedTest


def mean_estimate(repeats: Sequence[Estimate]) -> Estimate:
    """The mean of the repeats' values, and of each end of their intervals."""
    value, low, high = mean_of_defined([np.array([e.value, *(e.interval or (None, None))], float) for e in repeats])
    return Estimate.of(value, low, high, reason=repeats[0].reason)


def mean_measures(repeats: Sequence[Measures]) -> Measures:
    """The first repeat's matrix, with the mean of each metric."""
    first = repeats[0]
    if len(repeats) == 1:
        return first
    means = {name: mean_estimate([each.estimates[name] for each in repeats]) for name in first.estimates}
    return replace(first, estimates=means)


def mean_tests(repeats: Sequence[Sequence[PairedTest]]) -> list[PairedTest]:
    """One test for each pair and metric, from its tests in all the repeats."""
    alike: dict[tuple[int, int, str], list[PairedTest]] = {}
    for test in (test for tests in repeats for test in tests):
        alike.setdefault((test.a, test.b, test.metric), []).append(test)
    return [tests[0] if len(tests) == 1 else _mean_test(tests) for tests in alike.values()]


def _mean_test(tests: Sequence[PairedTest]) -> PairedTest:
    """Combines one pair's tests by the mean of their signed z-scores, which varies no more than a single one does."""
    difference, low, high = np.mean([(test.difference, *test.interval) for test in tests], axis=0).tolist()
    z = np.mean([np.sign(test.difference) * -ndtri(max(test.p_value, 1e-300) / 2) for test in tests])
    p_value = float(2 * ndtr(-abs(z))) if z * difference > 0 else 1.0
    return replace(tests[0], difference=difference, interval=(low, high), p_value=p_value)
