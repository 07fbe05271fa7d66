"""Recommends one model among several: the simplest that no other clearly beats. The board and triage both ask here.

The rule reads only scores, so no threshold or cost can change its answer.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.stats import binomtest, norm

from ..data.checks.skill import FEWEST_TO_JUDGE
from ..data.parts import independent_rows
from ..errors import listing
from ..evaluation.formulas import Answers
from ..evaluation.paired import LEVEL, PairedTest, bootstrap, delong, holm
from ..evaluation.ranking import macro_auc_influence
from ..evaluation.repeats import mean_tests
from ..evaluation.scorer import Scorer
from ..fitting.training import EstimatorSpec
from ..models.classifier import UNKNOWN_COMPLEXITY
from ..models.spec import ModelSpec
from ..problems.problem import Problem
from ..problems.sizing import rows_taken
from ..wording import joined

# On many rows, even a useless lead is significant.
NEGLIGIBLE_AUC, NEGLIGIBLE_SHARE = 0.005, 0.02
RARE_SHARE = 0.15
WEAK_AUC = 0.65
BASELINE, GIVEN_SCORES = 0, 1  # complexities. Scores that are there already need no new model, so they are simple.
EVERY_ROW_OPTION = "To find out, use every row: --all-rows, or all_rows=True in Python."


@dataclass(frozen=True, eq=False)
class Contender:
    """A fitted model, as far as the rule needs to know it."""

    title: str
    spec: EstimatorSpec | None  # None for a column of scores
    scores: np.ndarray  # a column for each class
    rows: int  # that trained it
    luck: float | None = None  # if a search picked it by these same rows: how much of its score it owes to that
    repeats: Sequence[np.ndarray] = ()  # its scores in each further repeat of a cross-validation, if they differ

    def in_repeat(self, index: int) -> "Contender":
        """The model with its scores in one repeat alone."""
        return replace(self, scores=self.repeats[index - 1] if index and self.repeats else self.scores, repeats=())

    @property
    def complexity(self) -> int:
        """Its place in the order from the simplest."""
        if isinstance(self.spec, ModelSpec):
            return self.spec.classifier.complexity
        return GIVEN_SCORES if self.spec is None else UNKNOWN_COMPLEXITY


@dataclass(frozen=True)
class Recommendation:
    """The model to use, and why."""

    title: str
    reason: str  # a clause, to follow a colon
    unsettled: tuple[str, ...] = ()  # the models that trained on fewer rows, and so may have been passed over wrongly
    level_with: tuple[str, ...] = ()  # the models that were tested against it, and have no lead beyond chance

    @property
    def sentence(self) -> str:
        """Names the model, and gives the reason."""
        return self.with_score("")

    def with_score(self, score: str) -> str:
        """Names the model, says how well it does, as in "an AUC of 0.9", and gives the reason."""
        picked = f"{self.title} is recommended{' for now' if self.unsettled else ''}"
        reason = self.reason
        if "AUC" in score:  # it is named once
            reason = reason.replace("beats by AUC or", "beats by that or").replace("beats by AUC", "beats")
        return f"{picked}{score and f', with {score}'}: {reason}."

    @property
    def doubt(self) -> str:
        """Says which models cannot be ruled out yet; empty if there are none."""
        return cannot_tell(self.unsettled) if self.unsettled else ""


@dataclass(frozen=True)
class _Lead:
    """One model's lead over another that chance does not explain. Both are given by their positions."""

    ahead: int
    behind: int
    matters: bool


def rows_trained_on(problem: Problem, spec: EstimatorSpec | None, in_folds: bool = False) -> int:
    """How many rows train the fits that give a model its scores. A model that is never sampled counts as having all.

    With `in_folds`, the scores are the folds', whichever way the problem's own rows are scored.
    """
    split = problem.split
    offered = max(len(fit) for fit, _ in split.folds) if in_folds or split.mode == "cv" else len(split.train)
    if not isinstance(spec, ModelSpec) or spec.classifier.complexity == BASELINE:  # more rows teach that one nothing
        return offered
    return rows_taken(problem, spec, offered)


def cannot_tell(titles: Sequence[str]) -> str:
    """The sentence that stands in for a verdict on models that trained on fewer rows than the one ahead of them."""
    if len(titles) == 1:
        return f"These fits cannot tell yet whether {titles[0]} is worse, since it trained on fewer rows."
    return f"These fits cannot tell yet whether {joined(titles)} are worse, since they trained on fewer rows."


