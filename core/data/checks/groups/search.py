"""Tests each proposed grouping in turn, and keeps those that lower the score beyond what is kept together already."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from ...parts import first_of_each, joined
from ...splits import GroupingKind, Splitting
from ...table import Table
from ..probe import as_matrix
from .grouping import Grouping, numbered
from .ids import MOST_COLUMNS, Ids, Proposal
from .near_copies import find_near_copies
from .points import Points, as_points
from .recognition import agreement, agrees, measure_drop
from .runs import find_runs

LARGEST_GROUP = 0.25  # of the rows; two groupings that chain into more than this cannot both be followed
FEWEST_ROWS = 30
DECIDING = 0.7  # the agreement in class among rows with like values, at which a column hides what the others do
MOST_TESTS = 4  # of groupings that values name
SAME = 0.97  # the ratio of their numbers of groups at which two groupings count as one
CLEARLY_LOWER, PLAIN_DROP = 0.03, 0.1  # in AUC

_Finder = Callable[[Points, np.ndarray, np.ndarray], np.ndarray | None]


class _LeastDrop(NamedTuple):
    """The least drop in AUC that counts, as it is and in standard errors."""

    drop: float
    errors: float
    for_each_row: float = 0  # of a group; large groups of alike rows take some honest signal with them


# For an id that is headed as one, for one that only its rows show, and for groups that no id names.
NAMED, SHOWN, UNNAMED = _LeastDrop(0.005, 0), _LeastDrop(0.01, 1.5), _LeastDrop(0.02, 2.5, 0.005)


def find_groupings(
    table: Table,
    features: pd.DataFrame,
    y: np.ndarray,
    copies: np.ndarray | None,
    how: Splitting,
    derived: tuple[str, ...] = (),
) -> list[Grouping]:
    """The groupings that a split must keep whole, lest the scores flatter the models.

    `features` has the usable columns of the rows with classes `y`, and `copies` numbers their exact copies. The
    groups that the user has asked for count as known. A date that they split by is no case, however it repeats. Beside
    it, only ids are sought: it keeps runs whole by itself, and a later row may honestly resemble an earlier one.
    The `derived` ids may be features too, but have no part in measuring.
    """
    if len(y) < FEWEST_ROWS or not y.any() or features.columns.difference([how.group, how.date]).empty:
        return []
    originals = first_of_each(np.zeros(len(y)), copies)
    features = features.drop(columns=[how.group, how.date], errors="ignore")
    proposals = Ids(table, features, y, originals).proposals()
    texts = [column.name for column in table.columns if column.kind == "text"]
    asked = numbered(pd.factorize(table.frame.loc[features.index, how.group])[0]) if how.group else None
    known = joined(asked, copies)
    known = np.arange(len(y)) if known is None else known
    cases = [each for each in proposals if each.is_case][:MOST_TESTS]
    categories = [each.grouping.groups for each in proposals if not each.is_case]
    usable = pd.Index([*features.columns, *derived])
    start = _Search(_without_deciding_columns(features, y), usable, y=y, texts=texts, known=known)

    by_ids = start.after_ids(cases)
    if how.date:
        return list(by_ids.found)
    first, suspected = by_ids.after_likeness(categories)
    if not (suspected and by_ids.found) or cases[0].named:
        return list(first.found)
    # Rows that are alike share the values of many columns, and any of those may have passed for an id.
    second = start.after_likeness(categories)[0]
    second = second.after_ids(cases) if second.found else second
    allowance = CLEARLY_LOWER if len(by_ids.found) < len(first.found) else -CLEARLY_LOWER
    return list((second if second.auc < first.auc + allowance else first).found)


def _without_deciding_columns(features: pd.DataFrame, y: np.ndarray) -> pd.DataFrame:
    """A bounded number of the features, without any odd column that gives the class away.

    With such a column the score would be perfect either way, until the check for leaks took it out.
    """
    features = features.iloc[:, :: 1 + features.shape[1] // MOST_COLUMNS]
    rows = np.random.default_rng(0).permutation(len(y))[:1000]
    codes = as_matrix(features.iloc[rows])
    bands = ((rankdata(codes, method="min", axis=0) - 1) * 10 // len(rows)).astype(int)
    deciding = np.array([agreement(y[rows], band)[0] > DECIDING for band in bands.T], bool)
    return features if 2 * deciding.sum() > len(deciding) else features.loc[:, ~deciding]


@dataclass(frozen=True, eq=False)
class _Search:
    """The groupings found so far, with the groups that they make together and the features that they leave."""

    features: pd.DataFrame  # those that the quick forest is given
    usable: pd.Index  # the names of all that a model could be given
    y: np.ndarray
    texts: list[str]
    known: np.ndarray
    found: tuple[Grouping, ...] = ()

    @property
    def auc(self) -> float:
        """The quick forest's lowest AUC with these groupings kept whole."""
        return min((each.each_way.heeded for each in self.found if each.each_way), default=np.inf)

    def after_ids(self, cases: list[Proposal]) -> "_Search":
        """The search once it has tested the groupings that the table's values name."""
        search = self
        for proposal in cases:
            grouping = proposal.grouping
            by_id = grouping.is_name or grouping.kind == "id-parts"  # other values may be equal by chance
            bar = NAMED if proposal.named else SHOWN if by_id else UNNAMED
            search = search._after(grouping, bar, may_chain=proposal.named or not search.found)
        return search

    def after_likeness(self, categories: list[np.ndarray]) -> tuple["_Search", bool]:
        """The search once it has tested any runs and near copies, and whether there were any to test.

        Rows that are alike for being of one of the `categories`, such as a shop, are left alone.
        """
        points, search, suspected = as_points(self.features.drop(columns=self.texts, errors="ignore")), self, False
        finders: dict[GroupingKind, _Finder] = {"runs": find_runs, "near-copies": find_near_copies}
        for kind, find in finders.items():
            groups = find(points, self.y, search.known)
            if groups is not None and not any(_restates(groups, category) for category in categories):
                search, suspected = search._after(Grouping(kind, groups), UNNAMED, may_chain=False), True
        return search, suspected

    def _after(self, grouping: Grouping, bar: _LeastDrop, may_chain: bool) -> "_Search":
        """The search with a grouping added, if the AUC drops enough.

        One that chains with the known groups cannot be followed beside them, but is reported if it `may_chain`.
        """
        both = joined(self.known, grouping.groups)
        assert both is not None
        names = list(grouping.columns) if grouping.is_name else []
        is_feature, features = self.usable.isin(names).any(), self.features.drop(columns=names, errors="ignore")
        if both.max() >= SAME * self.known.max():
            # A second name for the same cases needs no test, but must not be a feature either.
            if is_feature and SAME * grouping.groups.max() <= self.known.max():
                grouping = replace(grouping, each_way=self.found[-1].each_way if self.found else None)
                return replace(self, features=features, known=both, found=(*self.found, grouping))
            return self
        chains = np.bincount(both).max() > max(LARGEST_GROUP * len(both), np.bincount(self.known).max())
        if (chains and not may_chain) or not agrees(self.y, grouping.groups):
            return self
        drop = measure_drop(
            features,
            self.y,
            self.texts,
            groups=grouping.groups if chains else both,
            known=np.arange(len(both)) if chains else self.known,
            by_name=grouping.groups if is_feature else None,
        )
        least = min(bar.drop + bar.for_each_row * np.bincount(grouping.groups)[grouping.groups].mean(), PLAIN_DROP)
        if drop is None or drop.size <= max(least, bar.errors * drop.error):
            return self
        found = (*self.found, replace(grouping, each_way=drop.each_way))
        return replace(self, features=features, known=self.known if chains else both, found=found)


def _restates(groups: np.ndarray, category: np.ndarray) -> bool:
    """Whether some groups are much the same as a category's: each of one level, and holding a good part of it."""
    cells = pd.factorize(groups * (category.max() + 1) + category)[0]
    shared, repeated = np.bincount(cells)[cells], np.bincount(groups)[groups] > 1
    of_group, of_level = ((shared / np.bincount(each)[each])[repeated].mean() for each in (groups, category))
    return bool(of_group > 0.8 and of_level > 0.5)
