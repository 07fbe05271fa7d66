"""Which models are worth trying on a table of this shape."""

from dataclasses import dataclass

from ...models.spec import ModelSpec
from .case import Case
from .checks import width

TINY, PLENTY, LARGE = 300, 1000, 8000


@dataclass(frozen=True)
class Suggestion:
    """A model that is worth trying, and why."""

    spec: ModelSpec
    reason: str

    @property
    def title(self) -> str:
        """The model's short name."""
        return self.spec.classifier.short or self.spec.classifier.title


def shortlist(case: Case) -> list[Suggestion]:
    """The models that suit a table of this shape, simplest first. The first is always the baseline."""
    columns, rows, wide = case.problem.dataset.columns, len(case.y), width(case)
    text, all_numbers = bool(columns.texts), not columns.categories and not columns.texts
    bell_shaped = all_numbers and rows < TINY and case.features.skew().abs().median() < 1
    offers = (
        (True, "baseline", "It ignores the columns, so any useful model must beat it."),
        (True, "logistic", "The place to start: quick, readable, and its probabilities are usually sound."),
        (bell_shaped, "lda:shrinkage=0.3" if rows < 5 * wide else "lda", "Few rows and bell-shaped columns suit it."),
        (text, "multinomial_nb", "It is made for word counts."),
        (text, "linear_svm:C=0.1", "A wide margin copes well with thousands of words."),
        (
            wide > rows and not text,
            "linear_svm:C=0.01",
            "With more columns than rows, only a straight boundary is safe.",
        ),
        (not text and wide <= rows, "tree:max_depth=4,min_samples_leaf=3", "It gives rules that people can read."),
        (not text and wide <= 70 and rows <= 3000, "svm", "With few columns, it can find a curved boundary."),
        (
            100 <= rows <= LARGE and wide <= rows,
            "random_forest:n_estimators=60",
            "With rows to spare, many trees find what one misses.",
        ),
        (rows >= PLENTY and wide <= rows, "xgboost", "With plenty of rows, boosting is often the most accurate."),
    )
    return [Suggestion(ModelSpec.parse(spec), reason) for suits, spec, reason in offers if suits]
