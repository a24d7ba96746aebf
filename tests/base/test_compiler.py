"""The adjusted compiler, against the same functions run as plain Python."""

import copy
import gc
import sys
import tracemalloc
from typing import NamedTuple

import numpy as np
import pytest

from arenalos._jit.decorators import helper, inline, kernel
from arenalos._jit.forward import noinline


class Inner(NamedTuple):
    weights: np.ndarray
    scale: float
    flipped: bool


class Outer(NamedTuple):
    count: int
    grid: np.ndarray
    inner: Inner
    pair: tuple


@inline
def weight(inner, n, extra=3):
    return inner.weights[n] * inner.scale * (-1 if inner.flipped else 1) + extra


@noinline
def add_row(outer, row, out):
    for n in range(len(row)):
        out[n] += row[n] * weight(outer.inner, n, extra=outer.count)


@helper
def swap_ends(first, second):
    first[0], second[-1] = second[-1], first[0]


@helper
def row_of(outer, n):
    return n, outer.grid[n]


@kernel
def nested(outer, out):
    """Tuples within tuples, views, keywords, and a tuple indexed by a variable."""
    for n in range(outer.count):
        add_row(outer, row_of(outer, n)[1], outer.pair[n % 2])
        add_row(outer, outer.pair[n % 2], out)
        swap_ends(out, out)
    return weight(outer.inner, 0), outer.grid


@kernel
def fresh_copy(row):
    return row.copy()


@kernel
def juggling(outer, out):
    """Arrays that are made in a loop, swapped, and bound on some paths only."""
    old, new = outer.pair
    kept = out
    for n in range(outer.count):
        made = fresh_copy(old)
        add_row(Outer(n, outer.grid, Inner(made, 0.5, n % 2 == 0), (old, new)), made, new)
        if made[0] > new[0]:
            kept = made
        old, new = new, made
    add_row(outer, kept, out)
    return kept, old


@helper
def checked(row, n):
    if n >= len(row):
        raise IndexError("past the end")
    return row[n]


@kernel
def item(row, n):
    return checked(row, n) + 1


def arguments(seed):
    rng = np.random.default_rng(seed)
    count, rows = int(rng.integers(5)), rng.integers(-3, 4, (8, 6)).astype(float)
    inner = Inner(rows[0].copy(), 2.0, bool(rng.integers(2)))
    return Outer(count, rows[3:].copy(), inner, (rows[1].copy(), rows[2].copy())), np.zeros(6)


@pytest.mark.parametrize("function", [nested, juggling])
def test_compiled_code_does_what_plain_python_does(function):
    for seed in range(40):
        given = arguments(seed)
        twin = copy.deepcopy(given)
        np.testing.assert_equal((function(*given), given), (function.py_func(*twin), twin))


@pytest.mark.parametrize("function", [nested, juggling])
def test_no_array_is_leaked_or_let_go_twice(function):
    given = [arguments(seed) for seed in range(8)]

    def counts():
        return [sys.getrefcount(x) for o, out in given for x in (o.grid, *o.pair, out)]

    def held_after_many_calls():
        for each in given * 200:
            function(*each)
        sys._clear_type_cache()  # it keeps the names of the attributes that Numba looks up
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    function(*given[0])
    before = counts()
    tracemalloc.start()
    first, second = held_after_many_calls(), held_after_many_calls()
    tracemalloc.stop()
    assert counts() == before
    assert second - first < 1600  # less than a byte a call


def test_an_error_in_a_helper_reaches_python():
    assert item(np.arange(3), -1) == 3
    with pytest.raises(IndexError, match="past the end"):
        item(np.arange(3), 3)


@kernel
def builtins(rows, columns, x, n):
    """What is emitted in place: new arrays, `min` and `max`, squares, and items of arrays."""
    table, flags = np.zeros((rows, columns), np.int16), np.empty(rows, np.bool_)
    for row in range(rows):
        table[row, -1], flags[-1 - row] = min(n, row, 2), row > x
    return table, flags, np.zeros(3), table[-1, columns - 1], max(x, n), x**2, n**2, n**3


def test_built_in_functions_do_what_pythons_do():
    for given in (1, 1, 0.5, -3), (4, 3, -1.25, 7), (2, 5, 9.0, 1):
        np.testing.assert_equal(builtins(*given), builtins.py_func(*given))


@pytest.mark.parametrize("shape", [(-1, 2), (1 << 40, 1 << 40)])
def test_an_impossible_array_is_refused(shape):
    with pytest.raises(ValueError, match="shape"):
        builtins(*shape, 0.0, 0)
