"""Turns a project into items and back. An item is named by a digest of its body, which is JSON, an array or a file.

States, runs and the long parts of experiments are items of their own, so that each is written once, however many steps
of the history share it. The keys below are format 1, and experiments carry their own format.
"""

import hashlib
import io
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import numpy as np

from ..comparison.focus import Focus, Selection
from ..data.sources import File, Upload
from ..errors import InputError
from ..experiment import stored
from ..experiment.changes import describe
from ..experiment.runs import Marked, Pin, Run
from ..experiment.settings import Experiment
from ..runs.log import Logged
from ..workspace.drafts import Draft
from ..workspace.history import History, NewRows, State, Step
from .database import damaged
from .folder import Body, Folder, Label, Packed
from .parts import Project, is_on, own_part

T = TypeVar("T")
Items = dict[str, Body]

_SHORT, _PIECE = 200, 2048  # characters; a longer setting is kept in pieces, so that a stroke adds only its points
_FILE_PIECE = 8 * 2**20
_RUN = ("key", "slot", "title", "change", "rows", "scored_on", "figures", "threshold", "thumbnail")


def _name_of(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()[:16]


def _text(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), default=float)


def _put(items: Items, body: bytes) -> str:
    """Adds a body to the items, and gives its name."""
    items[name := _name_of(body)] = body
    return name


@dataclass(frozen=True, eq=False)
class _Made:
    """One object as it was packed: its item's name, with all the items that it needs."""

    of: object  # held, so that no other object takes its id
    name: str
    items: Items


class Packer:
    """Packs one project again and again. It works only on the objects that are new since the last time."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._made: dict[object, _Made] = {}
        self._earlier: dict[object, _Made] = {}
        self._digests: dict[str, set[str]] = {}  # the files that each state needs, by its item's name

    def pack(self, project: Project) -> tuple[Packed, str]:
        """The project as it is written, and a digest that only an edit, an Undo or a Redo changes."""
        self._earlier, self._made, items = self._made, {}, Items()
        state = self._once(project.state, self._state, items)
        past, future = (self._steps(project, steps, items) for steps in (project.history.past, project.history.future))
        runs = [each for each in project.runs if is_on(each.run.experiment, self._source)]
        self._digests = {name: digests for name, digests in self._digests.items() if name in items}
        files = [project.files[d] for d in sorted(set().union(*self._digests.values())) if d in project.files]
        contents = {
            "state": state,
            "past": past,
            "future": future,
            "runs": [self._logged(each, items) for each in runs],
            "files": [[file.digest, file.name, _put_file(items, file)] for file in files],
            "record": _put(items, project.record.encode()),
            "heard": project.heard,
        }
        picture = "" if project.state.draft else _picture(project.state.experiment, runs)
        return Packed(self._source, picture, _text(contents), items), _name_of(_text([state, past, future]).encode())

    def _once(self, value: T, make: Callable[[T, Items], bytes], items: Items, key: object = None) -> str:
        """Adds an object's items and gives its name. The object is packed only if it is new since the last save."""
        key = key or id(value)
        if (made := self._made.get(key) or self._earlier.get(key)) is None:
            needed = Items()
            made = _Made(value, _put(needed, make(value, needed)), needed)
        self._made[key] = made
        items.update(made.items)
        return made.name

    def _steps(self, project: Project, steps: tuple[Step, ...], items: Items) -> list[str]:
        """The steps on this table, with the nearest last. Visits to other tables are passed over."""
        names, nearer, away = [], project.state, False
        for step in reversed(steps):
            if not is_on(step.state.drafted, self._source):
                away = True
                continue
            if name := describe(step.state.drafted, nearer.drafted) if away else step.name:
                body = _text({"name": name, "state": self._once(step.state, self._state, items)})
                names.append(_put(items, body.encode()))
            nearer, away = step.state, False
        return names[::-1]

    def _state(self, whole: State, items: Items) -> bytes:
        state = own_part(whole, self._source)
        draft, focus, chosen = state.draft, state.focus, state.focus.selection

        def named(experiment: Experiment) -> str:
            return self._once(experiment, _experiment, items)

        plain = {
            "experiment": named(state.experiment),
            "draft": draft
            and [named(draft.experiment), draft.fault, draft.missing and draft.missing.digest, draft.likely_targets],
            "shelf": [*map(named, state.shelf)],
            "pins": [[named(pin.experiment), pin.slot, pin.title] for pin in state.pins],
            "marked": [[self._once(each.run, self._run, items), each.name, each.starred] for each in state.marked],
            "focus": [focus.data, focus.by, focus.narrowed, focus.row and int(focus.row), focus.changes],
            "selection": chosen and [chosen.name, chosen.rows_key, chosen.among, _put(items, chosen.bits)],
            "new_rows": [[rows.dataset, rows.upload.title, rows.upload.digest] for rows in state.new_rows],
        }
        self._digests[_name_of(body := _text(plain).encode())] = state.digests
        return body

    def _run(self, run: Run, items: Items) -> bytes:
        experiment = self._once(run.experiment, _experiment, items)
        return _text({name: getattr(run, name) for name in _RUN} | {"experiment": experiment}).encode()

    def _logged(self, each: Logged, items: Items) -> list[object]:
        """Packs a logged run. Its key is a digest of its scores, so those need be packed only once for each key."""
        scores = None if each.scores is None else self._once(each.scores, _array, items, key=each.run.key)
        judged_at = None if each.judged_at is None else self._once(each.judged_at, _array, items)
        return [each.number, self._once(each.run, self._run, items), scores, judged_at]


