"""Small, quick pictures of models that are not on the board."""

from dataclasses import dataclass

import numpy as np

from ..models.spec import ModelSpec
from ..regions.agreement import agreements
from ..regions.picture import Picture
from ..regions.surface import Question, Surface, model_grid, pack
from .comparison import Comparison, fit_key
from .lab import Job
from .problem import Problem
from .training import train
from .workers import Urgency

SIZE = 201


@dataclass(frozen=True, eq=False)
class Preview:
    surface: Surface
    scores: np.ndarray  # for the scored rows that are drawn


def preview(comparison: Comparison, spec: ModelSpec) -> Job[Preview]:
    """They come by the dozen, so they must not hold up anyone's board."""
    scene, picture, question = comparison.scene, comparison.picture, comparison.question
    key = fit_key(scene.problem, spec).then("preview", scene.key, question)
    return comparison.lab.job(
        key, _preview, scene.problem, spec, picture, question, scene.drawn_scored, urgency=Urgency.BACKGROUND
    )


def agreement_line(comparison: Comparison, found: Preview) -> str:
    """How true a preview is; nothing for a picture that shows all that the model sees."""
    assert comparison.picture is not None
    if comparison.scene.kind not in ("map", "slice"):
        return ""
    picture, threshold = comparison.picture.result(), np.array([comparison.threshold])
    places = picture.shares(picture.at(comparison.scene.drawn_scored))
    (agreement,) = agreements(found.surface, places, found.scores, comparison.question, threshold)
    return f"Agreement {agreement.value:.2f}"


def _preview(problem: Problem, spec: ModelSpec, picture: Picture, question: Question, rows: np.ndarray) -> Preview:
    trained = train(problem, spec, problem.split.train)
    grid, complete = model_grid(trained, picture, question, SIZE)
    return Preview(pack(grid, question, complete), trained.probabilities(problem.rows(rows)))
