"""Helps a user to write a step: tries it on the table's rows, and proposes its columns, edges and name."""
