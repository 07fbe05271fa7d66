"""A challenge's leaderboard, its wall of boundaries, and one student's own submissions."""

from contextlib import suppress
from dataclasses import dataclass

import pandas as pd

from .. import wording
from ..comparison.comparison import Comparison
from ..comparison.running import run
from ..errors import InputError
from ..evaluation.metrics import METRICS
from ..experiment import stored
from ..figures.thumbnails import model_thumbnail
from ..regions.surface import Surface
from ..runtime.jobs import Job, JobCache
from .challenges import Challenge, challenges_of, last_of
from .sending import Handout, handout
from .store import Database, Seat, Store

_PUBLIC = ["public_rank", "nickname", "public", "submissions"]
_REVEALED = ["rank", "nickname", "private", "low", "high", "moved", "public_rank", "public", "model", "threshold"]


def _best(db: Database, challenge: Challenge) -> pd.DataFrame:
    """Each student's best submission on the public half, or on a tie their first. It is judged on the private half."""
    query = (
        "SELECT submissions.id, person, nickname, model, threshold, public, private, low, high FROM submissions "
        "JOIN people ON person = people.id WHERE challenge = ? AND public IS NOT NULL ORDER BY submissions.id"
    )
    every, lower = pd.read_sql(query, db, params=[challenge.number]), METRICS[challenge.metric].lower_is_better
    every["submissions"] = every.groupby("nickname")["id"].transform("size")
    best = every.sort_values("public", ascending=lower, kind="stable").drop_duplicates("nickname")
    for rank, half in (("public_rank", "public"), ("rank", "private")):
        best[rank] = best[half].astype(float).round(12).rank(method="min", ascending=lower).astype(int)
    best["moved"] = best["public_rank"] - best["rank"]
    return best.sort_values("rank", kind="stable") if challenge.closed else best


def _shown(db: Database, challenge: Challenge) -> pd.DataFrame:
    """The leaderboard. Until the close nobody sees the private half: not even the teacher, whose screen is on show."""
    return _best(db, challenge)[[*_REVEALED, "submissions"] if challenge.closed else _PUBLIC].reset_index(drop=True)


def leaderboard(store: Store, browser: str) -> pd.DataFrame:
    """The standings in the latest challenge. The private half is in them only once it has closed."""
    with store.as_member(browser) as (db, seat):
        return _shown(db, last_of(db, seat.code))


def every_result(store: Store, browser: str) -> pd.DataFrame:
    """The standings of all the class's challenges in one table, for the teacher."""
    with store.as_teacher(browser) as (db, code):
        found = [
            _shown(db, challenge).assign(challenge=place, data=challenge.title, metric=challenge.metric)
            for place, challenge in enumerate(challenges_of(db, code), 1)
        ]
    return pd.concat(found) if found else pd.DataFrame(columns=_PUBLIC)


def in_words(table: pd.DataFrame) -> pd.DataFrame:
    """A leaderboard with the headings and number formats that the screen shows."""
    public = table["public"].map(wording.number)
    if "rank" not in table:
        shown = {"Rank": table["public_rank"], "Who": table["nickname"], "Public half": public}
        return pd.DataFrame(shown | {"Submissions": table["submissions"]})
    return pd.DataFrame(
        {
            "Rank": table["rank"],
            "Who": table["nickname"],
            "Moved": [_moved(places) for places in table["moved"]],
            "Private half": table["private"].map(wording.number),
            "95% interval": [wording.span((row.low, row.high)) for row in table.itertuples()],
            "Public half": public,
            "Model": table["model"],
        }
    )


def _moved(places: int) -> str:
    if not places:
        return "–"
    return f"▲ {places}" if places > 0 else f"▼ {-places}"


def moral(table: pd.DataFrame, metric: str) -> str:
    """What the private half says of the public leaderboard. Empty before the close."""
    if "rank" not in table or len(table) < 2:
        return ""
    winner, leader, lower = table.iloc[0], table.loc[table["public_rank"].idxmin()], METRICS[metric].lower_is_better
    within = int((table["private"] <= winner["high"] if lower else table["private"] >= winner["low"]).sum()) - 1
    held = f"{within} of the {len(table) - 1} other scores"
    if len(table) == 2:
        held = "the other score" if within else "no other score"
    return (
        f"{leader['nickname']} led on the public half with {wording.number(leader['public'])}, and is number "
        f"{leader['rank']} on the private half with {wording.number(leader['private'])}. The winner's interval holds "
        f"{held}. The best of many tries is partly the luckiest."
    )


