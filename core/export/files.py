"""Writing a file, so that a failure leaves the old one as it was, and packing several into one download."""

import io
import os
import secrets
import shutil
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..errors import InputError


def same_file(one: Path, other: Path) -> bool:
    """Whether two paths name one file, even through a symbolic or a hard link."""
    return one.samefile(other) if one.exists() and other.exists() else one.resolve() == other.resolve()


def check_writable(path: Path) -> None:
    """Raises InputError, with the reason, if no file can be written at this path."""
    folder = path.resolve().parent
    if path.is_dir() or not folder.is_dir():
        raise InputError(f"Cannot write '{path}'. Name a file in a folder that exists.")
    if path.exists() and not os.access(path, os.W_OK):
        raise InputError(f"Cannot write '{path}': the file is read-only. Choose another name.")
    if not (is_stream(path) or os.access(folder, os.W_OK)):
        raise InputError(f"Cannot write '{path}': its folder is read-only. Choose another folder.")


def is_stream(path: Path) -> bool:
    """Whether the path is a device or a pipe, such as /dev/stdout, which must not be replaced."""
    return path.exists() and (not path.is_file() or path.parts[:2] == ("/", "dev"))


def write_file(path: Path, data: bytes | Iterable[bytes]) -> None:
    """Writes a file whole or not at all, by writing beside it and then renaming. A stream is written directly."""
    parts = [data] if isinstance(data, bytes) else data
    target = path.resolve()
    partial = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        if is_stream(path):
            with path.open("wb") as file:
                file.writelines(parts)
            return
        with partial.open("xb") as file:
            if target.exists():
                shutil.copymode(target, partial)
            file.writelines(parts)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write '{path}': {error.strerror}.") from None
    finally:
        if partial.exists():
            partial.unlink()


def zipped(files: Mapping[str, bytes]) -> bytes:
    """These files, by their names, as one ZIP archive."""
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()
