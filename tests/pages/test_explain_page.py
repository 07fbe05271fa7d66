"""Each question of the Explain page opens with its answer, for the model that is decided on."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd

from boundarylab.pages.ui.shared import state


def answer(visit):
    """The sentence that the page opens with, without Markdown's escapes."""
    (lead,) = (each for each in visit.app.main if str(getattr(each.proto, "id", "")).endswith("-lead-page"))
    return lead.markdown[0].value.replace("\\", "")


def drawn(visit):
    """The names of the traces in the page's first chart."""
    return [trace["name"] for trace in json.loads(visit.app.get("plotly_chart")[0].proto.spec)["data"]]


def test_every_answer_is_about_the_model_that_is_decided_on_and_the_others_come_on_request(visit):
    last = visit.work.experiment.models[-1]
    visit.work.apply(lambda experiment: replace(experiment, chosen=last.slot))
    visit.open("explain")
    assert answer(visit).startswith(f"{last.title} relies most on") and drawn(visit) == [last.title]
    visit.set("checkbox", "every-model", True)
    assert answer(visit).startswith(f"{last.title} relies most on") and drawn(visit) == [*visit.models]
    for question in ("Where it fails", "Why this row"):
        visit.set("button_group", state.QUESTION, question)
        assert [title for title in visit.models if title in answer(visit)] == [last.title]


def test_a_table_of_text_opens_on_its_words(visit):
    rng = np.random.default_rng(0)
    filler, y = ["the", "film", "was", "long", "and", "had", "some", "actors"], rng.integers(0, 2, 400)
    texts = [" ".join([*rng.choice(filler, 12), "awful" if bad else ""]) for bad in y]
    visit.upload("films.csv", pd.DataFrame({"review": texts, "label": y}).to_csv(index=False))
    visit.open("explain")
    assert "relies most on the word" in answer(visit) and answer(visit).split("“")[1].startswith("awful")
    assert [chart.proto.id.rsplit("-", 1)[1] for chart in visit.app.get("plotly_chart")] == ["words"]
