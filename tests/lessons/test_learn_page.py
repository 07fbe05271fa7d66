import re

import pytest

from boundarylab.core.experiment.controls import controls
from boundarylab.core.lessons.lesson import BUILT_IN, PLACEHOLDER, read_lessons


def shown(visit):
    return " ".join(text.value for text in visit.app.markdown)


def copy(visit):
    return visit.work.copies[visit.app.session_state["copy"]][1]


def figure_tables(visit):
    return [table.value for table in visit.app.table if table.value.iloc[0, 0] == "Now"]


def quoted_figures(lesson, visit):
    """What the page's explanation has in the place of each placeholder that is neither a quote nor a setting."""
    parts = re.split(r"\{([^}]*)\}", lesson.explanation)
    pattern = "(.+?)".join(map(re.escape, parts[::2]))
    (values,) = (found.groups() for text in visit.app.markdown if (found := re.fullmatch(pattern, text.value, re.S)))
    settings = tuple(controls(lesson.experiment))
    named = zip(parts[1::2], values, strict=True)
    return {value for name, value in named if ":" not in name and not name.endswith(settings)}


@pytest.mark.parametrize("lesson", read_lessons(BUILT_IN)[0], ids=lambda lesson: lesson.name)
def test_every_panel_renders_and_each_figure_that_the_explanation_quotes_is_on_the_screen(visit, lesson):
    visit.work.choices["lesson"] = lesson.name
    visit.open("learn")
    passage = max(re.split(r"\{[^}]*\}", lesson.explanation), key=len)
    assert passage not in shown(visit) and not figure_tables(visit)
    visit.set("radio", f"guess-{lesson.name}", lesson.head.answer)
    assert "[Right]" in shown(visit)
    assert passage in shown(visit)
    tabled = set()
    for name, panel in lesson.panels.items():
        visit.work.choices[f"panel-{lesson.name}"] = name
        visit.run()
        assert copy(visit).experiment == lesson.cases[panel.case]
        assert panel.slot is None or copy(visit).choices["stepped"] == (panel.slot, panel.view)
        assert [notice.value for notice in (*visit.app.warning, *visit.app.error)] == []
        tabled |= {
            cell.replace("\\", "") for table in figure_tables(visit) for cell in table.iloc[:, 1:].to_numpy().flat
        }
    assert quoted_figures(lesson, visit) - tabled == set()
    assert "–" not in tabled


def test_a_view_keeps_its_words_until_the_guess_is_made(visit):
    visit.work.choices["lesson"] = "margin"
    visit.open("learn")
    assert "A lower C widens the margin" not in shown(visit)
    visit.set("radio", "guess-margin", "Nothing")
    assert "A lower C widens the margin" in shown(visit)


def test_the_accuracy_trap_shows_an_accuracy_that_follows_the_switch(visit):
    visit.work.choices.update({"lesson": "accuracy", "guess-accuracy": "It dips"})
    visit.open("learn")
    before = figure_tables(visit)[0].rename(columns=str.strip)["Accuracy"].tolist()
    visit.set("toggle", "mistake-accuracy", True)
    after = figure_tables(visit)[0].rename(columns=str.strip)["Accuracy"].tolist()
    assert (before, after) == (["0.920", "0.920", "0.990"], ["0.990", "0.920", "0.990"])  # 1,839 and 1,980 of 2,000


def test_resamples_and_their_chart_of_variance_wait_for_the_guess(visit):
    visit.work.choices["lesson"] = "variance"
    visit.open("learn")
    assert not visit.app.get("plotly_chart") and not copy(visit).experiment.view.resamples
    visit.set("radio", "guess-variance", "Both alike")
    assert visit.app.get("plotly_chart") and copy(visit).experiment.view.resamples


@pytest.mark.parametrize(("name", "tab"), [("threshold", "cost"), ("perceptron", "xor.0.updates")])
def test_a_tab_that_holds_the_answer_waits_for_the_guess(visit, name, tab):
    visit.work.choices.update({"lesson": name, f"panel-{name}": tab})
    visit.open("learn")
    assert not visit.app.get("button_group") and visit.app.session_state["copy"] == (name, "")
    assert not any("lesson-chart" in chart.proto.id for chart in visit.app.get("plotly_chart"))
    visit.set("radio", f"guess-{name}", visit.widget("radio", f"guess-{name}").options[0])
    assert visit.app.get("button_group")


@pytest.mark.parametrize("lesson", read_lessons(BUILT_IN)[0], ids=lambda lesson: lesson.name)
def test_each_view_that_a_lesson_quotes_has_a_tab(lesson):
    quoted = {name for name, words in PLACEHOLDER.findall(lesson.explanation) if words}
    for variant in (*lesson.head.variants, "wrong"):  # a variant is reached on the same tab, by moving a control
        quoted = {name.removeprefix(f"{variant}.") for name in quoted}
    assert quoted - set(lesson.panels) == set()


def test_a_panel_offers_no_control_of_another_model(visit):
    visit.work.choices["lesson"] = "boosting"
    visit.open("learn")
    assert len(visit.app.select_slider) == 2
    visit.set("button_group", "panel-boosting", "AdaBoost: Rounds")
    assert (copy(visit).choices["stepped"][0], len(visit.app.select_slider)) == (1, 0)


def test_the_switch_follows_a_slider_that_undoes_the_mistake(visit):
    visit.work.choices["lesson"] = "gamma"
    visit.open("learn")
    visit.set("toggle", "mistake-gamma", True)
    assert copy(visit).experiment.entry(0).spec["gamma"] == 1000
    visit.set("select_slider", "control-0.gamma", "10")
    assert visit.widget("toggle", "mistake-gamma").value is False
