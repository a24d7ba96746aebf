"""A layout compiled for one set of rules, and units stood in it."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arenalos._base.cache import Cache
from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import Body, Bytes, Floats, Ints, Levels, Longs, Settings, Voxels
from arenalos._hex.kernel.compile import Land, fill_hexes, find_near_walls, place_units
from arenalos._hex.kernel.line import address_steps
from arenalos._hex.model.layout import Layout, Stretch
from arenalos._hex.model.terrain import FOLIAGE, read_only
from arenalos._jit.lanes import WIDTH
from arenalos._rules.hexes import Rules, Unit

_TESTS = {"adjacent": a.ADJACENT, "diagram": a.DIAGRAM, "geometric": a.GEOMETRIC}
_TOUCH = 1e-9
_NO_SMOKE, _NONE_NEAR = np.empty((0, a.SMOKE_COLUMNS), np.int32), np.empty(0, np.int64)
_NO_WALLS = np.empty((0, 5)), np.empty((0, 1), np.int8), 0, np.empty((0, 1), np.int16)
_terrain_planes = operator.attrgetter(*(name for name in Land._fields if name != "split"))


class Units(NamedTuple):
    """Units of one kind and height, at positions in matrix order."""

    table: Ints
    lowest_eye: int
    highest_eye: int
    states: int  # every flag that any of them has


class Compiled:
    """What every kernel starts from. Threads may share it."""

    def __init__(self, layout: Layout, rules: Rules) -> None:
        self.size = layout.size
        self.is_bare = not len(layout.floors) + len(layout.walls) + len(layout.smoke)
        self._exits, self._unnumbered = layout.terrain.exits, True
        self.settings = Settings(
            _TESTS[rules.intervening],
            int(rules.floors == "solid"),
            int(rules.dead_zones),
            rules.blocking_points,
            rules.cover_modifier,
            int(rules.divided == "attacker"),
            int(rules.smoke == "replaces"),
            int(rules.one_cut),
        )
        # The margins hold the hexes just off the map that a line along its edge touches.
        pitch = 2 * self.size[1] + 5
        addresses = -(-((self.size[0] + 1) // 2 + 2) * pitch // WIDTH) * WIDTH
        floors = layout.floors[:0] if rules.floors == "ignored" else layout.floors
        paths, wall_voxels, lowest_wall, wall_changes = _walls(layout.walls)
        near = _near_walls(layout, paths, pitch)
        hexes = np.empty((a.HEX_COLUMNS, addresses), np.int16)
        self.voxels = Voxels(
            pitch,
            hexes.T,
            np.empty((addresses, a.LINK_COLUMNS), np.int32, "F"),
            floors,
            _smoke(layout.smoke, floors, rules),
            near.astype(np.int32),
            paths,
            wall_voxels,
            lowest_wall,
            wall_changes,
        )
        fill_hexes(_land(layout, rules), near, hexes, self.voxels)
        self._positions = layout.positions
        self._cache = Cache()

    def stand(self, positions: Ints, unit: Unit) -> Units:
        """Units at these positions. Those at all the layout's are kept, for a few units."""
        if positions is not self._positions:
            # Numba would compile again for an array that differed only in being writable.
            positions = np.ascontiguousarray(positions).view()
            positions.setflags(write=False)
            return self._place(positions, unit)
        return self._cache.get("units", unit, lambda: self._place(positions, unit))

    def _place(self, positions: Ints, unit: Unit) -> Units:
        body = Body(
            unit.height,
            is_mech=int(unit.kind == "mech"),
            floats=int(unit.kind in ("hover", "vtol")),
            hides_in_fields=int(unit.kind == "infantry"),
        )
        table = np.empty((len(positions), a.UNIT_COLUMNS), np.int32)
        lowest, highest, states = place_units(self.voxels, self.settings, positions, body, table)
        if self._unnumbered and states & a.INSIDE:
            self._number_buildings()
        return Units(table, lowest, highest, states)

    def _number_buildings(self) -> None:
        """Only units inside need the numbers, and SciPy is slow to import."""
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        links, pitch = self.voxels.links, self.voxels.pitch
        columns, rows, directions = (self._exits[..., None] >> np.arange(6) & 1).nonzero()
        starts = ((columns + 1) * pitch + 2 * rows + (columns & 1) + 1) >> 1
        ends = starts + address_steps(pitch)[directions]
        joins = coo_array((np.ones(len(starts), bool), (starts, ends)), shape=(len(links),) * 2)
        links[:, a.BUILDING] = connected_components(joins, directed=False)[1] + 1
        self._unnumbered = False

    def hex_at(self, address: int) -> tuple[int, int]:
        """The column and row at an address, which may be just off the map."""
        column, rest = divmod(2 * address + 1, self.voxels.pitch)
        return column - 1, rest // 2 - 1


