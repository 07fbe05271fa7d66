"""Lets `python -m boundarylab.core.cli` stand in for the `boundarylab` command."""

import sys

from . import main

if __name__ == "__main__":
    sys.exit(main())
