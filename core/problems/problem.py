"""A dataset with its split, which is all that a worker needs to fit and score a model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..data.parts import with_repeats
from ..data.sampling import stratified_sample
from ..data.splits import Split, Splitting
from ..experiment.settings import Sizing
from ..models.effort import TableShape
from ..models.projection import Projection
from ..runtime.jobs import Key
from ..runtime.workers import SharedArgument


@dataclass(frozen=True, eq=False)
class Problem(SharedArgument):
    """A dataset with its split and seed, which is all that a worker needs to fit and score a model."""

    key: Key
    dataset: Dataset
    split: Split
    seed: int
    projection: Projection | None = None
    sizing: Sizing = "fixed"
    shape: TableShape | None = None  # None where no model is suited to the table's size
    is_pair: bool = False  # it has two of the table's features, for the sake of a picture

    def rows(self, positions: np.ndarray) -> pd.DataFrame:
        """The features of the rows at these positions in the dataset."""
        return self.dataset.features.iloc[positions]

    @property
    def has_probabilities(self) -> bool:
        """Whether the board has any probabilities, which it lacks if it holds only scores that stray outside 0 to 1."""
        return not self.dataset.only_scores or self.dataset.unbounded != self.dataset.score_columns

    @property
    def has_raw_scores(self) -> bool:
        """Whether some column of given scores strays outside 0 to 1."""
        return bool(self.dataset.unbounded)

    def on_pair(self, axes: tuple[str, str]) -> "Problem":
        """The problem with just these two features, so that a picture shows all that its models see."""
        return replace(self, key=self.key.then("pair", axes), dataset=self.dataset.only(axes), is_pair=True)

    def without(self, names: Sequence[str]) -> "Problem":
        """The problem with these features left out."""
        if not names:
            return self
        kept = [name for name in self.dataset.features.columns if name not in names]
        return replace(self, key=self.key.then("without", sorted(names)), dataset=self.dataset.only(kept))

    def thinned(self, most: int) -> "Problem":
        """The problem with a stratified sample of its training rows, each still in its own fold."""
        split = self.split
        if len(split.train) <= most:
            return self
        kept = stratified_sample(split.train, self.dataset.y, most, self.seed)
        folds = tuple((np.intersect1d(fit, kept), np.intersect1d(held, kept)) for fit, held in split.folds)
        folds = tuple((fit, held) for fit, held in folds if len(fit) and len(held))
        return replace(self, key=self.key.then("thinned", most), split=replace(split, train=kept, folds=folds))

    def fold(self, index: int) -> "Problem":
        """The problem of one fold, whose held-out rows are the scored rows."""
        fit, held = self.split.folds[index]
        split = replace(self.split, mode="holdout", train=fit, scored=held, folds=(), further_folds=())
        return replace(self, key=self.key.then("fold", index), split=split)

    def repeated(self, how: Splitting) -> "Problem":
        """The problem with as many repeats of its cross-validation as the user chose."""
        split = with_repeats(self.split, self.dataset.for_splitting.y, how, self.seed)
        return replace(self, key=self.key.then("repeated"), split=split)

    def in_repeat(self, index: int) -> "Problem":
        """The problem of one repeat by itself."""
        split = replace(self.split, folds=(self.split.folds, *self.split.further_folds)[index], further_folds=())
        return replace(self, key=self.key.then("repeat", index), split=split)

    @property
    def further_repeats(self) -> list["Problem"]:
        """The problem of each repeat after the first."""
        return [self.in_repeat(index) for index in range(1, self.split.repeats)]

    def projected(self, projection: Projection) -> "Problem":
        """The problem with its models fitted on a projection of the features, by PCA or LDA."""
        return replace(self, key=self.key.then(projection), projection=projection)
