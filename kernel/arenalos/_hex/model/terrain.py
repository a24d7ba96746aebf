"""The planes of terrain: their names and limits, and how raw ones become a `Terrain`.

Readers fill in raw terrain, in which foliage and exits may be UNSTATED. To finish it is to work
those out, and to clear values that describe nothing, so that equal maps have equal planes.
"""

import numbers
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arenalos._base.arrays import read_only
from arenalos._base.errors import ArenaError
from arenalos._base.memory import spell_bytes
from arenalos._hex.model import grid
from arenalos._hex.model.layout import Plane, Terrain
from arenalos._hex.model.plan import Place, Size

RawTerrain = NDArray[np.int16]
"""Terrain as read, not yet checked, as [field, column, row]: the planes of `Terrain`."""

FIELDS = Terrain._fields
INDEX = {name: index for index, name in enumerate(FIELDS)}
KEYS = {"water" if name == "depth" else name: name for name in FIELDS}
"""The field that each key of a file, or keyword of `from_arrays`, sets."""

UNSTATED = -1  # in raw terrain, for what `finish` works out
EXITS_OF = {"building": "exits", "road": "road_exits", "bridge": "bridge_exits"}
DIRECTIONS = (*EXITS_OF.values(), "cliff", "abuts")
CLEAR = tuple(UNSTATED if name in ("foliage", *EXITS_OF.values()) else 0 for name in FIELDS)
WOODS = {"none": 0, "light": 1, "heavy": 2, "ultra": 3}
FOLIAGE = np.array([0, 2, 2, 3], np.int16)  # the usual height of each kind of woods
FLAGS = (
    *("fields", "geyser", "screen", "impassable", "pavement", "road", "bridge", "mud", "ice"),
    *("sand", "tundra", "fortified", "fire", "hazardous_liquid", "pit", "armoured", "black_ice"),
    "basement",
)
GRADES = {"rough": 2, "rubble": 6, "swamp": 3, "snow": 2, "magma": 2, "rapids": 2}  # the highest
WORDS = {
    "woods": WOODS,
    "jungle": WOODS,
    "vent": {"none": 0, "geyser": 1, "magma": 2},
    "building_type": {"none": 0, "light": 1, "medium": 2, "heavy": 3, "hardened": 4},
    "building_class": {"standard": 0, "hangar": 1, "fortress": 2, "gun emplacement": 3},
    "road_surface": {"paved": 0, "dirt": 1, "gravel": 2},
}
MAX_CF = 30_000
LIMITS = {
    **dict.fromkeys(FIELDS, (0, grid.MAX_LEVEL)),
    **dict.fromkeys(FLAGS, (0, 1)),
    **dict.fromkeys(EXITS_OF.values(), (UNSTATED, 63)),
    **{name: (0, most) for name, most in GRADES.items()},
    **{name: (0, len(words) - 1) for name, words in WORDS.items()},
    "level": (-grid.MAX_LEVEL, grid.MAX_LEVEL),
    "bridge_height": (-grid.MAX_LEVEL, 2 * grid.MAX_LEVEL),
    **dict.fromkeys(("cliff", "abuts"), (0, 63)),
    **dict.fromkeys(("cf", "bridge_cf"), (0, MAX_CF)),
}
"""The least and the most that may be given for each field."""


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
    """Raw terrain that is clear ground at level 0."""
    raw = np.empty((len(FIELDS), *size), np.int16)
    raw[:] = np.reshape(CLEAR, (-1, 1, 1))
    return raw


def finish(raw: RawTerrain, *, roads_to_pavement: bool = True) -> Terrain:
    """Finish raw terrain in place, and refuse it if anything reaches past MAX_LEVEL.

    Each value must already be within its `LIMITS`, but for the types of a board's buildings.
    """
    land = Terrain(*raw)
    _finish_woods(land)
    _finish_buildings(land)
    _finish_bridges(land)
    _finish_roads(land, roads_to_pavement)
    _check_tops(land)
    return Terrain(*read_only(raw))


def revised(old: Terrain, planes: Mapping[str, Plane]) -> Terrain:
    """`old` with some of its planes replaced by raw ones, and finished again.

    The arrays in `planes` are changed and kept. Only the steps that involve them are run, and a
    plane that ends as it was stays the same object, which `sharing.py` relies on.
    """
    new = dict(planes)
    for step, reads, writes in _STEPS_OF_FINISHING:
        if not planes.keys().isdisjoint((*reads, *writes)):
            new.update((name, getattr(old, name).copy()) for name in writes if name not in new)
            step(old._replace(**new))
    differing = (name for name in new if not np.array_equal(new[name], getattr(old, name)))
    return old._replace(**{name: read_only(new[name]) for name in differing})


def _finish_woods(land: Terrain) -> None:
    wooded = land.woods > 0
    np.copyto(land.foliage, FOLIAGE[land.woods], where=(land.foliage == UNSTATED) | ~wooded)
    land.jungle[:] = wooded & (land.jungle > 0)


def _finish_buildings(land: Terrain) -> None:
    built = land.building > 0
    land.exits[:] = _joins(land, land.exits) if built.any() else 0
    if land.abuts.any():
        land.abuts[:] = _joins(land, land.abuts) & ~land.exits
    land.building_type[:] = np.minimum(land.building_type, 4) * built
    land.building_class[:] *= built
    land.armoured[:] *= built
    land.basement[:] *= built
    land.cf[:] *= built | (land.tank > 0)


def _finish_bridges(land: Terrain) -> None:
    land.bridge[:] *= land.bridge_height >= -land.depth
    land.bridge_height[:] *= land.bridge
    land.bridge_cf[:] *= land.bridge
    _lead(land.bridge_exits, land.bridge, land.bridge)


