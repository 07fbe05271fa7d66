"""Fits one model on one set of rows, and scores others with it. This runs in the workers."""

import pickle
import time
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from ..data.sampling import stratified_sample
from ..data.splits import Fold
from ..errors import FitError
from ..models.adapters import Squashed
from ..problems.problem import Problem
from .own_models import OwnAdapter, OwnModel
from .training import EstimatorSpec, Trained, by_powerset, train

MOST_TRAINING_SCORES = 5000
MOST_PLAIN_BYTES = 8 * 2**20


@dataclass(frozen=True, eq=False)
class Packed:
    """A fitted model as bytes. A large one is compressed: most of a forest is zeros and repeats."""

    data: bytes
    size: int

    @classmethod
    def of(cls, trained: Trained) -> "Packed":
        """Pickles a fitted model, and compresses it if it is large."""
        data = pickle.dumps(trained, pickle.HIGHEST_PROTOCOL)
        return cls(data if len(data) <= MOST_PLAIN_BYTES else pa.compress(data, "zstd", asbytes=True), len(data))

    def opened(self) -> Trained:
        """Unpacks the fitted model."""
        return pickle.loads(self.data if self.size <= MOST_PLAIN_BYTES else pa.decompress(self.data, self.size, "zstd"))


@dataclass(frozen=True, eq=False)
class Repeat:
    """A model's out-of-fold scores for the scored rows, from one further repeat of a cross-validation."""

    scores: np.ndarray
    label_scores: np.ndarray | None
    seconds: float

    def among(self, inside: np.ndarray) -> "Repeat":
        """The scores of some of the rows."""
        labels = None if self.label_scores is None else self.label_scores[inside]
        return Repeat(self.scores[inside], labels, self.seconds)


@dataclass(frozen=True, eq=False)
class Fit:
    """The result of fitting one model: its probabilities, from which every count, curve and cost derives."""

    scores: np.ndarray  # for the split's scored rows
    train_rows: np.ndarray  # the training rows, or a sample of them
    train_y: np.ndarray  # empty where those rows did not fit it
    train_scores: np.ndarray
    notes: tuple[str, ...]
    seconds: float
    packed: Packed | Trained | None = None  # it passes through the server unopened, from one worker to the next
    squashed: bool = False  # its scores are margins or votes, not probabilities
    label_scores: np.ndarray | None = None  # with many labels: the probability of each, for the scored rows
    rows: int = 0  # how many fitted it
    repeats: tuple[Repeat, ...] = ()  # those after the first, whose scores are `scores`

    @property
    def scores_by_repeat(self) -> list[np.ndarray]:
        """The scores of each repeat of a cross-validation, the first included; without repeats, just `scores`."""
        return [self.scores, *(repeat.scores for repeat in self.repeats)]

    def in_repeat(self, index: int) -> "Fit":
        """The fit with the scores of one repeat. Scores that came from no model are the same in all."""
        if not (index and self.repeats):
            return replace(self, repeats=())
        repeat = self.repeats[index - 1]
        return replace(self, scores=repeat.scores, label_scores=repeat.label_scores, repeats=())

    @property
    def trained(self) -> Trained:
        """The fitted model, unpacked if need be. Scores that came from no model have none."""
        assert self.packed is not None, "these scores came from no model"
        return self.packed.opened() if isinstance(self.packed, Packed) else self.packed


def fit_model(problem: Problem, spec: EstimatorSpec) -> Fit:
    """Fits a model on the training rows, and scores the scored rows. Under cross-validation, the folds score those."""
    started, split = time.perf_counter(), problem.split
    trained = train(problem, spec, split.train)
    shown = _training_sample(problem, trained)
    # In one call, since on small data most of a prediction's time goes to checking its input.
    both = trained.probabilities(problem.rows(shown if split.mode == "cv" else np.append(shown, split.scored)))
    scores, with_labels = both[len(shown) :].copy(), problem.dataset.labels and split.mode != "cv"
    return replace(
        _fit_of(trained, scores, pack=True),
        train_rows=shown,
        train_y=problem.dataset.y[shown[:0] if isinstance(spec, OwnModel) and spec.fitted else shown],
        train_scores=both[: len(shown)].copy(),
        label_scores=label_scores(problem, spec, trained, scores) if with_labels else None,
        seconds=time.perf_counter() - started,
    )


