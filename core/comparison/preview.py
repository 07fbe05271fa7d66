"""Small, quick pictures of models that are not on the board."""

from dataclasses import dataclass

import numpy as np

from ..fitting.problem import Problem
from ..fitting.training import train
from ..models.spec import ModelSpec
from ..regions.agreement import agreements
from ..regions.picture import Picture
from ..regions.surface import Question, Surface, model_grid, pack
from ..runtime.jobs import Job
from ..runtime.workers import Priority
from .comparison import Comparison, fit_key

SIZE = 201


@dataclass(frozen=True, eq=False)
class Preview:
    surface: Surface
    scores: np.ndarray  # for the scored rows that are drawn


def preview(comparison: Comparison, spec: ModelSpec) -> Job[Preview]:
    """They come by the dozen, so they must not hold up anyone's board."""
    plot_data, picture, question = comparison.plot_data, comparison.picture, comparison.question
    key = fit_key(plot_data.problem, spec).then("preview", plot_data.key, question)
    return comparison.job_cache.job(
        key, _preview, plot_data.problem, spec, picture, question, plot_data.drawn_scored, priority=Priority.BACKGROUND
    )


def agreement_line(comparison: Comparison, found: Preview) -> str:
    """How true a preview is; nothing for a picture that shows all that the model sees."""
    assert comparison.picture is not None
    if comparison.plot_data.kind not in ("map", "slice"):
        return ""
    picture, threshold = comparison.picture.result(), np.array([comparison.threshold])
    places = picture.shares(picture.at(comparison.plot_data.drawn_scored))
    (agreement,) = agreements(found.surface, places, found.scores, comparison.question, threshold)
    return f"Agreement {agreement.value:.2f}"


def _preview(problem: Problem, spec: ModelSpec, picture: Picture, question: Question, rows: np.ndarray) -> Preview:
    trained = train(problem, spec, problem.split.train)
    grid, complete = model_grid(trained, picture, question, SIZE)
    return Preview(pack(grid, question, complete), trained.probabilities(problem.rows(rows)))
