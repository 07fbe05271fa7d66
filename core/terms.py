"""The field's terms in plain words, so that the screen can explain each one where it stands."""

import re

from .evaluation.metrics import LIFT, METRICS

_METRICS = ("precision", "recall", "f1", "roc_auc", "average_precision", "brier", "log_loss", "ece")

TERMS = {metric.title: metric.help for metric in (*(METRICS[name] for name in _METRICS), LIFT)} | {
    "t*": "The cheapest threshold, if the model's probabilities are right: false alarm ÷ (false alarm + miss + gain).",
    "Faithful": "How true a flat picture is: the share of rows that lie on the colour of the answer that the "
    "model gives them, averaged over the answers. It rates the picture, and not the model.",
    "ROC": "The share of positives caught against the share of negatives flagged, at every threshold.",
    "Reliability": "How often rows are positive against the probability that they were given. The diagonal is ideal.",
    "Calibration": "Whether probabilities mean what they say: of the rows given 30%, about 30% should be positive.",
    "Cross-validation": "The rows are cut into folds, and each fold is scored by a model fitted on the others.",
    "Validation rows": "Rows that the models are scored on, and were not fitted on.",
    "Sealed": "Sealed rows are kept from every model and every page until the final test, so that it is a fair one.",
    "Odds ratio": "How many times the odds of the positive class grow with a column, while the others stay the same.",
    "Standard error": "How much a figure would typically change on another sample of rows.",
    "Specificity": "Of the negative rows, the share that are not flagged.",
}


def terms_in(text: str) -> dict[str, str]:
    """The terms that a text uses, each with its explanation."""
    return {
        term: meaning
        for term, meaning in TERMS.items()
        if re.search(rf"(?<![\w']){re.escape(term)}s?(?!\w)", text, 0 if term.isupper() else re.IGNORECASE)
    }
