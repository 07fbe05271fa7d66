"""Decides which fit a search makes next, by successive halving: a model gets more rows only while it keeps up.

It starts no job and reads no clock. It is told what each fit gave, and how much time is left.
"""

import math
from collections import defaultdict, deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ...fitting.predictions import Predictions, Scored
from ...models.spec import ModelSpec
from .course import Course, loss, tolerance
from .families import least_seconds, neighbour, varied

QUICK_SECONDS = 0.15  # a model starts on the highest rung that should take no longer
CHEAP = 0.03  # of the longest fit that is allowed; a family that is so quick is scored in full, for the blend's sake
BEHIND = 1.15  # any other is dropped if its loss is so many times the leader's
KEPT = 1 / 3  # of a family's settings on each rung
PARENTS = (0.6, 0.25, 0.15)  # the chances that a family's best, second and third settings are the one to be varied
ATTEMPTS = 30  # at finding a setting that is new, before a family counts as exhausted


@dataclass(eq=False)
class Contender:
    """One model with one choice of settings, and how far it has come."""

    spec: ModelSpec
    rung: int
    state: Literal["running", "finished", "behind", "slow", "failed"] = "running"
    error: str = ""
    fits: dict[tuple[float, int], Scored | None] = field(default_factory=dict)  # by share and fold; None if under way
    seconds: dict[int, float] = field(default_factory=dict)  # of one fit, on each rung that it has reached
    losses: dict[int, float] = field(default_factory=dict)  # on each rung that it has completed

    @property
    def loss(self) -> float:
        """The contender's loss on the highest rung that it has completed."""
        return self.losses[max(self.losses)]

    @property
    def fit_seconds(self) -> float:
        """How long one of the contender's fits took on the highest rung that it has reached."""
        return self.seconds[max(self.seconds)]


@dataclass(frozen=True)
class Step:
    """One fit to make: a contender's, in one fold, on a share of that fold's rows."""

    contender: Contender
    share: float
    fold: int


