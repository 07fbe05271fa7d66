"""Handing in to a challenge, and scoring what was handed in."""

import hashlib
import logging
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from ..comparison.comparison import Comparison
from ..comparison.running import prepared
from ..data.sources import File, Upload
from ..errors import InputError, counted
from ..experiment import stored
from ..experiment.settings import REFITTING_VIEWS, Experiment, FeatureView
from ..models.labels import changes_shown
from ..runtime.jobs import JobCache
from . import sending
from .challenges import Challenge, last_of
from .hidden import Hidden, score, students_steps
from .store import Database, Store, note_activity

RETRY_SECONDS = 2.0  # between two tries to reach the file of classes
BACK = "Back to the challenge"  # the button that stands beside an OtherBoardError


class OtherBoardError(InputError):
    """A student's board differs from the challenge's in a way that going back to the challenge would mend."""


class Grader:
    """Takes submissions, and scores them in the background. Any that a restart left waiting are taken up again."""

    def __init__(self, store: Store, job_cache: JobCache) -> None:
        self.store, self.job_cache = store, job_cache
        self._threads, self._stopping = ThreadPoolExecutor(2), threading.Event()
        if store.exists:
            with store.transaction() as db:
                for row in db.execute("SELECT id FROM submissions WHERE coalesce(public, error) IS NULL").fetchall():
                    self._threads.submit(self._score, row["id"])

    def hand_in(self, browser: str, board: Comparison, slot: int) -> None:
        """Submits one model of a student's board, and starts scoring it. Once this returns, it is on disk."""
        with self.store.as_student(browser) as (db, seat):
            challenge = _still_open(db, seat.code)
            handout = sending.handout(db, challenge.number)
        entry = _entry(handout, board, slot)
        spec, decision = entry.models[0].spec.on(board.problem.dataset), entry.decision
        cut: object = decision.matrix
        if board.two_class:
            cut = decision if decision.rule else board.threshold
        handed_in = board.problem.key.digest, spec.for_digests(board.problem.dataset), cut
        fingerprint = hashlib.sha256(repr(handed_in).encode()).hexdigest()
        with self.store.as_student(browser) as (db, seat):
            entrant = [_still_open(db, seat.code, challenge.number).number, seat.person]
            db.execute("DELETE FROM submissions WHERE challenge = ? AND person = ? AND error IS NOT NULL", entrant)
            query = "SELECT fingerprint, link FROM submissions WHERE challenge = ? AND person = ?"
            earlier = db.execute(query, entrant).fetchall()
            # The link finds a repeat of what was handed in to an earlier release, whose fingerprints differ.
            if any(row["fingerprint"] == fingerprint or stored.from_link(row["link"]) == entry for row in earlier):
                raise InputError("You have handed in this very model and threshold already. It was not counted again.")
            if len(earlier) >= challenge.most:
                raise InputError(
                    f"You have used your {counted(challenge.most, 'submission')}, so this was not counted."
                )
            query = "INSERT INTO submissions (challenge, person, fingerprint, link, model) VALUES (?, ?, ?, ?, ?)"
            name = f"{spec.classifier.title} ({changes_shown(spec)})" if spec.summary else spec.classifier.title
            number = db.execute(query, [*entrant, fingerprint, stored.to_link(entry), name]).lastrowid
            note_activity(db, seat.code)
        self._threads.submit(self._score, number or 0)

    def stop(self) -> None:
        """Stops scoring at once. The submissions that are under way are scored after the next start."""
        self._stopping.set()
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _execute(self, query: str, values: list[object]) -> sqlite3.Row | None:
        """Runs a statement, again and again while the disk is full or the file is locked, and gives its first row."""
        while not self._stopping.is_set():
            try:
                with self.store.transaction() as db:
                    row: sqlite3.Row | None = db.execute(query, values).fetchone()
                return row
            except InputError:
                self._stopping.wait(RETRY_SECONDS)
        return None

    def _score(self, number: int) -> None:
        query = "SELECT * FROM submissions JOIN challenges ON challenge = challenges.id WHERE submissions.id = ?"
        if (row := self._execute(query, [number])) is None:
            return
        hidden = Hidden(File("hidden.parquet", row["hidden"]), row["public_rows"], row["private_rows"])
        try:
            with self.store.transaction() as db:
                handout = sending.handout(db, row["challenge"])
            found = score(
                handout, hidden, entry=stored.from_link(row["link"]), metric=row["metric"], job_cache=self.job_cache
            )
            low, high = found.private.interval or (None, None)
            change = "threshold = ?, public = ?, private = ?, low = ?, high = ?"
            values: list[object] = [found.threshold, found.public.value, found.private.value, low, high]
        except Exception as error:
            if not isinstance(error, InputError):
                logging.getLogger(__name__).exception("A submission could not be scored.")
            # The cause could quote a hidden row, so students are not told it.
            change, values = "error = ?", ["It could not be scored, so it was not counted. Try another model."]
        self._execute(f"UPDATE submissions SET {change} WHERE id = ?", [*values, number])


