"""The workers' stand-ins, against the parts of scikit-learn and NumPy that they stand in for."""

import pickle
from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.utils import check_array
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.parallel import Parallel, delayed

from core.models.registry import CLASSIFIERS
from core.models.spec import ModelSpec
from core.study.fitting import fit_model
from core.study.streamlining import check_targets, checked_array, in_turn, seeded
from core.study.workers import Errand, Processes, Urgency

PATIENCE = 120
NUMBERS = np.arange(6.0).reshape(3, 2) - 1
ARRAYS = {
    "floats": NUMBERS,
    "by column": np.asfortranarray(NUMBERS),
    "a slice": NUMBERS[::2],
    "single precision": NUMBERS.astype(np.float32),
    "integers": NUMBERS.astype(int),
    "read-only": np.broadcast_to(NUMBERS[0], (3, 2)),
    "one row": NUMBERS[:1],
    "one column": NUMBERS[:, :1],
    "flat": NUMBERS.ravel(),
    "a cube": NUMBERS[None],
    "empty": NUMBERS[:0],
    "a gap": np.where(NUMBERS > 3, np.nan, NUMBERS),
    "infinite": np.where(NUMBERS > 3, np.inf, NUMBERS),
    "too large for single precision": NUMBERS * 1e300,
    "complex": NUMBERS * 1j,
    "a table": pd.DataFrame(NUMBERS),
    "a table of two types": pd.DataFrame({"a": [1, 2, 3], "b": [0.5, 1, 2]}),
    "a table with words": pd.DataFrame({"a": ["x", "y", "z"], "b": [0.5, 1, 2]}),
}
OPTIONS = (
    {},
    {"copy": True},
    {"force_writeable": True},
    {"ensure_2d": False},
    {"allow_nd": True},
    {"ensure_all_finite": "allow-nan"},
    {"ensure_non_negative": True},
    {"ensure_min_samples": 2},
    {"ensure_min_features": 2},
)


def outcome(check, array, **options):
    try:
        result = check(array, **options)
    except (ValueError, TypeError) as error:
        return str(error)
    if result is None:
        return "accepted"
    return repr(result), result.strides, result.flags.writeable, np.shares_memory(result, np.asarray(array))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", ARRAYS)
def test_an_array_is_converted_or_refused_just_as_scikit_learn_would(name):
    types = ("numeric", None, np.float64, np.float32, [np.float64, np.float32], int, object)
    for dtype, order, others in product(types, (None, "C", "F"), OPTIONS):
        options = {"dtype": dtype, "order": order, **others}
        assert outcome(checked_array, ARRAYS[name], **options) == outcome(check_array, ARRAYS[name], **options), options


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    "y", [[0, 1], [[0.0], [2.0]], [-1, 1], ["a", "b"], [0.5, 1], [np.nan, 1], [np.inf, 1], [[[1]]]]
)
def test_classes_are_accepted_or_refused_just_as_scikit_learn_would(y):
    assert outcome(check_targets, np.array(y)) == outcome(check_classification_targets, np.array(y))


@pytest.mark.parametrize("seed", [0, np.int64(7), 2**32 - 1])
def test_a_seed_gives_numpys_own_generator(seed):
    assert pickle.dumps(seeded(seed)) == pickle.dumps(np.random.RandomState(seed))


@pytest.mark.parametrize("options", [{}, {"n_jobs": 2, "prefer": "threads"}, {"return_as": "generator"}])
def test_calls_are_answered_in_order(options):
    assert list(in_turn(Parallel(**options), (delayed(pow)(n, exp=2) for n in range(4)))) == [0, 1, 4, 9]


@pytest.mark.parametrize("mixed", [False, True])
def test_every_classifier_scores_in_a_worker_exactly_as_in_plain_scikit_learn(study, clouds, mixed):
    table = clouds({"a": 40, "b": 30, "c": 30} if mixed else {"a": 50, "b": 30})
    if mixed:
        table.insert(0, "kind", np.resize(["p", "q", "r"], len(table)))
        table.loc[::9, "x1"] = np.nan
    problem, workers = study(table, "tree").problem, Processes(width=1)
    errands = {name: Errand(fit_model, (problem, ModelSpec(name)), PATIENCE, Urgency.NOW) for name in CLASSIFIERS}
    try:
        for errand in errands.values():
            workers.submit(errand)
        for name, errand in errands.items():
            here = fit_model(*errand.arguments)
            assert np.array_equal(errand.future.result(PATIENCE).scores, here.scores), name
    finally:
        workers.close()
