"""Supplies the rows that models learn from: it reads or generates a table, gives its columns roles, and splits it."""
