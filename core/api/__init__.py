"""Holds the functions that programs call, and the results that they get back."""

from .functions import compare, evaluate, triage
from .tables import apply_steps, generate, read_table

__all__ = ["apply_steps", "compare", "evaluate", "generate", "read_table", "triage"]
