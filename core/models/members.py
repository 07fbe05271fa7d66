"""Declares the setting that lists a vote's members, each of which is a model with settings of its own."""

import re
from dataclasses import dataclass

from ..errors import InputError
from ..parameters import Parameter, Value

MOST_MEMBERS = 11
NESTED = "A vote cannot be a member of another vote. List its members instead."


def as_member(spec: object) -> str:
    """Writes a spec as an item of a list of members. One with settings stands in brackets."""
    return f"({spec})" if ":" in str(spec) else str(spec)


def split_members(text: str) -> list[str]:
    """Splits 'lda+(knn:n_neighbors=3)' into its specs, at each + that stands outside brackets."""
    return [item.strip().strip("()") for item in re.split(r"\+(?![^(]*\))", text)]


@dataclass(frozen=True)
class Members(Parameter):
    """Declares a setting whose value is a list of other models."""

    def check(self, value: object) -> Value:
        """Reads a list of specs. Raises InputError if it is too short or too long, or holds another vote."""
        items = split_members(value) if isinstance(value, str) else value
        if not isinstance(items, list | tuple) or not 2 <= len(items) <= MOST_MEMBERS:
            raise self.refusal(value)
        if any(self.name in str(item).lower() for item in items):
            raise InputError(NESTED)
        return tuple(as_member(str(item).strip().strip("()")) for item in items)  # `ModelSpec` checks each one

    def stops(self) -> tuple[Value, ...]:
        """Lists the default and one other example."""
        return (self.default, ("lda", "(knn:n_neighbors=3)"))

    def allowed(self) -> str:
        """Describes in words how a list of members is written."""
        return f"2 to {MOST_MEMBERS} models joined by +, as in logistic+(knn:n_neighbors=5)"
