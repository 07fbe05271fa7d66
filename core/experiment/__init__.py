"""The `Experiment`, its edits, and its stored formats."""
