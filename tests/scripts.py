"""Gives the tests the text of the script that a comparison exports."""

from boundarylab.core.export.script import exported


def script_of(comparison, files, paths=None, name="script.py"):
    """The script with its split inside it. A name that ends in .ipynb gives the notebook."""
    return exported(comparison, files, paths or {}, name=name, alone=True)[name].decode()
