"""The words that the screen uses for an experiment's settings and their values. Files and commands use the keys."""

from collections.abc import Mapping
from typing import Any

from ..evaluation.thresholds import RULES

VIEWS = {
    "map": "Map",
    "all": "Slice on two columns",
    "pair": "Refit on two columns",
    "pca": "Refit on PCA",
    "lda": "Refit on LDA",
    "scores": "Score distributions",
}
MODES = {
    "holdout": "Validation rows",
    "cv": "Cross-validation",
    "file": "A separate test file",
    "train": "Training rows (optimistic)",
}
SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces", ":": "Colon"}
DECIMALS = {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}
GAINS_CHARTS = {"profit": "Profit", "gains": "Cumulative gains", "lift": "Lift", "net_benefit": "Net benefit"}
_VALUES: dict[str, Mapping[Any, str]] = {
    "chart": GAINS_CHARTS | {"cost": "Cost", "review": "Review"},
    "decimal": DECIMALS,
    "kind": VIEWS,
    "let_cross": {"id-parts": "parts of ids", "column-pairs": "pairs of columns", "near-copies": "near copies"},
    "mode": MODES | {"given": "Every row"},
    "rule": RULES,
    "separator": SEPARATORS,
}

# By field, where its name in words would not do.
_TITLES = {
    "absent": "classes with no rows",
    "against_rest": "one class against the rest",
    "any_case": "letter case ignored in",
    "as_written": "kept as written",
    "at_random": "split at random",
    "bins": "reliability in bins",
    "by_rarity": "rarest class as positive",
    "challengers": "models beside the scores",
    "checked": "data checks",
    "colour": "colour by",
    "confidence": "rule's confidence",
    "contact": "costs as contact and success",
    "date": "date of the split",
    "day_first": "day first",
    "decimal": "decimal mark",
    "dropped": "dropped classes",
    "duplicates_together": "equal rows together",
    "gain_column": "gain from",
    "group": "keep together",
    "groups": "merged classes",
    "held": "held values",
    "keep": "kept columns",
    "kind": "picture",
    "kinds": "column kinds",
    "left_out": "left-out columns",
    "let_cross": "groupings that may cross the split",
    "level": "rule's level",
    "matrix": "cost matrix",
    "miss_column": "cost of a miss",
    "missing": "missing marks",
    "mode": "score on",
    "names": "column names",
    "one_threshold": "one threshold for all rows",
    "pool_levels": "rarer levels as one",
    "positive": "positive class",
    "resamples": "boundaries from resamples",
    "review_above": "lower threshold",
    "review_cost": "cost of a review",
    "rule": "threshold rule",
    "rules": "edition of the rules",
    "seed_seals": "seed moves the sealed rows",
    "shared": "one threshold for all models",
    "skip_unreadable": "skip unreadable rows",
    "test": "sealed test share",
    "top": "rows to flag",
    "validation": "validation share",
    "with_rows": "single rows",
}
_CONTACT_TITLES = {"false_alarm": "contact", "gain": "success"}


def title_of(field: str, contact: bool = False) -> str:
    """A setting's name in words. With `contact`, costs are named as those of a contact and a success."""
    if contact and field in _CONTACT_TITLES:
        return _CONTACT_TITLES[field]
    return _TITLES.get(field, field.replace("_", " "))


def value_title(field: str, value: str) -> str:
    """The words for one of a setting's fixed choices. Any other text, such as a column's name, stays as it is."""
    return _VALUES.get(field, {}).get(value, value)
