"""Guided lessons. Each is a text file beside an experiment file; docs/lessons.md has the format."""
