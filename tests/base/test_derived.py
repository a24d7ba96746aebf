import copy
import gc
import pickle
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from arenalos._base.derived import Basis, derived, hand_on, lazy

SIDE = Basis("side")


class Yard:
    def __init__(self, side=3):
        self.side, self.built = side, []


@derived(most=3)
def volume(yard, height):
    yard.built.append(height)
    return yard.side**2 * height


@derived(SIDE)
def fence(yard):
    return Yard(4 * yard.side)


def test_each_owner_builds_a_value_once_for_each_key():
    small, large = Yard(1), Yard(2)
    assert [volume(yard, n) for yard in (small, large) for n in (1, 0, 1, 0)] == [1, 0] * 2 + [
        4,
        0,
    ] * 2
    assert small.built == large.built == [1, 0]


@pytest.mark.parametrize("use", [volume, volume.peek])
def test_the_value_in_constant_use_is_never_evicted(use):
    yard = Yard()
    volume(yard, 1)
    for height in range(2, 10):
        volume(yard, height)
        assert use(yard, 1) == 9
    assert yard.built == list(range(1, 10))
    assert [height for height in range(1, 10) if volume.peek(yard, height)] == [1, 8, 9]


def test_a_build_that_fails_keeps_nothing():
    yard = Yard(side=None)
    with pytest.raises(TypeError):
        volume(yard, 1)
    yard.side = 2
    assert volume(yard, 1) == 4


def test_only_the_bases_that_are_named_are_handed_on():
    old, same, other = Yard(), Yard(), Yard()
    volume(old, 1)
    hand_on(old, same, [SIDE])
    hand_on(old, other, [])
    assert fence(same) is fence(old) is not fence(other)  # though the heir built it first
    assert volume.peek(same, 1) is None


def test_values_die_with_their_last_owner():
    old, heir = Yard(), Yard()
    hand_on(old, heir, [SIDE])
    value, owner = weakref.ref(fence(old)), weakref.ref(old)
    gc.disable()
    try:
        del old
        assert owner() is None and value() is not None
        del heir
        assert value() is None
    finally:
        gc.enable()


@pytest.mark.parametrize("again", [copy.deepcopy, lambda yard: pickle.loads(pickle.dumps(yard))])
def test_pickles_and_deep_copies_leave_the_values_behind(again):
    yard = Yard()
    volume(yard, 2), fence(yard)
    twin = again(yard)
    assert (volume.peek(twin, 2), fence.peek(twin), volume(twin, 2)) == (None, None, 18)


def test_threads_that_build_one_value_never_wait_for_each_other():
    both_inside, yard = threading.Barrier(2, timeout=10), Yard()

    @derived()
    def slow(yard):
        both_inside.wait()
        return [yard.side]

    with ThreadPoolExecutor(2) as pool:
        values = list(pool.map(slow, [yard, yard]))
    assert values == [[3], [3]] and any(value is slow(yard) for value in values)


def test_threads_that_evict_each_others_values_get_right_answers():
    yard, interval = Yard(), sys.getswitchinterval()

    def ask(step):
        return all(volume(yard, n * step % 7) == n * step % 7 * 9 for n in range(5000))

    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert all(pool.map(ask, range(1, 5)))
    finally:
        sys.setswitchinterval(interval)
    assert sum(volume.peek(yard, height) is not None for height in range(7)) == 3


class Slow:
    """Its value can be finished only while two threads are working one out."""

    def __init__(self, both_inside):
        self.both_inside, self.calls = both_inside, []

    @lazy
    def value(self):
        self.calls.append(self.both_inside.wait())
        return object()


@pytest.mark.parametrize("shared", [False, True])
def test_threads_never_wait_for_a_lazy_property_and_agree_on_its_value(shared):
    both_inside = threading.Barrier(2, timeout=10)
    first = Slow(both_inside)
    second = first if shared else Slow(both_inside)
    with ThreadPoolExecutor(2) as pool:
        values = list(pool.map(lambda slow: slow.value, [first, second]))
    assert values[0] is first.value and values[1] is second.value
    assert (values[0] is values[1]) == shared
    assert len(first.calls) == (2 if shared else 1)  # reading it again worked nothing out
