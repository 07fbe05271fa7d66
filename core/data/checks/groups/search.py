"""Tests each proposed grouping in turn, and keeps those that lower the score beyond what is kept together already."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from ...parts import first_of_each, joined
from ...splits import Tie
from ...table import Table
from ..probe import as_numbers
from .grouping import Grouping
from .ids import MOST_COLUMNS, Ids
from .near_copies import find_near_copies
from .points import as_points
from .recognition import agreement, agrees, measure_fall
from .runs import find_runs

LARGEST_GROUP = 0.25  # of the rows; two groupings that chain into more than this cannot both be followed
FEWEST_ROWS = 30
DECIDING = 0.7  # the agreement in class among rows with like values, at which a column hides what the others do
MOST_TESTS = 4  # of groupings that values name
# The fall in AUC that counts, and by how many standard errors. A grouping with less to speak for it needs more.
NAMED, SHOWN, UNNAMED = (0.005, 0.0), (0.01, 1.5), (0.025, 2.5)


def find_groupings(
    table: Table, features: pd.DataFrame, y: np.ndarray, copies: np.ndarray | None, date: str | None
) -> list[Grouping]:
    """The groupings that a split must keep whole, lest the scores flatter the models.

    `features` has the usable columns of the rows with classes `y`, and `copies` numbers their exact copies. The `date`
    that a split follows is no case, however it repeats, and it keeps runs of rows whole by itself.
    """
    if len(y) < FEWEST_ROWS or not y.any():
        return []
    originals = first_of_each(np.zeros(len(y)), copies)
    proposals = [each for each in Ids(table, features, y, originals).proposals() if date not in each.grouping.columns]
    texts = [column.name for column in table.columns if column.kind == "text"]
    known = np.arange(len(y)) if copies is None else copies
    search = _Search(features, y, texts, known=known)
    for proposal in [each for each in proposals if each.is_case][:MOST_TESTS]:
        grouping = proposal.grouping
        by_id = grouping.is_name or grouping.kind == "id-parts"  # other values may be equal by chance
        search.test(grouping, *(NAMED if proposal.named else SHOWN if by_id else UNNAMED))

    points = as_points(search.features.drop(columns=[*texts, date], errors="ignore"))
    categories = [each.grouping.groups for each in proposals if not each.is_case]

    def test(kind: Tie, groups: np.ndarray | None) -> None:
        if groups is not None and not any(_restates(groups, category) for category in categories):
            search.test(Grouping(kind, groups), *UNNAMED)

    test("runs", None if date else find_runs(points, y, search.known))
    test("near-copies", find_near_copies(points, y, search.known))
    return search.found


def _telling_little(features: pd.DataFrame, y: np.ndarray) -> pd.DataFrame:
    """A bounded number of the features, without the odd one that gives the class away.

    With such a one the score would be perfect either way, until the check for leaks took it out.
    """
    features = features.iloc[:, :: 1 + features.shape[1] // MOST_COLUMNS]
    rows = np.random.default_rng(0).permutation(len(y))[:1000]
    codes = as_numbers(features.iloc[rows])
    bands = ((rankdata(codes, method="min", axis=0) - 1) * 10 // len(rows)).astype(int)
    deciding = np.array([agreement(y[rows], band)[0] > DECIDING for band in bands.T], bool)
    return features if 2 * deciding.sum() > len(deciding) else features.loc[:, ~deciding]


class _Search:
    """The groupings found so far, with the groups that they make together and the features that they leave."""

    def __init__(self, features: pd.DataFrame, y: np.ndarray, texts: list[str], known: np.ndarray) -> None:
        self.usable, self.y, self.texts, self.known = features.columns, y, texts, known
        self.features = _telling_little(features, y)
        self.found: list[Grouping] = []

    def test(self, grouping: Grouping, least: float, errors: float) -> None:
        """Keeps a grouping if the AUC falls by more than `least`, and by more than so many standard errors."""
        both = joined(self.known, grouping.groups)
        assert both is not None
        name = grouping.columns[0] if grouping.is_name else None
        is_feature = name in self.usable
        if both.max() >= 0.97 * self.known.max():
            # A second name for the same cases needs no test, but must not be a feature either.
            if is_feature and self.found and grouping.groups.max() <= 1.03 * self.known.max():
                self._keep(replace(grouping, each_way=self.found[0].each_way), both)
            return
        chains = np.bincount(both).max() > max(LARGEST_GROUP * len(both), np.bincount(self.known).max())
        if (chains and not grouping.is_name) or not agrees(self.y, grouping.groups):
            return
        fall = measure_fall(
            self.features.drop(columns=name, errors="ignore") if name else self.features,
            self.y,
            self.texts,
            groups=grouping.groups if chains else both,
            known=np.arange(len(both)) if chains else self.known,
            by_name=grouping.groups if is_feature else None,
        )
        if fall is not None and fall.size > max(least, errors * fall.error):
            self._keep(replace(grouping, each_way=fall.each_way), self.known if chains else both)

    def _keep(self, grouping: Grouping, known: np.ndarray) -> None:
        self.found.append(grouping)
        self.known = known
        if grouping.is_name:
            self.features = self.features.drop(columns=grouping.columns[0], errors="ignore")


def _restates(groups: np.ndarray, category: np.ndarray) -> bool:
    """Whether some groups are much the same as a category's: each of one level, and holding a good part of it."""
    cells = pd.factorize(groups * (category.max() + 1) + category)[0]
    shared, repeated = np.bincount(cells)[cells], np.bincount(groups)[groups] > 1
    of_group, of_level = ((shared / np.bincount(each)[each])[repeated].mean() for each in (groups, category))
    return bool(of_group > 0.8 and of_level > 0.5)
