"""A turned column of raw scores has its cut-off shown and typed in the column's own units."""

import zlib

import numpy as np
import pandas as pd
import pytest

from boundarylab.core.analyses.deciding.threshold import board_table
from boundarylab.core.board.focusing import STEPS, focused_board
from boundarylab.core.board.payload import board
from boundarylab.core.comparison import results
from boundarylab.core.comparison.focus import Focus
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.evaluation.decision import Decision

TURNED = TargetSpec(scores=("rating",), turned=("rating",))


@pytest.fixture(scope="module")
def loans():
    """Low ratings and high debts go with default."""
    rng = np.random.default_rng(0)
    risk = rng.normal(size=400)
    columns = {"rating": (600 - 50 * risk).round(), "debt": (600 + 50 * risk).round(), "x": rng.normal(risk)}
    return pd.DataFrame(columns | {"y": (rng.normal(risk) > 0).astype(int)})


def flagged(comparison):
    return [comparison.measures(model).confusion[:, 1].sum() for model in comparison.models]


def test_a_typed_cut_off_flags_each_column_on_its_own_side(study, loans):
    task = TargetSpec(scores=("rating", "debt"), turned=("rating",))
    comparison = study(loans, task=task, decision=Decision(threshold=580))
    assert flagged(comparison) == [(loans["rating"] < 580).sum(), (loans["debt"] > 580).sum()]
    assert board_table(comparison)["Threshold"].tolist() == ["below 580", "above 580"]
    said = [(model["threshold"], model["flags"]) for model in results.document(comparison)["models"]]
    assert said == [(580, "below"), (580, "above")]
    assert results.flagging(comparison).endswith("is flagged above or below 580.")


@pytest.mark.parametrize("decision", [Decision(), Decision(miss=3), Decision(rule="budget", top=50)])
def test_the_cut_off_that_is_given_lies_among_the_values_and_can_be_typed_back(study, loans, decision):
    comparison = study(loans, task=TURNED, decision=decision)
    cut = results.document(comparison)["threshold"]
    assert (loans["rating"] < cut - 0.01).sum() <= flagged(comparison)[0] <= (loans["rating"] < cut + 0.01).sum()
    assert "-5" not in (text := results.text(comparison)) and "-6" not in text and "It flags scores below" in text
    assert flagged(study(loans, task=TURNED, decision=Decision(threshold=cut))) == [(loans["rating"] < cut).sum()]


def test_the_slider_and_the_histograms_run_over_the_values_of_the_column(study, loans):
    shown, ends = board(study(loans, task=TURNED)), (loans["rating"].min(), loans["rating"].max())
    manifest = shown.manifest
    histograms = shown.parts[manifest["cards"][0]["thresholdTable"]].make()["histograms"]
    assert (manifest["stops"][0], manifest["stops"][-1]) == (histograms["low"], histograms["high"]) == ends
    assert manifest["flagsBelow"] and manifest["threshold"] == manifest["costThreshold"] == pytest.approx(600, abs=15)


def test_beside_a_model_the_breakdown_follows_the_slider_only_for_the_scale_that_it_is_on(study, loans):
    task = TargetSpec(scores=("rating",), turned=("rating",), features=("x",), challengers=True)
    comparison = study(loans, "logistic", task=task, decision=Decision(threshold=580))
    shown, scored = focused_board(comparison, Focus()), loans.iloc[comparison.problem.split.scored]
    found = shown.parts[shown.manifest["breakdown"]].make()
    names, stops = [metric["name"] for metric in found["metrics"]], list(found["stops"])
    codes = np.frombuffer(zlib.decompress(found["binary"]), "<u2").cumsum(dtype=np.uint16)
    recall = codes.reshape(4, len(found["groups"]), 2, len(names), -1)[
        0, -1, :, names.index("recall"), stops.index(580)
    ]
    caught = [comparison.models[0].fit.result().scores[:, 1] > 0.5, scored["rating"].to_numpy() < 580]
    assert recall / STEPS == pytest.approx([each[scored["y"] == 1].mean() for each in caught], abs=1e-4)


def test_a_turned_probability_gives_its_own_value_and_the_threshold(study, loans):
    frame = loans.assign(rating=loans["rating"] / 1000)
    comparison = study(frame, task=TURNED, decision=Decision(threshold=0.4))
    assert comparison.flagging(comparison.chosen) == "below 0.6 (above 0.4 once turned)"