def classes_to_judge(counts: np.ndarray) -> np.ndarray:
    """The classes that a mean AUC is taken over. One with a handful of rows would bring nothing but luck."""
    enough = np.flatnonzero(counts >= FEWEST_TO_JUDGE)
    return enough if len(enough) > 1 else np.flatnonzero(counts)


def recommend(contenders: Sequence[Contender], problem: Problem, scorer: Scorer, rows: np.ndarray) -> Recommendation:
    """Picks among models that have scored these rows of a problem. Of equally simple ones, it takes the highest AUC.

    A baseline is tested apart from the rest, so that its presence changes nothing among them.
    """
    if len(contenders) == 1:
        return Recommendation(contenders[0].title, "it is the only model that was fitted")
    places = [at for at, each in enumerate(contenders) if each.complexity != BASELINE] or [*range(len(contenders))]
    paired = _PairedScores.of(contenders, problem, scorer, rows)
    areas = [[macro_auc_influence(m.truth, m.scores)[0] for m in each.ranked] for each in (paired, *paired.repeats)]
    auc = np.nan_to_num(areas).mean(axis=0) - paired.luck
    leads, leader = paired.leads(places), max(places, key=lambda at: auc[at])
    unbeaten = [at for at in places if not any(lead.matters and lead.behind == at for lead in leads)]
    picked = min(unbeaten, key=lambda at: (contenders[at].complexity, -auc[at]), default=leader)
    reason = _reason(contenders, picked, unbeaten=unbeaten, leads=leads, measures=paired.measures)
    for at in (at for at in range(len(contenders)) if at not in places):
        if not any(lead.matters and lead.behind == at for lead in paired.leads([*places, at], against=at)):
            picked, reason = at, f"it ignores the columns, and yet no model clearly beats it by {paired.measures}"
            break
    reason += "".join(
        f". A search picked {each.title} on these same rows, so {each.luck:.3f} was taken off its score for luck"
        for each in contenders
        if each.luck and each.luck >= 0.0005
    )
    unsettled, most = [], max(contenders[picked].rows, contenders[leader].rows)
    for at, each in enumerate(contenders):
        rows_of_winners = [contenders[lead.ahead].rows for lead in leads if lead.matters and lead.behind == at]
        if at != picked and each.rows < max(most, min(rows_of_winners, default=0)):
            unsettled.append(each.title)
    ahead = {lead.ahead for lead in leads if lead.behind == picked}
    level_with = tuple(contenders[at].title for at in places if picked in places and at not in {picked, *ahead})
    return Recommendation(contenders[picked].title, reason, tuple(unsettled), level_with=level_with)


def simplest(contenders: Sequence[Contender]) -> Recommendation:
    """Picks among models that were scored on their own training rows, where the one that overfits most would win."""
    picked = min(contenders, key=lambda each: (each.complexity == BASELINE, each.complexity))
    return Recommendation(picked.title, "it is the simplest, and training rows cannot show that another is better")


def _reason(
    contenders: Sequence[Contender], picked: int, unbeaten: Sequence[int], leads: Sequence[_Lead], measures: str
) -> str:
    """The clause that says why the picked model is recommended."""
    if not unbeaten:
        return f"each model is clearly beaten by {measures}, and it has the highest AUC"
    reason = f"it is the simplest model that no other clearly beats by {measures}"
    if sum(contenders[at].complexity == contenders[picked].complexity for at in unbeaten) > 1:
        reason = f"of the simplest models that no other clearly beats by {measures}, it has the highest AUC"
    # The leaderboard's own test may call such a model ahead, which would otherwise read as a contradiction.
    if slightly := list(dict.fromkeys(contenders[lead.ahead].title for lead in leads if lead.behind == picked)):
        reason += f" (the lead of {listing(slightly)} is too small to matter)"
    return reason


