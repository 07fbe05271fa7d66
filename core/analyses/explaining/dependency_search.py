"""Finds the columns that fix one another in a table. It reads their values, and never their headings."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from .dependencies import Dependency, Formula, Lookup, OneOf

EVIDENCE = 8  # a rule counts only if so many rows would break it by chance
STRAYS = 0.01  # of those, the share that may break a lookup all the same, as typing errors do
ROWS_TO_SCREEN, ROWS_PER_LEVEL, FEW_NUMBERS = 400, 3, 30
ROUNDING = 0.01  # the share of a column's standard deviation that a formula may leave unexplained
ROWS_PER_TERM = 3
FEWEST_IN_ORDER = 25  # fewer values of two columns that are merely related may share an order by luck


def dependencies_in(rows: pd.DataFrame) -> tuple[Dependency, ...]:
    """Every dependency among these columns of numbers and categories."""
    rows = rows.loc[:, rows.nunique() > 1]
    if rows.empty:
        return ()
    dummies = list(_dummies(rows))
    numbers = rows.drop(columns=[name for each in dummies for name in each.columns]).select_dtypes("float")
    sums = list(_formulas(numbers, logged=False))
    positive = numbers.loc[:, numbers.min() > 0].drop(columns=[each.columns[0] for each in sums], errors="ignore")
    return (*dummies, *_lookups(rows), *sums, *_formulas(positive, logged=True))


def _dummies(rows: pd.DataFrame) -> Iterator[OneOf]:
    """Sets of columns that are never on together. The later of two values is on: 1, True or yes."""
    values = {name: sorted(rows[name].dropna().unique()) for name in rows.columns[rows.nunique() == 2]}
    left = {name: (rows[name] == on).to_numpy() for name, (_, on) in values.items()}
    present = {name: rows[name].notna().to_numpy() for name in values}

    def taken(names: Sequence[str]) -> OneOf:
        off, on = zip(*(values[name] for name in names), strict=True)
        covered = np.any([left.pop(name) for name in names], axis=0)
        complete = covered[np.all([present[name] for name in names], axis=0)].all()
        return OneOf(tuple(names), on=on, off=off, complete=bool(complete))

    # Sets that add up to 1 go first, or a rare flag that happens never to meet one of their dummies would claim it.
    for formula in _formulas(pd.DataFrame(left, dtype=float).where(pd.DataFrame(present)), logged=False):
        if np.allclose([*-formula.weights, formula.intercept], 1) and left.keys() >= set(formula.columns):
            yield taken([name for name in left if name in formula.columns])
    while left:
        names, covered, by_chance = list[str](), np.zeros(len(rows), bool), 0.0
        for name, lit in left.items():
            if not (lit & covered).any():
                by_chance += lit.sum() * covered.mean()
                names, covered = [*names, name], covered | lit
        if by_chance >= EVIDENCE:
            yield taken(names)
        else:
            del left[names[0]]


def _lookups(rows: pd.DataFrame) -> Iterator[Lookup]:
    codes = np.column_stack([pd.factorize(rows[name], sort=True)[0] for name in rows])  # -1 is a gap
    sample = codes[:: max(1, len(codes) // ROWS_TO_SCREEN)]
    distinct, is_number = codes.max(axis=0) + 1, np.array([dtype.kind == "f" for dtype in rows.dtypes])
    for source in range(len(distinct)):
        ordered = is_number[source] and distinct[source] > min(FEW_NUMBERS, len(rows) / ROWS_PER_LEVEL)
        if not ordered and distinct[source] * ROWS_PER_LEVEL > len(rows):
            continue
        # A quick look at all the targets at once: in the source's order, few may fall, or few rise, or few change.
        along = sample[sample[:, source] >= 0]
        along = along[np.argsort(along[:, source], kind="stable")]
        steps = np.diff(along, axis=0) * ((along[1:] >= 0) & (along[:-1] >= 0))
        if ordered:
            rises, falls = (steps > 0).sum(axis=0), (steps < 0).sum(axis=0)
            likely = np.where(is_number, np.minimum(rises, falls) == 0, rises + falls < distinct)
        else:
            likely = (steps[np.diff(along[:, source]) == 0] != 0).mean(axis=0) <= 5 * STRAYS
        for target in np.flatnonzero(likely):
            both = (codes[:, source] >= 0) & (codes[:, target] >= 0)
            pair = codes[both, source], codes[both, target]
            if target != source and both.any() and _gives(*pair, ordered=ordered, is_number=is_number[target]):
                yield _lookup(rows.iloc[both, [source, target]], ordered=bool(ordered))


def _gives(source: np.ndarray, target: np.ndarray, ordered: bool, is_number: bool) -> bool:
    """Whether the source's codes give the target's, on enough rows for that to be no accident."""
    if not ordered:
        repeated = np.bincount(source)[source] > 1
        source, target = source[repeated], target[repeated]
    if not len(target) or (by_chance := len(target) - np.bincount(target).max()) < EVIDENCE:
        return False
    width = target.max() + 1
    pairs, counts = np.unique(source * width + target, return_counts=True)
    sources, targets = np.divmod(pairs, width)
    firsts = np.flatnonzero(np.diff(sources, prepend=-1))
    if not ordered:
        return bool(len(source) - np.maximum.reduceat(counts, firsts).sum() <= STRAYS * by_chance)
    steps = np.diff(targets)
    if len(firsts) < len(pairs) or len(firsts) < FEWEST_IN_ORDER:
        return False
    if is_number:
        return bool((steps >= 0).all() or (steps <= 0).all())
    return bool(np.count_nonzero(steps) < len(np.unique(targets)) <= len(target) / ROWS_PER_LEVEL)


def _lookup(pair: pd.DataFrame, ordered: bool) -> Lookup:
    """The commonest value of the second column for each value of the first."""
    source, target = pair.columns
    commonest = pair.value_counts().index.to_frame(index=False).drop_duplicates(source)
    return Lookup(source, target, table=commonest.set_index(source)[target].sort_index(), ordered=ordered)


def _formulas(numbers: pd.DataFrame, logged: bool) -> Iterator[Formula]:
    """Each column is regressed on the earlier ones that no formula gave, in the rows that have them all."""
    numbers = numbers.loc[:, numbers.isna().mean() < 0.2].dropna()
    numbers = numbers.loc[:, numbers.nunique() > 1]
    if numbers.shape[1] < 2:
        return
    scaled = np.log(numbers) if logged else numbers
    links, free = np.corrcoef(scaled.to_numpy(), rowvar=False), list[int]()
    for column in range(min(len(links), (len(numbers) - EVIDENCE) // ROWS_PER_TERM)):
        weights = np.linalg.solve(links[np.ix_(free, free)], links[free, column])
        if 1 - weights @ links[free, column] > ROUNDING**2:
            free.append(column)
            continue
        terms = {at: abs(weight) for at, weight in zip(free, weights, strict=True) if abs(weight) > ROUNDING / 2}
        terms[column] = 1 + ROUNDING  # on a tie, the later column is the one that was computed
        # A total varies more than any of its parts, so the heaviest term is taken as the result.
        names = [str(numbers.columns[at]) for at in sorted(terms, key=lambda at: -terms[at])]
        for order in (names, names[::-1]) if len(names) == 2 else (names,):
            if formula := _fitted(numbers[order], logged):
                yield formula


def _fitted(numbers: pd.DataFrame, logged: bool) -> Formula | None:
    """The formula that gives the first column from the others. None if it leaves more than rounding unexplained."""
    scaled = (np.log(numbers) if logged else numbers).to_numpy()
    centre, spread = scaled.mean(axis=0), scaled.std(axis=0)
    standard = (scaled - centre) / spread
    weights = np.linalg.lstsq(standard[:, 1:], standard[:, 0])[0]
    errors = standard[:, 0] - standard[:, 1:] @ weights
    if errors.std() > 2 * ROUNDING:
        return None
    weights *= spread[0] / spread[1:]
    return Formula(
        tuple(numbers.columns),
        weights=weights,
        intercept=float(centre[0] - centre[1:] @ weights),
        logged=logged,
        tolerance=float(spread[0] * max(2 * np.abs(errors).max(), 1e-4)),
        span=(float(numbers.iloc[:, 0].min()), float(numbers.iloc[:, 0].max())),
    )
