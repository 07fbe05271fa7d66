"""Shows the live board in a notebook's cell. It hosts the same `Workspace` and the same modules as the app."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import anywidget
import orjson
import pandas as pd
import traitlets

from ..analyses.explaining.groups import grouping
from ..board import ASSETS, PLOTLY_JS
from ..board.payload import to_json
from ..comparison.comparison import Comparison
from ..comparison.preface import preface_of
from ..comparison.running import OwnEntry, run
from ..data.original import Original
from ..data.sources import Files
from ..errors import InputError
from ..workspace import focusing, inbox
from ..workspace.workspace import Workspace


class Board(anywidget.AnyWidget):
    """Shows a comparison as the live board in a notebook's cell.

    `threshold`, `cost_fp` and `cost_fn` follow the cell, and can be set and observed.
    """

    _esm = Path(__file__).with_name("widget.js").read_text(encoding="utf-8")
    _state = traitlets.Dict().tag(sync=True)
    threshold = traitlets.Float(None, allow_none=True)  # None with three or more classes
    cost_fp, cost_fn = traitlets.Float(), traitlets.Float()

    def __init__(
        self, comparison: Comparison, files: Files, brought: Sequence[OwnEntry], original: Original, by: Sequence[str]
    ) -> None:
        runner = partial(run, own=brought)
        self._work = Workspace(comparison.experiment, files, comparison.job_cache, runner)
        self._original, self._inbox, self._grouped = original, inbox.Inbox(), bool(by)
        if by:
            grouping(comparison, by)
            focusing.break_down_by(self._work, [original.table.column(name).name for name in by])
        super().__init__()
        self._show()
        self.on_msg(self._received)

    @property
    def selected(self) -> pd.DataFrame:
        """Gives the rows that are selected on the board, from your own frame and with its index."""
        problem, selection = self._work.comparison.problem, self._work.focus.selection
        rows = problem.split.scored[selection.inside] if selection else problem.split.scored[:0]
        return self._original.raw.iloc[problem.dataset.features.index[rows]]

    def _settings(self) -> dict[str, float | None]:
        comparison, decision = self._work.comparison, self._work.experiment.decision
        known = comparison.two_class and comparison.models and not comparison.chosen.error
        threshold = comparison.cut_off_of(comparison.chosen) if known else None
        return {"threshold": threshold, "cost_fp": decision.false_alarm, "cost_fn": decision.miss}

    def _show(self) -> None:
        work = self._work
        said = " ".join([work.refusal, *(notice.text for notice in work.notices)]).strip()
        state = {"manifest": work.board.manifest, "heard": self._inbox.heard, "said": said, "grouped": self._grouped}
        state["preface"] = str(preface_of(work.comparison))
        self._state = orjson.loads(to_json(state))
        for name, value in self._settings().items():
            setattr(self, name, value)

    @traitlets.validate("threshold", "cost_fp", "cost_fn")
    def _set_from_python(self, proposal: dict[str, Any]) -> float | None:
        name, value = proposal["trait"].name, proposal["value"]
        if value == self._settings()[name]:
            return value
        if not self._work.comparison.two_class:
            raise InputError("Three or more classes have no threshold or two costs. Name a `positive` class first.")
        field = {"cost_fp": "false_alarm", "cost_fn": "miss"}.get(name, name)
        if not self._work.apply(lambda experiment: experiment.deciding(**{field: value})):
            raise InputError(self._work.refusal)
        self._show()
        return self._settings()[name]

    def _received(self, _: object, message: dict[str, Any], buffers: object) -> None:
        answer = partial(self.send, {"request": message.get("request")})
        match message:
            case {"edit": dict(edit), "sender": str(sender)}:
                for each in self._inbox.unheard(sender, [edit]):
                    inbox.take(self._work, each)
                self._show()
            case {"keys": list(keys)}:
                parts = {key: part for key in keys if (part := self._work.part(key))}
                answer([b"".join(part.encode(key) for key, part in parts.items())])
            case {"files": "plotly"}:
                answer([PLOTLY_JS.read_bytes()])
            case {"files": "board"}:
                paths = (*ASSETS.glob("*.js"), ASSETS / "board.css")
                answer([to_json({path.name: path.read_text(encoding="utf-8") for path in paths})])
