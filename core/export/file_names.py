"""Names for downloaded files."""

import re


def file_name(what: str, model: str, extension: str) -> str:
    """A file name that says which model the file is about, as in `report-k-nn.html`, and is safe on any system."""
    return "-".join([what, *re.findall(r"\w+", model.lower())]) + f".{extension}"
