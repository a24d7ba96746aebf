"""Checks of single arguments. Each returns a plain value, or raises an error that names `what`."""

import numbers
import operator
import re
import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arenalos._base.errors import ArenaError, unknown

NOT_TEXT = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")  # controls and lone surrogates


def flag(what: str, value: object) -> bool:
    """`value` as a bool. Numbers and text are refused."""
    if not isinstance(value, bool | np.bool_):
        raise ArenaError(f"{what} must be true or false, not {value!r}")
    return bool(value)


def choice(what: str, value: object, known: Mapping[str, int]) -> int:
    """The number that `known` gives to a word, which may be in any letter case."""
    if not isinstance(value, str) or value.strip().lower() not in known:
        raise unknown(what, value, known)
    return known[value.strip().lower()]


def checked_range(limit: Any) -> float:
    """A `max_range` argument, as a float."""
    is_number = isinstance(limit, int | float | numbers.Real) and not isinstance(limit, bool)
    if not is_number or not 0 <= limit <= 1e6:
        raise ArenaError(f"the range limit must be a number from 0 to 1,000,000, not {limit!r}")
    return float(limit)


def plain(given: Any, fill: object) -> NDArray[Any]:
    """`given` as an array of NumPy's own class, with `fill` for each masked entry.

    A subclass can hide values from `min` and `max`, so check only what this returns.

    >>> plain(np.ma.masked_equal(np.uint8([4, 99]), 99), -1).tolist()
    [4, -1]
    """
    try:
        array = np.asarray(given)
    except (ValueError, TypeError, OverflowError):
        raise ArenaError(
            f"expected an array, with rows of one length, not {reprlib.repr(given)}"
        ) from None
    if array is not given and type(given) is not list and np.ma.is_masked(given):
        if array.dtype.kind == "u":  # which could not hold a negative fill
            array = np.minimum(array, np.iinfo(np.int64).max, dtype=np.uint64).astype(np.int64)
        elif array.dtype.kind not in "bif":
            array = array.astype(object)
        return np.where(np.ma.getmaskarray(given), np.asarray(fill), array)
    return array


def checked_index(what: str, given: Any, count: int) -> int:
    """`given` as a plain int from 0 to `count` - 1."""
    if isinstance(given, np.ndarray) and given.ndim == 0:
        given = given.tolist()  # None if it is masked
    if isinstance(given, bool | np.bool_ | np.ndarray) or not hasattr(given, "__index__"):
        raise ArenaError(
            f"{what}: {reprlib.repr(given)} is neither a label nor an index from 0 to {count - 1}"
        )
    index = operator.index(given)
    check_indices(what, index, index, count)
    return index


def check_indices(what: str, first: int, last: int, count: int) -> None:
    """Raise unless the two ends of a span of indices are both from 0 to `count` - 1."""
    for index in first, last:
        if not 0 <= index < count:
            raise ArenaError(
                f"{what}: index {index} is out of range: give one from 0 to {count - 1}"
            )
