"""Sparing large work the cost of first touching its memory, a page at a time."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

HUGE_PAGE = 2 << 20
_ROUND = 12 << 20  # bytes


def empty(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """`np.empty` for a result, aligned so that Linux can put all of a large one on huge pages.

    NumPy asks for huge pages under a large array, but gets small ones at its unaligned ends, which
    can cost a tenth of a matrix's time. A small one is left alone: its last page would be waste.
    """
    result = np.empty(shape, dtype)
    if (size := result.nbytes) < 2 * HUGE_PAGE:
        return result
    del result  # it was never touched
    block = np.empty(size + 2 * HUGE_PAGE, np.uint8)
    return np.ndarray(shape, dtype, block, -block.ctypes.data % HUGE_PAGE)


def reuse() -> None:
    """Before work that is done in rounds of some megabytes, let each reuse the last one's memory.

    Linux's allocator gives freed memory back to the system once it comes to twice the largest block
    yet freed. A round of many small arrays would then touch new pages every time, which can double
    its cost. Freeing one larger block, which is never touched, raises that limit.
    """
    np.empty(_ROUND, np.uint8)
