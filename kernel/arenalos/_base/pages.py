"""Arrays for large results, aligned so that Linux can put all of one on huge pages.

NumPy asks for huge pages under a large array, but gets small ones at its unaligned ends. First
touching those can cost a tenth of a matrix's time.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

HUGE_PAGE = 2 << 20


def empty(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """`np.empty` for a result. A small one is left alone: its last page would be mostly waste."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if size < 2 * HUGE_PAGE:
        return np.empty(shape, dtype)
    block = np.empty(size + 2 * HUGE_PAGE, np.uint8)
    return np.ndarray(shape, dtype, block, -block.ctypes.data % HUGE_PAGE)
