"""The backstop, on a made-up clock. Real processes are stopped in test_workers.py."""

import pytest

from boundarylab.core.runtime.time_limit import Hung, TimeLimit

NO_PROCESS = 0


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def watch(limit, clock, seconds):
    for _ in range(2 * seconds):
        clock.now += 0.5
        limit.check(NO_PROCESS)


@pytest.mark.parametrize(("seconds", "backstop"), [(30, 600), (1, 300)])
def test_a_process_that_does_nothing_is_waited_for_twenty_limits_and_at_least_five_minutes(seconds, backstop):
    limit = TimeLimit(seconds, clock := Clock())
    watch(limit, clock, backstop)
    with pytest.raises(Hung, match=f"after {backstop // 60} minutes"):
        watch(limit, clock, 1)


def test_a_night_with_the_lid_closed_is_not_counted():
    limit = TimeLimit(30, clock := Clock())
    clock.now += 8 * 3600
    watch(limit, clock, 590)
    with pytest.raises(Hung):
        watch(limit, clock, 20)
