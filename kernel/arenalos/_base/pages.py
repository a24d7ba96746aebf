"""Arrays that lie on whole huge pages, where the system has them.

NumPy asks for huge pages too, but gets small ones at an array's unaligned ends and wherever the
heap had them before. First touching those can cost a tenth of a matrix's time.

The system also zeroes every new page, which costs a fifth. So, as `malloc` does with smaller
blocks, the pages of dropped arrays are kept for the next, up to CACHE_BYTES.
"""

import contextlib
import math
import mmap
import sys
import weakref
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

HUGE_PAGE = 2 << 20
CACHE_BYTES = 64 << 20

# Only single list operations touch this: a lock could be held at a fork, or when a finalizer runs.
_cache: list[mmap.mmap] = []


def empty(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """`np.empty` for a result. A small one is left alone: its last page would be mostly waste."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if sys.platform == "linux" and size >= 2 * HUGE_PAGE and hasattr(mmap, "MADV_HUGEPAGE"):
        with contextlib.suppress(OSError):  # no huge pages, or no memory: NumPy will say which
            buffer = _buffer((size // HUGE_PAGE + 2) * HUGE_PAGE)
            start = -np.frombuffer(buffer, np.uint8).ctypes.data % HUGE_PAGE
            array: NDArray[Any] = np.ndarray(shape, dtype, buffer, start)
            weakref.finalize(array, _recycle, buffer).atexit = False  # every view holds `array`
            return array
    return np.empty(shape, dtype)


def _buffer(size: int) -> mmap.mmap:
    for buffer in _cache[::-1]:
        if len(buffer) == size:
            with contextlib.suppress(ValueError):  # another thread took it
                _cache.remove(buffer)
                return buffer
    release(CACHE_BYTES - size)  # so that cached pages add nothing to the peak of large work
    buffer = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
    buffer.madvise(mmap.MADV_HUGEPAGE)
    return buffer


def _recycle(buffer: mmap.mmap) -> None:
    if len(buffer) <= CACHE_BYTES:
        _cache.append(buffer)
        release(CACHE_BYTES)


def release(most: int = 0) -> None:
    """Give the oldest cached pages back to the system, until at most that many bytes are left."""
    with contextlib.suppress(IndexError):  # none is left
        while sum(map(len, _cache)) > most:
            _cache.pop(0)
