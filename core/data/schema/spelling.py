"""Records how a table spells its labels, so that a model which lists no rare level still reads one as the table does.

A saved model leaves rare levels out, for privacy, and so cannot look them up. Its schema notes these things instead:
the letter case of the labels (`case`, `pieces`), whether zeros matter in them (`has_zeros`), and whether an unlisted
label equals a listed one as a number (`has_twins`). The app answers new rows by the same notes, so the two agree.
"""

import re
from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from ..formulas import parse
from ..table import Table
from .fields import CASES, Case, Field, Schema, written_in
from .levels import Levels

MOST_PIECES = 100
_NEEDLESS_ZERO = r"0\d+(?:\.\d*)?|\d*\.\d*0"


def with_spelling_rules(shared: Schema, table: Table) -> Schema:
    """A saved model's schema, with the ways in which the table writes each category."""
    file, used, shown = table.unshaped.frame, _used_by_formulas(shared), shared.shown_texts

    def described(field: Field) -> Field:
        if field.holds != "labels":
            return field
        labels = file[field.name].dropna().unique().tolist()
        field = replace(field, has_twins=_has_twins(field, labels))
        return _for_formulas(field, labels, shown) if field.name.casefold() in used else field

    return replace(shared, fields=tuple(map(described, shared.fields)))


def with_saved_spelling_rules(whole: Schema, shared: Schema) -> Schema:
    """A schema that lists every level, made to read other spellings of them as the saved model's schema does."""
    used, fields = _used_by_formulas(whole), []
    for field, saved in zip(whole.fields, shared.fields, strict=True):
        withheld = tuple(sorted(set(field.levels) - set(saved.levels))) if field.name.casefold() in used else ()
        fields.append(
            replace(field, case=saved.case, pieces=saved.pieces, has_twins=saved.has_twins, withheld=withheld)
        )
    return replace(whole, fields=tuple(fields))


def _used_by_formulas(schema: Schema) -> set[str]:
    """The names of the columns that the schema's steps use, in lower case."""
    return {name.strip().casefold() for step in schema.steps for name in parse(step.formula).names}


def _has_twins(field: Field, labels: list[str]) -> bool:
    """Whether a label that the field does not list would be taken for one that it does, as 250.10 for 250.1."""
    levels = Levels(field)
    try:
        return any(map(levels.find, set(labels) - set(field.levels)))
    except LookupError:
        return True


def _for_formulas(field: Field, labels: list[str], shown: Collection[str]) -> Field:
    """The field with the letter case and zeros of these labels, since a formula can tell two spellings apart."""
    field = replace(field, has_zeros=bool(pd.Series(labels, dtype="str").str.fullmatch(_NEEDLESS_ZERO).any()))
    has_case = not field.notation.case_sensitive and any(label.upper() != label.lower() for label in labels)
    cases: list[Case] = list(CASES) if has_case else ["mixed"]
    case = next((case for case in cases if all(written_in(case, label) == label for label in labels)), None)
    return replace(field, case=case, pieces=_pieces(labels, shown) if has_case and case in ("mixed", None) else ())


def _pieces(labels: list[str], shown: Collection[str]) -> tuple[str, ...]:
    """The texts that the model shows anyway, and that the labels hold in one letter case alone."""
    written = "\0".join(labels)
    lettered = sorted(text for text in shown if text.upper() != text.lower())[:MOST_PIECES]
    return tuple(text for text in lettered if set(re.findall(re.escape(text), written, re.IGNORECASE)) == {text})
