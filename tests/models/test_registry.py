"""One suite for every classifier. The cases follow from what each entry declares."""

import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.metrics import roc_auc_score

from boundarylab.core.data.generators import Generated
from boundarylab.core.fitting.fit import fit_model
from boundarylab.core.fitting.training import train
from boundarylab.core.models.registry import CLASSIFIERS
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.parameters import Real, spell
from tests.sweeps import sweep

pytestmark = pytest.mark.filterwarnings("error::FutureWarning")
every_entry = pytest.mark.parametrize("entry", CLASSIFIERS.values(), ids=CLASSIFIERS)

# Counts of members or passes: they set the time of a fit, so they are held low while another setting is tried.
EFFORT = {"n_estimators": 3, "max_iter": 10}


def extremes(parameter):
    """Both ends of a range with its special values, or else everything on offer."""
    if isinstance(parameter, Real):
        return [*parameter.below, parameter.low, parameter.high, *parameter.above]
    return list(parameter.stops())


def switches(entry, parameter):
    """Each set of other settings under which this parameter matters."""
    if parameter.when is None:
        return [{}]
    name, values = parameter.when
    (other,) = (p for p in entry.all_parameters if p.name == name)
    return [outer | {name: value} for outer in switches(entry, other) for value in values]


def quick(entry):
    low = {p.name: max(EFFORT[p.name], p.low) for p in entry.all_parameters if p.name in EFFORT}
    return ModelSpec(entry.name).changed(low)


def variants(entry):
    base = quick(entry)
    specs = [
        base.changed(on | {parameter.name: value})
        for parameter in entry.all_parameters
        for on in switches(entry, parameter)
        for value in extremes(parameter)
    ]
    return list(dict.fromkeys(specs))


def for_classes(spec, classes):
    """Priors are the one setting whose length must suit the data."""
    priors = dict(spec.settings).get("priors")
    return spec.changed({"priors": (priors * classes)[:classes]}) if priors else spec


def scores_of(problem, spec):
    scores = train(problem, spec, problem.split.train).probabilities(problem.rows(problem.split.scored))
    assert scores.shape == (len(problem.split.scored), len(problem.dataset.classes))
    assert scores.sum(axis=1) == pytest.approx(1, abs=1e-5)
    return scores


@pytest.fixture(scope="module", params=sweep([2, 3], 1), ids="{} classes".format)
def tiny(request, study, clouds):
    counts = dict(zip([3, 5, 8][: request.param], [20, 14, 12], strict=False))
    return study(clouds(counts, spread=0.15)).problem


@pytest.fixture(scope="module")
def mixed(study):
    rng = np.random.default_rng(0)
    y = np.arange(90) % 3
    words = np.array(["the", "order", "came", "on", "monday", "with", "box", "and", "note", "from", "shop", "again"])
    moods = np.array(["awful", "fine", "superb"])
    columns = [
        ("mass [kg]", np.where(rng.random(90) < 0.15, np.nan, y + rng.normal(0, 0.4, 90))),
        ("age<30", rng.choice(["yes", "no", None], 90)),
        ("a.b", np.where(rng.random(90) < 0.8, np.array(["red", "green", "blue"])[y], "grey")),
        ("x__y", rng.normal(size=90)),
        ("x__y", rng.normal(size=90)),
        ("review {1}", [None] + [" ".join([*rng.choice(words, 7), moods[code]]) for code in y[1:]]),
        ("y", np.array(["<=50K", ">50K", "<b>x</b>"])[y]),
    ]
    problem = study(pd.concat([pd.Series(values, name=name) for name, values in columns], axis=1)).problem
    kinds = problem.dataset.columns
    assert (len(kinds.numbers), len(kinds.categories), len(kinds.texts)) == (3, 2, 1)
    return problem


@pytest.mark.slow
@every_entry
def test_every_choice_and_both_ends_of_every_range_give_probabilities(entry, tiny):
    failures = []
    for spec in variants(entry):
        try:
            scores_of(tiny, for_classes(spec, len(tiny.dataset.classes)))
        except Exception as error:
            failures.append(f"{spec}: {error!r}")
    assert not failures, "\n".join(failures)


def test_a_future_warning_during_a_fit_fails_this_suite(tiny, monkeypatch):
    def outdated(self, X, y):
        warnings.warn("This option is going away.", FutureWarning, stacklevel=1)

    monkeypatch.setattr(DummyClassifier, "fit", outdated)
    with pytest.raises(FutureWarning):
        scores_of(tiny, ModelSpec("baseline"))


@every_entry
def test_the_bare_name_learns_classes_that_lie_apart(entry, study, clouds):
    problem = study(clouds({3: 60, 5: 50, 8: 40}, spread=0.2)).problem
    scores, y = scores_of(problem, ModelSpec.parse(entry.name)), problem.dataset.y[problem.split.scored]
    auc = np.mean([roc_auc_score(y == code, column) for code, column in enumerate(scores.T)])
    assert auc == 0.5 if entry.name == "baseline" else auc > 0.85


@every_entry
def test_gaps_categories_text_and_awkward_names_can_be_fitted(entry, mixed):
    fit = fit_model(mixed, quick(entry))
    assert fit.scores.sum(axis=1) == pytest.approx(np.ones(18), abs=1e-5)
    assert fit.trained.probabilities(mixed.rows(mixed.split.scored)) == pytest.approx(fit.scores)  # after pickling


@every_entry
def test_the_same_seed_gives_the_same_scores(entry, study):
    problem = study(Generated(rows=60, noise=0.5), seed=7).problem
    assert np.array_equal(scores_of(problem, quick(entry)), scores_of(problem, quick(entry)))


@every_entry
def test_every_value_on_offer_can_be_typed_back(entry):
    for parameter in entry.all_parameters:
        for value in (parameter.default, *parameter.stops()):
            assert parameter.check(spell(value)) == value
    for spec in variants(entry):
        assert str(ModelSpec.parse(str(spec))) == str(spec)


@every_entry
def test_every_knob_has_its_own_name_a_label_and_one_line_of_help(entry):
    assert len({parameter.name.casefold() for parameter in entry.all_parameters}) == len(entry.all_parameters)
    for parameter in entry.all_parameters:
        assert parameter.label
        assert parameter.help.endswith(".") and "\n" not in parameter.help
