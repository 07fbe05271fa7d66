"""A student is due somewhere until their page has arrived, and stamps tell each page when it is out of date."""

import gc
import weakref

import pytest

from boundarylab.core.classroom import members, polls, sending
from boundarylab.core.classroom.following import arrive, destination
from boundarylab.core.classroom.limits import WrongCodes
from boundarylab.core.classroom.stamps import Stamp, Stamps, stamp
from boundarylab.core.classroom.store import Store, digest_of
from boundarylab.core.data.sources import File, Upload
from boundarylab.core.errors import InputError
from boundarylab.core.experiment.settings import Experiment


def test_a_student_is_due_until_the_page_has_arrived_and_so_is_a_latecomer(store, code):
    assert destination(store, "ana") is None
    sending.to_board(store, "teacher", Experiment(seed=7), {})
    members.join(store, "late", code, "Cy", WrongCodes())
    assert [destination(store, browser).place.experiment.seed for browser in ("ana", "ana", "late")] == [7, 7, 7]
    arrive(store, "ana", destination(store, "ana").number)
    assert [destination(store, browser) is None for browser in ("ana", "bo", "teacher")] == [True, False, True]
    with pytest.raises(InputError, match="Only students"):
        arrive(store, "teacher", 1)


@pytest.mark.parametrize("number", [1, 3, -1, 10**30])
def test_arriving_anywhere_else_leaves_a_student_due(store, code, number):
    for seed in (7, 8):
        sending.to_board(store, "teacher", Experiment(seed=seed), {})
    arrive(store, "ana", number)
    assert destination(store, "ana").place.experiment.seed == 8 and stamp(store, "ana").due == 2


def test_a_class_shares_one_copy_of_a_table_and_it_goes_with_its_last_holder(store, code):
    file = File("ours.csv", b"x,kind\n1,a\n2,b\n")
    sending.to_board(store, "teacher", Experiment(Upload(file.name, file.digest)), {file.digest: file})
    hers, his = (destination(store, browser).place for browser in ("ana", "bo"))
    assert hers.files[file.digest] is his.files[file.digest] and his.files[file.digest].data == file.data
    copy = weakref.ref(hers.files[file.digest])
    del hers, his
    gc.collect()
    assert copy() is None


def test_stamps_move_for_those_whom_a_change_concerns_whoever_wrote_it(store, code):
    browsers, stamps = ("teacher", "ana", "bo"), Stamps(store)

    def read():
        stamps.refresh()
        found = [stamps.of(digest_of(browser)) for browser in browsers]
        assert found == [stamp(store, browser) for browser in browsers]
        return found

    def moved(change, *arguments):
        before, _, after = read(), change(*arguments), read()
        pairs = list(zip(before, after, strict=True))
        return ["stage" if a.stage != b.stage else "activity" if a.activity != b.activity else "" for a, b in pairs]

    assert moved(polls.ask, Store(store.path.parent), "teacher", "Why?", ["a", "b"]) == ["stage"] * 3
    assert moved(polls.guess, store, "ana", polls.current(store, "ana").number, "a") == ["activity", "", ""]
    assert moved(sending.to_board, store, "teacher", Experiment(), {}) == ["stage"] * 3
    assert moved(arrive, store, "ana", 1) == ["", "", ""]
    assert [each.due for each in read()] == [0, 0, 1]
    members.end(store, "teacher")
    assert read() == [Stamp()] * 3


def test_an_idle_class_is_not_read_again(store, code):
    stamps, statements = Stamps(store), []
    stamps.refresh()
    with store.transaction() as db:
        db.set_trace_callback(statements.append)
    stamps.refresh()
    assert statements == ["PRAGMA data_version"]
