"""An arena compiled for one set of rules, and units stood in it."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arenalos._base.cache import Cache
from arenalos._base.checks import require_jit
from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import Body, Bytes, Floats, Ints, Levels, Longs, Settings, Voxels
from arenalos._hex.kernel.compile import Land, fill_hexes, find_near_walls, place_units
from arenalos._hex.kernel.live.terrain import link_buildings, number_buildings, smoke_clouds
from arenalos._hex.model.arena import HexArena
from arenalos._hex.model.layout import Stretch
from arenalos._hex.model.terrain import FOLIAGE, read_only
from arenalos._hex.sight.crop import Box
from arenalos._jit.lanes import WIDTH
from arenalos._rules.hexes import Rules, Unit

_TESTS = {"adjacent": a.ADJACENT, "diagram": a.DIAGRAM, "geometric": a.GEOMETRIC}
_TOUCH = 1e-9
_NO_SMOKE, _NONE_NEAR = np.empty((0, a.SMOKE_COLUMNS), np.int32), np.empty(0, np.int64)
_LARGE = 128 * 128  # hexes: up to here, cropping a map costs as much as compiling all of it
_terrain_planes = operator.attrgetter(*(name for name in Land._fields if name != "split"))


class Units(NamedTuple):
    """Units of one kind and height, at positions in matrix order."""

    table: Ints
    lowest_eye: int
    highest_eye: int
    states: int  # every flag that any of them has


class Walls(NamedTuple):
    """The fields of `Voxels` from `walls` on."""

    paths: Floats
    voxels: Bytes
    lowest: int
    changes: Levels


_NO_WALLS = Walls(np.empty((0, 5)), np.empty((0, 1), np.int8), 0, np.empty((0, 1), np.int16))


def compiled_for(arena: HexArena, rules: Rules, *places: Ints) -> Compiled:
    """Enough of the arena for shots among some arrays of places: by default, all of it."""
    columns, rows = size = arena.size
    if columns * rows > _LARGE and places:
        count, whole = sum(each.size for each in places) // 4, arena._cache.peek("sight", rules)
        if whole is None and 0 < count < columns * rows // 4:
            # A line strays one hex from the box round its ends. A multiple of 16 is an even
            # column, so the hexes keep their stagger, and it lets later shots find the same box.
            box = Box.around([each for each in places if each.size], 2, size, step=16)
            if math.prod(box.size) < columns * rows // 4:
                key = rules, box
                return arena._cache.get("sight in a box", key, lambda: Compiled(arena, rules, box))
    return arena._cache.get("sight", rules, lambda: Compiled(arena, rules))


def body_of(unit: Unit) -> Body:
    kind = unit.kind
    return Body(
        unit.height, int(kind == "mech"), int(kind in ("hover", "vtol")), int(kind == "infantry")
    )


class Compiled:
    """What every kernel starts from: the whole map, or a box of it. Threads may share it.

    Walls and the numbers of buildings, which are slow to make, are shared by all the states of one
    structure. The planes are filled for each state, which costs little more than copying them.
    """

    def __init__(self, arena: HexArena, rules: Rules, box: Box | None = None) -> None:
        require_jit()
        layout, self._structure = arena._layout, arena._shared.structure
        self.map_size, self.is_cropped, self.is_numbered = layout.size, box is not None, False
        self._box = box or Box(0, 0, *self.map_size)
        self.size, self._exits = self._box.size, layout.terrain.exits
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
        land, smoke = Land._make((*_terrain_planes(layout.terrain), layout.split)), layout.smoke
        floors = layout.floors[:0] if rules.floors == "ignored" else layout.floors
        self.has_structure = len(floors) + len(layout.walls) > 0
        walls = self._structure.get("walls", None, lambda: _walls(layout.walls))
        if box is not None:
            land = Land._make(read_only(box.of(plane)) for plane in land)
            floors, smoke, walls = box.cut(floors), box.cut(smoke), _walls_in(walls, box)

        # The margins hold the hexes just off the map that a line along its edge touches.
        pitch = 2 * self.size[1] + 5
        addresses = -(-((self.size[0] + 1) // 2 + 2) * pitch // WIDTH) * WIDTH
        near, near_walls = self._structure.get(
            "near walls", box, lambda: _near_walls(land.split, walls.paths, pitch)
        )
        hexes = np.empty((a.HEX_COLUMNS, addresses), np.int16)
        links = np.empty((addresses, a.LINK_COLUMNS), np.int32, "F")
        clouds = _smoke(smoke, floors, rules)
        self.voxels = Voxels(pitch, hexes.T, links, floors, clouds, near_walls, *walls)
        fill_hexes(_with_woods_height(land, rules), near, hexes, self.voxels)
        self.as_tuples = tuple(self.voxels), tuple(self.settings)  # Numba takes these in faster
        self._positions = None if box else layout.positions
        self._cache = Cache()

    def shifted(self, places: Ints) -> Ints:
        """Places on the map, as `voxels` counts them."""
        return self._box.shifted(places) if self.is_cropped else places

    def stand(self, positions: Ints, unit: Unit) -> Units:
        """Units at these positions. Those at all the layout's are kept, for a few units."""
        if positions is not self._positions:
            # Numba would compile again for an array that differed only in being writable.
            positions = np.ascontiguousarray(self.shifted(positions)).view()
            positions.setflags(write=False)
            return self._place(positions, unit)
        return self._cache.get("units", unit, lambda: self._place(positions, unit))

    def _place(self, positions: Ints, unit: Unit) -> Units:
        body = body_of(unit)
        table = np.empty((len(positions), a.UNIT_COLUMNS), np.int32)
        lowest, highest, states = place_units(self.voxels, self.settings, positions, body, table)
        if states & a.INSIDE:
            self.number_buildings()
        return Units(table, lowest, highest, states)

    def number_buildings(self) -> None:
        """Only units inside need the numbers. A building may join up outside the box."""
        if self.is_numbered:
            return
        exits = self._exits  # kept with the numbers, so that no other plane can take its id
        _, numbers = self._structure.get(
            "buildings", id(exits), lambda: (exits, number_buildings(exits)), most=2
        )
        link_buildings(self._box.of(numbers), self.voxels.pitch, self.voxels.links)
        self.is_numbered = True

    def hex_at(self, address: int) -> tuple[int, int]:
        """The map's column and row at an address, which may be just off the map."""
        column, rest = divmod(2 * address + 1, self.voxels.pitch)
        return self._box.west + column - 1, self._box.north + rest // 2 - 1


