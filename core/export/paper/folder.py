"""Writes a paper's files into a folder, in place of those that an earlier run wrote there."""

import contextlib
import hashlib
import re
from pathlib import Path

from ...errors import InputError
from ..files import check_writable, write_file

METHODS = "methods.md"
# The methods end with a comment that lists the other files, each with a digest of what was written to it.
_LIST_OPENS = "<!-- A later run removes those of these files that it does not write, unless you have changed them:"
_LISTED = re.compile(r" ([a-z-]+\.(?:svg|pdf|csv))=([0-9a-f]{12})")


def check_folder(folder: Path) -> None:
    """Raises InputError, with the reason, unless the files could be written in this folder, which may be new."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"Cannot write into '{folder}', which is a file. Name a folder.")
    if not (folder.exists() or folder.resolve().parent.is_dir()):
        raise InputError(f"Cannot make the folder '{folder}'. Name one inside a folder that exists.")
    check_writable(folder / METHODS if folder.exists() else folder)


def write_folder(folder: Path, made: dict[str, bytes]) -> list[Path]:
    """Writes the files into a folder, which it makes if need be, and gives their paths.

    An earlier run's files that this run does not replace are removed, since they show other results.
    """
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder '{folder}': {error.strerror}.") from None
    _remove_earlier(folder, but=set(made))
    listed = "".join(f" {name}={_digest(content)}" for name, content in made.items() if name != METHODS)
    for name, content in made.items():
        write_file(folder / name, content + f"\n{_LIST_OPENS}{listed} -->\n".encode() if name == METHODS else content)
    return [folder / name for name in made]


def _remove_earlier(folder: Path, but: set[str]) -> None:
    """Removes the files that the folder's methods list. One that has changed since is the user's own, and stays."""
    try:
        listed = (folder / METHODS).read_text(encoding="utf-8", errors="replace").partition(_LIST_OPENS)[2]
    except OSError:
        return
    for name, digest in _LISTED.findall(listed):
        with contextlib.suppress(OSError):
            if name not in but and _digest((folder / name).read_bytes()) == digest:
                (folder / name).unlink()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]
