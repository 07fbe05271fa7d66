"""Columns that give the answer away."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from ... import wording
from .case import Case, Finding, sample
from .columns import MOST_ROWS, Alone

STRONG, CLEAR, PERFECT = 0.95, 0.975, 0.995
RELATED = 0.35  # rank correlation inside the classes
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


def _is_strong(single: Alone, classes: int) -> bool:
    least = STRONG if single.measured else 0.9
    # Among many classes, a column can confuse two neighbours and still be far too good.
    return min(single.accuracy, single.auc) >= least or (classes > 3 and single.accuracy >= 0.8 and single.auc >= 0.97)


def _has_peers(case: Case, name: str, singles: Mapping[str, Alone]) -> bool:
    """Whether it is one of several measurements that each tell classes apart, as the sizes of a flower do."""
    others = [other for other, s in singles.items() if other != name and s.measured and s.best_auc >= 0.8][:20]
    rows = sample(case, MOST_ROWS)
    inside = case.features.iloc[rows][[name, *others]].groupby(case.y[rows]).rank(pct=True)
    related = inside.corr().abs().gt(RELATED) & ~np.eye(1 + len(others), dtype=bool)
    if related[name].any():
        return True
    peers = [other for other in others if singles[other].best_auc >= STRONG]
    # It is the odd one out if it alone is perfect, and the others vary together but not with it.
    perfect = [other for other in (name, *peers) if singles[other].accuracy >= PERFECT]
    return bool(peers) and not (perfect == [name] and related.loc[peers, peers].to_numpy().any())


def strong_leaks(case: Case, singles: Mapping[str, Alone], rest_auc: Callable[[Sequence[str]], float]) -> list[Finding]:
    """Columns that nearly decide the class alone, and that the rest of the table does not bear out.

    In an honestly easy table, such as iris, several measurements are each nearly as good, or do as well together.
    `rest_auc` scores a model without the named columns.
    """
    if len(case.y) < FEWEST_ROWS:
        return []
    strong = [name for name, single in singles.items() if _is_strong(single, len(case.judged))]
    suspects = [name for name in strong if not (singles[name].measured and _has_peers(case, name, singles))]
    perfect = [name for name, single in singles.items() if single.accuracy >= PERFECT]
    if perfect and set(perfect) <= set(suspects):
        # Nothing honest is as good, so they stand. Any others must also be better than the rest of the table.
        certain, doubtful = perfect, [name for name in suspects if name not in perfect]
    else:
        certain, doubtful = [], suspects
    if doubtful:
        rest, best = rest_auc(suspects), singles[doubtful[0]]
        fair = all(singles[name].measured and singles[name].accuracy < CLEAR for name in doubtful) and rest >= 0.8
        if fair or 1 - rest <= 0.03 + 2 * (1 - best.auc):
            suspects = certain
    return [
        _leak(case, name, f"'{name}' gives the answer away: alone, it scores AUC {wording.number(singles[name].auc)}.")
        for name in suspects
    ]


def predicts(values: pd.Series, single: Alone, y: np.ndarray) -> bool:
    """Whether something that should mean nothing, such as an id, is clearly better than chance."""
    fewest = np.sort(np.bincount(y))[-2]
    return bool(values.notna().any() and single.auc - 0.5 > max(0.1, 4 * (6 * fewest) ** -0.5))
