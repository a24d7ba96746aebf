"""Operations on arrays that NumPy lacks."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

_Array = TypeVar("_Array", bound=NDArray[Any])


def read_only(array: _Array) -> _Array:
    """Make an array read-only, and return it."""
    array.setflags(write=False)
    return array


def for_kernel(array: NDArray[Any]) -> NDArray[Any]:
    """An array as a contiguous, read-only one. Numba would compile again for any other kind."""
    return read_only(np.ascontiguousarray(array).view())


def starts_of(counts: NDArray[Any]) -> NDArray[np.int64]:
    """Where each of some runs begins if they lie end to end, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(counts)], dtype=np.int64)


def runs_from(firsts: NDArray[Any], counts: NDArray[Any]) -> NDArray[np.int64]:
    """Runs of consecutive numbers, end to end.

    >>> runs_from(np.array([7, 2, 4]), np.array([3, 0, 2])).tolist()
    [7, 8, 9, 4, 5]
    """
    offsets = np.repeat(firsts + counts - counts.cumsum(), counts)
    return np.arange(len(offsets)) + offsets
