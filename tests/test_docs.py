"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from boundarylab import core
from boundarylab.core.models import families
from boundarylab.core.models.registry import CLASSIFIERS
from boundarylab.core.models.spec import ModelSpec

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def commands(text):
    """Servers and clusters have tests of their own."""
    lines = [shlex.split(line, comments=True) for line in text.splitlines() if line.startswith("boundarylab ")]
    return [words[1:] for words in lines if words[1] != "serve" and "--scheduler" not in words]


def has_examples(page):
    """The contributor page's one example is a module of the package, and has a test of its own."""
    runnable = any(language == "python" or commands(text) for language, text in blocks(page))
    return runnable and page.name != "contributing.md"


def test_the_examples_are_found():
    assert {"README.md", "data-files.md", "reference.md"} <= {page.name for page in filter(has_examples, PAGES)}


@pytest.fixture
def examples_folder(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"tenure": rng.integers(0, 72, 150), "charges": rng.uniform(20, 110, 150).round(2)})
    frame["zip"] = rng.choice([10115, 20095, 80331], 150)
    frame.head(5).to_csv(tmp_path / "new.csv", index=False)
    frame["churn"] = np.where(frame["tenure"] + rng.normal(0, 15, 150) < 25, "yes", "no")
    for name in ("churn.csv", "survey.csv"):
        frame.to_csv(tmp_path / name, index=False)
    frame.to_excel(tmp_path / "survey.xlsx", sheet_name="2024", index=False)
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("page", list(filter(has_examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, examples_folder, command):
    for language, text in blocks(page):
        if language == "python":
            subprocess.run([sys.executable, "-W", "error::FutureWarning", "-c", text], check=True)
        for words in commands(text):
            outcome = command(*words)
            saved = [path for option, path in pairwise(words) if option == "--save-model"]  # each says what it holds
            assert (outcome.status, [line.partition(": ")[0] for line in outcome.err.splitlines()]) == (0, saved), words
            assert "Failed." not in outcome.out


def test_the_contributor_page_adds_a_classifier_with_one_declaration(monkeypatch, clouds):
    ((_, declaration),) = [block for block in blocks(ROOT / "docs" / "contributing.md") if block[0] == "python"]
    module = {"__package__": families.__name__}
    exec(declaration, module)
    monkeypatch.setitem(CLASSIFIERS, "extra_trees", module["EXTRA_TREES"])

    assert ModelSpec.parse("extra_trees:min_samples_leaf=3")["min_samples_leaf"] == 3
    board = core.compare(clouds({"a": 40, "b": 40}, spread=0.2), "y", ["extra_trees"]).leaderboard()
    assert board["accuracy"].tolist() == [1.0]


def prose(page):
    """A page's text without its blocks of code, in which a comment looks like a heading."""
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """The anchors that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    """The page's links to a file, or to a heading in one, that does not exist."""
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    return broken


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_to_files_and_headings_that_exist(page):
    assert broken_links(page) == []


def test_a_link_to_a_missing_file_or_heading_is_noticed(tmp_path):
    (tmp_path / "other.md").write_text("## Is `A` a row's best?\n\n```sh\n# comment\n```\n")
    good, bad = ["#top", "other.md", "other.md#is-a-a-rows-best"], ["#gone", "gone.md", "other.md#comment"]
    (tmp_path / "page.md").write_text("# Top\n" + " ".join(f"[text]({link})" for link in good + bad))
    assert broken_links(tmp_path / "page.md") == bad


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_readme_counts_the_classifiers():
    assert f"of {len(CLASSIFIERS)} classifiers" in (ROOT / "README.md").read_text(encoding="utf-8")
