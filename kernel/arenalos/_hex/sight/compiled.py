"""A layout compiled for one set of rules, and units stood in it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arenalos._base.lanes import WIDTH
from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import Bytes, Floats, Ints, Levels, Settings, Voxels
from arenalos._hex.kernel.compile import fill_hexes, find_near_walls, place_units
from arenalos._hex.kernel.line import address_steps
from arenalos._hex.model.layout import Layout, Plane, Stretch
from arenalos._rules.hexes import Rules

_TESTS = {"adjacent": a.ADJACENT, "diagram": a.DIAGRAM, "geometric": a.GEOMETRIC}
_TOUCH = 1e-9
_NONE = np.empty(0, np.int32)


class Units(NamedTuple):
    """Units of one height, at positions in matrix order."""

    table: Ints
    lowest_eye: int
    highest_eye: int


class Compiled:
    """What every kernel starts from. Threads may share it."""

    def __init__(self, layout: Layout, rules: Rules) -> None:
        self.size = layout.size
        self._exits, self._unnumbered = layout.terrain.exits, True
        self.settings = Settings(
            _TESTS[rules.intervening],
            int(rules.floors == "solid"),
            int(rules.dead_zones),
            rules.blocking_points,
            rules.cover_modifier,
            int(rules.divided == "attacker"),
            int(rules.smoke == "replaces"),
        )
        # The margins hold the hexes just off the map that a line along its edge touches.
        pitch = 2 * self.size[1] + 5
        floors = layout.floors[: 0 if rules.floors == "ignored" else None]
        smoke = layout.smoke[: 0 if rules.smoke_height == 0 else None]
        paths, wall_voxels, lowest_wall = _walls(layout.walls)
        near_addresses, near_walls = _near_walls(layout, paths, pitch)
        land = _by_address([*layout.terrain[:10], layout.split], pitch)
        self.voxels = Voxels(
            pitch,
            np.empty((a.HEX_COLUMNS, land.shape[1]), np.int16).T,
            np.empty((a.LINK_COLUMNS, land.shape[1]), np.int32).T,
            floors[:, 2:].copy(),
            _smoke(smoke, floors, rules),
            near_walls,
            paths,
            wall_voxels,
            lowest_wall,
        )
        floored, smoky = (_addresses(rows[:, 0], rows[:, 1], pitch) for rows in (floors, smoke))
        fill_hexes(land, floored, smoky, near_addresses, self.voxels)

    def stand(self, positions: Ints, height: int) -> Units:
        table = np.empty((len(positions), a.UNIT_COLUMNS), np.int32)
        # Numba would compile again for an array that differed only in being writable.
        positions = np.ascontiguousarray(positions).view()
        positions.flags.writeable = False
        lowest, highest, states = place_units(self.voxels, self.settings, positions, height, table)
        if self._unnumbered and states & a.INSIDE:
            self._number_buildings()
        return Units(table, lowest, highest)

    def _number_buildings(self) -> None:
        """Only units inside need the numbers, and SciPy is slow to import."""
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        links, pitch = self.voxels.links, self.voxels.pitch
        columns, rows, directions = (self._exits[..., None] >> np.arange(6) & 1).nonzero()
        starts = _addresses(columns, rows, pitch)
        ends = starts + address_steps(pitch)[directions]
        joins = coo_array((np.ones(len(starts), bool), (starts, ends)), shape=(len(links),) * 2)
        links[:, a.BUILDING] = connected_components(joins, directed=False)[1] + 1
        self._unnumbered = False

    def hex_at(self, address: int) -> tuple[int, int]:
        """The column and row at an address, which may be just off the map."""
        column, rest = divmod(2 * address + 1, self.voxels.pitch)
        return column - 1, rest // 2 - 1


def _by_address(planes: list[Plane], pitch: int) -> Levels:
    """The planes as [plane, address]. Off the map the first is NOTHING and the others 0."""
    stacked = np.array(planes)
    count, columns, rows = stacked.shape
    pairs = (columns + 1) // 2 + 2  # of columns, each of which takes `pitch` addresses
    land = np.zeros((count, -(-pairs * pitch // WIDTH) * WIDTH), np.int16)
    land[0] = a.NOTHING
    for parity, first in enumerate((pitch // 2 + 1, pitch + 1)):
        part = stacked[:, parity::2]
        spaced = land[:, first : first + part.shape[1] * pitch].reshape(count, -1, pitch)
        spaced[..., :rows] = part
    return land


def _addresses(columns: NDArray[np.integer], rows: NDArray[np.integer], pitch: int) -> Ints:
    if not len(columns):
        return _NONE
    return (((columns + 1) * pitch + 2 * rows + (columns & 1) + 1) >> 1).astype(np.int32)


def _smoke(smoke: Ints, floors: Ints, rules: Rules) -> Ints:
    clouds = np.empty((len(smoke), 4), np.int32)
    if not len(smoke):
        return clouds
    tops = smoke[:, 3] + rules.smoke_height
    if len(floors):
        # Both are sorted, so the ceiling is the next floor after the smoke, if it is in that place.
        weights = np.array([1 << 32, 1 << 20, 1 << 16, 1])
        floor_keys, keys = floors @ weights, smoke[:, :4] @ weights
        gaps = np.append(floor_keys, 1 << 62)[floor_keys.searchsorted(keys, "right")] - keys
        tops = np.minimum(tops, smoke[:, 3] + gaps)
    clouds[:, a.PART], clouds[:, a.LEVEL], clouds[:, a.SMOKE_TOP] = smoke[:, 2], smoke[:, 3], tops
    heavy = smoke[:, 4] == 2
    clouds[:, a.SMOKE_POINTS] = np.where(heavy, rules.heavy_smoke_points, rules.light_smoke_points)
    return clouds


def _walls(walls: Sequence[Stretch]) -> tuple[Floats, Bytes, int]:
    if not walls:
        return np.empty((0, 5)), np.empty((0, 1), np.int8), 0
    kinds = {(wall.voxels, wall.tops): 0 for wall in walls}
    levels = [level for voxels, tops in kinds for level in voxels + tops]
    lowest = min(levels)
    flags = np.zeros((len(kinds), max(levels) - lowest + 1), np.int8)
    for n, (voxels, tops) in enumerate(kinds):
        kinds[voxels, tops] = n
        flags[n, [level - lowest for level in voxels]] = a.FILLED
        for level in tops:
            flags[n, level - lowest] |= a.WALL_TOP
    paths = np.array([(*wall.start, *wall.end, wall.thickness) for wall in walls], float)
    paths[:, a.REACH] = (paths[:, a.REACH] / 2 + _TOUCH) * math.sqrt(48)
    return paths, flags[[kinds[wall.voxels, wall.tops] for wall in walls]], lowest


def _near_walls(layout: Layout, paths: Floats, pitch: int) -> tuple[Ints, Ints]:
    """Sorted addresses, each with a wall that a line through that hex could meet."""
    if not len(paths):
        return _NONE, _NONE
    # A corner is 4 from the centre, and a true line strays up to sqrt(3) from that of the centres.
    margin = 4.001 + math.sqrt(3) * bool(layout.split.any())
    found = np.empty(16 * len(paths), np.int64)
    while (count := find_near_walls(paths, margin, *layout.size, pitch, found)) > len(found):
        found = np.empty(count, np.int64)
    found = np.sort(found[:count])
    return (found >> 32).astype(np.int32), found.astype(np.int32)
