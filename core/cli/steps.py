"""Declares and reads the options that derive columns and filter rows."""

import argparse
import re
from collections.abc import Sequence
from dataclasses import replace

from ..data.steps import Step
from ..data.table import Reading
from ..experiment.renaming import is_new_column


def derivation(text: str) -> tuple[str, str]:
    """Reads NAME=FORMULA. A name that holds an equals sign goes in backticks."""
    if not (found := re.fullmatch(r"\s*(?:`([^`]+)`\s*|([^=`]*[^=`<>!]))=(?!=)(.*)", text, re.DOTALL)):
        raise argparse.ArgumentTypeError(f"'{text}' is not NAME=FORMULA, as in 'ratio=debt / income'")
    return found[1] or found[2], found[3].strip()


def add_steps(parser: argparse.ArgumentParser) -> None:
    """Declares the options that derive columns and filter rows."""
    group = parser.add_argument_group("steps (other options may name the derived columns)")
    explained = "a new column, or a new version of one, as in 'ratio=debt / income'; repeatable"
    group.add_argument("--derive", type=derivation, action="append", metavar="NAME=FORMULA", help=explained)
    explained = "use only the rows for which this is true, once the columns are derived; repeatable"
    group.add_argument("--where", action="append", metavar="FORMULA", help=explained)


def with_kinds_given(steps: Sequence[Step], reading: Reading) -> tuple[tuple[Step, ...], Reading]:
    """The steps and the way of reading, once each --kind that names a derived column has gone to its step."""
    found, kinds = list(steps), []
    for name, kind in reading.kinds:
        if is_new_column(steps, name):
            last = max(at for at, step in enumerate(steps) if step.makes(name))
            found[last] = replace(found[last], kind=kind)
        else:
            kinds.append((name, kind))
    return tuple(found), replace(reading, kinds=tuple(kinds))
