"""What the browser is sent agrees with plain counting."""

import json
import struct
import zlib

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix

from boundarylab.core.board.payload import board
from boundarylab.core.data.generators import Generated
from boundarylab.core.evaluation.decision import Decision


def received(sent, key):
    data = sent.parts[key].encode(key)
    length, _ = struct.unpack_from("<II", data)
    return json.loads(data[8 : 8 + length]) | {"binary": data[8 + length :]}


@pytest.mark.parametrize("positive", ["A", "B"])
def test_matrix_points_and_pixels_agree_at_every_stop_despite_ties(study, positive):
    decision = Decision(positive, miss=6, threshold=0.123)
    comparison = study(Generated(rows=200, noise=0.4), "knn:n_neighbors=2", decision=decision)
    sent, y = board(comparison), comparison.problem.dataset.y[comparison.problem.split.scored]
    sheet, surface = (received(sent, sent.manifest["cards"][0][part]) for part in ("thresholdTable", "surface"))
    scores, code = np.array(sheet["answers"]), "AB".index(positive)
    assert (scores == 0.5).any() and {0.5, 1 / 7, 0.123} <= set(sheet["stops"])
    for stop, matrix in list(zip(sheet["stops"], sheet["confusion"], strict=True))[::4]:
        assert matrix == confusion_matrix(y, np.where(scores > stop, code, 1 - code)).ravel().tolist()
    assert sheet["confusion"][sheet["stops"].index(0.5)][code::2] == [np.sum(scores[y == k] == 1) for k in (0, 1)]

    codes = np.frombuffer(zlib.decompress(surface["binary"]), "<u2").cumsum() % 2**16
    pixels = np.array(surface["levels"])[codes].reshape(401, 401)
    points = received(sent, sent.manifest["plotData"])["plane"]["scored"]
    under = pixels[tuple(np.rint(400 * np.array([points["y"], points["x"]])).astype(int))]
    assert np.mean(under == scores) >= 0.9  # a point on a border may lie in the next pixel


def test_one_knob_changes_only_its_own_cards_keys(study):
    before, after = (board(study(Generated(rows=60), "lda", knn)).manifest for knn in ("knn", "knn:n_neighbors=3"))
    assert (before["plotData"], before["cards"][0]) == (after["plotData"], after["cards"][0])
    assert all(before["cards"][1][part] != after["cards"][1][part] for part in ("thresholdTable", "surface"))


def test_a_failed_model_sends_its_reason_and_the_others_their_numbers(study):
    sent = board(study(Generated(rows=60), "lda:priors=0.2+0.3+0.5", "lda"))
    failed, fine = sent.manifest["cards"]
    assert all("3 priors" in received(sent, failed[part])["error"] for part in ("thresholdTable", "surface"))
    assert sum(received(sent, fine["thresholdTable"])["confusion"][0]) == 12


def test_twelve_classes_have_twelve_colours_and_every_unsealed_point_is_drawn(study):
    sent = board(study(Generated("blobs", rows=1920, classes=12)))
    plot_data = received(sent, sent.manifest["plotData"])
    assert len({entry["colour"] for entry in plot_data["classes"]}) == 12
    assert sum(len(plot_data["plane"][part]["x"]) for part in ("train", "scored")) == 1536


def test_with_nothing_to_draw_a_card_gets_each_classs_scores(study):
    sent = board(study(pd.DataFrame({"u": [*"pppq"] * 10, "y": [*"aaab"] * 10}), "tree"))
    (card,) = sent.manifest["cards"]
    a, b = received(sent, card["thresholdTable"])["histograms"]["counts"]
    assert "surface" not in card
    assert (a[0], sum(a), b[-1], sum(b)) == (6, 6, 2, 2)
