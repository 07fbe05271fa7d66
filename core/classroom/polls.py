"""A class's questions: prepared, asked and asked again, with their guesses.

A row of `questions` is one asking, or a question that is only prepared. Askings of the same lesson, words and choices
are one question, which the latest of them stands for: only that one takes guesses.
"""

import json
import sqlite3
import time
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from ..errors import InputError
from .limits import LONGEST_CHOICE, LONGEST_QUESTION, MOST_CHOICES, MOST_QUESTIONS, checked_text
from .store import Database, Seat, Store, note_activity

Tally = dict[str, int]  # how many guessed each choice, in the order of the choices

_ASKED_ALREADY = "That question has been asked or deleted meanwhile, so it was not changed."


@dataclass(frozen=True)
class Prepared:
    """A question that the teacher has written, and that no student has seen."""

    number: int
    text: str
    choices: tuple[str, ...]


@dataclass(frozen=True)
class Poll:
    """One asking of a question, with as much of its answer and tallies as one member may see."""

    number: int
    asking: int  # its place among the class's askings, from 1
    lesson: str | None
    text: str
    choices: tuple[str, ...]
    revealed: bool
    answer: str | None  # once it is revealed
    mine: str | None
    tally: Tally | None  # a student gets it once it is revealed
    earlier: dict[int, Tally]  # those of the same question's earlier askings, in order; given only with `tally`


def prepare(store: Store, browser: str, text: str, choices: Sequence[str]) -> int:
    """Keeps a question for later, unseen by the students, and gives its number."""
    text, choices = _checked(text, choices)
    with store.as_teacher(browser) as (db, code):
        _note_preparing(db, code)
        return _add(db, code, text, json.dumps(choices))


def edit(store: Store, browser: str, number: int, text: str, choices: Sequence[str]) -> None:
    """Rewrites a prepared question. Raises InputError once it has been asked."""
    text, choices = _checked(text, choices)
    with store.as_teacher(browser) as (db, code):
        query = "UPDATE questions SET text = ?, choices = ? WHERE id = ? AND code = ? AND asking IS NULL"
        if not db.execute(query, [text, json.dumps(choices), number, code]).rowcount:
            raise InputError(_ASKED_ALREADY)
        _note_preparing(db, code)


def delete(store: Store, browser: str, number: int) -> None:
    """Deletes a prepared question. Raises InputError once it has been asked."""
    with store.as_teacher(browser) as (db, code):
        if not db.execute(
            "DELETE FROM questions WHERE id = ? AND code = ? AND asking IS NULL", [number, code]
        ).rowcount:
            raise InputError(_ASKED_ALREADY)
        _note_preparing(db, code)


def ask(store: Store, browser: str, text: str, choices: Sequence[str]) -> None:
    """Puts the teacher's own question to the class. One that it has had before is asked again."""
    text, choices = _checked(text, choices)
    with store.leading(browser) as (db, code):
        last = _latest(db, code, None, text, json.dumps(choices))
        _present(db, code, _afresh(db, last) if last else _add(db, code, text, json.dumps(choices)))


def ask_again(store: Store, browser: str, number: int) -> None:
    """Asks an earlier question with no guesses in, and keeps its tally to compare with."""
    with store.leading(browser) as (db, code):
        last = _standing_for(db, _row(db, code, number))
        _present(db, code, _afresh(db, last) if last["id"] == number else last["id"])


def present(store: Store, browser: str, number: int) -> None:
    """Shows the class a listed question: a prepared one for the first time, an earlier one as it was left."""
    with store.leading(browser) as (db, code):
        _present(db, code, _standing_for(db, _row(db, code, number))["id"])


def put(db: Database, code: str, text: str, choices: Sequence[str], lesson: str, answer: str) -> None:
    """Makes a lesson's question the class's current one. One that the class has had keeps its guesses and its state."""
    listed = json.dumps(list(choices))
    last = _latest(db, code, lesson, text, listed)
    number = last["id"] if last else _add(db, code, text, listed, lesson=lesson)
    db.execute("UPDATE questions SET answer = ? WHERE id = ?", [answer, number])
    _present(db, code, number)


def detach_others(db: Database, code: str, lesson: str, text: str, choices: Sequence[str]) -> None:
    """Makes ordinary questions of those that a lesson no longer asks, so that revealing one does not reveal it."""
    query = "UPDATE questions SET lesson = NULL WHERE code = ? AND lesson = ? AND NOT (text = ? AND choices = ?)"
    db.execute(query, [code, lesson, text, json.dumps(list(choices))])


def put_away(store: Store, browser: str) -> None:
    """Takes the current question off the class's screens. Its guesses are kept."""
    with store.leading(browser) as (db, code):
        db.execute("UPDATE classes SET question = NULL WHERE code = ?", [code])


