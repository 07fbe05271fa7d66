"""Guided lessons. Each is a text file beside an experiment file; docs/workshops.md has the format."""
