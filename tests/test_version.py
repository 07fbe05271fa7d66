"""The release has one number, wherever it is shown."""

import re
from pathlib import Path

import pytest
from setuptools.config.pyprojecttoml import read_configuration

from boundarylab.core import __version__
from boundarylab.core.cli import main
from boundarylab.core.data.generators import Generated
from boundarylab.core.export.saved_model import saved_model
from tests.scripts import script_of

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def release():
    """The first heading of the changelog."""
    return re.search(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text(encoding="utf-8"), re.MULTILINE)[1]


def test_the_changelog_opens_with_this_version(release):
    assert __version__ == release


def test_a_build_gets_this_version(release):
    assert read_configuration(ROOT / "pyproject.toml")["project"]["version"] == release


def test_the_command_prints_it(release, capsys):
    with pytest.raises(SystemExit) as ended:
        main(["--version"])
    assert (ended.value.code, capsys.readouterr().out) == (0, f"boundarylab {release}\n")


def test_a_saved_model_and_a_script_name_it(release, study):
    comparison = study(Generated(rows=60), "logistic")
    assert saved_model(comparison, comparison.chosen).versions["boundarylab"] == release
    text = script_of(comparison, {})
    assert text.startswith(f"# Exported from Boundary Lab {release},")
