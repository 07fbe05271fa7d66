"""Says which model leads a search for the best, what to expect of it, and whether the linear model is as good."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...errors import InputError
from ...evaluation.metrics import METRICS
from ...evaluation.scorer import Scorer
from ...fitting.predictions import Predictions
from ...models.spec import ModelSpec
from ..tuning.search import Search
from ..tuning.trials import Candidate
from .blending import OF_A_FAMILY, Finalist, blend, blended_without_each_fold, mean_of, vote_of
from .course import effective_rows, loss, tolerance
from .families import is_linear
from .race import Contender, Race

NEGLIGIBLE = 0.01  # of what the linear model gets wrong
FEWEST_ROWS = 50  # by which to tell models apart
LINEAR, OTHER = 0, 1  # the slots of the trials


@dataclass(frozen=True)
class Pick:
    """A model that the search has scored in all its folds."""

    spec: ModelSpec
    score: float
    expected: float | None = None  # on new rows; it is known once the search has ended


@dataclass(frozen=True)
class Found:
    """What a search for the best model has found so far."""

    metric: str
    spec: ModelSpec  # the model for the board, if the search were to end now
    leader: Pick | None = None  # the best by the search's own scores; None until some model has been scored in full
    linear: Pick | None = None  # the best of the linear models
    tried: int = 0  # the models that have been scored in full, or beaten on fewer rows
    begun: bool = False  # some model has been scored, if only on a few rows
    leaders: tuple[Pick, ...] = ()  # each model that has had the lead, in order
    unjudged: tuple[ModelSpec, ...] = ()  # one of each family that there was no time to judge
    failures: tuple[tuple[ModelSpec, str], ...] = ()  # one of each family that could not be fitted, with the reason
    notes: tuple[str, ...] = ()  # on the rows that gave the scores
    too_few_rows: bool = False  # to tell any but very different models apart
    beats_leader: bool = False  # `spec` was too slow to be scored in full, and beat the leader from fewer rows
    seconds: float = 0.0  # that it took, once it has ended

    @property
    def pick(self) -> Pick | None:
        """The model for the board with its scores, if it has been scored in full."""
        return next((each for each in (self.leader, self.linear) if each and each.spec == self.spec), None)

    @property
    def luck(self) -> float:
        """How much of the pick's AUC or accuracy in the search it owes to being picked. Other metrics give 0."""
        pick = self.pick
        if pick is None or pick.expected is None or METRICS[self.metric].lower_is_better:
            return 0.0
        return max(0.0, round(pick.score - pick.expected, 4))


def metric_for(scorer: Scorer) -> str:
    """What the search aims for: the AUC, or with many classes the accuracy, or the cost if the user has set costs."""
    return "roc_auc" if scorer.two_class else "accuracy" if scorer.matrix is None and not scorer.reviews else "cost"


