"""The sentence above the results, its controls, the things to check, and being asked for the target."""

import pytest

from boundarylab.core.experiment import stored
from tests.comparison.test_question import customers, two_likely_targets

IDS = [f"C-{k * 7919 % 10007}" for k in range(400)]


@pytest.fixture
def light(visit):
    """A visit with one quick model."""
    visit.work.apply(lambda e: e.removing(1).removing(2).removing(3))
    return visit


@pytest.fixture
def uploaded(light):
    light.upload("customers.csv", customers(customer_id=IDS).to_csv(index=False))
    return light


def parts(visit):
    """The labels of the sentence's controls, and of the panel of things to check."""
    return [popover.proto.popover.label for popover in visit.app.main.get("popover")]


def features(visit):
    return list(visit.work.comparison.problem.dataset.features)


def test_each_part_of_the_sentence_changes_in_place(uploaded):
    uploaded.set("selectbox", "positive", "no")
    uploaded.set("checkbox", "column-1", False)
    uploaded.set("selectbox", "mode", "Validation rows")
    assert parts(uploaded) == ["churn", "no", "2 columns", "80 rows", "2 columns left out"]
    assert features(uploaded) == ["spend", "calls"]


def test_a_tick_brings_an_id_back_however_often_it_is_changed(uploaded):
    for on in (True, False, True):
        uploaded.set("checkbox", "column-0", on)
        assert ("customer_id" in features(uploaded)) == on == uploaded.widget("checkbox", "column-0").value


def test_a_continuous_target_is_explained_and_then_cut_or_given_up(uploaded):
    uploaded.set("selectbox", "target", "spend")
    assert "is continuous" in uploaded.app.warning[0].value and parts(uploaded)[0] == "churn"
    uploaded.click("go-back")
    assert uploaded.work.draft is None and uploaded.widget("selectbox", "target").value == "churn"
    uploaded.set("selectbox", "target", "spend")
    uploaded.click("cut-at-median")
    assert parts(uploaded)[0] == "spend" and uploaded.work.comparison.problem.dataset.counts.tolist() == [200, 200]


def test_a_leak_is_counted_and_one_click_takes_it_back_and_out_again(light):
    frame = customers()
    frame.insert(0, "refund", (frame["churn"] == "yes") * 50 + frame["age"])
    light.upload("leaky.csv", frame.to_csv(index=False))
    assert parts(light)[-1] == "1 thing to check" and "refund" not in features(light)
    light.click("finding-0")
    assert "refund" in features(light)
    light.click("finding-0")
    assert "refund" not in features(light)


def test_among_many_columns_a_search_ticks_all_that_match(light):
    noise = {
        f"{kind}{k}": customers()["age"].sample(frac=1, random_state=k).to_numpy() + len(kind)
        for kind in ("gene", "lab")
        for k in range(30)
    }
    light.upload("wide.csv", customers(**noise).round(3).to_csv(index=False))
    light.set("text_input", "find-column", "GENE")
    light.click("untick-all")
    assert len(features(light)) == 33
    light.click("tick-all")
    assert len(features(light)) == 63


@pytest.mark.parametrize("page", ["triage", "tune", "inspect", "explain", "decide"])
def test_every_page_of_results_has_the_sentence(light, page):
    light.open(page)
    light.set("selectbox", "positive", "A")
    assert parts(light)[1] == "A" == light.work.comparison.positive


def test_a_close_call_is_asked_before_any_board_is_shown(light):
    light.upload("two.csv", two_likely_targets().to_csv(index=False))
    buttons = {button.label: button.key for button in light.app.main.button}
    assert set(buttons) == {"label", "outcome"} and parts(light) == [] and light.refusal == ""
    assert light.work.comparison.experiment.source.title == "Moons"
    assert any("won" in text.value and "lost" in text.value for text in light.app.markdown)
    light.click(buttons["label"])
    assert parts(light)[0] == "label" and not any("to check" in label for label in parts(light))


def test_any_other_column_may_be_the_answer_and_is_mended_in_place(light):
    light.upload("two.csv", two_likely_targets().to_csv(index=False))
    light.set("selectbox", "other-target", "spend")
    assert "is continuous" in light.refusal
    light.click("cut-at-median")
    assert parts(light)[0] == "spend"


def test_a_stored_experiment_is_not_asked_and_offers_the_runner_up(light):
    light.upload("two.csv", two_likely_targets().to_csv(index=False))
    guess, runner_up = light.work.likely_targets
    saved = stored.to_file(light.work.drafted, light.work.files).decode()
    light.work.undo()
    light.run()
    light.set("file_uploader", light.app.file_uploader[-1].key, ("two.json", saved.encode(), "application/json"))
    assert parts(light)[0] == guess
    light.click("finding-0-1")
    assert parts(light)[0] == runner_up


def test_two_classes_are_too_few_to_cut_or_merge_and_the_data_page_says_so(uploaded):
    assert not any((field.key or "").startswith("cut") for field in uploaded.app.text_input)
    uploaded.open("data")
    assert any("three or more values" in caption.value for caption in uploaded.app.caption)


def test_no_finding_or_note_names_an_option_of_the_commands(light):
    frame = customers(shop=["North", "north", *["North", "South"] * 199])
    frame.insert(0, "predicted_churn", (1 / (1 + 2.0 ** (1 - frame["age"] - frame["spend"]))).round(3))
    light.upload("scored.csv", frame.to_csv(index=False))
    light.open("data")
    shown = " ".join(each.value for each in (*light.app.markdown, *light.app.caption)).replace("\\", "")
    assert "keep them as features." in shown and "keep the column as written." in shown and "(--" not in shown
