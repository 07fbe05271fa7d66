"""Says a formula in plain words, for a report."""

from collections.abc import Sequence
from itertools import pairwise

from .functions import called_by
from .syntax import Node
from .tokens import quote_number, quote_text

_OPERATORS = {
    **{"+": "plus", "-": "minus", "*": "times", "/": "divided by", "**": "to the power of", "%": "modulo"},
    **{"//": "divided, rounding down, by", "==": "is", "!=": "is not", "in": "is in", "not in": "is not in"},
    **{"<": "is less than", "<=": "is at most", ">": "is more than", ">=": "is at least"},
}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_SUMS = ("+", "-")


def in_words(node: Node) -> str:
    """The words for a part of a formula. Brackets are kept wherever the words alone could be read in two ways."""
    parts = node.parts
    match node.kind:
        case "literal":
            return _literal(node.value)
        case "column":
            return node.value
        case "arithmetic":
            first = parts[0]
            runs_on = (
                first.kind == "arithmetic" and node.value != "**" and (first.value in _SUMS) == (node.value in _SUMS)
            )
            return f"{in_words(first) if runs_on else _operand(first)} {_OPERATORS[node.value]} {_operand(parts[1])}"
        case "negative":
            return f"minus {_operand(parts[0])}"
        case "not":
            if parts[0].kind == "call" and parts[0].value.lower() == "missing":
                return f"{_operand(parts[0].parts[0])} is not missing"
            return f"not {_operand(parts[0])}"
        case "and" | "or":
            return f" {node.kind} ".join(map(_clause, parts))
        case "comparison":
            links = zip(node.value, pairwise(parts), strict=True)
            return " and ".join(_link(operator, left, right) for operator, (left, right) in links)
        case "list":
            return _series([_operand(part) for part in parts], "or") or "nothing"
        case "mapping":
            return "; ".join(f"{in_words(a)} as {in_words(b)}" for a, b in zip(parts[::2], parts[1::2], strict=True))
    function = called_by(node)
    template = function.words[min(len(parts) - function.fewest, len(function.words) - 1)]
    said = [in_words(part) if part.kind in ("mapping", "comparison") else _operand(part) for part in parts]
    return template.format(*said, rest=_series(said[1:], "and"))


def _literal(value: float | str | bool | None) -> str:
    if isinstance(value, str):
        return quote_text(value)
    return "a gap" if value is None else str(value).lower() if isinstance(value, bool) else quote_number(value)


def _operand(node: Node) -> str:
    """The words for a part of a formula, in brackets unless it is a single value or column."""
    return in_words(node) if node.kind in ("literal", "column") else f"({in_words(node)})"


def _clause(node: Node) -> str:
    """One of the conditions that 'and' or 'or' joins."""
    joined = node.kind in ("and", "or") or (node.kind == "comparison" and len(node.value) > 1)
    return _operand(node) if joined or (node.kind == "call" and node.value.lower() == "where") else in_words(node)


def _link(operator: str, left: Node, right: Node) -> str:
    """One comparison, with the column first: 18 <= age is 'age is at least 18'."""
    if right.kind == "list":
        return f"{_side(left)} {'is' if operator == 'in' else 'is not'} {in_words(right)}"
    if left.kind == "literal" and operator in _MIRRORED:
        operator, left, right = _MIRRORED[operator], right, left
    return f"{_side(left)} {_OPERATORS[operator]} {_side(right)}"


def _side(node: Node) -> str:
    """The words for one side of a comparison."""
    return _operand(node) if node.kind in ("comparison", "not") else _clause(node)


def _series(items: Sequence[str], word: str) -> str:
    """Joins items as in "a, b and c", with this word before the last."""
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else "".join(items)
