"""The question that a class is asked, and its guesses."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from ..errors import InputError
from .limits import LONGEST_CHOICE, LONGEST_QUESTION, MOST_CHOICES, MOST_QUESTIONS, checked_text
from .store import Database, Store, note_activity


@dataclass(frozen=True)
class Poll:
    """A class's question, with as much of its answer and tally as one member may see."""

    number: int
    lesson: str | None
    text: str
    choices: tuple[str, ...]
    revealed: bool
    answer: str | None  # once it is revealed
    mine: str | None
    tally: dict[str, int] | None  # a student gets it once it is revealed


def ask(store: Store, browser: str, text: str, choices: Sequence[str]) -> None:
    """Puts the teacher's own question to the class."""
    text = checked_text(text, "A question", LONGEST_QUESTION)
    choices = list(
        dict.fromkeys(checked_text(choice, "A choice", LONGEST_CHOICE) for choice in choices if choice.strip())
    )
    if not 2 <= len(choices) <= MOST_CHOICES:
        raise InputError(f"A question needs 2 to {MOST_CHOICES} different choices, each on a line of its own.")
    with store.leading(browser) as (db, code):
        put(db, code, text, choices)


def put(
    db: Database, code: str, text: str, choices: Sequence[str], lesson: str | None = None, answer: str | None = None
) -> None:
    """Makes this the class's current question. A lesson's question that was never revealed keeps its guesses."""
    values = [code, lesson, text, json.dumps(list(choices))]
    query = "SELECT id FROM questions WHERE code = ? AND lesson = ? AND text = ? AND choices = ? AND NOT revealed"
    if (row := db.execute(query, values).fetchone()) is None:
        if db.execute("SELECT count(*) FROM questions WHERE code = ?", [code]).fetchone()[0] >= MOST_QUESTIONS:
            raise InputError(f"A class can be asked {MOST_QUESTIONS} questions at most. Start another.")
        query = "INSERT INTO questions (code, lesson, text, choices, answer) VALUES (?, ?, ?, ?, ?) RETURNING id"
        row = db.execute(query, [*values, answer]).fetchone()
    db.execute("UPDATE classes SET question = ? WHERE code = ?", [row["id"], code])


def put_away(store: Store, browser: str) -> None:
    """Takes the current question off the class's screens. Its guesses are kept."""
    with store.leading(browser) as (db, code):
        db.execute("UPDATE classes SET question = NULL WHERE code = ?", [code])


def reveal(store: Store, browser: str, number: int) -> None:
    """Shows the class a question's tally and any answer, which ends the guessing."""
    with store.leading(browser) as (db, code):
        db.execute("UPDATE questions SET revealed = 1 WHERE id = ? AND code = ?", [number, code])


def guess(store: Store, browser: str, number: int, choice: str) -> None:
    """Records a student's choice, in place of any earlier guess at that question."""
    with store.as_student(browser) as (db, seat):
        row = db.execute("SELECT * FROM questions WHERE id = ? AND code = ?", [number, seat.code]).fetchone()
        if row is None or choice not in json.loads(row["choices"]):
            raise InputError("That is not a choice of this class's question. Choose again.")
        if row["revealed"]:
            raise InputError("The tally has been revealed, so that guess came too late and was not counted.")
        db.execute("INSERT OR REPLACE INTO guesses VALUES (?, ?, ?)", [number, seat.person, choice])
        note_activity(db, seat.code)


def current(store: Store, browser: str) -> Poll | None:
    """The class's current question, as this browser may see it; None if there is none."""
    with store.as_member(browser) as (db, seat):
        query = "SELECT * FROM questions WHERE id = (SELECT question FROM classes WHERE code = ?)"
        if (row := db.execute(query, [seat.code]).fetchone()) is None:
            return None
        guesses = dict(db.execute("SELECT person, choice FROM guesses WHERE question = ?", [row["id"]]).fetchall())
    choices, revealed = tuple(json.loads(row["choices"])), bool(row["revealed"])
    return Poll(
        number=row["id"],
        lesson=row["lesson"],
        text=row["text"],
        choices=choices,
        revealed=revealed,
        answer=row["answer"] if revealed else None,
        mine=guesses.get(seat.person),
        tally={choice: list(guesses.values()).count(choice) for choice in choices}
        if revealed or seat.teaches
        else None,
    )


def every_guess(store: Store, browser: str) -> pd.DataFrame:
    """A table of each student's guess at each question, for the teacher."""
    with store.as_teacher(browser) as (db, code):
        query = (
            "SELECT text AS question, nickname, choice AS guess, answer FROM guesses "
            "JOIN questions ON question = questions.id JOIN people ON person = people.id "
            "WHERE questions.code = ? ORDER BY questions.id, people.id"
        )
        return pd.read_sql(query, db, params=[code])