def fit_fold(
    problem: Problem, spec: EstimatorSpec, fold: int, share: float = 1.0, pack: bool = True, reusing: bool = False
) -> Fit:
    """Fits a model on a `share` of one fold's rows, and scores the rows that the fold holds out.

    A model that will not leave the worker need not be packed, and may be `reusing` the rows that others encoded.
    """
    started, (rows, held) = time.perf_counter(), fold_of(problem, fold)
    rows = stratified_sample(rows, problem.dataset.y, round(share * len(rows)), problem.seed, floor=2)
    trained = train(problem, spec, rows, reusing=reusing)
    fit = _fit_of(trained, trained.probabilities(problem.rows(held)), pack=pack)
    return replace(fit, seconds=time.perf_counter() - started)


def fold_of(problem: Problem, fold: int) -> Fold:
    """The rows that fit and the rows that score in one fold. Raises FitError if the problem has no folds."""
    if not problem.split.folds:
        raise FitError("There are too few training rows to cross-validate.")
    return problem.split.folds[fold]


def with_training_scores(problem: Problem, fit: Fit) -> Fit:
    """A fold's fit, with its scores on a sample of the rows that fitted it."""
    trained = fit.trained
    rows = _training_sample(problem, trained)
    scores = trained.probabilities(problem.rows(rows))
    return replace(fit, train_rows=rows, train_y=problem.dataset.y[rows], train_scores=scores)


def _training_sample(problem: Problem, trained: Trained) -> np.ndarray:
    """A sample of the rows that fitted a model, on which its training score is measured."""
    return stratified_sample(trained.rows, problem.dataset.y, MOST_TRAINING_SCORES, problem.seed)


def _fit_of(trained: Trained, scores: np.ndarray, pack: bool) -> Fit:
    """Wraps a fitted model and its scores as a `Fit` that has no training scores yet.

    A caller's own model is never packed, since it may not be picklable.
    """
    model, nothing = trained.model, np.empty(0, dtype=int)
    return Fit(
        scores,
        train_rows=nothing,
        train_y=nothing,
        train_scores=scores[:0],
        notes=trained.notes,
        seconds=0.0,
        packed=Packed.of(trained) if pack and trained.spec else trained,
        squashed=model.squashed if isinstance(model, OwnAdapter) else isinstance(model, Squashed),
        rows=len(trained.rows),
    )


def scores_for(problem: Problem, fit: Fit, rows: np.ndarray) -> np.ndarray:
    """The fitted model's probabilities for any rows of the dataset."""
    return fit.trained.probabilities(problem.rows(rows))


def label_scores(problem: Problem, spec: EstimatorSpec, trained: Trained, shown: np.ndarray) -> np.ndarray:
    """Every label's probability for the scored rows, given the model and scores of the one that is shown."""
    dataset, split = problem.dataset, problem.split
    assert dataset.labels is not None
    features, scores = problem.rows(split.scored), np.zeros((len(split.scored), len(dataset.labels.names)))
    if by_powerset(problem, spec):
        scores = trained.own_probabilities(features) @ trained.plan.sets
    else:
        for index, name in enumerate(dataset.labels.names):
            on = dataset.labels.on[split.train, index]
            if on.all() or not on.any():
                scores[:, index] = on[0]
            elif name != dataset.target:
                model = train(replace(problem, dataset=dataset.showing(name)), spec, split.train)
                scores[:, index] = model.probabilities(features)[:, 1]
    scores[:, dataset.labels.names.index(dataset.target)] = shown[:, 1]
    return scores.clip(0, 1)
