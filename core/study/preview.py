"""Small, quick pictures of models that are not on the board."""

from ..models.spec import ModelSpec
from ..regions.picture import Picture
from ..regions.surface import Question, Surface, model_grid, pack
from .comparison import Comparison, fit_key
from .lab import Job
from .problem import Problem
from .training import train
from .workers import Urgency

SIZE = 201


def preview(comparison: Comparison, spec: ModelSpec) -> Job[Surface]:
    """They come by the dozen, so they must not hold up anyone's board."""
    scene, picture, question = comparison.scene, comparison.picture, comparison.question
    key = fit_key(scene.problem, spec).then("preview", scene.key, question)
    return comparison.lab.job(key, _surface, scene.problem, spec, picture, question, urgency=Urgency.BACKGROUND)


def _surface(problem: Problem, spec: ModelSpec, picture: Picture, question: Question) -> Surface:
    grid, complete = model_grid(train(problem, spec, problem.split.train), picture, question, SIZE)
    return pack(grid, question, complete)
