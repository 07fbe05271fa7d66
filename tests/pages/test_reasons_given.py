"""Where a page leaves out something that a user would look for, it says so."""

from dataclasses import replace

from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.sources import File
from boundarylab.core.workspace import new_rows

ROWS = "marker,ill\n" + "".join(f"{k % 17 + 9 * (k % 2)}.5,{k % 2}\n" for k in range(80))


def captions(visit):
    return " ".join(caption.value.replace("\\", "") for caption in visit.app.caption)


def test_a_raw_score_gets_a_chart_of_gains_and_the_reason(visit):
    visit.open("data")
    visit.upload("blood.csv", ROWS)
    visit.work.apply(lambda experiment: replace(experiment, task=TargetSpec("ill", scores=("marker",))))
    visit.open("decide")
    assert "Positives reached" in visit.app.get("plotly_chart")[0].proto.spec
    assert "The chart of cost needs probabilities" in captions(visit)


def test_saving_says_that_the_new_rows_are_left_out(visit):
    def beside_the_download():
        visit.work.choices["share-part"] = "file"
        (button,) = (button for button in visit.app.sidebar.button if button.label == "Save and share")
        button.click()
        visit.run()
        assert "All the settings" in captions(visit)
        return captions(visit)

    visit.open("data")
    visit.upload("blood.csv", ROWS)
    assert "new rows" not in beside_the_download()
    new_rows.give(visit.work, File("later.csv", b"marker\n3.5\n"))
    assert "It leaves out the new rows, later.csv" in beside_the_download()
