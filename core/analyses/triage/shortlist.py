"""Lists the models that triage tries."""

from dataclasses import dataclass

from ...models.spec import ModelSpec
from ...models.suiting import reasons_for_models
from .case import Case


@dataclass(frozen=True)
class Suggestion:
    """A model that is worth trying, and why."""

    spec: ModelSpec
    reason: str

    @property
    def title(self) -> str:
        """The model's short name."""
        return self.spec.classifier.short_title


def shortlist(case: Case) -> list[Suggestion]:
    """The baseline, and then the models that an upload's board starts with."""
    baseline = {"baseline": "It ignores the columns, so any useful model must beat it."}
    reasons = baseline | reasons_for_models(case.problem.dataset)
    return [Suggestion(ModelSpec(name), reason) for name, reason in reasons.items()]
