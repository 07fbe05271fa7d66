"""The report's first page fills one printed sheet and no more."""

import re

import numpy as np
import pandas as pd
import pytest

from boundarylab.core import compare

LONG = "Whether the Member Withdrew Within Twelve Months of Welcome, as Marked by Management"


def crowded(rng):
    """Long names everywhere, and nearly every risk that there is."""
    names = [f"{LONG} {k}" for k in range(3)]
    frame = pd.DataFrame(rng.normal(size=(300, 3)), columns=names).assign(**{f"{LONG} worth": rng.uniform(9, 99, 300)})
    frame[LONG] = np.where(frame[names].sum(axis=1) + rng.normal(size=300) > 1, f"Yes: {LONG}", f"No: {LONG}")
    costs = {"cost_fp": 20, "miss_column": f"{LONG} worth", "review_cost": 4, "prevalence": 0.1}
    money = {"currency": "Hungarian forint", "volume": "20k members of the loyalty scheme every financial quarter"}
    return compare(frame, LONG, ["baseline", "logistic"], **costs, **money), {"title": LONG, "notes": LONG * 4}


def bare(rng):
    frame = pd.DataFrame({"x": rng.normal(size=300), "z": rng.normal(size=300)})
    return compare(frame.assign(y=np.where(frame["x"] + rng.normal(size=300) > 0, "ill", "well")), "y", ["lda"]), {}


@pytest.mark.parametrize("case", [crowded, bare])
def test_the_first_page_is_one_sheet_of_a4_or_letter(browser, tmp_path, case):
    result, written = case(np.random.default_rng(0))
    result.report(path := tmp_path / "report.html", rows=False, **written)
    with browser.new_page(offline=True) as page:
        page.goto(path.as_uri())
        # With one line of the detail left, there are two sheets just when the first page takes one.
        page.evaluate("document.querySelectorAll('main > section').forEach((each) => each.remove())")
        assert [len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper))) for paper in ("A4", "Letter")] == [2, 2]
