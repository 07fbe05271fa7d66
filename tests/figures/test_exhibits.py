"""The Inspect page's charts show users' names whole, and as text."""

import html
from itertools import pairwise

import pandas as pd
import pytest

from boundarylab.core.analyses.inspection.views import inspect
from boundarylab.core.data.sources import Builtin
from boundarylab.core.data.splits import Splitting
from boundarylab.core.figures.exhibits import exhibit_figure
from boundarylab.core.runtime.jobs import JobCache

COLUMNS = [f"Support tickets opened in the <b>last</b> %{{x}} {days} days" for days in ("thirty", "ninety")]
CLASSES = [f"Renewed for another full term of {years}" for years in ("one year", "two years")]


@pytest.fixture(scope="module")
def drawn(study):
    def figure(data, spec, view):
        comparison = study(data, spec, split=Splitting("train"))
        exhibit = inspect(comparison, comparison.chosen, view, probe=0, step=0, job_cache=JobCache()).result()
        return exhibit_figure(comparison, exhibit.chart)

    return figure


@pytest.fixture(scope="module")
def long_names():
    rows = [(a + 0.5, b + 0.5, CLASSES[a and b]) for a in (0, 1) for b in (0, 1)]
    return pd.DataFrame(rows * 5, columns=[*COLUMNS, "y"])


def read(label):
    assert "<b>" not in label and "%{" not in label
    return html.unescape(label.replace("<br>", " "))


def test_bars_have_their_whole_names(drawn, long_names):
    assert sorted(map(read, drawn(long_names, "logistic", "weights").layout.yaxis.ticktext)) == sorted(COLUMNS)


def test_a_tree_of_long_names_gives_each_node_a_row_with_its_whole_name(drawn, long_names):
    boxes = drawn(long_names, "tree", "diagram").layout.annotations
    assert {read(box.text).split(" → ")[-1] for box in boxes} == {*CLASSES, *(f"{name}?" for name in COLUMNS)}
    assert all(above.y < below.y for above, below in pairwise(boxes))


def test_the_tennis_tree_is_drawn_from_the_top_down(drawn):
    boxes = {box.text: box for box in drawn(Builtin("tennis"), "id3", "diagram").layout.annotations}
    assert boxes["outlook?"].y < boxes["wind?"].y == boxes["humidity?"].y
