"""A verdict that the user has kept never leaves the report without a word."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

from boundarylab.core.analyses.triage import procedure
from boundarylab.core.analyses.triage.shortlist import Suggestion
from boundarylab.core.data.sources import Builtin
from boundarylab.core.experiment.edits import with_reading
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.workspace import datasets


def keep_a_verdict(visit):
    visit.open("triage")
    visit.work.searches["triage"][1].wait()
    visit.run()
    visit.set("checkbox", "keep-verdict", True)


@pytest.fixture
def kept(visit, monkeypatch):
    monkeypatch.setattr(procedure, "shortlist", lambda _: [Suggestion(ModelSpec("logistic"), "")])
    frame = pd.DataFrame(np.random.default_rng(0).random((80, 2)).round(2), columns=["a", "b"])
    visit.work.apply(lambda e: e.removing(1).removing(2).removing(3))
    visit.open("data")
    visit.upload("own.csv", frame.assign(y=np.where(frame["a"] + frame["b"] > 1, "yes", "no")).to_csv(index=False))
    keep_a_verdict(visit)
    return visit


def test_a_renaming_says_that_the_verdict_is_out_and_both_ways_bring_one_back(kept):
    work, verdict = kept.work, kept.work.verdict
    kept.open("data")
    kept.edit_column("b", name="width")
    assert work.verdict is None and any("out of the report" in each.value for each in kept.app.markdown)
    kept.click("share")
    assert any("out of the report" in each.value for each in kept.app.warning)
    work.undo()
    assert work.verdict is verdict
    work.redo()
    keep_a_verdict(kept)
    assert "width" in work.verdict.case.features and not work.verdict_is_outdated


def test_reading_the_file_another_way_says_so_too(kept):
    assert kept.work.apply(partial(with_reading, missing=("0.5",)))
    assert "out of the report" in kept.work.notices[-1].text


def test_the_verdict_waits_while_the_user_is_at_other_data_and_goes_with_its_file(kept):
    work, verdict, own = kept.work, kept.work.verdict, kept.work.experiment
    kept.open("data")
    datasets.choose(work, Builtin("iris"))
    kept.run()
    assert work.verdict is None and not work.verdict_is_outdated
    datasets.come_back(work, own)
    assert work.verdict is verdict
    datasets.remove(work, own)
    work.start_here()
    work.apply(lambda e: e.deciding(miss=2))
    kept.run()
    assert work.kept_verdict is None
