"""Under cross-validation a card shows a rule's nested counts, and plain ones once the user takes the threshold over."""

from playwright.sync_api import expect
from sklearn.metrics import confusion_matrix

from boundarylab.core.comparison.running import run
from boundarylab.core.data.sources import File, Upload
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.experiment import stored
from boundarylab.core.experiment.settings import DEFAULT_MODELS, Experiment
from boundarylab.core.runtime.jobs import JobCache
from tests.browser.screen import Board


def test_typing_the_rules_threshold_gives_the_counts_of_that_one_threshold(tab, tmp_path, clouds):
    clouds({"no": 90, "yes": 45}, spread=1.8).to_csv(path := tmp_path / "few.csv", index=False)
    file = File.open(path)
    experiment = Experiment(Upload(file.name, file.digest), models=DEFAULT_MODELS[:1], decision=Decision(rule="f1"))
    board = run(experiment, {file.digest: file}, JobCache())
    threshold, nested = board.threshold_of(board.chosen), board.measures(board.chosen).confusion.tolist()
    plain = confusion_matrix(board.truth, board.chosen.fit.result().scores[:, 1] > threshold).tolist()
    with tab("/?e=" + stored.to_link(experiment)) as app:
        with app.rerun():
            app.page.locator("input[type=file]").first.set_input_files(path)
        note = app.page.get_by_text("picked without its rows")
        expect(note).to_be_visible()
        assert Board(app.page).cards[0].matrix == nested != plain
        app.enter("Typed cut-off", threshold + 1e-9)
        expect(note).to_have_count(0)
        assert Board(app.page).cards[0].matrix == plain
