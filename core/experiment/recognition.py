"""Tells an experiment file from a table, so that either can be given wherever a file is asked for."""

import re

from .stored import FORMAT

_OBJECT = re.compile(rb"(\xef\xbb\xbf)?\s*\{")
_MARK = re.compile(rb'"format"\s*:\s*"%s"' % re.escape(FORMAT).encode())


def is_experiment_file(data: bytes) -> bool:
    """Whether these bytes claim to be an experiment file. They are not parsed, so a damaged one counts too."""
    return bool(_OBJECT.match(data) and _MARK.search(data))