def put_away_if_revealed(db: Database, code: str) -> None:
    """Takes the current question off the class's screens, unless it is still taking guesses."""
    query = "UPDATE classes SET question = NULL WHERE code = ? AND (SELECT revealed FROM questions WHERE id = question)"
    db.execute(query, [code])


def reveal(store: Store, browser: str, number: int) -> None:
    """Shows the class a question's tally and any answer, which ends the guessing."""
    with store.leading(browser) as (db, code):
        db.execute("UPDATE questions SET revealed = 1 WHERE id = ? AND code = ? AND asking IS NOT NULL", [number, code])


def guess(store: Store, browser: str, number: int, choice: str) -> None:
    """Records a student's choice, in place of any earlier guess at that asking."""
    with store.as_student(browser) as (db, seat):
        query = "SELECT * FROM questions WHERE id = ? AND code = ? AND asking IS NOT NULL"
        if (row := db.execute(query, [number, seat.code]).fetchone()) is None or choice not in _choices(row):
            raise InputError("That is not a choice of this class's question. Choose again.")
        if _standing_for(db, row)["id"] != number:
            raise InputError("The question has been asked again, so that guess was not counted. Choose again.")
        if row["revealed"]:
            raise InputError("The tally has been revealed, so that guess came too late and was not counted.")
        db.execute("INSERT OR REPLACE INTO guesses VALUES (?, ?, ?)", [number, seat.person, choice])
        note_activity(db, seat.code)


def current(store: Store, browser: str) -> Poll | None:
    """The class's current question, as this browser may see it; None if there is none."""
    with store.as_member(browser) as (db, seat):
        query = "SELECT * FROM questions WHERE id = (SELECT question FROM classes WHERE code = ?)"
        return _seen_from(db, seat, row) if (row := db.execute(query, [seat.code]).fetchone()) else None


def above_the_page(store: Store, browser: str, lesson: str | None) -> Poll | None:
    """The question to show a student above their page, which holds this lesson or none.

    A lesson shows its own question. Its tally is left there too, for as long as the class is at that lesson.
    """
    poll = current(store, browser)
    if poll is None or poll.lesson is None:
        return poll
    with store.as_member(browser) as (db, seat):
        sent_to = db.execute("SELECT lesson FROM classes WHERE code = ?", [seat.code]).fetchone()["lesson"]
    return None if poll.lesson == lesson or (poll.revealed and poll.lesson == sent_to) else poll


def of_lesson(store: Store, browser: str, lesson: str) -> Poll | None:
    """This lesson's question, whatever the class has been asked since; None if the lesson was never sent."""
    with store.as_member(browser) as (db, seat):
        query = (
            "SELECT questions.* FROM questions JOIN classes USING (code) WHERE code = ? AND questions.lesson = ? "
            "ORDER BY id IS question DESC, asking DESC"
        )
        return _seen_from(db, seat, row) if (row := db.execute(query, [seat.code, lesson]).fetchone()) else None


def prepared(store: Store, browser: str) -> list[Prepared]:
    """The teacher's questions that are yet to be asked, in the order in which they were written."""
    with store.as_teacher(browser) as (db, code):
        rows = db.execute("SELECT * FROM questions WHERE code = ? AND asking IS NULL ORDER BY id", [code])
        return [Prepared(row["id"], row["text"], _choices(row)) for row in rows]


def asked(store: Store, browser: str) -> list[Poll]:
    """Each question that the teacher's class has been asked, with all its tallies. The latest comes first."""
    with store.as_teacher(browser) as (db, code):
        query = "SELECT *, max(asking) FROM questions WHERE code = ? AND asking IS NOT NULL"
        rows = db.execute(f"{query} GROUP BY lesson, text, choices ORDER BY max(asking) DESC", [code]).fetchall()
        return [_poll(db, row, mine=None, counted=True) for row in rows]


def every_guess(store: Store, browser: str) -> pd.DataFrame:
    """A table of each student's guess at each asking, for the teacher."""
    with store.as_teacher(browser) as (db, code):
        query = (
            "SELECT asking, text AS question, nickname, choice AS guess, answer FROM guesses "
            "JOIN questions ON guesses.question = questions.id JOIN people ON person = people.id "
            "WHERE questions.code = ? ORDER BY asking, people.id"
        )
        return pd.read_sql(query, db, params=[code])


