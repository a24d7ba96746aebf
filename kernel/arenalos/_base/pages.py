"""Arrays that lie on whole huge pages, where the system has them.

NumPy asks for huge pages too, but gets small ones at an array's unaligned ends and wherever the
heap had them before. First touching those can cost a tenth of a matrix's time.
"""

from __future__ import annotations

import contextlib
import math
import mmap
import sys
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

HUGE_PAGE = 2 << 20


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
            room = mmap.mmap(-1, size + 2 * HUGE_PAGE, mmap.MAP_PRIVATE)
            room.madvise(mmap.MADV_HUGEPAGE)
            start = -np.frombuffer(room, np.uint8).ctypes.data % HUGE_PAGE
            return np.ndarray(shape, dtype, room, start)
    return np.empty(shape, dtype)
