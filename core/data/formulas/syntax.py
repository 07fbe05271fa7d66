"""Turns a formula's tokens into a tree of the few things that formulas can hold, and refuses everything else."""

import ast
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Literal

from .limits import DEEPEST
from .mistakes import Place
from .tokens import Token, tokens_of, too_deep

Kind = Literal[
    "literal", "column", "call", "arithmetic", "negative", "comparison", "and", "or", "not", "list", "mapping"
]
_ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**"}
_COMPARISONS = {
    **{ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="},
    **{ast.In: "in", ast.NotIn: "not in"},
}


@dataclass(frozen=True)
class Node:
    """One part of a formula.

    `value` is a literal's value, a column's or function's name, an operator, or the operators of a comparison.
    The parts of a mapping are its keys and values in turn.
    """

    kind: Kind
    place: Place
    value: Any = None
    parts: tuple["Node", ...] = ()

    def walk(self) -> Iterator["Node"]:
        """This part and all those inside it."""
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting.extend(reversed(node.parts))


def tree_of(text: str) -> Node:
    """The tree of a formula. Its functions and columns are not looked up yet."""
    return _Reader(tokens_of(text)).read()


class _Reader:
    """Has Python parse the marks, with a blank name for each other token, and keeps only what is allowed."""

    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.pieces = [token.mark or "_" for token in tokens]
        self.offsets = list(accumulate((len(piece) + 1 for piece in self.pieces[:-1]), initial=0))

    def read(self) -> Node:
        """The whole formula's tree."""
        last = self.tokens[-1]
        if last.mark not in ("", ")", "]", "}"):
            raise last.place.mistake(f"The formula ends too soon. A value must follow '{last.mark}'.")
        try:
            body = ast.parse(" ".join(self.pieces), mode="eval").body
        except SyntaxError as error:
            place = self._token_at(error.offset - 1).place if error.offset else last.place
            raise place.mistake(f"The formula cannot be read at {place}. Look for a missing value or mark.") from None
        if isinstance(body, ast.Tuple):
            raise self._place(body).mistake(
                "A formula gives one value, and a comma makes a list. Write numbers as 1000 or 0.5, with no comma."
            )
        return self._node(body, depth=0)

    def _token_at(self, offset: int) -> Token:
        return self.tokens[max(0, bisect_right(self.offsets, offset) - 1)]

    def _place(self, tree: ast.expr) -> Place:
        last = self._token_at((tree.end_col_offset or 1) - 1)
        return self._token_at(tree.col_offset).place.through(last.place)

    def _node(self, tree: ast.expr, depth: int) -> Node:
        place = self._place(tree)
        if depth > DEEPEST:
            raise too_deep(place)

        def inner(*trees: ast.expr) -> tuple[Node, ...]:
            return tuple(self._node(each, depth + 1) for each in trees)

        match tree:
            case ast.Name():
                token = self._token_at(tree.col_offset)
                return Node("column" if token.kind in ("name", "column") else "literal", place, token.value)
            case ast.BinOp(left, op, right) if type(op) in _ARITHMETIC:
                parts = (self._node(left, depth), *inner(right))
                return Node("arithmetic", place, value=_ARITHMETIC[type(op)], parts=parts)
            case ast.UnaryOp(ast.Not(), operand):
                return Node("not", place, parts=inner(operand))
            case ast.UnaryOp(op, operand):
                (part,), minus = inner(operand), isinstance(op, ast.USub)
                if part.kind == "literal" and isinstance(part.value, float):
                    return Node("literal", place, -part.value if minus else part.value)
                return Node("negative", place, parts=(part,)) if minus else part
            case ast.BoolOp(op, values):
                return Node("and" if isinstance(op, ast.And) else "or", place, parts=inner(*values))
            case ast.Compare(left, ops, others):
                if not all(type(op) in _COMPARISONS for op in ops):
                    raise place.mistake("Formulas have no 'is'. Write == to compare, or missing(x) to find gaps.")
                operators = tuple(_COMPARISONS[type(op)] for op in ops)
                return Node("comparison", place, value=operators, parts=inner(left, *others))
            case ast.IfExp(test, body, orelse):
                return Node("call", place, value="where", parts=inner(test, body, orelse))
            case ast.Call(ast.Name() as name, args, []) if self._token_at(name.col_offset).kind == "name":
                return Node("call", place, value=self._token_at(name.col_offset).value, parts=inner(*args))
            case ast.Call():
                raise place.mistake("Only a function's name can come before a bracket. Write * to multiply.")
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return Node("list", place, parts=inner(*items))
            case ast.Dict(keys, values) if None not in keys:
                pairs = (each for pair in zip(keys, values, strict=True) for each in pair if each)
                return Node("mapping", place, parts=inner(*pairs))
            case ast.Subscript():
                raise place.mistake("Formulas have no subscripts. Name a column directly, or cut text with left(x, 1).")
        raise place.mistake("Formulas can hold only columns, numbers, quoted texts, operators and functions.")
