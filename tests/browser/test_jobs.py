"""Three whole jobs, as a teacher, an analyst and a student would do them. BOUNDARYLAB_SHOTS=FOLDER keeps pictures."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.driver import LONGEST_WAIT
from tests.browser.screen import Board

pytestmark = pytest.mark.exhaustive


@pytest.fixture
def shot(request):
    def take(app, step):
        if folder := os.environ.get("BOUNDARYLAB_SHOTS"):
            app.page.screenshot(path=Path(folder) / f"{request.node.name[5:14]}-{step}.png")

    return take


def download(app, name):
    app.press("Save and share")
    with app.page.expect_download() as started:
        app.page.get_by_role("dialog").get_by_role("button", name=name).click()
    with app.rerun():
        app.page.get_by_role("dialog").get_by_role("button", name="Close").click()
    return started.value.path()


def test_a_teacher_shows_three_mistakes_and_shares_the_link(tab, shot):
    def flip():
        with app.rerun():
            app.page.get_by_text("wrong", exact=True).click()

    with tab("/learn") as app:
        board = Board(app.page)
        app.choose_lesson("scaling")
        scaled = board.cards[0].headline("Accuracy")[0]
        flip()
        assert board.cards[0].headline("Accuracy")[0] < scaled - 0.1
        shot(app, "1-scaling")

        app.choose_lesson("γ")
        flip()
        validation, training = board.cards[0].headline("Accuracy")
        assert training > validation + 0.1
        shot(app, "2-gamma")

        app.choose_lesson("threshold")
        cheap = board.cards[0].headline("Cost")[0]
        flip()
        assert board.threshold == 0.5
        assert board.cards[0].headline("Cost")[0] > 1.5 * cheap
        shot(app, "3-threshold")
        flip()

        app.press("Open in Compare")
        seen = [card.matrix for card in board.cards]
        app.press("Save and share")
        app.select("Link")
        link = app.page.get_by_role("dialog").get_by_test_id("stCode").locator("code").inner_text()
        shot(app, "4-link")
    with tab(link.removeprefix(app.url)) as student:
        assert [card.matrix for card in Board(student.page).cards] == seen


def test_an_analyst_goes_from_a_file_to_a_report(tab, corpus, shot):
    with tab("/data") as app:
        page, board = app.page, Board(app.page)
        app.upload(corpus / "Telco-Customer-Churn.csv")
        with app.rerun():
            page.get_by_role("link", name="Next: is there any signal?").click()
        done = page.get_by_role("button", name="Open in Compare")
        expect(page.locator(".st-key-part-target")).to_contain_text("Churn", timeout=LONGEST_WAIT)
        expect(done).to_be_enabled(timeout=LONGEST_WAIT)
        expect(page.get_by_text("The columns predict 'Churn'")).to_be_visible()
        expect(app.expand("The reasons for each answer").get_by_text("Yes: AUC 0.8")).to_be_visible()
        expect(page.get_by_text("'customerID' is an id, and is left out")).to_be_visible()
        app.press("Set your own costs")
        app.enter("Miss", 4)
        app.visit("Triage")
        expect(page.get_by_text("Flag 'Churn: Yes' above 0.2.", exact=True)).to_be_visible(timeout=LONGEST_WAIT)
        expect(done).to_be_enabled(timeout=LONGEST_WAIT)
        shot(app, "1-verdict")

        app.press("Open in Compare")
        assert (board.titles[0], board.threshold) == ("Logistic", 0.2)
        shot(app, "2-board")

        app.visit("Tune")
        app.tune()
        expect(page.get_by_text("Scores are means")).to_be_visible(timeout=LONGEST_WAIT)
        expect(page.get_by_role("button", name="Cancel")).to_have_count(0, timeout=LONGEST_WAIT)
        app.settle()
        shot(app, "3-tune")
        app.press("Use the simplest")

        app.visit("Decide")
        shot(app, "4-threshold")
        app.select("3 Final test")
        app.press("Open the sealed test")
        expect(page.get_by_text(re.compile(r"On the 1,409 test rows, Logistic flags .* above 0\.2\b"))).to_be_visible()
        shot(app, "5-test")
        report = download(app, "Report").read_text(encoding="utf-8")
        assert all(text in report for text in ("1,409 sealed test rows", "Triage: Is there signal?", "scikit-learn"))

        work = page.url.partition("e=")[2]
        for title in ("Data", "Inspect", "Learn", "Triage", "Tune", "Compare"):
            app.visit(title)
            assert page.url.partition("e=")[2].startswith(work) or page.url.endswith(work), title
        assert "C = " in board.cards[0].settings
        assert np.sum(board.cards[0].matrix) == 1409


def test_a_student_paints_xor_and_cures_the_perceptron_with_a_kernel(app, board, shot):
    def paint(label, corner):
        app.page.get_by_role("toolbar").get_by_role("button", name=label, exact=True).click()
        box = app.page.locator(".bl-area:visible").first.bounding_box()
        path = np.array([[0, 0], [0.25, 0], [0.25, 0.25], [0, 0.25], [0.12, 0.1]]) + corner
        first, *rest = path * [box["width"], box["height"]] + [box["x"], box["y"]]
        app.page.mouse.move(*first)
        app.page.mouse.down()
        for place in rest:
            app.page.mouse.move(*place)
        with app.rerun():
            app.page.mouse.up()

    app.choose("Dataset", "Blank canvas")
    for label, corner in (("A", [0.1, 0.1]), ("B", [0.65, 0.1]), ("A", [0.65, 0.65]), ("B", [0.1, 0.65])):
        paint(label, corner)
    app.add_model("Perceptron")
    perceptron = board.card("Perceptron")
    assert perceptron.headline("Accuracy")[1] < 0.85
    expect(perceptron.element).to_contain_text("Has not converged")
    shot(app, "1-fails")

    svm = app.expand("SVM")
    app.choose("Kernel", "linear", svm)
    assert board.card("SVM").headline("Accuracy")[1] < 0.85
    app.choose("Kernel", "RBF", svm)
    assert board.card("SVM").headline("Accuracy") == [1, 1]
    shot(app, "2-kernel")

    printed = subprocess.run(
        [sys.executable, download(app, "Python script")], capture_output=True, text=True, check=True
    )
    for title, card in zip(board.titles, board.cards, strict=True):
        assert f"{title}\n{np.array(card.matrix)}" in printed.stdout
