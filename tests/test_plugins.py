"""Another package adds a classifier. The package is installed by pip into a temporary folder."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn import config_context
from sklearn.neighbors import NearestCentroid

from boundarylab.core import Choice, Classifier, InputError, Integer, Real, compare
from boundarylab.core.data.generators import Generated
from boundarylab.core.errors import FitError
from boundarylab.core.experiment import stored
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.models import plugins, registry
from boundarylab.core.models.spec import ModelSpec
from tests.plugin_package import FAULTS, forget_plugins, installed, site  # noqa: F401

pytestmark = pytest.mark.usefixtures("installed")


@pytest.fixture
def frame(tmp_path, monkeypatch):
    """The class is 'yes' just where `a` is above 2, except in some rows that no cut can get right."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    a, b = rng.uniform(-4, 6, (2, 100)).round(2)
    frame = pd.DataFrame({"a": a, "b": b, "y": np.where((a > 2) ^ (np.arange(100) % 10 == 0), "yes", "no")})
    frame.to_csv("rows.csv", index=False)
    return frame


def python(*words):
    done = subprocess.run([sys.executable, *words], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done


def test_it_is_listed_and_each_entry_that_is_left_out_is_reported_once(command, caplog):
    command("models")
    listed = {model["name"]: model for model in json.loads(command("models", "--json").out)["models"]}
    assert set(listed) - set(registry.CLASSIFIERS) == {"cut", "piped", "careless"}
    assert (listed["cut"]["package"], listed["cut"]["parameters"][0]["name"]) == ("acme-models", "at")
    assert (listed["knn"]["title"], listed["piped"]["title"]) == ("k-nearest neighbours", "Random forest (piped)")
    for message, (name, reason) in zip(caplog.messages, FAULTS.items(), strict=True):
        assert f"'{name}' of the package acme-models" in message and reason in message


def test_it_is_fitted_from_python_alone_and_in_a_vote(frame):
    models = ["cut:at=2", "voting:members=(cut:at=2)+baseline", "cut:at=2,calibration=sigmoid"]
    board = compare(frame, "y", models, evaluate="train", test_share=0, checks=False).leaderboard()
    assert board["accuracy"].tolist() == [0.9] * 3


@pytest.mark.slow
def test_forked_workers_fit_it_and_its_script_and_saved_model_work(frame):
    models = ("--model=cut:at=2", "--model=piped", "--model=careless:metric=cosine")
    files = ("--script=script.py", "--save-model=cut.skops")
    done = python("-m", "boundarylab.core.cli", "compare", "rows.csv", "--no-checks", "--json", *models, *files)
    cut, piped, careless = json.loads(done.stdout)["models"]
    assert (cut["error"], piped["error"]) == (None, None)
    assert "The 'metric' parameter of NearestCentroid" in careless["error"]
    assert [done.stderr.count(reason) for reason in FAULTS.values()] == [1] * len(FAULTS)

    printed = python("script.py").stdout
    assert all(str(np.array(model["confusion"])) in printed for model in (cut, piped))
    model = skops.io.load("cut.skops", trusted=skops.io.get_untrusted_types(file="cut.skops"))
    assert ((model.predict(frame) == "yes") == (frame["a"] > 2)).all()
    assert model.versions["acme-models"] == "1.2" and "cannot tell whether it holds training rows" in model.contents


TUNE = """
import multiprocessing, sys
multiprocessing.get_all_start_methods = lambda: ["spawn"]
from boundarylab.core.cli import main
sys.exit(main(sys.argv[1:]))
"""
SEARCH = ("tune", "rows.csv", "--no-checks", "--model=cut", "--metric=accuracy", "--folds=2", "--json")


@pytest.mark.slow
def test_spawned_workers_search_its_settings(frame):
    done = python("-c", TUNE, *SEARCH, "--time-limit=120", "--budget=600")
    assert json.loads(done.stdout)["best"]["parameters"]["at"] == 2
    assert done.stderr.count(FAULTS["quits"]) == 1


@pytest.mark.exhaustive
def test_a_dask_worker_searches_its_settings(frame):
    distributed = pytest.importorskip("distributed")
    loopback = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **loopback) as cluster:
        done = python("-m", "boundarylab.core.cli", *SEARCH, "--budget=600", "--scheduler", cluster.scheduler_address)
    assert json.loads(done.stdout)["best"]["parameters"]["at"] == 2


def test_its_parameters_are_checked_where_those_of_built_in_classifiers_are_not(study):
    with config_context(skip_parameter_validation=True):
        assert "'metric' parameter" in study(Generated(rows=60), "careless:metric=cosine").chosen.error


@pytest.mark.parametrize("model", ["cut:at=2", "voting:members=lda+(cut:at=2)"])
def test_without_the_package_whatever_names_it_says_that_it_may_need_installing(request, command, model):
    experiment = Experiment(Generated(rows=60), models=lineup([ModelSpec.parse(model)]))
    link, file, spec = stored.to_link(experiment), stored.to_file(experiment, {}), ModelSpec("cut")
    assert stored.from_link(link) == stored.from_file(file)[0] == experiment
    sys.path.remove(str(request.getfixturevalue("site")))
    forget_plugins()
    for opening in (lambda: stored.from_link(link), lambda: stored.from_file(file)):
        with pytest.raises(InputError, match=r"no model 'cut'.* may need installing"):
            opening()
    outcome = command("compare", "--dataset", "moons", "--model", model)
    assert outcome.status == 2 and "may need installing" in outcome.err
    with pytest.raises(FitError, match="Install the package that adds it on every worker"):
        _ = spec.classifier  # as on a worker that was sent the spec


WORDS = {"label": "", "help": ""}


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"name": "My-Model"}, "lower-case"),
        ({"title": " "}, "needs a title"),
        ({"estimator": NearestCentroid()}, "must be a class"),
        ({"inputs": "frame"}, "`inputs` must be one of"),
        ({"scale": "robust"}, "'scale' has the value 'robust'"),
        ({"parameters": Real("a", 0, 1, default=1, **WORDS)}, "must be a tuple"),
        ({"parameters": (Real("Scale", 0, 1, default=1, **WORDS),)}, "reserved"),
        ({"parameters": (Real("a", 0, 1, default=1, when=("b", (1,)), **WORDS),)}, "depends on 'b'"),
        ({"parameters": (Integer("a", 1, 9, **WORDS),)}, "has the value None"),
        ({"parameters": (Choice("a", ("x", "y,z"), **WORDS),)}, "cannot be typed"),
    ],
)
def test_a_declaration_that_specs_could_not_follow_from_is_refused(changes, reason):
    sound = {"name": "centroid", "title": "Centroid", "summary": "", "estimator": NearestCentroid}
    with pytest.raises(InputError, match=reason):
        plugins._check_declaration(Classifier(**sound | changes))


def test_the_built_in_declarations_meet_the_same_rules():
    for name, classifier in registry.CLASSIFIERS.items():
        if name != "voting":  # the one whose setting is called `members`
            plugins._check_declaration(classifier)