def has_other_data(theirs: Experiment, start: Experiment) -> bool:
    """Whether a student's experiment is about other rows than the one that a challenge starts from."""
    redrawn = not isinstance(start.source, Upload) and theirs.seed != start.seed
    return bool(theirs.source != start.source or redrawn or theirs.painting or theirs.split.test_file)


def _entry(handout: sending.Handout, board: Comparison, slot: int) -> Experiment:
    """The student's experiment with one model. Its columns, further steps, split and threshold are theirs."""
    start, theirs = handout.experiment, board.experiment
    asked = prepared(start, handout.files, board.job_cache)
    given, added = (theirs.task.steps[: len(start.task.steps)], theirs.task.steps[len(start.task.steps) :])
    dataset = asked.problem.dataset
    allowed = {*dataset.features, *asked.prepared.table.sources(dataset.features)}
    differences = {
        "data": has_other_data(theirs, start),
        "steps": given != start.task.steps,
        "classes": replace(theirs.task, features=None, left_out=(), keep=(), steps=())
        != replace(start.task, features=None, left_out=(), keep=(), steps=())
        or any(step.on and step.makes(dataset.target) for step in added)
        or board.problem.dataset.classes != dataset.classes,
        "positive class": (board.positive, board.two_class) != (asked.positive, asked.two_class),
        "columns": not allowed.issuperset(students_steps(board, start)[1]),
    }
    if differing := [name for name, differs in differences.items() if differs]:
        raise OtherBoardError(
            f"Your board differs from the challenge in its {differing[0]}, so nothing was handed in. "
            f"Undo that, or press “{BACK}”, which keeps your models."
        )
    if board.scorer.reviews or board.scorer.by_row:
        raise InputError(
            "A challenge scores one answer for each row at one threshold, so nothing was handed in. On the Decide "
            "page, take away the cost of a review, and choose one threshold for all rows."
        )
    if not (models := tuple(entry for entry in theirs.models if entry.slot == slot)):
        raise InputError("That model is no longer on your board. Choose another.")
    view = FeatureView(theirs.view.kind, theirs.view.axes) if theirs.view.kind in REFITTING_VIEWS else FeatureView()
    if theirs.decision.shared and theirs.decision.rule and board.two_class:
        theirs = theirs.deciding(threshold=board.threshold_of(board.chosen), shared=False)
    return replace(
        start,
        task=theirs.task,
        view=view,
        split=theirs.split,
        models=models,
        decision=theirs.decision,
        seed=theirs.seed,
    )


def _still_open(db: Database, code: str, number: int | None = None) -> Challenge:
    if (challenge := last_of(db, code)).closed or number not in (None, challenge.number):
        raise InputError("The challenge has closed, so this came too late and was not counted.")
    return challenge