@dataclass(frozen=True, eq=False)
class _PairedScores:
    """The models' scores on rows that are independent of one another, ready for paired tests."""

    ranked: list[Answers]  # for the classes that the AUC is a mean over
    right: list[np.ndarray]  # with three or more classes, whether each row's likeliest class is its own
    luck: np.ndarray  # that is taken off each model's score
    rare: bool  # the positives are so few that the AUC hides how many alarms are false
    seed: int
    repeats: tuple["_PairedScores", ...] = ()  # those of a cross-validation after the first

    @classmethod
    def of(cls, contenders: Sequence[Contender], problem: Problem, scorer: Scorer, rows: np.ndarray) -> "_PairedScores":
        split, every_y = problem.split, problem.dataset.y
        kept = independent_rows(every_y[rows], split.groups_of(rows))
        y, scores = every_y[rows[kept]], [each.scores[kept] for each in contenders]
        if scorer.two_class:
            judged, codes, right = np.array([scorer.positive_index]), (y == scorer.positive_index).astype(int), []
        else:
            judged = classes_to_judge(np.bincount(every_y[np.union1d(split.train, rows)]))
            if len(varied := np.intersect1d(judged, np.flatnonzero(np.bincount(y) > 1))) > 1:
                judged = varied  # a class of one row has no variance, and would leave nothing to test
            codes = np.where(np.isin(y, judged), np.searchsorted(judged, y), -1)
            right = [each.argmax(axis=1) == y for each in scores]
        nothing = np.zeros(len(y))
        ranked = [Answers(codes, nothing, each[:, judged], costs=nothing) for each in scores]
        luck, rare = np.array([each.luck or 0.0 for each in contenders]), 0 < codes.mean() < RARE_SHARE
        repeats = tuple(
            cls.of([each.in_repeat(index + 1) for each in contenders], problem, scorer, rows)
            for index in range(max(len(each.repeats) for each in contenders))
        )
        return cls(ranked, right, luck=luck, rare=scorer.two_class and rare, seed=problem.seed, repeats=repeats)

    @property
    def measures(self) -> str:
        """Names what a model can be beaten by."""
        return "AUC or accuracy" if self.right else "AUC or average precision" if self.rare else "AUC"

    def _tests(self, places: Sequence[int]) -> tuple[list[PairedTest], list[PairedTest]]:
        """The tests of these models by AUC, and by any second measure."""
        models, second = [self.ranked[at] for at in places], []
        if self.right:  # each class can be ranked well while the likeliest is often wrong
            second = _mcnemar([self.right[at] for at in places])
        elif self.rare:
            second = bootstrap(models, self.seed, metrics=["average_precision"])
        return delong(models), second

    def leads(self, places: Sequence[int], against: int | None = None) -> list[_Lead]:
        """The real leads among these models; or only those in the pairs that the model `against` is one of."""
        by_auc, second = map(mean_tests, zip(*(each._tests(places) for each in (self, *self.repeats)), strict=True))
        found = []
        for tests, negligible in ((by_auc, NEGLIGIBLE_AUC), (second, NEGLIGIBLE_SHARE)):
            wanted = [
                _less_luck(test, self.luck[places[test.a if test.difference > 0 else test.b]])
                for test in tests
                if against in (None, places[test.a], places[test.b])
            ]
            for test, p_value in zip(wanted, holm([test.p_value for test in wanted]), strict=True):
                if p_value < LEVEL:
                    ahead, behind = (test.a, test.b) if test.difference > 0 else (test.b, test.a)
                    found.append(_Lead(places[ahead], places[behind], matters=abs(test.difference) > negligible))
        return found


def _less_luck(test: PairedTest, luck: float) -> PairedTest:
    """The test of what remains of a lead without the leader's luck, with the same standard error."""
    if not luck or not abs(test.difference) > 0:
        return test
    kept = max(0.0, 1 - luck / abs(test.difference))
    p_value = 2 * norm.sf(kept * norm.isf(test.p_value / 2)) if kept else 1.0
    return replace(test, difference=kept * test.difference, p_value=float(p_value))


def _mcnemar(right: Sequence[np.ndarray]) -> list[PairedTest]:
    """McNemar's exact test of each pair's difference in accuracy. It gives no interval."""
    tests = []
    for a, b in combinations(range(len(right)), 2):
        wins, differ = int((right[a] & ~right[b]).sum()), int((right[a] != right[b]).sum())
        lead, p_value = float(right[a].mean() - right[b].mean()), binomtest(wins, differ).pvalue if differ else 1.0
        tests.append(PairedTest(a, b, "accuracy", difference=lead, interval=(np.nan, np.nan), p_value=p_value))
    return tests
