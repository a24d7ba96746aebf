"""Where the units of `sight_among` stand, on hexes."""

from __future__ import annotations

import reprlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arenalos._base.checks import checked_index
from arenalos._base.errors import ArenaError
from arenalos._core.lineup import LISTS, Lineup, plain_array, unmasked
from arenalos._core.rules.hexes import Rules, Unit
from arenalos._hex.model.arena import HexArena, layout_of, positions_of
from arenalos._hex.model.grid import MAX_LEVEL


def read_units(at: Any) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """The `at` of `sight_among` as an array, and a mask of the slots that hold a unit.

    The array has integers if only indices were given, and objects if there may be labels.
    """
    slots = plain_array(at, -1)
    if slots.ndim not in (1, 2):
        raise ArenaError(
            f"at must have a position for each unit, as [unit] or [game, unit], "
            f"but {reprlib.repr(at)} has the shape {slots.shape}"
        )
    if slots.dtype.kind == "b":
        raise ArenaError("at must hold indices or labels, not flags")
    if slots.dtype.kind not in "iu":
        # NumPy turns a number beside a label into text, so a list is read again.
        is_list = isinstance(at, LISTS)
        slots = np.array(unmasked(at, -1), object) if is_list else slots.astype(object)
    return slots, np.ascontiguousarray(slots != -1)


def checked_places(lineup: Lineup[HexArena, Rules, Unit]) -> NDArray[np.int32]:
    """The column, row, half and level of each unit, indexed [game, unit].

    An empty slot gets the place of a unit that is present, if there is one.
    """
    at, present = lineup.at, lineup.present
    parts, lowest = [], -1
    if at.dtype == object or not at.size:
        places = _located(lineup)
    else:
        lowest, highest = _extremes(at)
        for arena, _, start, stop in lineup.by_arena():
            positions = layout_of(arena).positions
            if lowest < -1 or highest >= len(positions):
                for index in set(_extremes(at[start:stop])) - {-1}:
                    checked_index("at", index, len(positions))
            parts.append(positions.take(at[start:stop].astype(np.intp, copy=False), axis=0))
        places = parts[0] if len(parts) == 1 else np.concatenate(parts)
    if not at.size:
        return places
    if lineup.elevation is not None:
        _lift(lineup, lineup.elevation * present, places)
    if lowest < 0:
        # So that the part of the map to be compiled is no larger than the units need.
        if len(lineup.arenas) == 1:
            places[~present] = places.reshape(-1, 4)[present.argmax()]
        else:
            first_of_game = places[np.arange(len(at)), present.argmax(axis=1)]
            np.copyto(places, first_of_game[:, None], where=~present[..., None])
    return places


def _extremes(at: NDArray[np.integer[Any]]) -> tuple[int, int]:
    """The least and the greatest index. For a few, NumPy would take a tenth of a `sight_among`."""
    if at.size > 48:
        return int(at.min()), int(at.max())
    listed = at.ravel().tolist()
    return min(listed), max(listed)


def _located(lineup: Lineup[HexArena, Rules, Unit]) -> NDArray[np.int32]:
    """The places of a lineup in which some positions may be labels."""
    places = np.zeros((*lineup.at.shape, 4), np.int32)
    for arena, _, start, stop in lineup.by_arena():
        present = lineup.present[start:stop]
        found = positions_of(arena, "at", lineup.at[start:stop][present].tolist()).places
        if len(found) != present.sum():
            raise ArenaError("at must hold indices or labels, not flags")
        places[start:stop][present] = found
    return places


def _lift(
    lineup: Lineup[HexArena, Rules, Unit], elevation: NDArray[Any], places: NDArray[np.int32]
) -> None:
    """Add `elevation` to `places`, in place. Hovercraft and VTOLs count it from water's surface."""
    if (elevation % 1).any():
        raise ArenaError("on hexes, elevation must be in whole levels")
    floats = np.array([unit.kind in ("hover", "vtol") for unit in lineup.units])[lineup.unit_of]
    surfaces = np.empty(elevation.shape, np.int32)
    for arena, _, start, stop in lineup.by_arena():
        here = places[start:stop]
        surfaces[start:stop] = layout_of(arena).terrain.level[here[..., 0], here[..., 1]]
    feet = np.where(floats, np.maximum(places[..., 3], surfaces), places[..., 3])
    levels = feet + elevation.astype(np.float64)
    if levels.max() > MAX_LEVEL:
        raise ArenaError(f"elevation puts a unit at level {levels.max():g}, over {MAX_LEVEL}")
    places[..., 3] = levels
