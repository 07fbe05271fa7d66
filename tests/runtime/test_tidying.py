"""When a server collects garbage, on clocks that the tests move."""

import itertools

from boundarylab.core.runtime.tidying import Tidying


def collections(leavings, seconds, cost, urgent=()):
    """The seconds at which a server collects, if it looks once a second and each collection takes `cost` seconds."""
    now, made, work = 0, [], itertools.count(step=cost)
    tidying = Tidying(lambda: made.append(now), clock=lambda: now, work_clock=work.__next__)
    for now in range(seconds):
        if now in leavings:
            tidying.note_leaving(urgent=now in urgent)
        tidying.collect_if_due()
    return made


def test_a_quiet_server_collects_five_times_after_a_leaving_and_then_no_more():
    assert collections([5], seconds=200, cost=0.005) == [5, 6, 8, 15, 35]


def test_a_full_server_spends_a_hundredth_of_its_time_collecting():
    assert collections(range(0, 100, 4), seconds=100, cost=0.25) == [0, 25, 50, 75]


def test_a_leaving_during_a_rest_is_collected_after_it_and_never_later_than_half_a_minute():
    assert collections([0, 2], seconds=200, cost=5) == [0, 30, 60]


def test_a_file_that_is_let_go_is_collected_without_waiting_for_the_rest():
    assert collections([0, 2], seconds=10, cost=0.25, urgent=[2]) == [0, 2]
