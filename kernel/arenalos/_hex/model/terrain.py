"""Terrain while it is being put together, and the checks that make it a `Terrain`."""

import numbers
from collections.abc import Iterable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from arenalos._base.errors import ArenaError
from arenalos._hex.model import grid
from arenalos._hex.model.layout import Plane, Terrain
from arenalos._hex.model.plan import Size
from arenalos._io.memory import spell_bytes

RawTerrain = NDArray[np.int16]
"""Terrain as read, not yet checked, as [field, column, row]: the planes of `Terrain`, then each
building's type."""

FIELDS = (*Terrain._fields, "type")
INDEX = {name: index for index, name in enumerate(FIELDS)}
UNSTATED = -1  # in the foliage and exits of raw terrain
CLEAR = tuple(UNSTATED if name in ("foliage", "exits") else 0 for name in FIELDS)
WOODS = {"none": 0, "light": 1, "heavy": 2, "ultra": 3}
FOLIAGE = np.array([0, 2, 2, 3], np.int16)  # the usual height of each kind of woods
FLAGS = ("fields", "geyser", "screen", "rough", "rubble", "impassable")

_Array = TypeVar("_Array", bound=NDArray[Any])


def read_only(array: _Array) -> _Array:
    """The same array, locked."""
    array.flags.writeable = False
    return array


def checked_size(size: object) -> Size:
    """`size` as columns and rows, refused before anything is allocated for it."""
    if not (
        isinstance(size, list | tuple)
        and len(size) == 2
        and all(isinstance(n, numbers.Integral) and not isinstance(n, bool) for n in size)
    ):
        raise ArenaError(f"size must be two whole numbers, columns and rows, not {size!r}")
    columns, rows = int(size[0]), int(size[1])
    if min(columns, rows) < 1:
        raise ArenaError(f"size {columns} x {rows} has no hexes: each side must be at least 1")
    if max(columns, rows) > grid.MAX_SIDE:
        hexes = columns * rows
        raise ArenaError(
            f"size {columns} x {rows} is over the limit of {grid.MAX_SIDE} hexes a side. It needs "
            f"{spell_bytes(hexes * 2 * len(FIELDS))} of memory for its terrain and "
            f"{spell_bytes(hexes**2)} for its matrix"
        )
    return columns, rows


def clear(size: Size) -> RawTerrain:
    """Clear ground at level 0."""
    raw = np.empty((len(FIELDS), *size), np.int16)
    raw[:] = np.reshape(CLEAR, (-1, 1, 1))
    return raw


def finish(raw: RawTerrain) -> Terrain:
    """Fill in what is unstated and check the tops. Each value is already within MAX_LEVEL."""
    land = Terrain(*raw[:-1])
    unstated = (land.foliage == UNSTATED) | (land.woods == 0)
    np.copyto(land.foliage, FOLIAGE[land.woods], where=unstated)
    land.exits[:] = _exits(land, raw[-1]) if land.building.any() else 0
    # A top is at most a level plus a height, so most maps need no closer look.
    if 2 * int(np.abs(raw).max()) + 3 > grid.MAX_LEVEL:
        _check_tops(land)
    return Terrain(*read_only(raw)[:-1])


def frozen(planes: Iterable[NDArray[Any]]) -> Terrain:
    """Finished planes, copied and locked."""
    return Terrain(*read_only(np.array(list(planes), np.int16, order="C")))


def _check_tops(land: Terrain) -> None:
    heights = [land.foliage, land.building, land.tank, land.industry, land.fields, 3 * land.geyser]
    for levels in (land.level + np.max(heights, axis=0), land.level - land.depth):
        for column, row in np.argwhere(np.abs(levels) > grid.MAX_LEVEL)[:1].tolist():
            label = grid.hex_label((levels.shape[0], levels.shape[1]), column, row)
            raise ArenaError(
                f"hex {label} reaches level {levels[column, row]}, but levels run from "
                f"{-grid.MAX_LEVEL} to {grid.MAX_LEVEL}"
            )


# The step to each neighbour, clockwise from north: [column's parity, direction, column or row].
_STEPS = np.array(
    [[np.subtract(grid.neighbour(odd, 0, way), (odd, 0)) for way in range(1, 7)] for odd in (0, 1)]
)
_WAYS = np.arange(6)


def _exits(land: Terrain, types: Plane) -> Plane:
    """Either side's exit joins two building hexes. Unstated exits lead to the same type."""
    columns, rows = (axis[:, None] for axis in land.building.nonzero())
    steps = _STEPS[columns[:, 0] % 2]
    across, down = columns + steps[..., 0], rows + steps[..., 1]
    there = across % types.shape[0], down % types.shape[1]
    built = (there[0] == across) & (there[1] == down) & (land.building[there] > 0)
    alike = types[there] == types[columns, rows]
    mine, theirs = land.exits[columns, rows], land.exits[there]
    out = np.where(mine == UNSTATED, alike, mine >> _WAYS & 1)
    back = np.where(theirs == UNSTATED, alike, theirs >> (_WAYS + 3) % 6 & 1)
    exits = np.zeros_like(types)
    exits[columns[:, 0], rows[:, 0]] = (built & (out | back)) @ (1 << _WAYS)
    return exits


def bed(land: Terrain, column: int, row: int) -> int:
    """The level of the ground, or of the bed under water."""
    return int(land.level[column, row] - land.depth[column, row])


def surface(land: Terrain, column: int, row: int) -> int:
    """The level of the roof, or else of the ground or the water's surface."""
    return int(land.level[column, row] + max(land.building[column, row], land.tank[column, row]))


def standing_levels(land: Terrain) -> Plane:
    """For each hex, its roof, or else its ground or bed."""
    built = np.maximum(land.building, land.tank)
    return land.level + built - land.depth * (built == 0)
