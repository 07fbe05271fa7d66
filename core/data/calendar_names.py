"""The names of the weekdays and the months, which a date's parts and the formulas share."""

from typing import Literal

Unit = Literal["hour", "weekday", "month"]
NAMES: dict[Unit, tuple[str, ...]] = {
    "hour": (),
    "weekday": ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"),
    "month": (
        *("January", "February", "March", "April", "May", "June"),
        *("July", "August", "September", "October", "November", "December"),
    ),
}


def numbering(unit: Unit) -> dict[int, str]:
    """The name of each weekday or month, by the number that pandas gives it. Hours have no names."""
    return dict(enumerate(NAMES[unit], start=1 if unit == "month" else 0))
