"""Checks of options that readers, events and writers share."""

from __future__ import annotations

import numpy as np

from arenalos._base.errors import ArenaError


def flag(what: str, value: object) -> bool:
    """True or false, and nothing that merely looks so."""
    if not isinstance(value, bool | np.bool_):
        raise ArenaError(f"{what} must be true or false, not {value!r}")
    return bool(value)
