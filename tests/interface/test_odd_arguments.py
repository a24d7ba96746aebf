"""Whatever a public function is given, it answers or raises ArenaError, and the form that an
argument takes never changes the answer.

The slow functions get a seeded sample of the values. Set ODD_ARGUMENTS=all to try them all.
"""

import os
import random
import traceback
import warnings
from fractions import Fraction

import numpy as np
import pytest

import arenalos
from arenalos import ArenaError, ArenaWarning, moves
from tests.interface.calls import GROUPS, HEXES, TABLE, content, jitted, public_functions

EVERYTHING = os.environ.get("ODD_ARGUMENTS") == "all"


class Subclass(np.ndarray):
    pass


def odd_values():
    """Fresh ones each time, since a generator is used up."""
    numbers = [0, -1, -7, 999_999, 2**31, 2**63, -(2**63) - 1, 10**400, 1.5, -0.0, 1e300, 1j]
    numbers += [float("nan"), float("inf"), True, np.True_, np.uint64(2**64 - 1), Fraction(1, 2)]
    arrays = [np.array(3), np.array(1.5), np.array("0101"), np.array(None), np.ma.masked]
    arrays += [np.empty(0), np.empty((0, 2), int), np.empty((2, 0), int), np.ones((2, 2, 2), int)]
    arrays += [np.ones(3, bool), np.array([1, None]), np.array(["a", "b"]), np.array([1j, 2])]
    arrays += [np.array([1, 2**63], np.uint64), np.array([1, 2], "m8[s]"), np.zeros(2, "i4,i4")]
    arrays += [np.ma.masked_equal(v, 999_999) for v in ([1, 999_999], [[9, 8], [9, 999_999]])]
    arrays += [np.ma.masked_all(2), np.ma.masked_array(3, True), np.full((2, 2), np.nan)]
    lists = [[], [[]], [None], [[1], [2, 3]], [1, "a"], [True, False], [np.ma.masked, 1]]
    lists += [[n, n] for n in numbers] + [[[n], [n]] for n in (-2, 999_999, 2**63, 1.5)]
    lists += [[np.array(1), np.array([1, 2])], [{}], [HEXES, TABLE], ("0101", "1,1")]
    others = [None, "", " ", "x", "0101", "1,1", "nan,nan", "\u00b2", "a\0b", "\ud800", b"0101"]
    others += [{}, {1: 2}, {"x": None}, {1, 2}, range(0), range(-2, 2), range(10**30), object()]
    others += [slice(None), slice(0, 5, 0), slice("a"), slice(1.5), (n for n in (1, 2)), ...]
    others += [HEXES, TABLE, arenalos.Unit(), arenalos.Model(), arenalos.Rules()]
    return numbers + arrays + lists + others


def equal_forms(value):
    """(another form of a whole number or a list of them, whether it has to be accepted)."""
    if type(value) is int:
        yield from ((kind(value), True) for kind in (np.int16, np.int64, np.uint64))
        yield from ((form, False) for form in (np.array(value), np.ma.array(value), float(value)))
    elif isinstance(value, list) and np.array(value).dtype.kind == "i":
        array = np.array(value)
        read_only = array.copy()
        read_only.flags.writeable = False
        strided = np.repeat(array, 2, axis=-1)[..., ::2]
        backwards = array[::-1].copy()[::-1]
        forms = [tuple(value), array, read_only, strided, backwards, np.asfortranarray(array)]
        forms += [array.astype(">i4"), array.astype(np.int8), array.view(Subclass)]
        forms += [np.ma.array(array), np.ma.array(array, mask=False)]
        forms += [array.view(np.matrix)] if array.ndim == 2 else []
        yield from ((form, True) for form in forms)
        yield from ((form, False) for form in (array.astype(object), list(array), iter(value)))


def call(function, arguments):
    """The content of the answer, or the exception."""
    if isinstance(arguments.get("rng"), random.Random):
        arguments["rng"].seed(1)
    try:
        return content(function(**arguments))
    except Exception as error:
        return error


def fault(function, name, value, result):
    where = ""
    if isinstance(result, Exception):
        frames = traceback.extract_tb(result.__traceback__)
        ours = [frame for frame in frames if "arenalos" in frame.filename] or frames
        where = f" at {ours[-1].filename.rpartition('arenalos')[2]}:{ours[-1].lineno}"
    return f"{function.__qualname__}({name}={value!r:.50}): {result!r:.120}{where}".replace(
        "\n", ""
    )


@pytest.fixture(params=GROUPS)
def calls(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ArenaWarning)
        warnings.filterwarnings("ignore", ".*converting a masked element")
        warnings.simplefilter("error", RuntimeWarning)  # NumPy's sign of a number gone wrong
        yield list(GROUPS[request.param]())


def sample(rng, function, values):
    slow = function.__module__.endswith(("plot", "layouts")) or function is moves.picture
    return rng.sample(values, min(len(values), 2)) if slow and not EVERYTHING else values


def test_odd_values_are_answered_or_refused(calls):
    rng, faults = random.Random(10), []
    for function, good in calls:
        for name in good:
            for value in sample(rng, function, odd_values()):
                result = call(function, good | {name: value})
                if isinstance(result, Exception) and not isinstance(result, ArenaError):
                    faults.append(fault(function, name, value, result))
                    break
    assert not faults, "\n".join(faults)


def test_two_odd_values_at_once(calls):
    rng, faults = random.Random(10), []
    for function, good in calls:
        for _ in sample(rng, function, range(40 if len(good) > 1 else 0)):
            odd = dict(zip(rng.sample(list(good), 2), rng.sample(odd_values(), 2), strict=True))
            result = call(function, good | odd)
            if isinstance(result, Exception) and not isinstance(result, ArenaError):
                faults.append(fault(function, "**", odd, result))
    assert not faults, "\n".join(faults)


def test_equal_forms_give_equal_answers(calls):
    rng, faults = random.Random(10), []
    for function, good in calls:
        function(**good)  # The second answer is the one that repeats: a library is then up to date.
        expected = call(function, good)
        assert not isinstance(expected, Exception), fault(function, "", "", expected)
        for name in good:
            for value, required in sample(rng, function, list(equal_forms(good[name]))):
                result = call(function, good | {name: value})
                if result != expected and (required or not isinstance(result, ArenaError)):
                    faults.append(fault(function, name, value, result))
                    break
    assert not faults, "\n".join(faults)


def test_every_public_function_is_tried(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tried = {function.__name__ for group in GROUPS.values() for function, _ in group()}
    # Numba refuses the wrong types for a jitted function, and tests/moves tries their ranges.
    untried = {function.__name__ for function, _ in jitted()} | {"compile_kernels"}
    assert public_functions() - tried == untried


@pytest.mark.parametrize("arena", [HEXES, TABLE], ids=["hexes", "table"])
def test_a_masked_enemy_is_no_enemy(arena):
    masked = np.ma.masked_equal([[14, 15], [13, 999_999]], 999_999)
    found, expected, crowded = (
        content(moves.rank_batch(arena, [0, 1], enemies=enemies))
        for enemies in (masked, [[14, 15], [13, -1]], [[14, 15], [13, 3]])
    )
    assert found == expected != crowded
