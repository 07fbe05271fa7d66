"""A comparison's picture, and each model's regions in it. Each is started when it is first asked for."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ..data.generators import Generated
from ..data.sources import Source
from ..evaluation.scorer import Scorer
from ..experiment.settings import Experiment
from ..fitting.fit import Fit, scores_for
from ..fitting.scheduling import scheduling, start_model
from ..models.spec import ModelSpec
from ..problems.preparation import Prepared
from ..problems.problem import Problem
from ..regions.agreement import Agreement, agreements, agreements_with, answers_between, faithfulness
from ..regions.layout import lay_out
from ..regions.picture import Picture
from ..regions.plot_data import PlotData, make_plot_data
from ..regions.resampling import RESAMPLES, resampled_grid
from ..regions.surface import Question, Surface, known_surface, model_grid, model_surface, pack
from ..runtime.jobs import Job, JobCache
from ..runtime.tasks import Priority
from .model_run import BEST_SLOT, ModelRun
from .reference_scores import true_probabilities

PREVIEW_SIZE = 201


@dataclass(frozen=True, eq=False)
class Preview:
    """The coarse surface and the scores of a model that is not on the board."""

    surface: Surface
    scores: np.ndarray  # for the scored rows that are drawn


@dataclass(frozen=True, eq=False)
class Pictures:
    """Starts and finds all that is drawn for one comparison: the layout, surfaces, resamples and previews."""

    plot_data: PlotData
    question: Question
    source: Source
    job_cache: JobCache
    scorer: Scorer

    @classmethod
    def of(
        cls, experiment: Experiment, prepared: Prepared, problem: Problem, scorer: Scorer, job_cache: JobCache
    ) -> "Pictures":
        """The pictures that the experiment's view asks for. Raises InputError if it does not suit the data."""
        # With two classes a surface holds probabilities, so no cost changes it.
        winner = Question(None, scorer.matrix, scorer.decision.review_cost)
        question = Question(scorer.positive_index) if scorer.two_class else winner
        plot_data = make_plot_data(experiment, prepared, problem, job_cache)
        return cls(plot_data, question, source=experiment.source, job_cache=job_cache, scorer=scorer)

    def cuts(self, threshold: float) -> tuple[float, ...]:
        """The thresholds at which a picture's colour changes: this one, after any lower one for review."""
        lower = self.scorer.pair[0] if self.scorer.reviews else threshold
        return (lower, threshold) if lower < threshold else (threshold,)

    @cached_property
    def layout(self) -> Job[Picture] | None:
        """The job for the plane or map that the rows lie on; None where the cards show scores."""
        data = self.plot_data
        if data.kind == "map":
            key, advice = data.problem.key.then("map"), "Leave columns out, or choose another picture."
            return self.job_cache.job(
                key, lay_out, data.problem, data.drawn, priority=Priority.FOLLOW_UP, cost=1.0, advice=advice
            )
        return None if data.plane is None else Job.ready(data.key, data.plane)

    def surface(self, model: ModelRun) -> Job[Surface]:
        """The job for a model's answer at each pixel of the picture."""
        assert self.layout is not None
        key, asked = model.fit.key.then("surface", self.layout.key, self.question), (self.layout, self.question)
        if model.slot == BEST_SLOT and isinstance(self.source, Generated):
            return self.job_cache.job(key, known_surface, partial(true_probabilities, self.source), *asked)
        return self.job_cache.job(key, model_surface, model.fit, *asked, priority=Priority.FOLLOW_UP)

    @property
    def can_resample(self) -> bool:
        """Whether boundaries can be drawn for resamples. A projection's axes would move with the rows."""
        problem = self.plot_data.problem
        return self.plot_data.kind != "scores" and problem.projection is None and problem.split.mode != "given"

    def resamples(self, model: ModelRun) -> list[Job[np.ndarray | None]]:
        """The jobs for a model's grid on each resample of the training rows; none if it cannot be refitted."""
        problem, spec = self.plot_data.problem, model.estimator_spec
        if not self.can_resample or self.layout is None or spec is None or getattr(spec, "fitted", False):
            return []
        key = model.fit.key.then(self.layout.key, self.question)
        how = scheduling(problem, spec, priority=Priority.LONG, fits=1)
        asked = (problem, spec, self.layout, self.question)
        return [self.job_cache.job(key.then("resample", n), resampled_grid, *asked, n, **how) for n in range(RESAMPLES)]

    def scores_for(self, model: ModelRun, rows: np.ndarray) -> Job[np.ndarray]:
        """The job for a model's probabilities for these rows of the dataset."""
        key, problem = model.fit.key.then("scores", rows.tobytes()), self.plot_data.problem
        if model.slot == BEST_SLOT and isinstance(self.source, Generated):
            return self.job_cache.job(key, true_probabilities, self.source, problem.rows(rows))
        return self.job_cache.job(key, scores_for, problem, model.fit, rows, priority=Priority.FOLLOW_UP)

    def agreements(
        self,
        model: ModelRun,
        surface: Surface,
        thresholds: np.ndarray,
        lower: np.ndarray | None = None,
        in_force: float = np.nan,
    ) -> list[Agreement]:
        """How well a model's surface agrees with its answers for the scored rows that are drawn.

        Under review, the `lower` thresholds are the one in force unless they are given. Where rows have their own
        stakes, their own answers count at the threshold `in_force`.

        Under cross-validation each row has two answers, and each understates the agreement: the fold's model is not
        the one that is drawn, and the drawn one may have learnt the row by heart. So the higher figure is given.
        """
        fit, split, drawn = model.fit.result(), self.plot_data.problem.split, self.plot_data.drawn_scored
        scores = fit.scores[np.searchsorted(split.scored, drawn)]
        found = self._agreements(surface, scores, thresholds, lower, in_force)
        if split.mode != "cv":
            return found
        _, places, among_training = np.intersect1d(drawn, fit.train_rows, return_indices=True)
        scores[places] = fit.train_scores[among_training]
        pairs = zip(found, self._agreements(surface, scores, thresholds, lower, in_force), strict=True)
        return [max(pair, key=lambda each: each.value) for pair in pairs]

    def _agreements(
        self,
        surface: Surface,
        scores: np.ndarray,
        thresholds: np.ndarray,
        lower: np.ndarray | None = None,
        in_force: float = np.nan,
    ) -> list[Agreement]:
        assert self.layout is not None
        picture, scorer, rows = self.layout.result(), self.scorer, self.plot_data.drawn_scored
        shares = picture.shares(picture.at(rows))
        if not (scorer.two_class and (scorer.reviews or scorer.by_row)):
            return agreements(surface, shares, scores, self.question, thresholds)
        if lower is None:
            lower = np.minimum(thresholds, scorer.pair[0]) if scorer.reviews else thresholds
        score = scores[:, scorer.positive_index]
        given = answers_between(scorer.decisive(score, rows), thresholds, lower)
        if scorer.sets_thresholds and scorer.by_row:
            flagged, reviewed = scorer.flags(score, rows, in_force)
            given[thresholds == in_force] = flagged + (0 if reviewed is None else 2 * reviewed)
        return agreements_with(surface, shares, given, thresholds, lower)

    def preview(self, spec: ModelSpec) -> Job[Preview]:
        """The job that fits and draws a model that is not on the board.

        Previews come by the dozen, so they run at low priority and hold up nobody's board.
        """
        data = self.plot_data
        fit = start_model(data.problem, spec, self.job_cache, priority=Priority.BACKGROUND)
        key, asked = fit.key.then("preview", data.key, self.question), (self.layout, self.question)
        return self.job_cache.job(key, _preview, data.problem, fit, *asked, data.drawn_scored, priority=Priority.LONG)

    def agreement_line(self, found: Preview, threshold: float) -> str:
        """Says how true a preview is; empty for a picture that shows all that the model sees."""
        (agreement,) = self._agreements(found.surface, found.scores, np.array([threshold]), in_force=threshold)
        return self.faithfulness(agreement.value)

    def faithfulness(self, agreement: float | None) -> str:
        """Puts an agreement into words; empty if the board's kind of picture cannot be untrue."""
        return faithfulness(self.plot_data.kind, agreement)


def _preview(problem: Problem, fit: Fit, picture: Picture, question: Question, rows: np.ndarray) -> Preview:
    """Draws a fit's coarse surface, and scores the rows that are drawn. This runs in a worker."""
    trained = fit.trained
    grid, complete = model_grid(trained, picture, question, PREVIEW_SIZE)
    return Preview(pack(grid, question, complete), trained.probabilities(problem.rows(rows)))
