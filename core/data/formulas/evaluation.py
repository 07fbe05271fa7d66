"""Computes a formula's tree on the columns of a table."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import pandas as pd

from . import arithmetic, logic, texts
from .conversion import as_number
from .functions import FUNCTIONS, called_by
from .scope import Scope
from .syntax import Node
from .values import Value


class Evaluator:
    """Gives the value of each part of a formula. `columns` holds each column under the name that the formula uses."""

    def __init__(self, scope: Scope, columns: Mapping[str, pd.Series]) -> None:
        self.scope, self.columns = scope, columns
        self._read: dict[str, Value] = {}

    def value(self, node: Node) -> Value:
        """What this part comes to, for all rows."""
        scope, place, parts = self.scope, node.place, node.parts
        match node.kind:
            case "literal":
                return _literal(node)
            case "column":
                if node.value not in self._read:
                    self._read[node.value] = Value.of_column(self.columns[node.value], place)
                return replace(self._read[node.value], place=place)
            case "arithmetic":
                left, right = self.value(parts[0]), self.value(parts[1])
                return arithmetic.calculate(scope, place, operator=node.value, left=left, right=right)
            case "negative":
                return Value("number", -as_number(self.value(parts[0])).data, place)
            case "not":
                return logic.negate(scope, place, self.value(parts[0]))
            case "and" | "or":
                return logic.combine(scope, place, word=node.kind, conditions=[self.value(part) for part in parts])
            case "comparison":
                return self._comparison(node)
            case "call":
                return self._call(node)
        raise place.mistake("A list can only follow 'in', as in x in [1, 2]. Round brackets group a calculation.")

    def _comparison(self, node: Node) -> Value:
        """The truth of a comparison. A chain such as 0 < x < 9 holds where each of its links does."""
        scope, links, left = self.scope, [], self.value(node.parts[0])
        for operator, (first, second) in zip(node.value, pairwise(node.parts), strict=True):
            place = node.place if len(node.value) == 1 else first.place.through(second.place)
            if operator not in ("in", "not in"):
                right = self.value(second)
                links.append(logic.compare(scope, place, operator=operator, left=left, right=right))
                left = right
                continue
            if second is not node.parts[-1]:
                raise node.place.mistake("Nothing can be compared with the result of 'in'. Join tests with 'and'.")
            if second.kind == "list":
                found = logic.among(scope, place, x=left, levels=[_literal(part) for part in second.parts])
            elif second.kind == "literal":
                raise second.place.mistake(f"'in' needs a list in square brackets: [{second.place}].")
            else:
                found = texts.contains(scope, place, text=self.value(second), part=left)
            links.append(found if operator == "in" else logic.negate(scope, place, found))
        return links[0] if len(links) == 1 else logic.combine(scope, node.place, word="and", conditions=links)

    def _call(self, node: Node) -> Value:
        function = called_by(node)
        if function is FUNCTIONS["recode"]:
            x, mapping, *rest = node.parts
            others = _literal(rest[0], or_gap=True) if rest else None
            return function.apply(self.scope, node.place, x=self.value(x), pairs=_pairs(mapping), others=others)
        branches = node.parts[1:] if function is FUNCTIONS["where"] else ()
        arguments = [
            _literal(part, or_gap=True) if part.kind == "literal" and part in branches else self.value(part)
            for part in node.parts
        ]
        return function.apply(self.scope, node.place, *arguments)


def _literal(node: Node, or_gap: bool = False) -> Value:
    """A value that must be spelt out in the formula."""
    if node.kind != "literal":
        raise node.place.mistake(f"Only a number or a quoted text can stand here. If {node.place} is a text, quote it.")
    if node.value is None and not or_gap:
        raise node.place.mistake("None can only be a result of where or recode. To find gaps, write missing(x).")
    return Value.of_literal(node.value, node.place)


def _pairs(mapping: Node) -> list[tuple[Value, Value]]:
    """Each level of a recoding, with its new value."""
    if mapping.kind != "mapping":
        raise mapping.place.mistake(f"Write the levels and their new values in braces: {FUNCTIONS['recode'].usage}.")
    return [
        (_literal(level), _literal(new, or_gap=True))
        for key, new in zip(mapping.parts[::2], mapping.parts[1::2], strict=True)
        for level in (key.parts if key.kind == "list" else [key])
    ]