def _land(layout: Layout, rules: Rules) -> Land:
    """Woods of their usual height take the rules' height. One that the map states is kept."""
    land = Land._make((*_terrain_planes(layout.terrain), layout.split))
    taller = rules.woods_height - 2
    if not taller:
        return land
    foliage = np.where(land.foliage == FOLIAGE[land.woods], land.foliage + taller, land.foliage)
    return land._replace(foliage=read_only(foliage))


def _smoke(smoke: Ints, floors: Ints, rules: Rules) -> Ints:
    if not len(smoke) or not rules.smoke_height:
        return _NO_SMOKE
    clouds = np.empty((len(smoke), a.SMOKE_COLUMNS), np.int32)
    tops = smoke[:, 3] + rules.smoke_height
    if len(floors):
        # Both are sorted, so the ceiling is the next floor after the smoke, if it is in that place.
        weights = np.array([1 << 32, 1 << 20, 1 << 16, 1])
        floor_keys, keys = floors @ weights, smoke[:, :4] @ weights
        gaps = np.append(floor_keys, 1 << 62)[floor_keys.searchsorted(keys, "right")] - keys
        tops = np.minimum(tops, smoke[:, 3] + gaps)
    clouds[:, : a.SMOKE_TOP], clouds[:, a.SMOKE_TOP] = smoke[:, :4], tops
    heavy = smoke[:, 4] == 2
    clouds[:, a.SMOKE_POINTS] = np.where(heavy, rules.heavy_smoke_points, rules.light_smoke_points)
    return clouds


def _walls(walls: Sequence[Stretch]) -> tuple[Floats, Bytes, int, Levels]:
    if not walls:
        return _NO_WALLS
    kinds: dict[tuple[tuple[int, ...], ...], int] = {}
    numbers = [kinds.setdefault((wall.voxels, wall.tops), len(kinds)) for wall in walls]
    levels = [level for voxels, tops in kinds for level in voxels + tops]
    lowest, highest = min(levels), max(levels)
    rows = [[0] * (highest - lowest + 1) for _ in kinds]
    for row, (voxels, tops) in zip(rows, kinds, strict=True):
        for level in voxels:
            row[level - lowest] = a.FILLED
        for level in tops:
            row[level - lowest] |= a.WALL_TOP
    paths = np.array([(*wall.start, *wall.end, wall.thickness) for wall in walls], float)
    paths[:, a.REACH] = (paths[:, a.REACH] / 2 + _TOUCH) * math.sqrt(48)
    flags = np.array(rows, np.int8)
    changes = np.diff(flags & a.FILLED, prepend=0, append=0) != 0
    at = np.full((len(rows), changes.shape[1] + 1), a.ENDLESS, np.int16)
    at[:, :-1] = np.where(changes, np.arange(lowest, highest + 2), a.ENDLESS)
    following = np.minimum.accumulate(at[:, ::-1], axis=1)[:, ::-1]
    return paths, flags.take(numbers, axis=0), lowest, following.take(numbers, axis=0)


def _near_walls(layout: Layout, paths: Floats, pitch: int) -> Longs:
    """Sorted `address << 32 | wall`, for each wall that a line through that hex could meet."""
    if not len(paths):
        return _NONE_NEAR
    # A corner is 4 from the centre, and a true line strays up to sqrt(3) from that of the centres.
    margin = 4.001 + math.sqrt(3) * bool(layout.split.any())
    found = np.empty(16 * len(paths), np.int64)
    while (count := find_near_walls(paths, margin, *layout.size, pitch, found)) > len(found):
        found = np.empty(count, np.int64)
    return np.sort(found[:count])
