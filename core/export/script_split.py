"""The lines of an exported script that restore the app's split, and the file that holds a split too long for them."""

import base64
import hashlib
import io
import textwrap
import zlib
from collections.abc import Mapping

import numpy as np

from ..problems.problem import Problem
from .code import Writer

LINE, MOST_LINES = 92, 30  # of packed text in a script
BITS_IN_A_LETTER, BITS_IN_A_GROUP = 6, 16

_ROWS = '''def rows(packed):
    """Row numbers, from a packed string that has one bit for each row."""
    bits = np.frombuffer(decompress(b64decode(packed)), np.uint8)
    return np.flatnonzero(np.unpackbits(bits))

'''
_GROUPS = "# Rows that share a number stay together in the folds inside a model."
_MISSING = "The file {SPLIT.name} is missing. It holds the split: put it beside this script, or export again."


def is_long(problem: Problem) -> bool:
    """Whether the split would crowd a script. It goes by sizes alone, so it is known before any model is fitted."""
    split = problem.split
    sets = 1 + 2 * len(split.folds) * split.repeats if split.mode == "cv" else 2
    bits = sets + BITS_IN_A_GROUP * (split.groups is not None)
    return bool((problem.dataset.features.index.max() + 1) * bits > MOST_LINES * LINE * BITS_IN_A_LETTER)


def lines_within(sets: Mapping[str, np.ndarray], groups: np.ndarray | None, writer: Writer) -> list[str]:
    """The lines that define each set of rows, and any `groups`, from packed text. A set has one flag for each row."""
    for module, name in (("base64", "b64decode"), ("zlib", "decompress")):
        writer.use(module, name)
    lines = [_ROWS, *(f"{name} = rows({_packed(np.packbits(flags))})" for name, flags in sets.items())]
    if groups is not None:
        lines += [_GROUPS, f"groups = np.frombuffer(decompress(b64decode({_packed(groups)})), '<i4')"]
    return lines


def _packed(numbers: np.ndarray) -> str:
    text = textwrap.wrap(base64.b64encode(zlib.compress(numbers.tobytes(), 9)).decode(), LINE)
    return repr(text[0]) if len(text) == 1 else "".join(f"\n    {line!r}" for line in text) + "\n"


def lines_and_file(
    sets: Mapping[str, np.ndarray], groups: np.ndarray | None, writer: Writer, stem: str
) -> tuple[list[str], dict[str, bytes]]:
    """The lines that define the same variables from a file beside the script, and that file by its name.

    The name holds a digest of the contents, so that a script never reads another split, or replaces another's.
    """
    arrays, content = dict(sets) | ({} if groups is None else {"groups": groups}), io.BytesIO()
    np.savez_compressed(content, allow_pickle=False, **arrays)
    digest = hashlib.sha256(b"".join(name.encode() + array.tobytes() for name, array in arrays.items()))
    file = f"{stem[:100]}-split-{digest.hexdigest()[:8]}.npz"
    lines = [
        f"SPLIT = {writer.use('pathlib', 'Path')}(globals().get('__file__', 'notebook')).parent / {file!r}",
        "if not SPLIT.is_file():",
        f"    raise SystemExit(\n        f{_MISSING!r}\n    )",
        "split = dict(np.load(SPLIT))",
        *(f"{name} = np.flatnonzero(split[{name!r}])" for name in sets),
        *([] if groups is None else [_GROUPS, "groups = split['groups']"]),
    ]
    return lines, {file: content.getvalue()}
