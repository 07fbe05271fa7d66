"""Holds the functions that programs call, and the results that they get back."""

from .finding import best
from .functions import compare, evaluate, triage
from .tables import apply_steps, generate, read_table

__all__ = ["apply_steps", "best", "compare", "evaluate", "generate", "read_table", "triage"]