def _picture(experiment: Experiment, runs: list[Logged]) -> str:
    """The latest picture of one of the board's models, by preference the one that was decided on, or else the first."""
    slots = [experiment.chosen, *(entry.slot for entry in experiment.models)]
    drawn = [each.run for each in runs if each.run.thumbnail][-len(slots) :]
    return next((run.thumbnail for slot in slots for run in reversed(drawn) if run.slot == slot), "")


def _experiment(experiment: Experiment, items: Items) -> bytes:
    """An experiment as JSON, with its long settings put among the items in pieces."""
    short, long = {}, {}
    for name, value in stored.to_plain(experiment).items():
        if len(text := _text(value).encode()) <= _SHORT:
            short[name] = value
        else:
            long[name] = [_put(items, text[at : at + _PIECE]) for at in range(0, len(text), _PIECE)]
    return _text({"version": stored.VERSION, "short": short, "long": long}).encode()


def _array(array: np.ndarray, _: Items) -> bytes:
    np.save(written := io.BytesIO(), array, allow_pickle=False)
    return written.getvalue()


def _put_file(items: Items, file: File) -> int:
    """Adds a file's pieces, which copies none of its bytes, and gives their number."""
    data, starts = memoryview(file.data), range(0, len(file.data), _FILE_PIECE)
    items.update({f"{file.digest}/{number}": data[at : at + _FILE_PIECE] for number, at in enumerate(starts)})
    return len(starts)


def unpack(folder: Folder, project: str) -> tuple[Label, Project]:
    """Reads a whole project, and checks every item against its name. Raises InputError if it cannot be opened."""
    with folder.reading(project) as (label, contents, fetch):
        try:
            return label, _Reader(fetch).project(label.source, json.loads(contents))
        except InputError:
            raise
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
            raise damaged() from None


class _Reader:
    """Makes each object once, so that the steps of a history share them in memory as they do on disk."""

    def __init__(self, fetch: Callable[[str], bytes]) -> None:
        self._fetch = fetch
        self.experiment, self.run, self.state = cache(self._experiment), cache(self._run), cache(self._state)

    def project(self, source: str, contents: dict[str, Any]) -> Project:
        past, future = (
            tuple(Step(step["name"], self.state(step["state"])) for step in map(self._json, contents[way]))
            for way in ("past", "future")
        )
        runs = [Logged(int(n), self.run(run), *map(self._array, arrays)) for n, run, *arrays in contents["runs"]]
        return Project(
            source,
            self.state(contents["state"]),
            History(past, future),
            runs=runs,
            files={each[0]: self._file(*each) for each in contents["files"]},
            record=self._body(contents["record"]).decode(),
            heard={sender: int(number) for sender, number in contents["heard"].items()},
        )

    def _body(self, name: str) -> bytes:
        if _name_of(body := self._fetch(name)) != name:
            raise damaged()
        return body

    def _json(self, name: str) -> Any:
        return json.loads(self._body(name))

    def _array(self, name: str | None) -> np.ndarray | None:
        return None if name is None else np.load(io.BytesIO(self._body(name)), allow_pickle=False)

    def _file(self, digest: str, name: str, pieces: int) -> File:
        file = File(str(name), b"".join(self._fetch(f"{digest}/{number}") for number in range(pieces)))
        if file.digest != digest:
            raise damaged()
        return file

    def _experiment(self, name: str) -> Experiment:
        plain = self._json(name)
        long = {key: json.loads(b"".join(map(self._body, pieces))) for key, pieces in plain["long"].items()}
        return stored.from_plain(plain["short"] | long, plain["version"], "project")

    def _run(self, name: str) -> Run:
        plain = self._json(name)
        return Run(**plain | {"experiment": self.experiment(plain["experiment"])})

    def _draft(self, name: str, fault: str, missing: str | None, likely_targets: list[str]) -> Draft:
        experiment = self.experiment(name)
        wanted = next((upload for upload in experiment.uploads if upload.digest == missing), None)
        return Draft(experiment, fault, wanted, tuple(likely_targets))

    def _state(self, name: str) -> State:
        plain, selection = self._json(name), None
        if plain["selection"]:
            title, rows_key, among, bits = plain["selection"]
            selection = Selection(title, rows_key, among, self._body(bits))
        data, by, narrowed, row, changes = plain["focus"]
        return State(
            self.experiment(plain["experiment"]),
            plain["draft"] and self._draft(*plain["draft"]),
            shelf=tuple(map(self.experiment, plain["shelf"])),
            pins=tuple(Pin(self.experiment(each), slot, title) for each, slot, title in plain["pins"]),
            marked=tuple(Marked(self.run(run), given, starred) for run, given, starred in plain["marked"]),
            focus=Focus(data, tuple(by), selection, narrowed=narrowed, row=row, changes=tuple(map(tuple, changes))),
            new_rows=tuple(NewRows(dataset, Upload(title, digest)) for dataset, title, digest in plain["new_rows"]),
        )
