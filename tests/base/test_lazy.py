import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from arenalos._base.derived import lazy


class Slow:
    """Its value can be finished only while two threads are working one out."""

    def __init__(self, both_inside):
        self.both_inside, self.calls = both_inside, []

    @lazy
    def value(self):
        self.calls.append(self.both_inside.wait())
        return object()


@pytest.mark.parametrize("shared", [False, True])
def test_threads_never_wait_for_each_other_and_agree_on_the_value(shared):
    both_inside = threading.Barrier(2, timeout=10)
    first = Slow(both_inside)
    second = first if shared else Slow(both_inside)
    with ThreadPoolExecutor(2) as pool:
        values = list(pool.map(lambda slow: slow.value, [first, second]))
    assert values[0] is first.value and values[1] is second.value
    assert (values[0] is values[1]) == shared
    assert len(first.calls) == (2 if shared else 1)  # reading it again worked nothing out
