"""Finds leaks, which are columns that give the answer away, as formats 1 and 2 did."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import hypergeom
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer

from ... import wording
from ...auc import auc
from ...errors import listing
from ..checks.evidence import Leak
from ..checks.skill import FEW_VALUES, Skill, candidates, sample_to_judge, skill, skills
from ..dataset import Dataset

STRONG, CLEAR, PERFECT = 0.95, 0.975, 0.995
RELATED = 0.35  # rank correlation inside the classes
FEWEST_ROWS = 30
FEWEST_TO_JUDGE = 10  # rows of a class
MOST_FOREST_ROWS = 1500


def find_leaks(dataset: Dataset, rows: np.ndarray) -> list[Leak]:
    """Finds the features that give the answer away, judging by these rows, which must hold no copies."""
    rows = sample_to_judge(rows, dataset.y)
    sample = replace(dataset, features=dataset.features.iloc[rows], y=dataset.y[rows])
    if len(rows) < FEWEST_ROWS or np.count_nonzero(sample.counts) < 2:
        return []
    features, y = sample.features, sample.y
    names = candidates(features, y, dataset.columns)
    ceilings = {name: _ceiling(features[name], y) for name in names}
    with np.errstate(all="ignore"):
        singles = skills(features, y, names) if max(ceilings.values(), default=0) >= 0.75 else {}
        leaks = _plain_leaks(sample, singles) + _spelt_out(sample, ceilings)
        plain = [name for leak in leaks for name in leak.columns]
        leaks += _strong_leaks(sample, {name: s for name, s in singles.items() if name not in plain}, plain)
    leaks = _with_repeats(sample, leaks)
    caught = {name for leak in leaks for name in leak.columns}
    return [*leaks, *(Leak((name,), "", doubtful=True) for name in _deciding(sample, singles, caught))]


def _deciding(sample: Dataset, singles: Mapping[str, Skill], caught: set[str]) -> list[str]:
    """Columns that vouch for one another, and are perfect, or nearly so and far better than the rest of the table."""
    clear = [name for name, single in singles.items() if single.accuracy >= CLEAR and name not in caught]
    if len(clear) > 1 and _auc_without(sample, [*caught, *clear]) < 0.9:
        return clear
    return [name for name in clear if singles[name].accuracy >= PERFECT]


def _plain_leaks(sample: Dataset, singles: Mapping[str, Skill]) -> list[Leak]:
    """The leaks that need no model to see: the target under other names, and gaps or zeros that follow the class."""
    texts, gaps = list(sample.columns.texts), sample.features.isna()
    gaps[texts] = sample.features[texts] == ""
    renamed = [
        name
        for name, single in singles.items()
        if single.accuracy >= PERFECT and 1 < single.values <= 2 * np.count_nonzero(sample.counts)
    ]
    found = [Leak((name,), f"'{name}' is '{sample.target}' under other names.") for name in renamed]
    for name in gaps.columns[gaps.any()]:
        missing = gaps[name].to_numpy()
        told = _class_of(sample, missing, "is missing") or _class_of(sample, ~missing, "has a value")
        if told and name not in renamed:
            found.append(Leak((name,), f"'{name}' gives the answer away by its gaps: {told}."))
    amounts = sample.features[list(sample.columns.numbers)]
    for name in amounts.columns[(amounts == 0).mean() > 0.5]:  # as a refund is 0 where there was none
        others = (amounts[name] != 0).to_numpy()
        if amounts[name].nunique() > FEW_VALUES and (told := _class_of(sample, others, "is not 0")):
            found.append(Leak((name,), f"'{name}' gives the answer away by its zeros: {told}."))
    return found


def _spelt_out(sample: Dataset, ceilings: Mapping[str, float]) -> list[Leak]:
    """Dummy columns, of which each gives one class away."""
    if (classes := np.count_nonzero(sample.counts)) < 3:
        return []
    flags = [name for name, most in ceilings.items() if most > 1.8 / classes and sample.features[name].nunique() == 2]
    on = pd.DataFrame({name: sample.features[name] == sample.features[name].value_counts().idxmin() for name in flags})
    if len(flags) < classes - 1 or on.sum(axis=1).max() > 1:
        return []
    if skill(on @ np.arange(1.0, len(flags) + 1), sample.y).accuracy < 0.9:
        return []
    return [Leak(tuple(flags), f"The dummy columns {listing(map(repr, flags), 4)} spell out '{sample.target}'.")]


def _class_of(sample: Dataset, marked: np.ndarray, state: str) -> str:
    """In words, the class that the marked rows give away, if any. `state` says what a column is like in them."""
    found = np.bincount(sample.y[marked], minlength=len(sample.counts))
    code, size = int(found.argmax()), int(marked.sum())
    precision, recall = found[code] / max(size, 1), found[code] / sample.counts[code]
    prevalence = sample.counts[code] / len(marked)
    nearly_pure = precision >= 0.98 and recall >= 0.4 and prevalence <= 0.7
    nearly_equal = precision >= 0.85 and recall >= 0.85 and prevalence <= 0.55
    if (nearly_pure or nearly_equal) and hypergeom.sf(found[code] - 1, len(marked), sample.counts[code], size) < 1e-6:
        return f"where it {state}, {wording.percent(precision)} of the rows are '{sample.classes[code]}'"
    return ""


def _is_strong(single: Skill, sample: Dataset, name: str) -> bool:
    if name in sample.columns.categories and single.values > FEW_VALUES:  # shops can differ a great deal
        return single.accuracy >= CLEAR
    least = STRONG if single.measured else 0.9
    # Among many classes, a column can confuse two neighbours and still be far too good.
    many = bool(np.count_nonzero(sample.counts >= FEWEST_TO_JUDGE) > 3)
    return min(single.accuracy, single.auc) >= least or (many and single.accuracy >= 0.8 and single.auc >= 0.97)


def _has_peers(sample: Dataset, name: str, singles: Mapping[str, Skill]) -> bool:
    """Whether a column is one of several measurements that each tell classes apart, as the sizes of a flower do."""
    others = [other for other, s in singles.items() if other != name and s.measured and s.best_auc >= 0.8][:20]
    inside = sample.features[[name, *others]].groupby(sample.y).rank(pct=True)
    related = inside.corr().abs().gt(RELATED) & ~np.eye(1 + len(others), dtype=bool)
    if related[name].any():
        return True
    peers = [other for other in others if singles[other].best_auc >= STRONG]
    # It is the odd one out if it alone is perfect, and the others vary together but not with it.
    perfect = [other for other in (name, *peers) if singles[other].accuracy >= PERFECT]
    return bool(peers) and not (perfect == [name] and related.loc[peers, peers].to_numpy().any())


def _strong_leaks(sample: Dataset, singles: Mapping[str, Skill], known: Sequence[str]) -> list[Leak]:
    """Columns that nearly decide the class alone, and that the rest of the table does not bear out.

    In an honestly easy table, such as iris, several measurements are each nearly as good, or do as well together.
    """
    strong = [name for name, single in singles.items() if _is_strong(single, sample, name)]
    suspects = [name for name in strong if not (singles[name].measured and _has_peers(sample, name, singles))]
    perfect = [name for name, single in singles.items() if single.accuracy >= PERFECT]
    if perfect and set(perfect) <= set(suspects):
        # Nothing honest is as good, so they stand. Any others must also be better than the rest of the table.
        certain, doubtful = perfect, [name for name in suspects if name not in perfect]
    else:
        certain, doubtful = [], suspects
    if doubtful:
        repeats = [other for name in suspects for other in _repeats(sample, name)]
        rest, best = _auc_without(sample, [*known, *suspects, *repeats]), singles[doubtful[0]]
        fair = all(singles[name].measured and singles[name].accuracy < CLEAR for name in doubtful) and rest >= 0.8
        if fair or 1 - rest <= 0.03 + 2 * (1 - best.auc):
            suspects = certain
    return [
        Leak((name,), f"'{name}' gives the answer away: alone, it scores AUC {wording.number(singles[name].auc)}.")
        for name in suspects
    ]


def _repeats(sample: Dataset, name: str) -> list[str]:
    """The columns that follow from a column of a few values, as its dummies do. They cannot vouch for it."""
    features = sample.features
    if features[name].nunique() > FEW_VALUES:
        return []
    varying = features.columns[features.nunique(dropna=False).between(2, FEW_VALUES + 1)].drop(name, errors="ignore")
    fixed = features[varying].groupby(features[name], dropna=False).nunique(dropna=False).max() == 1
    return list(varying[fixed.to_numpy(dtype=bool)])


def _with_repeats(sample: Dataset, leaks: Sequence[Leak]) -> list[Leak]:
    """Each leak with its repeats, and no column in two."""
    whole = [Leak((*leak.columns, *_repeats(sample, leak.columns[0])), leak.headline) for leak in leaks]
    found: list[Leak] = []
    for leak in sorted(whole, key=lambda leak: -len(set(leak.columns))):
        taken = {name for earlier in found for name in earlier.columns}
        if untaken := tuple(name for name in dict.fromkeys(leak.columns) if name not in taken):
            found.append(replace(leak, columns=untaken))
    return found


def _auc_without(sample: Dataset, names: Sequence[str]) -> float:
    """The out-of-bag AUC of a small forest that is given all the features but these."""
    rows = sample_to_judge(np.arange(len(sample.y)), sample.y, MOST_FOREST_ROWS)
    features, y, parts = sample.features.iloc[rows].drop(columns=list(names)), sample.y[rows], []
    for name, column in features.items():
        if name not in sample.columns.texts:
            parts.append(column.to_numpy() if name in sample.columns.numbers else pd.factorize(column)[0])
        elif column.str.contains(r"\w\w").any():
            parts.append(CountVectorizer(max_features=200).fit_transform(column).toarray())
    if not parts:
        return 0.5
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of a row that every tree has seen
        forest = RandomForestClassifier(40, min_samples_leaf=2, oob_score=True, random_state=0)
        scores = forest.fit(np.column_stack(parts), y).oob_decision_function_
    counts = np.bincount(y)[forest.classes_]
    judged = np.flatnonzero(counts >= min(FEWEST_TO_JUDGE, np.sort(counts)[-2]))
    return float(np.mean([auc(y == forest.classes_[at], scores[:, at]) for at in judged]))


def _ceiling(values: pd.Series, y: np.ndarray) -> float:
    """A quick estimate of the most that a column's `Skill.accuracy` can be, from a look-up table on all rows."""
    if values.dtype.kind == "f":
        values = (values.rank(pct=True) * 100).round()
    cells = pd.factorize(values, use_na_sentinel=False)[0]
    counts = np.bincount(y)
    table = np.zeros((cells.max() + 1, len(counts)))
    np.add.at(table, (cells, y), 1 / counts[y])
    return float(table.max(axis=1).sum() / np.count_nonzero(counts))
