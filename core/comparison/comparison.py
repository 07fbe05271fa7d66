"""What the scores of an experiment's models come to, under the user's costs."""

from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from .. import wording
from ..evaluation.applying import tie_breakers_of
from ..evaluation.metrics import LIFT, METRICS, PROFIT, REVIEWED, Measures, Metric
from ..evaluation.multilabel import LABEL_METRICS, with_labels
from ..evaluation.phrases import flagged_rows
from ..evaluation.repeats import mean_measures
from ..evaluation.scorer import Scorer
from ..evaluation.sweep import Nested, RowCosts
from ..experiment.settings import Experiment
from ..fitting.fit import Fit
from ..problems.findings import Finding, findings_of
from ..problems.preparation import Prepared
from ..problems.problem import Problem
from ..runtime.jobs import Job, JobCache
from ..runtime.tasks import Priority
from .model_run import BEST_SLOT, ModelRun
from .pictures import Pictures
from .recommendation import Contender, Recommendation, recommend, rows_trained_on, simplest
from .score_findings import score_findings

MANY_CLASSES = 12


@dataclass(frozen=True, eq=False)
class Comparison:
    """An experiment with its data and its models, from which every number on the board is derived.

    Holding a comparison keeps its fits alive; letting it go cancels those that nobody else waits for.
    """

    experiment: Experiment
    prepared: Prepared  # the table, what the checks found in it, and its split with every row and feature
    problem: Problem  # what the models are fitted and scored on
    scorer: Scorer
    job_cache: JobCache
    pictures: Pictures  # made from the data above; no number depends on them
    runs: tuple[ModelRun, ...] = ()

    @property
    def test_rows(self) -> int:
        """How many rows are in the test set."""
        return len(self.prepared.problem.split.test)

    @property
    def positive_index(self) -> int:
        """The position of the positive class among the classes."""
        return self.scorer.positive_index

    @property
    def two_class(self) -> bool:
        """Whether the decision is between two classes, so that a threshold makes it."""
        return self.scorer.two_class

    @property
    def positive(self) -> str:
        """The name of the positive class."""
        return self.scorer.positive

    @property
    def classes(self) -> tuple[str, ...]:
        """The names of the classes, in the order of the scores' columns."""
        return self.scorer.classes

    @property
    def threshold(self) -> float:
        """Where the slider stands: at the user's threshold, or else the costs'. For a model's, see `threshold_of`."""
        typed = self.experiment.decision.threshold
        return self.scorer.threshold if typed is None else typed

    @property
    def metrics(self) -> dict[str, Metric]:
        """The metrics of the leaderboard, by name and in order."""
        earns = self.two_class and self.experiment.decision.earns
        first = dict(LABEL_METRICS) if self.problem.dataset.labels else {}
        if earns:
            first["profit"] = PROFIT
        if earns or self.scorer.budgeted:
            first["lift"] = LIFT
        return first | ({"cost": METRICS["cost"], "reviewed": REVIEWED} if self.scorer.reviews else {}) | METRICS

    @property
    def headline(self) -> tuple[str, ...]:
        """The names of the few metrics that a card shows."""
        if self.scorer.reviews:
            return ("profit" if "profit" in self.metrics else "cost", "reviewed", "precision", "recall", "roc_auc")
        for name in ("profit", "lift"):
            if name in self.metrics:
                return (name, "precision", "recall", "roc_auc")
        return ("cost", "accuracy", "precision", "recall", "roc_auc")

    @property
    def cost_is_error(self) -> bool:
        """Whether every mistake costs 1, so that cost and accuracy say the same."""
        decision = self.experiment.decision
        if self.scorer.reviews:
            return False
        if not self.two_class:
            return decision.matrix is None
        by_row = decision.miss_column or decision.earns or decision.prevalence is not None
        return decision.false_alarm == decision.miss == 1 and not by_row

    @property
    def tie_breakers(self) -> np.ndarray:
        """One random number for each row, which orders the rows whose scores tie."""
        return tie_breakers_of(self.problem.dataset, self.prepared.table, self.problem.seed)

    def flagging(self, model: ModelRun) -> str:
        """Says which rows a model flags, as in "the top 10%" or "above 0.3"."""
        if self.scorer.budgeted:
            return self.experiment.decision.budget_text + (" by expected value" if self.scorer.by_row else "")
        return flagged_rows(self.scorer) if self.scorer.sets_thresholds else self.cut_off_text(model)

    def cut_off_text(self, model: ModelRun) -> str:
        """A model's cut-off with the side of it that is flagged, in the units of its own scores: "below 600"."""
        at = self.cut_off_of(model)
        if model.negated:
            return f"below {wording.threshold(at)}"
        if model.is_column and self.problem.dataset.is_turned(model.name, self.positive_index):
            return f"below {wording.threshold(1 - at)} (above {wording.threshold(at)} once turned)"
        return f"above {wording.threshold(at)}"

    def each_repeat(self, model: ModelRun) -> list[tuple["Comparison", ModelRun]]:
        """The comparison and the model in each repeat of a cross-validation; without repeats, just as they are."""
        if not self.problem.split.further_folds:
            return [(self, model)]
        return [(each, model.in_repeat(index)) for index, each in enumerate(self.repeats)]

    @property
    def repeats(self) -> tuple["Comparison", ...]:
        """The comparison in each repeat of a cross-validation, as if that repeat were the only one."""
        if not self.problem.split.further_folds:
            return (self,)
        return tuple(
            replace(self, problem=self.problem.in_repeat(at), runs=tuple(model.in_repeat(at) for model in self.runs))
            for at in range(self.problem.split.repeats)
        )

    @property
    def models(self) -> tuple[ModelRun, ...]:
        """The model runs without the best possible, which is no model that a user could take home."""
        return tuple(model for model in self.runs if model.slot != BEST_SLOT)

    @property
    def fitted(self) -> list[ModelRun]:
        """The models and the columns of scores that have results. This waits for every fit."""
        return [model for model in self.models if not model.error]

    def rows_of(self, model: ModelRun) -> int:
        """How many rows train the fits that give a model its scores."""
        return rows_trained_on(self.problem, model.estimator_spec)

    @property
    def recommendation(self) -> Recommendation | None:
        """The model that the board recommends, and why; None if none could be fitted. This waits for every fit."""
        if not (fitted := [model for model in self.models if not model.fit.error]):
            return None

        # Only under cross-validation does the board score the rows by which a search picks its model.
        luck = {entry.slot: entry.luck for entry in self.experiment.models if self.problem.split.mode == "cv"}

        def make() -> Recommendation:
            contenders = [
                Contender(
                    model.title,
                    model.estimator_spec,
                    scores=model.fit.result().scores,
                    rows=self.rows_of(model),
                    luck=luck.get(model.slot),
                    repeats=model.fit.result().scores_by_repeat[1:],
                )
                for model in fitted
            ]
            if self.problem.split.mode == "train":
                return simplest(contenders)
            return recommend(contenders, self.problem, self.scorer, rows=self.problem.split.scored)

        about = (
            [(model.fit.key, model.title, luck.get(model.slot)) for model in fitted],
            self.two_class and self.positive,
        )
        return self.job_cache.value(self.problem.key.then("recommendation", *about), make)

    @property
    def users_choice(self) -> ModelRun | None:
        """The model that the user has decided on; None while the decision follows the recommendation."""
        return next((model for model in self.models if model.slot == self.experiment.chosen), None)

    @property
    def choosing(self) -> tuple[Job[Fit], ...]:
        """The fits that `chosen` waits for. There are none if the user has chosen, or if there is no choice."""
        return () if self.users_choice or not self.models[1:] else tuple(model.fit for model in self.models)

    @property
    def is_decided(self) -> bool:
        """Whether there is a `chosen` model that can be had without waiting."""
        return bool(self.models) and all(job.future.done() for job in self.choosing)

    @property
    def chosen(self) -> ModelRun:
        """The model that is tested and handed over: the user's choice, or else the recommended one.

        This waits for the fits in `choosing`, so code that must not wait asks `is_decided` first.
        """
        if self.choosing and (recommendation := self.recommendation):
            return next(model for model in self.models if model.title == recommendation.title)
        return self.users_choice or self.models[0]

    @property
    def truth(self) -> np.ndarray:
        """Which of the scored rows are positive."""
        return self.problem.dataset.y[self.problem.split.scored] == self.positive_index

    @property
    def row_costs(self) -> RowCosts:
        """What each outcome costs on each of the scored rows."""
        return self.scorer.row_costs(self.truth, self.problem.split.scored)

    def threshold_of(self, model: ModelRun) -> float:
        """The score of its fit above which this model flags a row. Users are shown `cut_off_of`."""
        if model.choice is not None:
            return model.choice.result().threshold
        return self.threshold_at(model, self.experiment.decision.threshold)

    @property
    def shares_threshold(self) -> bool:
        """Whether every model takes the threshold that a rule picks for the chosen one."""
        decision = self.experiment.decision
        return self.two_class and decision.shared and decision.learns_threshold

    @property
    def nests(self) -> bool:
        """Whether a rule picks thresholds from the very rows that are scored, so that nested folds must judge it."""
        return self.two_class and self.experiment.decision.learns_threshold and self.problem.split.mode == "cv"

    def judged_at(self, model: ModelRun, rows: np.ndarray) -> np.ndarray:
        """The threshold that each of these rows is judged at: its fold's under nested folds, or else the model's."""
        thresholds = np.full(len(self.problem.dataset.y), self.threshold_of(model))
        if model.choice is not None and self.nests:
            for (_, held), threshold in zip(self.problem.split.folds, model.choice.result().by_fold, strict=True):
                thresholds[held] = threshold
        return thresholds[rows]

    def nested(self, model: ModelRun) -> Nested | None:
        """The model's answers for the scored rows, if each fold or each row has its own threshold; otherwise None."""
        if not (self.nests and model.choice is not None) and not (self.scorer.by_row and not self.scorer.budgeted):
            return None
        score = model.fit.result().scores[:, self.positive_index]
        # A hair above the model's threshold, so that a slider that is dragged onto that threshold never finds them.
        stop = float(np.nextafter(self.threshold_of(model), np.inf))
        rows = self.problem.split.scored
        return Nested(stop, *self.scorer.flags(score, rows, self.judged_at(model, rows)))

    def stop_of(self, model: ModelRun) -> float:
        """Where a model's own figures stand among the thresholds of a sweep."""
        return nested.stop if (nested := self.nested(model)) else self.threshold_of(model)

    def cut_off_of(self, model: ModelRun) -> float:
        """A model's threshold as the user reads and types it. A turned column of raw scores flags the rows below it."""
        return model.in_own_units(self.threshold_of(model))

    def threshold_at(self, model: ModelRun, typed: float | None) -> float:
        """The threshold on a model's fit that a typed cut-off gives. The costs set it where none holds."""
        least, most = model.scale
        if typed is None and self.scorer.reviews:
            return self.scorer.threshold
        if typed is None or (self.mixes_scales and not least <= typed <= most):
            typed = self.scorer.cost_threshold if model.raw_cut_off is None else model.raw_cut_off
        return model.in_own_units(typed)

    @property
    def mixes_scales(self) -> bool:
        """Whether probabilities stand beside other scores. The user's threshold then holds only where in range."""
        return self.problem.has_raw_scores and self.problem.has_probabilities

    @property
    def on_own_scales(self) -> bool:
        """Whether the costs set the thresholds, and some columns of scores need a cut-off on a scale of their own."""
        decision = self.experiment.decision
        return self.problem.has_raw_scores and decision.threshold is None and decision.rule is None

    @property
    def findings(self) -> list[Finding]:
        """What was found in the columns of scores and by the data checks, each with the edit that answers it."""
        return [*self.score_findings, *findings_of(self.prepared)]

    @cached_property
    def score_findings(self) -> list[Finding]:
        """The columns of scores that run backwards, or that have been turned round."""
        prepared = self.prepared
        return list(score_findings(prepared.problem, prepared.table, self.positive_index))

    def measuring(self, model: ModelRun) -> Job[tuple[Measures, Measures | None]] | None:
        """The job that measures a model on the scored and the training rows, if the classes are many.

        None with few classes, where measuring is too quick to need a worker.
        """
        if len(self.classes) <= MANY_CLASSES:
            return None
        scored, matrix = self.problem.split.scored, self.scorer.matrix
        costs = (None if matrix is None else matrix.tolist(), self.experiment.decision.review_cost)
        key = model.fit.key.then("measures", model.fit.attempt, *costs)
        arguments = (self.scorer, self.problem.dataset.y[scored], scored, model.fit)
        return self.job_cache.job(key, _measured, *arguments, priority=Priority.FOLLOW_UP)

    def training_measures(self, model: ModelRun) -> Measures | None:
        """A model's confusion matrix and metrics on its training rows; None if it has none."""
        if job := self.measuring(model):
            return job.result()[1]
        return _on_training_rows(self.scorer, model.fit.result())

    def measures(self, model: ModelRun) -> Measures:
        """A model's confusion matrix and metrics on the scored rows, at its threshold.

        With repeats, the metrics are their means, and the matrix is the first repeat's.
        """
        if job := self.measuring(model):
            return job.result()[0]
        if model not in self._measures:
            self._measures[model] = self._measure(model)
        return self._measures[model]

    @cached_property
    def _measures(self) -> WeakKeyDictionary[ModelRun, Measures]:
        """The measures that have been worked out, since a model's card and the verdict both ask for them."""
        return WeakKeyDictionary()

    def _measure(self, model: ModelRun) -> Measures:
        if self.problem.split.further_folds:
            return mean_measures([each.measures(run) for each, run in self.each_repeat(model)])
        dataset, scored, fit = self.problem.dataset, self.problem.split.scored, model.fit.result()
        threshold = self.threshold_of(model)
        measures = self.scorer.measure(dataset.y[scored], scored, fit.scores, threshold, nested=self.nested(model))
        if dataset.labels is None or fit.label_scores is None:
            return measures
        return with_labels(measures, dataset.labels.on[scored], fit.label_scores, threshold)

    def agreement(self, model: ModelRun) -> float | None:
        """How well a model's regions agree with its answers at its threshold; None if it has no regions.

        This waits for the regions.
        """
        if (
            self.pictures.layout is None
            or model.is_column
            or model.error
            or (surface := self.pictures.surface(model)).error
        ):
            return None
        at = self.threshold_of(model)
        return self.pictures.agreements(model, surface.result(), np.array([at]), in_force=at)[0].value

    def faithfulness(self, model: ModelRun) -> str:
        """Says how true a model's picture is, where it can be untrue. This waits for the regions."""
        return self.pictures.faithfulness(self.agreement(model))

    def caption(self, *runs: ModelRun) -> str:
        """Says what the picture is, and how true it is for each of these models.

        This waits for the regions.
        """
        picture = None if self.pictures.layout is None or self.pictures.layout.error else self.pictures.layout.result()
        lines = [
            f"{line}{f' for {model.title}' if runs[1:] else ''}."
            for model in runs
            if (line := self.faithfulness(model))
        ]
        return " ".join(filter(None, [self.pictures.plot_data.caption(picture), *lines]))


def _on_training_rows(scorer: Scorer, fit: Fit) -> Measures | None:
    return scorer.measure(fit.train_y, fit.train_rows, fit.train_scores) if len(fit.train_y) else None


def _measured(scorer: Scorer, y: np.ndarray, rows: np.ndarray, fit: Fit) -> tuple[Measures, Measures | None]:
    """A model's measures on the scored and on the training rows. This runs in a worker."""
    measures = mean_measures([scorer.measure(y, rows, scores) for scores in fit.scores_by_repeat])
    return measures, _on_training_rows(scorer, fit)
