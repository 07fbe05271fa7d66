"""Every upload box opens an experiment file, whatever it is there for."""

import json

import pytest

from boundarylab.core.data.sources import File, Upload
from boundarylab.core.experiment import stored
from boundarylab.core.experiment.recognition import is_experiment_file
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.models.spec import ModelSpec
from tests.workspace.conftest import customers

TABLE = File("customers.csv", customers().to_csv(index=False).encode())
SAVED = Experiment(Upload(TABLE.name, TABLE.digest), models=lineup([ModelSpec("lda")])).deciding(miss=7)
FILE = stored.to_file(SAVED, {TABLE.digest: TABLE})


def to_missing_table(visit):
    del visit.app.session_state["work"]
    visit.app.query_params["e"] = stored.to_link(SAVED.deciding(miss=2))
    visit.app.run()


def to_test_file(visit):
    visit.upload("other.csv", customers().head(150).to_csv(index=False))
    visit.open("data")
    visit.set("selectbox", "mode", "A separate test file")


def to_new_rows(visit):
    visit.work.choices["decide-step"] = "hand-over"
    visit.open("decide")


BOXES = {
    "upload": lambda visit: None,
    "wanted-": to_missing_table,
    "test-upload": to_test_file,
    "new-upload": to_new_rows,
}


def give(visit, key, data):
    (box,) = (box for box in visit.app.get("file_uploader") if box.key.startswith(key))
    box.set_value(("experiment.json", data, "application/json")).run()
    assert not visit.app.exception


@pytest.mark.parametrize("key", BOXES)
def test_an_experiment_file_is_opened_with_its_table(visit, key):
    BOXES[key](visit)
    give(visit, key, FILE)
    work = visit.work
    assert (work.experiment.source.title, work.experiment.decision.miss) == ("customers.csv", 7)
    assert not work.missing and visit.refusal == "" and not visit.app.warning


@pytest.mark.parametrize("key", BOXES)
def test_a_damaged_experiment_file_is_refused_as_one_and_changes_nothing(visit, key):
    BOXES[key](visit)
    before = visit.work.drafted
    give(visit, key, FILE[: len(FILE) // 2])
    assert "experiment file is damaged" in visit.refusal
    assert visit.work.drafted == before


def test_undo_leads_back_to_the_work_that_asked_for_the_table_which_now_has_it(visit):
    to_missing_table(visit)
    give(visit, "wanted-", FILE)
    visit.work.undo()
    assert visit.work.experiment.decision.miss == 2 and not visit.work.missing


def test_an_experiment_file_is_known_in_any_layout_and_a_table_is_not_taken_for_one():
    assert is_experiment_file(json.dumps(json.loads(FILE), sort_keys=True, separators=(",", ":")).encode())
    assert not is_experiment_file(b'{"format": ["a", "b"], "note": ["boundarylab-experiment", ""]}')
    assert not is_experiment_file(b"format,y\nboundarylab-experiment,1\n")
