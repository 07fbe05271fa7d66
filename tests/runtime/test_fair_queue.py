"""Whose turn it is, with two cores and four slots."""

from boundarylab.core.runtime.fair_queue import FairQueue
from boundarylab.core.runtime.tasks import Priority, Task


def queue_of(*tasks):
    queue = FairQueue(width=2, slots=4)
    for user, cost in tasks:
        put(queue, user, cost)
    return queue


def put(queue, user, cost):
    queue.put(task := Task(print, (), 30, Priority.NOW, user=user, cost=cost))
    return task


def started(queue):
    return [(task.user, task.cost) for task in iter(lambda: queue.take(0), None)]


def test_no_user_holds_every_slot():
    assert len(started(queue_of(*[("a", 0.01)] * 12))) == 3


def test_large_fits_fill_only_the_cores_and_the_quickest_goes_first():
    assert started(queue_of(("a", 5), ("a", 1), ("a", 9), ("a", 2))) == [("a", 1), ("a", 2)]


def test_a_small_fit_never_waits_for_large_ones():
    queue = queue_of(*[(user, 5) for user in "abc" * 4])
    assert started(queue) == [("a", 5), ("b", 5), ("c", 5)]
    put(queue, "d", 0.01)
    assert started(queue) == [("d", 0.01)]


def test_a_free_slot_goes_to_the_user_with_the_fewest_under_way():
    queue = queue_of(*[("a", 1)] * 6, ("b", 9))
    running = list(iter(lambda: queue.take(0), None))
    put(queue, "c", 20)
    queue.finish(running[0])
    assert started(queue) == [("c", 20)]


def test_a_cancelled_task_is_never_started():
    queue = queue_of()
    put(queue, "a", 1).future.cancel()
    assert started(queue) == []
