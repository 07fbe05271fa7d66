"""The Decide page's four steps, and its one control for the threshold."""

from dataclasses import replace

import pytest

from boundarylab.core.analyses.deciding.ways import WAYS
from boundarylab.core.data.sources import Builtin
from boundarylab.core.experiment.settings import lineup
from boundarylab.core.models.spec import ModelSpec


@pytest.fixture
def page(visit):
    visit.work.apply(lambda e: replace(e, models=lineup([ModelSpec("lda")])))
    visit.open("decide")
    return visit


def said(visit):
    return " ".join(each.value for kind in ("markdown", "warning") for each in visit.app.get(kind)).replace("\\", "")


def test_costs_that_were_typed_beside_a_fixed_threshold_are_not_shown_as_setting_it(page):
    page.work.apply(lambda e: e.deciding(miss=4, threshold=0.5))
    page.run()
    assert page.widget("radio", "decide-way").value == WAYS["other"]
    assert "above 0.5 (set by hand)" in said(page) and "They call for 0.2." in said(page)
    page.click("follow-costs")
    assert page.widget("radio", "decide-way").value == WAYS["mistakes"]
    assert "above 0.2," in said(page) and "by hand" not in said(page)


def test_each_way_sets_the_threshold_with_one_choice(page):
    page.set("radio", "decide-way", WAYS["budget"])
    assert "LDA flags the top 10%" in said(page)
    page.set("radio", "decide-way", WAYS["minimum"])
    page.set("selectbox", "decide-minimum", "Precision")
    page.set("text_input", "decide-level", "0.7")
    assert "a precision of at least 0.7" in said(page)
    page.set("text_input", "decide-review", "0.2")
    assert "to review" in said(page) and page.widget("radio", "decide-way").value == WAYS["mistakes"]


def test_each_step_leads_to_the_next_and_the_last_hands_over_the_report_first(page):
    page.click("decide-next")
    assert "It takes two fitted models" in said(page) and "of rows, as decided, reaches" in said(page)
    assert "Not known: the rows are split at random" in said(page)
    page.click("decide-next")
    page.click("open-test")
    assert said(page).count("about") == 1 and "the 95% interval on 1,000 cases is" in said(page)
    page.click("decide-next")
    assert "LDA, flagging above 0.5; it has had its final test." in said(page)
    assert page.app.get("download_button")[0].proto.label == "Report on LDA"
    page.click("share")  # the dialog offers the same files, over the page
    assert [each.proto.label for each in page.app.get("download_button")].count("Report on LDA") == 2


def test_a_budget_is_set_beside_following_the_costs(page):
    page.set("text_input", "decide-currency", "€")  # it is offered before any cost is typed
    page.work.apply(lambda e: e.deciding(false_alarm=200, miss=1200))
    page.run()
    assert "Keeping to" not in said(page)
    page.set("radio", "decide-way", WAYS["budget"])
    assert "Keeping to this budget costs about €" in page.app.warning[0].value
    assert "per row. Flagging everyone costs €" in said(page)


def test_another_table_starts_at_the_first_step(page):
    page.click("decide-next")
    page.click("decide-next")
    page.work.apply(lambda e: e.on(Builtin("breast_cancer")))
    page.run()
    assert page.widget("radio", "decide-way") and "Open the sealed test" not in [b.label for b in page.app.button]