def _checked(text: str, choices: Sequence[str]) -> tuple[str, list[str]]:
    """A typed question and its choices, tidied. Raises InputError if they cannot be asked."""
    text = checked_text(text, "A question", LONGEST_QUESTION)
    tidy = list(dict.fromkeys(checked_text(choice, "A choice", LONGEST_CHOICE) for choice in choices if choice.strip()))
    if not 2 <= len(tidy) <= MOST_CHOICES:
        raise InputError(f"A question needs 2 to {MOST_CHOICES} different choices, each on a line of its own.")
    return text, tidy


def _note_preparing(db: Database, code: str) -> None:
    """Keeps the class from expiring and updates the teacher's other pages, while no student's page is drawn again."""
    db.execute("UPDATE classes SET touched = ? WHERE code = ?", [time.time(), code])
    note_activity(db, code)


def _add(db: Database, code: str, text: str, choices: str, lesson: str | None = None, answer: str | None = None) -> int:
    """Stores a question that is yet to be asked, with its choices as JSON, and gives its number."""
    if db.execute("SELECT count(*) FROM questions WHERE code = ?", [code]).fetchone()[0] >= MOST_QUESTIONS:
        raise InputError(f"A class can hold {MOST_QUESTIONS} questions at most, with repeats. Start another class.")
    query = "INSERT INTO questions (code, lesson, text, choices, answer) VALUES (?, ?, ?, ?, ?) RETURNING id"
    return int(db.execute(query, [code, lesson, text, choices, answer]).fetchone()["id"])


def _afresh(db: Database, row: sqlite3.Row) -> int:
    """The number of an open asking of this row's question with no guesses. A double click makes no second one."""
    if row["revealed"] or any(_tally(db, row).values()):
        return _add(db, row["code"], row["text"], row["choices"], lesson=row["lesson"], answer=row["answer"])
    return int(row["id"])


def _present(db: Database, code: str, number: int) -> None:
    """Makes this the class's current question, and numbers its asking if that is new."""
    following = "SELECT count(asking) + 1 FROM questions WHERE code = ?"
    db.execute(f"UPDATE questions SET asking = ({following}) WHERE id = ? AND asking IS NULL", [code, number])
    db.execute("UPDATE classes SET question = ? WHERE code = ?", [number, code])


def _row(db: Database, code: str, number: int) -> sqlite3.Row:
    row: sqlite3.Row | None = db.execute("SELECT * FROM questions WHERE id = ? AND code = ?", [number, code]).fetchone()
    if row is None:
        raise InputError("This class has no such question. It may have been deleted.")
    return row


def _askings(db: Database, code: str, lesson: str | None, text: str, choices: str) -> list[sqlite3.Row]:
    """Every asking of one question, in order."""
    same = "code = ? AND lesson IS ? AND text = ? AND choices = ? AND asking IS NOT NULL"
    return db.execute(f"SELECT * FROM questions WHERE {same} ORDER BY asking", [code, lesson, text, choices]).fetchall()


def _latest(db: Database, code: str, lesson: str | None, text: str, choices: str) -> sqlite3.Row | None:
    return next(reversed(_askings(db, code, lesson, text, choices)), None)


def _standing_for(db: Database, row: sqlite3.Row) -> sqlite3.Row:
    """The latest asking of this row's question. A prepared question stands for itself."""
    return (row["asking"] and _latest(db, row["code"], row["lesson"], row["text"], row["choices"])) or row


def _choices(row: sqlite3.Row) -> tuple[str, ...]:
    return tuple(json.loads(row["choices"]))


def _tally(db: Database, row: sqlite3.Row) -> Tally:
    counts = db.execute("SELECT choice, count(*) FROM guesses WHERE question = ? GROUP BY choice", [row["id"]])
    return dict.fromkeys(_choices(row), 0) | dict(counts.fetchall())


def _seen_from(db: Database, seat: Seat, row: sqlite3.Row) -> Poll:
    """An asking as one member sees it: with their own guess, and with its tally if they may see that."""
    query = "SELECT choice FROM guesses WHERE question = ? AND person = ?"
    mine = db.execute(query, [row["id"], seat.person]).fetchone()
    return _poll(db, row, mine=mine and mine["choice"], counted=bool(row["revealed"]) or seat.teaches)


def _poll(db: Database, row: sqlite3.Row, mine: str | None, counted: bool) -> Poll:
    askings = _askings(db, row["code"], row["lesson"], row["text"], row["choices"]) if counted else []
    return Poll(
        number=row["id"],
        asking=row["asking"],
        lesson=row["lesson"],
        text=row["text"],
        choices=_choices(row),
        revealed=bool(row["revealed"]),
        answer=row["answer"] if row["revealed"] else None,
        mine=mine,
        tally=_tally(db, row) if counted else None,
        earlier={each["asking"]: _tally(db, each) for each in askings if each["asking"] < row["asking"]},
    )
