"""The screen names each setting as its widget does, and never by its key."""

import re
from dataclasses import fields, replace
from typing import Literal, get_args, get_origin, get_type_hints

import pytest

from boundarylab.core.analyses.best.words import described
from boundarylab.core.analyses.tuning import outcome
from boundarylab.core.analyses.tuning.trials import Candidate, Trial
from boundarylab.core.data.generators import KNOBS, Generated
from boundarylab.core.data.table import Reading
from boundarylab.core.experiment.changes import describe
from boundarylab.core.experiment.labels import title_of, value_title
from boundarylab.core.experiment.settings import Experiment, FeatureView, lineup
from boundarylab.core.models.labels import changes_shown
from boundarylab.core.models.registry import CLASSIFIERS
from boundarylab.core.models.spec import ModelSpec

CODE = re.compile(r"\w_\w|\w=\w|\b(minmax|tfidf|smote|ovr|ovo|rbf|poly|relu|knn|svm|true|false|rebalance)\b")
USUAL = Experiment()
PARTS = [type(getattr(USUAL, name)) for name in ("task", "view", "split", "decision", "write_up", "money")] + [Reading]
# The keys that read as plain words. Any other needs a title.
PLAIN = {
    *("target", "features", "cut", "labels", "scores", "class_names", "turned", "rare_levels_apart", "steps"),
    *("axes", "row", "chart", "folds", "test_file", "repeats", "false_alarm", "miss", "gain", "threshold"),
    *("prevalence", "title", "notes", "breakdowns", "segments", "currency", "volume"),
    *("separator", "header_row", "encoding", "sheet", "year_first", "day_first"),
}


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_every_setting_of_a_model_is_named_by_its_label(name):
    usual = ModelSpec(name)
    for parameter in usual.classifier.all_parameters:
        before = usual.changed({parameter.when[0]: parameter.when[1][0]}) if parameter.when else usual
        stops = [value for value in parameter.stops() if value != before[parameter.name]]
        for value in {*stops[:7], stops[-1]}:
            spec = before.changed({parameter.name: value})
            step = describe(*(Experiment(models=lineup([each])) for each in (before, spec)))
            trial = Trial(Candidate(0, spec, (parameter.name,)))
            on_card = [changes_shown(spec, [before])] * parameter.applies(dict(spec.settings))
            for text in (step, outcome.settings_shown(trial), *on_card):
                assert parameter.label in text and not CODE.search(text), text
            assert not CODE.search(described(spec))


def choices(hint):
    if get_origin(hint) is Literal:
        return [value for value in get_args(hint) if isinstance(value, str)]
    return [value for each in get_args(hint) for value in choices(each)]


@pytest.mark.parametrize("part", PARTS)
def test_every_setting_of_an_experiment_and_each_of_its_choices_has_words(part):
    for name in (each.name for each in fields(part)):
        assert name in PLAIN or title_of(name) != name.replace("_", " "), name
        for value in choices(get_type_hints(part)[name]) if name != "kinds" else ():
            assert value == "runs" or value_title(name, value) != value, (name, value)


@pytest.mark.parametrize("knob", KNOBS, ids=lambda knob: knob.name)
def test_a_step_names_a_generators_setting_by_its_label(knob):
    changed = replace(USUAL, source=Generated(**{knob.name: knob.numbers()[1]}))
    assert knob.label.lower().startswith(describe(USUAL, changed).rsplit(" ", 3)[0] or "no step")


@pytest.mark.parametrize(
    ("after", "step"),
    [
        (replace(USUAL, view=FeatureView("pair")), "picture Map → Refit on two columns"),
        (replace(USUAL, split=replace(USUAL.split, mode="cv")), "score on default → Cross-validation"),
        (replace(USUAL, view=FeatureView(colour="pair")), "colour by default → pair"),
        (USUAL.deciding(rule="youden"), "threshold rule default → Youden's J"),
        (USUAL.setting(0, {"l1_ratio": 0.5}), "Logistic: L1 share of the penalty 0 → 0.5"),
        (USUAL.setting(1, {"rebalance": "smote"}), "k-NN: Calibration none → Platt, Rebalancing none → SMOTE"),
    ],
)
def test_a_step_reads_as_the_controls_do(after, step):
    assert describe(USUAL, after) == step
