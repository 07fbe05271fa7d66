"""Gives each class the name that a person reads in a legend, on an axis or in a sentence.

A label such as "1" or "Yes" says nothing alone, so it is shown with its target: "Churn: Yes". Files, JSON, options and
saved models keep the labels themselves.
"""

import re
from collections.abc import Collection

from .generators import TARGET
from .positive import YES_OR_NO

LONGEST_TARGET = 24  # letters; the sentence above the results gives more of it
_JOINING = frozenset({"over", "or", "less"})  # the words that cutting a target puts around a number


def says_nothing_alone(label: str) -> bool:
    """Whether a label is made only of numbers, signs, single letters and words for yes or no.

    In a script without capitals, such as Chinese, a single character is a word.
    """
    words = re.findall(r"[^\W\d_]+", label.casefold())
    return all(word in YES_OR_NO or word in _JOINING or (len(word) == 1 and word.islower()) for word in words)


def are_lettered(target: str, labels: Collection[str]) -> bool:
    """Whether the classes are just called A, B, C and so on, as generated ones are. "class: A" would say no more."""
    return target == TARGET and set(labels) <= set("ABCDEFGHIJKL")


def short_target(target: str) -> str:
    """A target's name, cut to fit in front of a label."""
    name = " ".join(target.split()).rstrip(": ")
    return name if len(name) <= LONGEST_TARGET else f"{name[: LONGEST_TARGET - 1].rstrip()}…"


def with_target(target: str, label: str) -> str:
    """A label with its target's name in front."""
    name = short_target(target)
    return f"{name} {label}" if name.endswith("?") else f"{name}: {label}"
