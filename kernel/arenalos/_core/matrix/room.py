"""Answers in which "no room to stand" is neither seen nor unseen. This imports `numpy.ma`."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

NO_COUNT = -1
"""What lies under the mask of a count. It is not 0, which would mean "seen by none"."""


class RoomMasked(np.ma.MaskedArray[Any, Any]):
    """A masked array, masked where a model has no room, whose masked flags always read False.

    Indexing, `np.where` and `np.asarray` look under a mask. There a plain masked array would hold
    True for `~visible`, and so offer the inside of a container as a place to hide. This one clears
    the masked flags of every result. After `&` with plain flags that rule out all the masked
    places, as `tabletop.fits` does, nothing is left to mask and the result is a plain array.

    >>> unseen = ~masked(np.array([True, False, False]), np.array([False, False, True]))
    >>> unseen.tolist(), np.arange(3)[unseen].tolist()
    ([False, True, False], [1])
    """

    def __array_wrap__(self, obj: Any, context: Any = None, return_scalar: bool = False) -> Any:
        result = _cleared(super().__array_wrap__(obj, context, return_scalar))
        if context and context[0] in (np.bitwise_and, np.logical_and) and np.ndim(result):
            plain = [flags for flags in context[1][:2] if not np.ma.isMaskedArray(flags)]
            if plain and not np.logical_and(plain[0], np.ma.getmaskarray(result)).any():
                return result.data
        return result

    def __lt__(self, other: Any) -> Any:
        return _cleared(super().__lt__(other))

    def __le__(self, other: Any) -> Any:
        return _cleared(super().__le__(other))

    def all(self, *args: Any, **keywords: Any) -> Any:
        """Whether all the flags that are not masked are set. If all are masked, so is that."""
        return _cleared(super().all(*args, **keywords))

    def tolist(self, fill_value: Any = None) -> Any:
        """The values as lists, with False for a masked flag and None for a masked count."""
        return self.data.tolist() if self.dtype == np.bool_ else super().tolist(fill_value)

    def tofile(self, *args: Any, **keywords: Any) -> None:  # type: ignore[override]
        """Write the values without the mask, so that `np.save` takes the array."""
        self.data.tofile(*args, **keywords)


def _cleared(result: Any) -> Any:
    """A result, with False under its mask if it is an array of flags."""
    if isinstance(result, np.ma.MaskedArray) and result.dtype == np.bool_ and result.ndim:
        np.copyto(result.data, False, where=np.ma.getmaskarray(result))
    return result


def masked(values: NDArray[Any], absent: NDArray[np.bool_]) -> NDArray[Any]:
    """Flags or counts, masked wherever `absent`, which is broadcast to their shape."""
    blank = False if values.dtype == np.bool_ else NO_COUNT
    mask = np.broadcast_to(absent, values.shape).copy()
    found: NDArray[Any] = RoomMasked(np.where(mask, blank, values), mask, fill_value=blank)
    return found