def _with_woods_height(land: Land, rules: Rules) -> Land:
    """Woods of their usual height take the rules' height. One that the map states is kept."""
    taller = rules.woods_height - 2
    if not taller:
        return land
    foliage = np.where(land.foliage == FOLIAGE[land.woods], land.foliage + taller, land.foliage)
    return land._replace(foliage=read_only(foliage))


def _smoke(smoke: Ints, floors: Ints, rules: Rules) -> Ints:
    if not len(smoke) or not rules.smoke_height:
        return _NO_SMOKE
    points = rules.light_smoke_points, rules.heavy_smoke_points
    return smoke_clouds(smoke, floors, rules.smoke_height, *points)


def _walls(walls: Sequence[Stretch]) -> Walls:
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
    return Walls(paths, flags.take(numbers, axis=0), lowest, following.take(numbers, axis=0))


def _walls_in(walls: Walls, box: Box) -> Walls:
    """Those that may come near a box, counted from its corner."""
    paths = walls.paths - np.array([6 * box.west, 4 * box.north] * 2 + [0])
    starts, ends, reach = paths[:, : a.END_X], paths[:, a.END_X : a.REACH], paths[:, a.REACH :] + 12
    before = np.maximum(starts, ends) + reach < 0
    past = np.minimum(starts, ends) - reach > np.multiply(box.size, (6, 4))
    kept = ~(before | past).any(axis=1)
    return Walls(paths[kept], walls.voxels[kept], walls.lowest, walls.changes[kept])


def _near_walls(split: Levels, paths: Floats, pitch: int) -> tuple[Longs, Ints]:
    """Sorted `address << 32 | wall` for each wall that a line through that hex could meet, and
    the walls alone."""
    near = _NONE_NEAR
    if len(paths):
        # A corner is 4 from the centre, and a true line strays up to sqrt(3) from that of centres.
        margin, (columns, rows) = 4.001 + math.sqrt(3) * bool(split.any()), split.shape
        found = np.empty(16 * len(paths), np.int64)
        while (count := find_near_walls(paths, margin, columns, rows, pitch, found)) > len(found):
            found = np.empty(count, np.int64)
        near = np.sort(found[:count])
    return near, near.astype(np.int32)
