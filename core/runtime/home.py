"""The folder in which classes and projects are kept, unless the host names others."""

import os
from pathlib import Path

VARIABLE, USUAL = "BOUNDARYLAB_HOME", "~/.boundarylab"


def home_folder() -> Path:
    """The folder that the environment names, or else the usual one. It need not exist yet."""
    return Path(os.environ.get(VARIABLE) or USUAL).expanduser()
