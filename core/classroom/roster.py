"""The teacher's list of students, and renaming one or taking one out."""

from dataclasses import dataclass

from ..errors import InputError
from .limits import LONGEST_NICKNAME, checked_text
from .members import student_called
from .store import Store


@dataclass(frozen=True)
class Student:
    """How far one student has come. It holds no guess and no score, since the roster may be on the projector."""

    person: int
    nickname: str
    present: bool  # has not left
    guessed: bool  # at the present question
    handed_in: bool  # to the latest challenge, not counting a submission that failed


@dataclass(frozen=True)
class Roster:
    """Everyone who has joined a class, in alphabetical order."""

    students: tuple[Student, ...]
    has_question: bool
    has_challenge: bool


def roster(store: Store, browser: str) -> Roster:
    """The students of the teacher's class, with those who have left."""
    with store.as_teacher(browser) as (db, code):
        question = db.execute("SELECT question FROM classes WHERE code = ?", [code]).fetchone()[0]
        challenge = db.execute("SELECT max(id) FROM challenges WHERE code = ?", [code]).fetchone()[0]
        rows = db.execute(
            "SELECT id, nickname, present, id IN (SELECT person FROM guesses WHERE question = ?), "
            "id IN (SELECT person FROM submissions WHERE challenge = ? AND error IS NULL) "
            "FROM people WHERE code = ? AND nickname IS NOT NULL",
            [question, challenge, code],
        ).fetchall()
    students = [Student(person, nickname, *map(bool, marks)) for person, nickname, *marks in rows]
    students.sort(key=lambda student: student.nickname.casefold())
    return Roster(tuple(students), has_question=question is not None, has_challenge=challenge is not None)


def rename(store: Store, browser: str, person: int, nickname: str) -> None:
    """Gives a student of the teacher's class another nickname, wherever it is shown."""
    nickname = checked_text(nickname, "A nickname", LONGEST_NICKNAME)
    with store.leading(browser) as (db, code):
        if student_called(db, code, nickname) not in (None, person):
            raise InputError(f"Someone in this class is called '{nickname}' already. Choose another nickname.")
        query = "UPDATE people SET nickname = ? WHERE id = ? AND code = ? AND nickname IS NOT NULL"
        if not db.execute(query, [nickname, person, code]).rowcount:
            raise InputError("That student is no longer in the class.")


def take_out(store: Store, browser: str, person: int) -> None:
    """Deletes a student from the teacher's class, with their guesses and submissions."""
    with store.leading(browser) as (db, code):
        db.execute("DELETE FROM people WHERE id = ? AND code = ? AND nickname IS NOT NULL", [person, code])