def _finish_roads(land: Terrain, to_pavement: bool = True) -> None:
    _lead(land.road_exits, land.road, land.road | land.pavement if to_pavement else land.road)
    land.road_surface[:] *= land.road


def decks(land: Terrain, kind: str) -> set[Place]:
    """The floors that the `ice` or the `bridge` plane makes, in whole hexes."""
    height = land.bridge_height if kind == "bridge" else np.zeros_like(land.level)
    columns, rows = ((getattr(land, kind) > 0) & (height > -land.depth)).nonzero()
    levels = land.level[columns, rows] + height[columns, rows]
    found = zip(columns.tolist(), rows.tolist(), levels.tolist(), strict=True)
    return {(column, row, grid.WHOLE, level) for column, row, level in found}


def layers(land: Terrain) -> dict[str, Plane]:
    """The planes as users name and number them, which is with a density for jungle."""
    return dict(zip(KEYS, land._replace(jungle=land.jungle * land.woods), strict=True))


def frozen(planes: Iterable[NDArray[Any]]) -> Terrain:
    """A `Terrain` from read-only copies of planes that are already finished."""
    return Terrain(*read_only(np.array(list(planes), np.int16, order="C")))


def _check_tops(land: Terrain) -> None:
    heights = [land.foliage, land.building, land.tank, land.industry, land.fields, 3 * land.geyser]
    top = land.level + np.max([*heights, land.bridge_height], axis=0)
    for levels in (top, land.level - land.depth):
        if np.abs(levels).max() <= grid.MAX_LEVEL:
            continue
        for column, row in np.argwhere(np.abs(levels) > grid.MAX_LEVEL)[:1].tolist():
            label = grid.hex_label((levels.shape[0], levels.shape[1]), column, row)
            raise ArenaError(
                f"hex {label} reaches level {levels[column, row]}, but levels run from "
                f"{-grid.MAX_LEVEL} to {grid.MAX_LEVEL}"
            )


_TOPPED = ("level", "depth", "woods", "foliage", "building", "tank", "industry", "fields", "geyser")
_OF_BUILDINGS = ("exits", "abuts", "building_type", "building_class", "armoured", "basement", "cf")
# Each step, the planes that it only reads, and those that it writes.
_STEPS_OF_FINISHING: tuple[
    tuple[Callable[[Terrain], None], tuple[str, ...], tuple[str, ...]], ...
] = (
    (_finish_woods, ("woods",), ("foliage", "jungle")),
    (_finish_buildings, ("building", "tank"), _OF_BUILDINGS),
    (_finish_bridges, ("depth",), ("bridge", "bridge_height", "bridge_exits", "bridge_cf")),
    (_finish_roads, ("road",), ("road_exits", "road_surface")),
    (_check_tops, (*_TOPPED, "bridge_height"), ()),
)

# The step to each neighbour, clockwise from north: [column's parity, direction, column or row].
_STEPS = np.array(
    [[np.subtract(grid.neighbour(odd, 0, way), (odd, 0)) for way in range(1, 7)] for odd in (0, 1)]
)
_WAYS = np.arange(6)


def neighbours(columns: Any, rows: Any, size: Any) -> tuple[tuple[Any, Any], NDArray[np.bool_]]:
    """The six neighbours of each hex, whose columns and rows come in arrays of shape [hex, 1].

    Returns their columns and rows as [hex, direction], and a mask of those on the map. The others
    wrap round, so that all can index a plane.
    """
    steps = _STEPS[columns[:, 0] % 2]
    across, down = columns + steps[..., 0], rows + steps[..., 1]
    there = across % size[0], down % size[1]
    return there, (there[0] == across) & (there[1] == down)


def _lead(exits: Plane, present: Plane, towards: Plane) -> None:
    """Clear `exits` where nothing is `present`, and lead unstated ones to each hex of `towards`."""
    exits *= present
    columns, rows = (exits == UNSTATED).nonzero()
    if len(columns):
        there, real = neighbours(columns[:, None], rows[:, None], exits.shape)
        exits[columns, rows] = (real & (towards[there] > 0)) @ (1 << _WAYS)


def reroute(exits: Plane, kept: NDArray[np.bool_], added: Any, removed: Any) -> None:
    """Lead the exits of the `kept` hexes to each `added` neighbour, and to no `removed` one."""
    columns, rows = kept.nonzero()
    there, real = neighbours(columns[:, None], rows[:, None], exits.shape)
    gained, lost = ((real & mask[there]) @ (1 << _WAYS) for mask in (added, removed))
    exits[columns, rows] = (exits[columns, rows] | gained) & ~lost


def _joins(land: Terrain, stated: Plane) -> Plane:
    """The finished form of the plane `exits` or `abuts`, which is set on both sides of each join.

    Either hex's exit joins two building hexes. Unstated exits lead to buildings of the same type.
    """
    types = land.building_type
    columns, rows = (axis[:, None] for axis in land.building.nonzero())
    there, real = neighbours(columns, rows, types.shape)
    built = real & (land.building[there] > 0)
    alike = types[there] == types[columns, rows]
    mine, theirs = stated[columns, rows], stated[there]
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


def above_water(land: Terrain, place: Place) -> Place:
    """The place, or the water's surface if it is under that: where smoke or a fire would lie."""
    column, row, half, level = place
    return column, row, half, max(level, land.level.item(column, row))


def standing_levels(land: Terrain) -> Plane:
    """For each hex, its roof, or else its ground or bed."""
    built = np.maximum(land.building, land.tank)
    return land.level + built - land.depth * (built == 0)
