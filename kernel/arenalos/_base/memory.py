"""Refusing work that would not fit in memory, before it is allocated."""

from __future__ import annotations

import os

from arenalos._base.errors import ArenaError

_ALWAYS_FITS = 64 << 20


def require(size: int, what: str, advice: str) -> None:
    """Raise unless `size` bytes can be had. `what` needs them; `advice` is the way round."""
    if size < _ALWAYS_FITS:
        return
    free = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    if size > free:
        raise ArenaError(
            f"{what} needs {size / 1e9:.1f} GB, but {free / 1e9:.1f} GB is free. {advice}"
        )
