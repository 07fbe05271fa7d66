import json
import re

import pytest

from boundarylab.core.lessons.lesson import BUILT_IN, read_lessons


def shown(visit):
    return " ".join(text.value for text in visit.app.markdown)


def copy(visit):
    return visit.work.copies[visit.app.session_state["copy"]][1]


@pytest.mark.parametrize("lesson", read_lessons(BUILT_IN)[0], ids=lambda lesson: lesson.name)
def test_every_panel_and_explanation_renders(visit, lesson):
    visit.work.choices["lesson"] = lesson.name
    visit.open("learn")
    passage = max(re.split(r"\{[^}]*\}", lesson.explanation), key=len)
    assert passage not in shown(visit)
    visit.set("radio", f"guess-{lesson.name}", lesson.head.answer)
    assert "[Right]" in shown(visit)
    assert passage in shown(visit)
    for name, panel in lesson.panels.items():
        visit.work.choices[f"panel-{lesson.name}"] = name
        visit.run()
        assert copy(visit).experiment == lesson.cases[panel.case]
        assert panel.slot is None or copy(visit).choices["stepped"] == (panel.slot, panel.view)
        assert [notice.value for notice in (*visit.app.warning, *visit.app.error)] == []


def test_a_view_keeps_its_words_until_the_guess_is_made(visit):
    visit.work.choices["lesson"] = "margin"
    visit.open("learn")
    assert "A lower C widens the margin" not in shown(visit)
    visit.set("radio", "guess-margin", "Nothing")
    assert "A lower C widens the margin" in shown(visit)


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


def test_a_teachers_lessons_come_first_and_faults_are_shown(visit, write, tmp_path, monkeypatch):
    write("own", "claims = ['0.accuracy < 0.5']"), write("bad", "colour = 1")
    monkeypatch.setenv("BOUNDARYLAB_SERVE", json.dumps({"lessons": [str(tmp_path)]}))
    visit.open("learn")
    visit.set("radio", "guess-own", "No")
    assert "[Not quite]" in shown(visit)
    assert "It scores 0.9" in shown(visit)
    warnings = " ".join(warning.value.replace("\\", "") for warning in visit.app.warning)
    assert "Lesson 'bad.md'" in warnings
    assert "its experiment says otherwise" in warnings
