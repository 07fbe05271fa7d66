"""Defines the experiment, which holds all of a user's choices, with its edits and its stored formats."""
