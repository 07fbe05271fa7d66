"""Columns that give the answer away."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from ... import wording
from .case import Case, Finding
from .columns import Alone

STRONG_ACCURACY, STRONG_AUC, PERFECT = 0.95, 0.95, 0.995
FEWEST_ROWS = 30
_WHY = "If it is recorded after the outcome, or made from it, new rows will not have it, and the score will not hold."


def _leak(case: Case, name: str, headline: str) -> Finding:
    return Finding("leak", (name,), headline, _WHY, "Leave it out on the board", case.leaving_out([name]))


def plain_leaks(case: Case, singles: Mapping[str, Alone]) -> list[Finding]:
    """Those that need no model to see: a copy of the target under other names, and gaps that follow the class."""
    if len(case.y) < FEWEST_ROWS:
        return []
    found, target = [], case.problem.dataset.target
    gaps = case.features.isna()
    gaps[list(case.problem.dataset.columns.texts)] = case.features[list(case.problem.dataset.columns.texts)] == ""
    for name in case.features.columns:
        single = singles.get(name)
        if single and single.accuracy >= PERFECT and 1 < single.values <= 2 * np.count_nonzero(case.counts):
            found.append(_leak(case, name, f"'{name}' is '{target}' under other names."))
        elif gaps[name].any() and (told := _told_by_gaps(case, gaps[name].to_numpy())):
            found.append(_leak(case, name, f"'{name}' gives the answer away by its gaps: {told}."))
    return found


def _told_by_gaps(case: Case, gaps: np.ndarray) -> str:
    for rows, state in ((gaps, "is missing"), (~gaps, "has a value")):
        found = np.bincount(case.y[rows], minlength=len(case.counts))
        code, size = int(found.argmax()), int(rows.sum())
        purity, reach, usual = (
            found[code] / max(size, 1),
            found[code] / case.counts[code],
            case.counts[code] / len(gaps),
        )
        telling = (purity >= 0.98 and reach >= 0.4 and usual <= 0.7) or (
            purity >= 0.85 and reach >= 0.85 and usual <= 0.55
        )
        if telling and hypergeom.sf(found[code] - 1, len(gaps), case.counts[code], size) < 1e-6:
            label = case.problem.dataset.classes[code]
            return f"where it {state}, {wording.percent(purity)} of the rows are '{label}'"
    return ""


def strong_leaks(case: Case, singles: Mapping[str, Alone], rest_auc: Callable[[Sequence[str]], float]) -> list[Finding]:
    """Columns that nearly decide the class alone, and that the rest of the table does not bear out.

    In an honestly easy table, such as iris, several measurements are each nearly as good, or do as well together.
    `rest_auc` scores a model without the named columns.
    """
    strong = [name for name, s in singles.items() if s.accuracy >= STRONG_ACCURACY and s.auc >= STRONG_AUC]
    if not strong or len(case.y) < FEWEST_ROWS:
        return []
    perfect = [name for name in strong if singles[name].accuracy >= PERFECT]
    runner_up = max((s.accuracy for name, s in singles.items() if name not in perfect), default=0)
    if len(perfect) == 1 and 1 - runner_up >= max(0.03, 7 / len(case.y)):
        suspects = perfect
    else:
        measured = [name for name in singles if singles[name].values > 10 and singles[name].accuracy >= 0.88]
        suspects = perfect or [name for name in strong if name not in measured or len(measured) < 2]
        if suspects and 1 - rest_auc(suspects) <= 0.03 + 2 * (1 - singles[suspects[0]].auc):
            suspects = []
    return [
        _leak(case, name, f"'{name}' gives the answer away: alone, it scores AUC {wording.number(singles[name].auc)}.")
        for name in suspects
    ]


def predicts(values: pd.Series, single: Alone, y: np.ndarray) -> bool:
    """Whether something that should mean nothing, such as an id, is clearly better than chance."""
    fewest = np.sort(np.bincount(y))[-2]
    return bool(values.notna().any() and single.auc - 0.5 > max(0.1, 4 * (6 * fewest) ** -0.5))