class Standings:
    """Keeps the race's finalists and their best blend, and judges them by the search's metric."""

    def __init__(
        self, race: Race, first: ModelSpec, blend_seconds: float, on_board: Collection[ModelSpec] = ()
    ) -> None:
        self._race, self._course, self._first, self._blend_seconds = race, race.course, first, blend_seconds
        self._metric = metric_for(race.course.scorer)
        self._sign = -1 if METRICS[self._metric].lower_is_better else 1
        self._finalists: dict[Contender, Finalist] = {}
        self._leaders: list[Pick] = []
        self._on_board, self._leading = on_board, list[Finalist]()
        self.card_seconds = 0.0  # that one fit of the leader takes

    def take_in(self, contender: Contender) -> None:
        """Notes a contender that has just finished, and blends anew if it is among its family's best."""
        if contender.state != "finished" or contender in self._finalists:
            return
        course, race = self._course, self._race
        finalist = Finalist.of(course, contender.spec, race.held_out(contender), contender.fit_seconds)
        self._finalists[contender] = finalist
        if contender not in [each for each in race.finalists if each.spec.name == contender.spec.name][:OF_A_FAMILY]:
            return
        members = blend(list(self._finalists.values()), course.y, np.arange(len(course.y)), self._blend_seconds)
        self._challenge([finalist])
        if len(members) > 1:
            self._challenge(members)

    def _challenge(self, members: Sequence[Finalist]) -> None:
        """Makes these members the leader if they score higher. A single model must clearly outscore a blend."""
        spec = vote_of([member.spec for member in members])
        if (trial := self._search([(spec, mean_of(members))]).best()) is None or trial.score is None:
            return
        if self._leaders:
            leader = self._leaders[-1]
            ousts_a_blend = leader.spec.members and not spec.members
            luck = 2 * tolerance(self._wrong(leader.score), self._course.y) if ousts_a_blend else 0.0
            if self._sign * (trial.score.mean - leader.score) <= luck:
                return
        self._leaders.append(Pick(spec, trial.score.mean))
        self._leading, self.card_seconds = list(members), sum(member.seconds for member in members)
        self._race.favoured = {member.spec.name for member in members}

    def _wrong(self, score: float) -> float:
        """How far a score is from perfect."""
        return score if self._sign < 0 else 1 - score

    def _search(self, trials: Sequence[tuple[ModelSpec, Predictions]]) -> Search:
        course = self._course
        candidates = tuple(Candidate(LINEAR if is_linear(spec) else OTHER, spec, ()) for spec, _ in trials)
        outcomes = tuple(predictions for _, predictions in trials)
        return Search(course.board, course.problem, course.scorer, self._metric, candidates, outcomes)

    def found(self) -> Found:
        """The search as it stands. Until a model has been scored in full, it names the one that has come furthest."""
        leader, begun = self._leaders[-1] if self._leaders else None, [c for c in self._race.contenders if c.losses]
        usable = [each for each in begun if each.state != "failed"]
        furthest = min(usable, key=lambda each: (-max(each.losses), each.loss), default=None)
        spec = leader.spec if leader else furthest.spec if furthest else self._first
        tried = sum(each.state in ("finished", "behind") for each in begun)
        return Found(self._metric, spec, leader, tried=tried, begun=bool(usable), leaders=tuple(self._leaders))

    def concluded(self) -> Found:
        """The result. A model of the board's that has beaten the leader from fewer rows is not passed over."""
        found = self._among_finalists()
        if found.leader is None or (spec := self._ahead_from_fewer_rows()) is None:
            return found
        unjudged = tuple(each for each in found.unjudged if each.name != spec.name)
        return replace(found, spec=spec, unjudged=unjudged, beats_leader=True)

    def _ahead_from_fewer_rows(self) -> ModelSpec | None:
        """The board's model that there was no time to score in full, and that clearly outscores the leader already.

        Both are judged on the same held-out rows. Only the board's own models count, since another's card could not be
        fitted in time either.
        """
        course, leads = self._course, {}
        leading = np.mean([member.scores for member in self._leading], axis=0)
        for each in self._race.contenders:
            if each.state in ("slow", "running") and each.losses and each.spec in self._on_board:
                judged = course.fold_of_row < course.rungs[max(each.losses)].folds
                to_beat = loss(course.y[judged], leading[judged])
                leads[each.spec] = to_beat - 10 * tolerance(to_beat, course.y[judged]) - each.loss
        return max((spec for spec, lead in leads.items() if lead > 0), key=leads.__getitem__, default=None)

    def _among_finalists(self) -> Found:
        """The leader, with its expected score. The linear model takes its place if it is just as good."""
        race, finalists = self._race, list(self._finalists.values())
        fitted = {each.spec.name for each in race.contenders if each.losses and each.state != "failed"}
        failed = {c.spec.name: (c.spec, c.error) for c in race.contenders if c.error and c.spec.name not in fitted}
        if failed and not fitted and not race.unjudged:
            raise InputError(f"No model could be fitted. {next(iter(failed.values()))[1]}")
        found = replace(self.found(), unjudged=tuple(race.unjudged), failures=tuple(failed.values()))
        if found.leader is None:
            return found

        trials = [(each.spec, mean_of([each])) for each in finalists]
        if found.leader.spec.members:  # its own scores would flatter, since its members were picked by them
            trials.append((found.leader.spec, blended_without_each_fold(finalists, self._course, self._blend_seconds)))
        search = self._search(trials)
        leader = replace(found.leader, expected=self._expected(search, None, found.leader.score))
        found = replace(
            found, leader=leader, notes=search.notes, too_few_rows=effective_rows(self._course.y) < FEWEST_ROWS
        )
        if (best := search.best(LINEAR)) is None or best.score is None:
            return found
        linear = Pick(best.candidate.spec, best.score.mean, self._expected(search, LINEAR, best.score.mean))
        if is_linear(leader.spec):
            return replace(found, spec=linear.spec, leader=linear, linear=linear)
        return replace(found, spec=leader.spec if self._beats(leader, linear) else linear.spec, linear=linear)

    def _expected(self, search: Search, slot: int | None, score: float) -> float:
        """What a pick should score on new rows: no better than it did here, and with an AUC no worse than chance."""
        expected = search.expected(slot)
        assert expected is not None
        expected = self._sign * min(self._sign * expected, self._sign * score)
        return max(expected, 0.5) if self._metric == "roc_auc" else expected

    def _beats(self, leader: Pick, linear: Pick) -> bool:
        """Whether the leader is worth more than the linear model. On very few rows, that takes a standard error."""
        assert leader.expected is not None and linear.expected is not None
        wrong, y = self._wrong(linear.expected), self._course.y
        margin = 10 * tolerance(wrong, y) if effective_rows(y) < FEWEST_ROWS else NEGLIGIBLE * wrong
        return self._sign * (leader.expected - linear.expected) > margin