class Race:
    """The contenders of one search. It tries the starting models in order, and then varies those that lead."""

    def __init__(
        self,
        course: Course,
        starts: Sequence[ModelSpec],
        longest_fit: float,
        most_trials: int,
        width: int = 1,
        fitted: Collection[ModelSpec] = (),
    ) -> None:
        """Sets up a race among the starting models.

        Once some model has finished, no fit is begun that is expected to take over `longest_fit` seconds.

        `width` is the number of fits that can be under way at once. The board has already `fitted` some models in every
        fold. Those take no time, so they go first.
        """
        self.course, self.width, self.contenders = course, width, list[Contender]()
        self.favoured: Collection[str] = ()  # the families in the blend, which earn more of the time
        self._waiting, self._fitted = deque(sorted(starts, key=lambda spec: spec not in fitted)), fitted
        self._longest_fit, self._most_trials = longest_fit, most_trials
        self._spent, self._exhausted = defaultdict[str, float](float), set[str]()
        self._rng = np.random.default_rng(course.problem.seed)

    @property
    def finalists(self) -> list[Contender]:
        """The contenders that have been scored on all the rows of all the folds, the best first."""
        return sorted((each for each in self.contenders if each.state == "finished"), key=lambda each: each.loss)

    @property
    def unjudged(self) -> list[ModelSpec]:
        """One model of each family that has neither finished nor been beaten, for lack of time."""
        judged = {each.spec.name for each in self.contenders if each.state in ("finished", "behind", "failed")}
        specs = [*(each.spec for each in self.contenders), *self._waiting]
        return list({spec.name: spec for spec in specs if spec.name not in judged}.values())

    def held_out(self, contender: Contender) -> tuple[Scored, ...]:
        """A contender's scores in each fold of the rung that it stands on."""
        return tuple(scored for fit in self._fits_of(contender) if (scored := contender.fits.get(fit)))

    def next_step(self, seconds_left: float) -> Step | None:
        """The fit to start now. None if there is none, until a fit that is under way has been recorded."""
        for contender in (each for each in self.contenders if each.state == "running"):
            if step := self._step_of(contender, seconds_left):
                return step
        while len(self.contenders) < self._most_trials and (newcomer := self._newcomer(seconds_left)):
            self.contenders.append(newcomer)
            if step := self._step_of(newcomer, seconds_left):
                return step
        return None

    def record(self, step: Step, outcome: Predictions | str) -> None:
        """Takes in a fit's scores or its error. A contender that has completed a rung moves up, or drops out."""
        contender, course = step.contender, self.course
        if contender.state != "running":
            return
        if isinstance(outcome, str):
            contender.state, contender.error = "failed", outcome
            return
        contender.fits[step.share, step.fold], contender.seconds[contender.rung] = outcome.held_out[0], outcome.seconds
        self._spent[contender.spec.name] += outcome.seconds
        while contender.state == "running" and len(folds := self.held_out(contender)) == len(self._fits_of(contender)):
            scores = course.narrowed(np.vstack([fold.scores for fold in folds]))
            contender.losses[contender.rung] = loss(course.y[: len(scores)], scores)
            if contender.rung == len(course.rungs) - 1:
                contender.state = "finished"
            elif self._keeps_up(contender, course.y[: len(scores)]):
                contender.rung += 1
            else:
                contender.state, contender.fits = "behind", {}

    def give_up(self, step: Step) -> None:
        """Drops the contender whose fit has taken too long."""
        step.contender.state = "slow"

    def _fits_of(self, contender: Contender) -> list[tuple[float, int]]:
        """The share and the fold of each fit that a contender needs on its rung.

        A share that holds all the rows which the model may have counts as the whole.
        """
        course, spec, at = self.course, contender.spec, contender.rung
        whole = course.rows_on(at, spec) == course.rows_on(-1, spec)
        return [(1.0 if whole else course.rungs[at].share, fold) for fold in range(course.rungs[at].folds)]

    def _step_of(self, contender: Contender, seconds_left: float) -> Step | None:
        """A contender's next fit, if it needs one. A contender that there is no time for is dropped as slow."""
        if not (wanted := [fit for fit in self._fits_of(contender) if fit not in contender.fits]):
            return None
        seconds, turns = self._expected_seconds(contender), math.ceil(len(wanted) / self.width)
        if seconds * turns > seconds_left or (seconds > self._longest_fit and self.finalists):
            contender.state = "slow"
            return None
        contender.fits[wanted[0]] = None
        return Step(contender, *wanted[0])

    def _expected_seconds(self, contender: Contender) -> float:
        """How long a contender's next fit should take.

        The time grows with the rows somewhat faster than it did on the rung before.
        """
        course, spec, timed = self.course, contender.spec, sorted(contender.seconds)
        if spec in self._fitted:
            return 0.0
        if not timed:
            return least_seconds(spec, len(course.problem.dataset.classes))
        growth = course.rows_on(contender.rung, spec) / course.rows_on(timed[-1], spec)
        if growth == 1 or len(timed) == 1:
            return contender.fit_seconds * growth**0.75  # on few rows, much of a fit's time is fixed
        before = contender.fit_seconds / max(contender.seconds[timed[-2]], 1e-3)
        return contender.fit_seconds * float(np.clip(1.3 * before, growth**0.5, growth**2))

    def _keeps_up(self, contender: Contender, y: np.ndarray) -> bool:
        """Whether a contender has scored well enough on its rung to move up to the next.

        A family's first model is set against all the others, and a later one against its own family.
        """
        rung, own = contender.rung, contender.loss
        rivals = [each for each in self.contenders if rung in each.losses and each is not contender]
        kin = sorted(each.losses[rung] for each in rivals if each.spec.name == contender.spec.name)
        if kin and own > kin[int(KEPT * (len(kin) - 1))] + tolerance(own, y):
            return False
        # On few rows the flexible models trail, though they may win on all of them.
        if rung < self.course.first_in_full - 1 or contender.fit_seconds < CHEAP * self._longest_fit:
            return True
        return own <= BEHIND * min((each.losses[rung] for each in rivals), default=own) + 5 * tolerance(own, y)

    def _newcomer(self, seconds_left: float) -> Contender | None:
        """The next contender: a starting model, or else a variation on a finalist for which there is time."""
        if self._waiting:
            return Contender(spec := self._waiting.popleft(), self._first_rung(spec))
        finalists, course = self.finalists, self.course
        tried = {each.spec for each in self.contenders}
        for name in self._families_in_turn(finalists):
            family = [each for each in finalists if each.spec.name == name][: len(PARENTS)]
            if family[0].fit_seconds * (math.ceil(len(course.folds) / self.width) + 0.5) > seconds_left:
                continue
            chances = np.array(PARENTS[: len(family)])
            for _ in range(ATTEMPTS):
                parent = family[self._rng.choice(len(family), p=chances / chances.sum())]
                parameters = varied(parent.spec, course.problem.dataset)
                if parameters and (spec := neighbour(parent.spec, parameters, self._rng)) not in tried:
                    # A new setting may be several times slower than its parent, so a slow one's starts a rung lower.
                    lower = parent.fit_seconds > 2 * CHEAP * self._longest_fit
                    return Contender(spec, max(course.first_in_full - lower, min(parent.losses)))
            self._exhausted.add(name)
        return None

    def _first_rung(self, spec: ModelSpec) -> int:
        """The highest rung on which a model that has not been timed should be quick, by its declared effort."""
        course, shape = self.course, self.course.problem.shape
        if spec in self._fitted:
            return course.first_in_full
        quick = QUICK_SECONDS * spec.effort_on(course.problem.dataset).rows_for(shape) if shape else 0
        # Every family passes the last rung of samples, so that the slow ones can be set against the quick ones there.
        return max((at for at in range(course.first_in_full) if course.rows_on(at, spec) <= quick), default=0)

    def _families_in_turn(self, finalists: Sequence[Contender]) -> list[str]:
        """The families by their claim on the time, which is larger near the lead, and with more settings to move."""
        leaders = {each.spec.name: each for each in reversed(finalists) if each.spec.name not in self._exhausted}

        def served(name: str) -> float:
            least, leader = finalists[0].loss, leaders[name]
            gap = (leader.loss - least) / (0.04 * least + 3 * tolerance(least, self.course.y) + 1e-9)
            promise = np.exp(-gap) + 0.2 * (name in self.favoured) + 0.04
            return self._spent[name] / (promise * max(1, len(varied(leader.spec, self.course.problem.dataset))))

        return sorted(leaders, key=served)
