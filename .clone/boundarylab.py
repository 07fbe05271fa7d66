"""Lets a clone that is not installed be imported as `boundarylab`, whatever its folder is called."""

from pathlib import Path

__path__ = [str(Path(__file__).parents[1])]
