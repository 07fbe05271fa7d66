"""Every view, by the name under which a classifier declares it."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace

from ...models.spec import ModelSpec
from ...regions.picture import Picture
from ..comparison import Comparison, Contender
from ..fitting import Fit
from ..judge import Judge
from ..lab import Job
from ..problem import Problem
from ..training import by_powerset
from . import bayes, ensembles, linear, margins, nearby, trees
from .exhibit import Exhibit
from .subject import Probe, Subject


@dataclass(frozen=True)
class Lens:
    title: str
    make: Callable[[Subject], Exhibit]
    probed: bool = False  # it explains one point
    step: str = ""  # what its step control counts
    needs_picture: bool = False


VIEWS = {
    "neighbours": Lens("Neighbours", nearby.neighbours, probed=True),
    "weights": Lens("Weights", linear.weights, probed=True),
    "updates": Lens("Updates", linear.updates, step="Update"),
    "units": Lens("Hidden units", linear.units),
    "margins": Lens("Margins", margins.margins),
    "lift": Lens("The lift", margins.lift, step="Turn", needs_picture=True),
    "kernel": Lens("Kernel", margins.kernel, probed=True),
    "ellipses": Lens("Ellipses", bayes.ellipses),
    "factors": Lens("Factors", bayes.factors, probed=True),
    "telling": Lens("Most telling", bayes.telling),
    "diagram": Lens("Diagram", trees.diagram, probed=True),
    "rules": Lens("Rules", trees.rules),
    "pruning": Lens("Pruning", trees.pruning, step="Cut"),
    "resamples": Lens("Resamples", trees.resamples, step="Resample"),
    "members": Lens("Members", ensembles.members, step="Member"),
    "elbow": Lens("Elbow", ensembles.elbow),
    "rounds": Lens("Rounds", ensembles.rounds, step="Round"),
    "votes": Lens("Votes", ensembles.votes, probed=True),
    "parts": Lens("Sub-models", ensembles.parts, probed=True, step="Picture"),
    "answer": Lens("Answer", lambda subject: Exhibit((subject.spec.classifier.summary,)), probed=True),
}


def views_of(comparison: Comparison, spec: ModelSpec) -> list[str]:
    many = len(comparison.problem.dataset.classes) > 2 or by_powerset(comparison.problem, spec)
    if many and spec["multiclass"] != "native" and not spec.members:
        return ["parts"]
    drawn = comparison.scene.kind != "scores"
    return [name for name in spec.classifier.views if drawn or not VIEWS[name].needs_picture] or ["answer"]


def inspect(comparison: Comparison, contender: Contender, view: str, probe: Probe, step: int) -> Job[Exhibit]:
    probe, step = probe if VIEWS[view].probed else 0, step if VIEWS[view].step else 0
    scene, judge = comparison.scene, comparison.judge
    key = contender.fit.key.then(view, scene.key, comparison.question, judge.focus, probe, step)
    return comparison.lab.job(key, _exhibit, view, scene.problem, comparison.picture, judge, contender.fit, probe, step)


def _exhibit(
    view: str, problem: Problem, picture: Picture | None, judge: Judge, fit: Fit, probe: Probe, step: int
) -> Exhibit:
    subject = Subject(problem, picture, judge, fit.trained, probe, step)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        exhibit = VIEWS[view].make(subject)
    if not VIEWS[view].probed:
        return exhibit
    return replace(exhibit, text=(*exhibit.text, subject.answer), probe_scores=subject.probe_scores)
