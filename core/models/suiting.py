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


def suited_models(dataset: Dataset) -> tuple[ModelSpec, ...]:
    """The models that suit these features, the linear one first."""
    return tuple(map(ModelSpec, reasons_for_models(dataset)))


def reasons_for_models(dataset: Dataset) -> dict[str, str]:
    """The names of the models that suit these features, each with the reason for trying it.

    The likeliest to be recommended come first, since triage may run out of time.
    """
    columns = dataset.columns
    if not columns.texts:
        return dict(_FOR_COLUMNS)
    if not columns.numbers and not columns.categories:
        return dict(_FOR_TEXT)
    return _FOR_TEXT | {"booster": "It finds how the other columns act together, and sees the commonest words."}
