"""What stands before every result: the question that it answers, and the things to check before trusting it."""

from dataclasses import dataclass
from typing import Any

from ..fitting.own_models import OwnModel
from ..problems.checklist import checklist, sampling
from ..problems.findings import Finding
from ..problems.sizing import is_sampled
from .comparison import Comparison
from .question import Question, question_of


@dataclass(frozen=True)
class Preface:
    """The question and the things to check, as the app, the report, the commands and Python all give them."""

    question: Question
    to_check: tuple[Finding, ...]

    @property
    def document(self) -> dict[str, Any]:
        """The keys that open a command's JSON."""
        rivals = [name for each in self.to_check if each.code == "target" for name in each.columns]
        things = [each.document | {"acted_on": each.heeded} for each in self.to_check]
        return self.question.document | {"runner_up": next(iter(rivals), None), "to_check": things}

    @property
    def lines(self) -> list[str]:
        """One line for each thing to check, with its score each way."""
        return [f"{each.brief} {each.measured}".strip() for each in self.to_check]

    def __str__(self) -> str:
        return "\n- ".join([str(self.question), *self.lines])


def preface_of(comparison: Comparison) -> Preface:
    """The preface to a comparison's results. It waits for no fit."""
    experiment, prepared, problem = comparison.experiment, comparison.prepared, comparison.problem
    specs = [model.estimator_spec for model in comparison.models]
    all_fitted_here = not any(isinstance(spec, OwnModel) and spec.fitted for spec in specs)
    question = question_of(experiment, prepared, problem, scorer=comparison.scorer, all_fitted_here=all_fitted_here)
    findings = comparison.findings
    if experiment.sizing == "full" or is_sampled(problem, [model.spec for model in comparison.models if model.spec]):
        findings = [*findings, sampling(experiment)]
    return Preface(question, tuple(checklist(experiment, prepared, findings)))
