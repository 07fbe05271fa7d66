"""With two handles, or with each row's own stakes, all that is on the screen agrees with a count row by row."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.driver import Driver
from boundarylab.core.comparison.running import run
from boundarylab.core.data.sources import File, Upload
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.experiment import stored
from boundarylab.core.experiment.settings import DEFAULT_MODELS, Experiment
from boundarylab.core.export.report import to_report
from boundarylab.core.runtime.jobs import JobCache
from tests.browser.lattice import TRAIN_X, TRAIN_Y, X, Y, put_on_board
from tests.browser.screen import Board

MODEL = make_pipeline(StandardScaler(), LogisticRegression())
PASS, FLAG, REVIEW = range(3)


def answers(score, lower, upper):
    return np.where(score > upper, FLAG, np.where(score > lower, REVIEW, PASS))


def matrix_of(given, y, columns=3):
    return [[int(np.sum((y == code) & (given == answer))) for answer in range(columns)] for code in (0, 1)]


def assert_shows(board, lower, upper):
    """The first card is the logistic model's, and a review costs 0.2."""
    card, given = board.cards[0], answers(MODEL.predict_proba(X)[:, 1], lower, upper)
    wrong, reviewed = (given != REVIEW) & (given != Y), np.mean(given == REVIEW)
    assert card.matrix == matrix_of(given, Y)
    assert card.ringed(X).tolist() == wrong.tolist()
    assert card.headline("Reviewed")[0] == pytest.approx(reviewed, abs=6e-4)
    assert board.column("cost")["Logistic"] == pytest.approx(wrong.mean() + 0.2 * reviewed, abs=6e-4)
    caught = 1 - wrong[Y == 1].mean()
    assert board.markers("roc")[0] == pytest.approx([wrong[Y == 0].mean(), caught], abs=0.008)
    shading = card.layer("regions")
    grey = np.ptp(shading[..., :3], axis=-1) < 50
    assert np.sum(card.under(X, grey) != (given == REVIEW)) <= 1  # a point on a border may lie in the next pixel
    assert lower == upper or len(np.unique(shading[..., 3][grey])) == 2, "the band is not hatched"


def test_each_handle_moves_everything_with_no_word_to_the_server_and_stops_at_the_other(app, board):
    MODEL.fit(TRAIN_X, TRAIN_Y)
    app.page.set_viewport_size({"width": 1440, "height": 1500})
    put_on_board(app)
    app.enter("Review", 0.2)
    assert_shows(board, 0.2, 0.8)
    lower, upper = app.slider("Lower threshold"), app.slider("Upper threshold")
    for handle, pairs in ((lower, [(0.05, 0.8), (0.8, 0.8), (0.35, 0.8)]), (upper, [(0.35, 0.95), (0.35, 0.6)])):
        before = app.frames_sent, len(app.requests)
        app.grab(handle)
        for pair in pairs:
            app.drag(handle, pair[handle is upper])
            assert_shows(board, *pair)
        assert (app.frames_sent, len(app.requests)) == before
        with app.rerun():
            app.page.mouse.up()
        assert_shows(board, *pairs[-1])

    with app.rerun():
        board.cards[0].element.locator(".bl-reviewed").last.click()
    selected = board.cards[0].matrix[1][REVIEW]
    expect(app.page.locator(".bl-selection")).to_contain_text(re.compile(f"^{selected} of .* said 'review'"))
    with app.rerun():
        lower.press("End")
    assert board.cards[0].matrix == matrix_of(answers(MODEL.predict_proba(X)[:, 1], 0.6, 0.6), Y)
    app.press("Clear selection")
    app.press("Use the cheapest, 0.2 and 0.8")
    assert_shows(board, 0.2, 0.8)
    app.enter("Review", "")
    assert board.threshold == 0.5 and np.shape(board.cards[0].matrix) == (2, 2)


@pytest.fixture
def with_stakes(tmp_path, clouds):
    """A file in which each row has its own cost of a miss, and a function that runs an experiment on it."""
    frame = clouds({"no": 120, "yes": 80}, spread=2.5)
    frame.insert(0, "worth", np.random.default_rng(1).choice([0.5, 2.0, 8.0], len(frame)))
    frame.to_csv(path := tmp_path / "stakes.csv", index=False)
    file = File.open(path)

    def started(**costs):
        decision = Decision("yes", miss_column="worth", **costs)
        experiment = Experiment(Upload(file.name, file.digest), models=DEFAULT_MODELS[:1], decision=decision)
        comparison = run(experiment, {file.digest: file}, JobCache())
        worth = pd.read_csv(path)["worth"].to_numpy()[comparison.problem.split.scored]
        return comparison, comparison.chosen.fit.result().scores[:, 1], worth

    return path, started


def test_a_drag_gives_all_rows_one_threshold_and_one_click_gives_each_its_own_again(tab, with_stakes):
    path, started = with_stakes
    comparison, score, worth = started()
    own = matrix_of(1 * (score * worth > 1 - score), comparison.truth, columns=2)
    with tab("/?e=" + stored.to_link(comparison.experiment)) as app:
        with app.rerun():
            app.page.locator("input[type=file]").first.set_input_files(path)
        notes = [app.page.get_by_text(text) for text in ("has its own threshold", "are for a row of average stakes")]
        board, shown = Board(app.page), [*notes, app.page.locator(".bl-saving")]
        for note in shown:
            expect(note).to_be_visible()
        assert board.cards[0].matrix == own
        app.grab(board.slider)
        app.drag(board.slider, 0.3)
        assert board.cards[0].matrix == matrix_of(1 * (score > 0.3), comparison.truth, columns=2) != own
        assert not any(note.is_visible() for note in shown)
        with app.rerun():
            app.page.mouse.up()
        with app.rerun():
            board.button("Use each row's own").click()
        assert board.cards[0].matrix == own and all(note.is_visible() for note in shown)


def test_in_a_report_both_handles_move_and_the_rows_own_stakes_come_back(context, with_stakes, tmp_path):
    comparison, score, worth = with_stakes[1](review_cost=0.25)
    own = np.argmin([score * worth, 1 - score, np.full(len(score), 0.25)], axis=0)
    (report := tmp_path / "report.html").write_bytes(to_report(comparison, {}, comparison.job_cache))
    with context.new_page() as page:
        reader, board = Driver(page, ""), Board(page)
        page.goto(report.as_uri())
        page.locator(".bl-numbers.bl-shown").wait_for()
        assert board.cards[0].matrix == matrix_of(own, comparison.truth)
        for label, value in (("Lower threshold", 0.25), ("Upper threshold", 0.55)):
            reader.grab(reader.slider(label))
            reader.drag(reader.slider(label), value)
            page.mouse.up()
        reader.painted()
        given, truth = answers(score, 0.25, 0.55), comparison.truth
        cost = np.choose(given, [truth * worth, 1.0 * ~truth, 0.25]).mean()
        assert board.cards[0].matrix == matrix_of(given, truth)
        assert board.column("cost")["Logistic"] == pytest.approx(cost, abs=6e-4)
        page.get_by_role("button", name="Use each row's own").click()
        reader.painted()
        assert board.cards[0].matrix == matrix_of(own, comparison.truth) and reader.errors == []
