"""Runs `streamlit`, with a map whose worker dies the first time that it is laid out."""

import os
import signal
import sys
from pathlib import Path

from boundarylab.core.regions.layout import lay_out

MARK = "FIRST_MAP"  # the variable that names a file, which the first layout deletes


def lay_out_or_die(*arguments):
    if (mark := Path(os.environ[MARK])).exists():
        mark.unlink()
        signal.raise_signal(signal.SIGKILL)
    return lay_out(*arguments)


if __name__ == "__main__":
    from streamlit.web.cli import main

    from boundarylab.core.comparison import pictures

    pictures.lay_out = lay_out_or_die
    sys.exit(main())
