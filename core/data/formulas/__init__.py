"""The language in which users derive columns and filter rows.

Formulas arrive in links and files from strangers, so they are parsed and never run as code. A formula sees one row at a
time, so nothing crosses the split. `syntax` reads a formula, `evaluation` computes it, and `clicks` writes one.
"""

from . import clicks
from .formula import Formula, Result, parse
from .functions import FUNCTIONS, Function
from .limits import DEEPEST, LONGEST_TEXT, MOST_CHARACTERS, MOST_OPERATIONS, MOST_TEXT
from .mistakes import FormulaError
from .tokens import quote_name, quote_text

__all__ = [
    "DEEPEST",
    "FUNCTIONS",
    "LONGEST_TEXT",
    "MOST_CHARACTERS",
    "MOST_OPERATIONS",
    "MOST_TEXT",
    "Formula",
    "FormulaError",
    "Function",
    "Result",
    "clicks",
    "parse",
    "quote_name",
    "quote_text",
]
