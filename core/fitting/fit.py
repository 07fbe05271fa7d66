"""One model's scores for a split. This runs in the workers."""

import pickle
import time
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from ..data.sampling import stratified_sample
from ..models.adapters import Squashed
from ..models.spec import ModelSpec
from .own_models import OwnAdapter, OwnModel
from .predictions import Request, cross_validate, in_row_order, new_notes
from .problem import Problem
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
        data = pickle.dumps(trained, pickle.HIGHEST_PROTOCOL)
        return cls(data if len(data) <= MOST_PLAIN_BYTES else pa.compress(data, "zstd", asbytes=True), len(data))

    def opened(self) -> Trained:
        return pickle.loads(self.data if self.size <= MOST_PLAIN_BYTES else pa.decompress(self.data, self.size, "zstd"))


@dataclass(frozen=True, eq=False)
class Fit:
    """A model's probabilities. Every count, curve and cost derives from these."""

    scores: np.ndarray  # for the split's scored rows
    train_rows: np.ndarray  # the training rows, or a sample of them
    train_y: np.ndarray  # empty where those rows did not fit it
    train_scores: np.ndarray
    notes: tuple[str, ...]
    seconds: float
    packed: Packed | Trained | None = None  # it passes through the server unopened, from one worker to the next
    squashed: bool = False  # its scores are margins or votes, not probabilities
    label_scores: np.ndarray | None = None  # with many labels: the probability of each, for the scored rows

    @property
    def trained(self) -> Trained:
        assert self.packed is not None, "these scores came from no model"
        return self.packed.opened() if isinstance(self.packed, Packed) else self.packed


def fit_model(problem: Problem, spec: EstimatorSpec) -> Fit:
    started = time.perf_counter()
    split = problem.split
    trained = train(problem, spec, split.train)
    notes = list(trained.notes)
    shown = stratified_sample(trained.rows, problem.dataset.y, MOST_TRAINING_SCORES, problem.seed)
    # In one call, since on small data most of a prediction's time goes to checking its input.
    both = trained.probabilities(problem.rows(shown if split.mode == "cv" else np.append(shown, split.scored)))
    scores = both[len(shown) :].copy()
    if split.mode == "cv":
        folds = cross_validate(problem, spec, Request())
        scores = in_row_order(folds.held_out)
        notes += new_notes(folds.notes, notes)
    model = trained.model
    return Fit(
        scores=scores,
        train_rows=shown,
        train_y=problem.dataset.y[shown[:0] if isinstance(spec, OwnModel) and spec.fitted else shown],
        train_scores=both[: len(shown)].copy(),
        notes=tuple(notes),
        packed=Packed.of(trained) if isinstance(spec, ModelSpec) else trained,
        squashed=model.squashed if isinstance(model, OwnAdapter) else isinstance(model, Squashed),
        label_scores=label_scores(problem, spec, trained, scores) if problem.dataset.labels else None,
        seconds=time.perf_counter() - started,
    )


def scores_for(problem: Problem, fit: Fit, rows: np.ndarray) -> np.ndarray:
    """The fitted model's probabilities for any rows of the dataset."""
    return fit.trained.probabilities(problem.rows(rows))


def label_scores(problem: Problem, spec: EstimatorSpec, trained: Trained, shown: np.ndarray) -> np.ndarray:
    """Every label's probability for the scored rows, given the model and scores of the one that is shown."""
    dataset, split = problem.dataset, problem.split
    assert dataset.labels is not None
    scores = np.zeros(dataset.labels.on.shape)
    for fit, held in split.folds if split.mode == "cv" else [(split.train, split.scored)]:
        if by_powerset(problem, spec):
            model = train(problem, spec, fit) if split.mode == "cv" else trained
            scores[held] = model.own_probabilities(problem.rows(held)) @ model.plan.sets
            continue
        for index, name in enumerate(dataset.labels.names):
            on = dataset.labels.on[fit, index]
            if on.all() or not on.any():
                scores[held, index] = on[0]
            elif name != dataset.target:
                model = train(replace(problem, dataset=dataset.showing(name)), spec, fit)
                scores[held, index] = model.probabilities(problem.rows(held))[:, 1]
    scores[split.scored, dataset.labels.names.index(dataset.target)] = shown[:, 1]
    return scores[split.scored].clip(0, 1)
