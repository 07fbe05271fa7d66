"""Picks the models that suit a table, which an upload's board starts with and which triage tries."""

from ..data.dataset import Dataset
from .spec import ModelSpec

_FOR_COLUMNS = {
    "logistic": "The place to start: quick, readable, and its probabilities are usually sound.",
    "booster": "It is usually the most accurate on a table, and takes categories and gaps as they are.",
    "svm": "It finds smooth, curved boundaries, which neither a line nor trees draw.",
    "random_forest": "It averages many deep trees, and needs no tuning.",
}
_FOR_TEXT = {
    "logistic": "It weighs words, word pairs and parts of words, and its probabilities are usually sound.",
    "multinomial_nb": "It is made for word counts, and needs few rows.",
    "linear_svm": "A wide margin copes well with thousands of words.",
}

# Each of the booster's trees searches every column, however few the rows. With more searches than this in a round, a
# fit can pass its time limit.
_MOST_SEARCHES = 750


def suited_models(dataset: Dataset) -> tuple[ModelSpec, ...]:
    """The models that suit these features, the linear one first."""
    return tuple(map(ModelSpec, reasons_for_models(dataset)))


def reasons_for_models(dataset: Dataset) -> dict[str, str]:
    """The names of the models that suit these features, each with the reason for trying it.

    The likeliest to be recommended come first, since triage may run out of time.
    """
    columns = dataset.columns
    width = len(columns.numbers) + len(columns.categories)
    reasons = dict(_FOR_TEXT if columns.texts else _FOR_COLUMNS)
    if columns.texts and width:
        reasons["booster"] = "It finds how the other columns act together, and sees the commonest words."
    if width * _trees_in_a_round(dataset) > _MOST_SEARCHES:
        del reasons["booster"]
    return reasons


def _trees_in_a_round(dataset: Dataset) -> int:
    """How many trees the booster grows in each round: one for each label or class, but one for two classes."""
    if dataset.labels:
        return len(dataset.labels.names)
    return len(dataset.classes) if len(dataset.classes) > 2 else 1
