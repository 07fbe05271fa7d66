"""Join a class, or run one."""

from collections.abc import Callable
from functools import partial

from boundarylab.pages.ui.sections import contest, joining, questions, roster, teaching
from boundarylab.pages.ui.shared import classroom, display, state, wire

seat = classroom.seat()
code = state.own().choices.get("class-code", "") if seat is None else ""
wire.status("Class", code=code)

if seat is None:
    joining.doors(code)
elif seat.teaches:
    parts: dict[str, Callable[[], None]] = {
        "Invite": partial(teaching.invitation, seat.code),
        "Roster": roster.show,
        "Ask": questions.asking,
        "Challenge": teaching.challenge,
        "Wall": contest.wall,
        "Manage": teaching.managing,
    }
    parts[display.tabs("Part", {name: name for name in parts}, "class-tab")]()
else:
    joining.studying()