@dataclass(frozen=True)
class Own:
    """How many submissions a student has used, and what became of the latest."""

    used: int
    account: str  # of the latest


def own(store: Store, browser: str) -> Own:
    """This student's submissions to the latest challenge."""
    with store.as_student(browser) as (db, seat):
        challenge = last_of(db, seat.code)
        query = "SELECT model, threshold, public, error FROM submissions WHERE challenge = ? AND person = ? ORDER BY id"
        rows = db.execute(query, [challenge.number, seat.person]).fetchall()
    if not rows:
        return Own(0, "")
    name, threshold, public, error = rows[-1]
    at = "" if threshold is None else f", at threshold {wording.threshold(threshold)}"
    result = f"{METRICS[challenge.metric].title} {wording.number(public)} on the public half."
    account = error or ("It is handed in, and being scored." if public is None else result)
    return Own(sum(not row["error"] for row in rows), f"{name}{at}: {account}")


@dataclass(frozen=True)
class Tile:
    """One student's best submission, as it appears on the wall of boundaries."""

    number: int
    person: int
    nickname: str
    rank: int  # on the public half until the close, and then on the private half
    score: str  # in words, on the same half
    earlier: str  # after the close, the rank and the score on the public half
    model: str
    threshold: float | None  # None with more than two classes
    picture: str | None  # None until it is drawn, and empty if it cannot be


def _viewable(db: Database, seat: Seat) -> Challenge:
    """The latest challenge, if this member may see everyone's models in it. Otherwise raises InputError."""
    if not ((challenge := last_of(db, seat.code)).closed or seat.teaches):
        raise InputError("Everyone's models are shown once the challenge has closed.")
    return challenge


def wall(store: Store, browser: str) -> list[Tile]:
    """A tile for each student's best submission, in the leaderboard's order."""
    with store.as_member(browser) as (db, seat):
        challenge = _viewable(db, seat)
        pictures = dict(db.execute("SELECT id, picture FROM submissions WHERE challenge = ?", [challenge.number]))
        best, metric = _best(db, challenge), METRICS[challenge.metric].title
    return [
        Tile(
            number=row.id,
            person=row.person,
            nickname=row.nickname,
            rank=row.rank if challenge.closed else row.public_rank,
            score=f"{metric} {wording.number(row.private if challenge.closed else row.public)}",
            earlier=f"Was number {row.public_rank}, with {wording.number(row.public)}" if challenge.closed else "",
            model=row.model,
            threshold=None if pd.isna(row.threshold) else row.threshold,
            picture=pictures[row.id],
        )
        for row in best.itertuples()
    ]


def board_of(store: Store, browser: str, number: int) -> Handout:
    """The experiment of one submission, with the challenge's handed-out rows and no hidden one."""
    with store.as_member(browser) as (db, seat):
        challenge = _viewable(db, seat)
        query = "SELECT link FROM submissions WHERE id = ? AND challenge = ?"
        if (row := db.execute(query, [number, challenge.number]).fetchone()) is None:
            raise InputError("That submission is no longer in the challenge.")
        return Handout(stored.from_link(row["link"]), handout(db, challenge.number).files)


@dataclass(frozen=True, eq=False)
class Drawing:
    """A tile's picture on its way."""

    number: int
    board: Comparison
    surface: Job[Surface] | None

    @classmethod
    def start(cls, store: Store, browser: str, number: int, job_cache: JobCache) -> "Drawing":
        """Starts the fit and the surface of the submission with this number."""
        given = board_of(store, browser, number)
        board = run(given.experiment, given.files, job_cache)
        return cls(number, board, board.pictures.surface(board.models[0]) if board.pictures.layout else None)

    def keep(self, store: Store) -> str:
        """Waits for the picture, stores it if the disk has room, and gives it. It is empty if it cannot be drawn."""
        model, picture = self.board.models[0], ""
        if self.surface and not (self.surface.error or model.error):
            picture = model_thumbnail(self.board, self.surface.result(), self.board.threshold_of(model))
        with suppress(InputError), store.transaction() as db:
            db.execute("UPDATE submissions SET picture = ? WHERE id = ?", [picture, self.number])
        return picture
