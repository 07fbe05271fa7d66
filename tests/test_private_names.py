"""Other libraries are used through their public names, except in the one module that is kept for the rest."""

import ast
from pathlib import Path

ROOT = Path(__file__).parents[1]


def imported_from_outside(path):
    """The dotted names that a module imports from other libraries."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def is_private(name):
    parts = name.split(".")
    return parts[0] != "boundarylab" and any(part.startswith("_") and not part.endswith("__") for part in parts)


def test_only_internals_imports_a_private_name_of_another_library():
    modules = [ROOT / "app.py", *ROOT.glob("core/**/*.py"), *ROOT.glob("pages/**/*.py")]
    found = {path for path in modules if any(map(is_private, imported_from_outside(path)))}
    assert found == {ROOT / "core/models/internals.py"}
