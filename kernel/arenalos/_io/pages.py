"""Arrays that lie on whole huge pages, where the system has them.

NumPy asks for huge pages too, but gets small ones at an array's unaligned ends and wherever the
heap had them before. First touching those can cost a tenth of a matrix's time.

The system also zeroes every new page, which costs a fifth. So, as `malloc` does with smaller
blocks, the pages of dropped arrays are kept for the next, up to MOST_KEPT.
"""

from __future__ import annotations

import contextlib
import math
import mmap
import sys
import weakref
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

HUGE_PAGE = 2 << 20
MOST_KEPT = 64 << 20

# Only single list operations touch this: a lock could be held at a fork, or when a finalizer runs.
_kept: list[mmap.mmap] = []


def empty(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """`np.empty` for a result. A small one is left alone: its last page would be mostly waste."""
    return _aligned(shape, dtype, least=2 * HUGE_PAGE)


def scratch(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """`np.empty` for what lives as long as one call."""
    return _aligned(shape, dtype, least=HUGE_PAGE // 4)


def _aligned(shape: tuple[int, ...], dtype: DTypeLike, least: int) -> NDArray[Any]:
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if sys.platform == "linux" and size >= least and hasattr(mmap, "MADV_HUGEPAGE"):
        with contextlib.suppress(OSError):  # no huge pages, or no room: NumPy will say which
            room = _room((size // HUGE_PAGE + 2) * HUGE_PAGE)
            start = -np.frombuffer(room, np.uint8).ctypes.data % HUGE_PAGE
            array: NDArray[Any] = np.ndarray(shape, dtype, room, start)
            weakref.finalize(array, _keep, room).atexit = False  # every view holds `array`
            return array
    return np.empty(shape, dtype)


def _room(size: int) -> mmap.mmap:
    for room in _kept[::-1]:
        if len(room) == size:
            with contextlib.suppress(ValueError):  # another thread took it
                _kept.remove(room)
                return room
    release(MOST_KEPT - size)  # so that kept pages add nothing to the peak of large work
    room = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
    room.madvise(mmap.MADV_HUGEPAGE)
    return room


def _keep(room: mmap.mmap) -> None:
    if len(room) <= MOST_KEPT:
        _kept.append(room)
        release(MOST_KEPT)


def release(most: int = 0) -> None:
    """Give the oldest kept pages back to the system, until at most that many bytes are left."""
    with contextlib.suppress(IndexError):  # none is left
        while sum(map(len, _kept)) > most:
            _kept.pop(0)
