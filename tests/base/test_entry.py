"""Whatever Python hands a kernel arrives whole, and is held for as long as it is needed."""

import sys
import weakref
from typing import NamedTuple

import numpy as np
import pytest

from arenalos._jit.decorators import kernel


class Parcel(NamedTuple):
    grid: np.ndarray
    rest: tuple


@kernel
def same(value):
    return value


@kernel
def read_out(array, out):
    """It returns no array, so its arguments are only borrowed."""
    for n, item in enumerate(array.flat):
        out[n] = item
    return array.shape, array.strides, array.size, array.itemsize


@kernel
def put(out, number):
    out[0] = number


@kernel
def last_row(parcel):
    return parcel.grid[-1]


@kernel
def corner(parcel):
    return parcel.grid[0, 0]


@kernel
def refusing_a_row(parcel):
    if len(parcel.grid):
        raise ValueError("refused")
    return parcel.grid[0]


BLOCK = np.arange(60, dtype=np.int16).reshape(3, 4, 5)
ARRAYS = {
    "by rows": BLOCK,
    "by columns": np.asfortranarray(BLOCK),
    "strided and reversed": BLOCK[::-1, 1::2, 1:],
    "read-only and repeated": np.broadcast_to(np.float32([1, 2]), (3, 2)),
    "no axes": np.array(7.5),
    "empty": BLOCK[:0],
    "booleans": BLOCK[0, 0] > 2,
}


@pytest.mark.parametrize("name", ARRAYS)
def test_an_array_arrives_as_it_is(name):
    array = ARRAYS[name]
    out = np.full(array.size, -1.0)
    assert read_out(array, out) == (array.shape, array.strides, array.size, array.itemsize)
    assert out.tolist() == array.ravel().tolist()


def test_numbers_arrive_in_tuples_of_any_depth():
    numbers = -(2**63), 2**63 - 1, 0.1, True, False, None, 2j, ()
    of_numpy = np.int64(-5), np.uint64(2**64 - 1), np.int8(-3), np.float32(0.5), np.True_
    given = numbers, (of_numpy, (1, 2, 3))
    assert same(given) == given


def test_a_value_of_another_kind_takes_numbas_own_entry():
    given = 3, np.datetime64("3025-01-01")
    assert same(given) == given


def test_a_number_that_is_too_large_never_reaches_the_kernel():
    out = np.zeros(1, np.int64)
    put(out, 5)
    with pytest.raises(OverflowError):
        put(out, 10**30)
    assert out[0] == 5


def test_a_view_that_is_returned_keeps_its_array_alive():
    grid = np.arange(12.0).reshape(3, 4).copy()
    watched, row = weakref.ref(grid), last_row(Parcel(grid, (1, 2.0)))
    del grid
    assert watched() is not None
    assert row.tolist() == [8, 9, 10, 11]
    del row
    assert watched() is None


def test_no_reference_is_left_or_taken():
    grid = np.zeros((3, 4))
    parcel = Parcel(grid, (grid, 10**12))

    def counts_after_calls():
        for _ in range(20):
            corner(parcel), last_row(parcel)
            with pytest.raises(ValueError, match="refused"):
                refusing_a_row(parcel)
        return [sys.getrefcount(each) for each in (grid, parcel, parcel.rest, parcel.rest[1])]

    assert counts_after_calls() == counts_after_calls()
