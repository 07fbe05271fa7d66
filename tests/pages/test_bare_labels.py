"""No page, chart or report shows a class by a label that says nothing alone."""

import html
import re

import numpy as np
import pandas as pd
import pytest


def births(labels):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(400, 3)).round(2), columns=["age", "weight", "visits"])
    return frame.assign(low=np.array(labels)[(frame["age"] + rng.normal(size=400) > 0.7).astype(int)])


def bare_mentions(text, labels):
    """The places where a label stands alone: quoted, in P(…), as a chart's series, or as what rows are likely to be."""
    label = f"(?:{'|'.join(labels)})"
    text = re.sub(rf"'low' is '{label}'", "", html.unescape(text).replace("\\", ""))
    return re.findall(rf""".{{0,40}}(?:'{label}'|P\({label}\)|"(?:name|label)": ?"{label}"|to be {label}\b)""", text)


def page_text(visit):
    """All that the page sends to the browser, but the cells of its lists of rows."""
    return "\n".join(str(each.proto) for each in visit.app.main if not hasattr(each, "children") and each.proto)


@pytest.mark.parametrize("labels", [("0", "1"), ("No", "Yes")])
def test_no_page_shows_a_bare_label(visit, labels):
    visit.work.apply(lambda e: e.removing(1).removing(2).removing(3))
    visit.upload("births.csv", births(labels).to_csv(index=False))
    for page in ("compare", "decide", "explain", "inspect", "triage"):
        visit.open(page)
        if page == "triage":
            visit.work.searches["triage"][1].wait()
            visit.run()
        assert bare_mentions(page_text(visit), labels) == [], page
        if page in ("decide", "inspect", "triage"):
            assert f"low: {labels[1]}" in page_text(visit).replace("\\", ""), page


@pytest.mark.parametrize("labels", [("0", "1"), ("No", "Yes")])
@pytest.mark.parametrize("words", [["compare"], ["explain", "--row", "1"], ["triage"]])
def test_no_command_prints_a_bare_label(command, tmp_path, labels, words):
    births(labels).to_csv(file := tmp_path / "births.csv", index=False)
    text = command(words[0], str(file), "--target", "low", *words[1:]).out
    assert f"low: {labels[1]}" in text and bare_mentions(text, labels) == []


@pytest.mark.parametrize("labels", [("0", "1"), ("No", "Yes")])
@pytest.mark.parametrize("options", [[], ["--no-rows"]])
def test_the_report_shows_no_bare_label(command, tmp_path, labels, options):
    births(labels).to_csv(file := tmp_path / "births.csv", index=False)
    command("compare", file, "--target", "low", "--model", "logistic", "--report", tmp_path / "r.html", *options)
    text = re.sub(r"(?s)<script.*?</script>", "", (tmp_path / "r.html").read_text(encoding="utf-8"))
    assert f"low: {labels[1]}" in text and bare_mentions(text, labels) == []
