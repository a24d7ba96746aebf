"""An arena compiled for one set of rules, and units stood in it."""

from __future__ import annotations

import copy
import functools
import math
import operator
from typing import NamedTuple

import numpy as np

from arenalos._base.derived import derived, lazy
from arenalos._core.rules.hexes import Rules, Unit
from arenalos._hex.model.arena import HexArena, layout_of
from arenalos._hex.model.sharing import STRUCTURE
from arenalos._hex.model.terrain import FOLIAGE, read_only
from arenalos._hex.sight.crop import Box
from arenalos._hex.sight.kernel import arrays as a
from arenalos._hex.sight.kernel.arrays import Body, Ints, Settings, Voxels
from arenalos._hex.sight.kernel.compile import Land, fill_hexes, place_units
from arenalos._hex.sight.kernel.extents import Extent
from arenalos._hex.sight.kernel.line import longest_line
from arenalos._hex.sight.kernel.live.terrain import link_buildings, number_buildings, smoke_clouds
from arenalos._hex.sight.walls import compiled_walls, near_walls_of, walls_in, walls_of
from arenalos._jit.lanes import WIDTH

_TESTS = {"adjacent": a.ADJACENT, "diagram": a.DIAGRAM, "geometric": a.GEOMETRIC}
_NO_SMOKE = np.empty((0, a.SMOKE_COLUMNS), np.int32)
_NO_WALLS = compiled_walls(())
_NONE_NEAR = near_walls_of(np.empty((0, 0), np.int16), _NO_WALLS.paths, 0)
_USUAL_WOODS = 2  # levels
_LARGE = 128 * 128  # hexes: up to here, cropping a map costs as much as compiling all of it
_terrain_planes = operator.attrgetter(*(name for name in Land._fields if name != "split"))


class Units(NamedTuple):
    """Units of one kind and height, at positions in matrix order."""

    table: Ints
    extent: Extent


def compiled_for(arena: HexArena, rules: Rules, *places: Ints) -> Compiled:
    """Enough of the arena for shots among some arrays of places: by default, all of it."""
    columns, rows = size = arena.size
    if columns * rows > _LARGE and places:
        count, whole = sum(each.size for each in places) // 4, _compiled.peek(arena, rules)
        if whole is None and 0 < count < columns * rows // 4:
            # A line strays one hex from the box round its ends. A multiple of 16 is an even
            # column, so the hexes keep their stagger, and it lets later shots find the same box.
            box = Box.around([each for each in places if each.size], 2, size, step=16)
            if math.prod(box.size) < columns * rows // 4:
                return _compiled_in(arena, rules, box)
    return _compiled(arena, rules)


@derived()
def _compiled(arena: HexArena, rules: Rules) -> Compiled:
    return Compiled(arena, rules)


@derived()
def _compiled_in(arena: HexArena, rules: Rules, box: Box) -> Compiled:
    return Compiled(arena, rules, box)


@functools.lru_cache(maxsize=64)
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
        layout = layout_of(arena)
        self.map_size = self.size = layout.split.shape
        self.is_cropped, self.is_numbered = box is not None, False
        self._box, self._buildings = box or Box(0, 0, *self.map_size), _buildings_of(arena)
        self.wading_modifier = rules.wading_modifier
        self.settings = settings = _settings(rules)
        land, smoke = (*_terrain_planes(layout.terrain), layout.split), layout.smoke
        floors = layout.floors[:0] if rules.floors == "ignored" else layout.floors
        self.has_structure = len(floors) + len(layout.walls) > 0
        walls, (near, near_walls) = _NO_WALLS, _NONE_NEAR
        if layout.walls:
            walls = walls_of(arena)
        if box is not None:
            land, self.size = tuple(read_only(box.of(plane)) for plane in land), box.size
            floors, smoke, walls = box.cut(floors), box.cut(smoke), walls_in(walls, box)
        if rules.woods_height != _USUAL_WOODS:
            land = tuple(_with_woods_height(Land(*land), rules))

        # The margins hold the hexes just off the map that a line along its edge touches.
        pitch = 2 * self.size[1] + 5
        addresses = -(-((self.size[0] + 1) // 2 + 2) * pitch // WIDTH) * WIDTH
        if layout.walls:
            near, near_walls = _near_walls(arena, self._box, pitch)
        hexes = np.empty((a.HEX_COLUMNS, addresses), np.int16)
        links = np.empty((addresses, a.LINK_COLUMNS), np.int32, "F")
        voxels = pitch, hexes.T, links, floors, _smoke(smoke, floors, rules), near_walls, *walls
        self.voxels = Voxels._make(voxels)
        self.as_tuples = voxels, settings[:]  # Numba takes these in faster
        fill_hexes(land, near, hexes, self.as_tuples)
        self._positions = None if box else layout.positions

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
        return _at_every_position(self, unit)

    def _place(self, positions: Ints, unit: Unit) -> Units:
        body = body_of(unit)
        table = np.empty((len(positions), a.UNIT_COLUMNS), np.int32)
        extent = Extent._make(place_units(self.as_tuples, positions, body[:], table))
        return Units(table, extent)

    def ready_for(self, states: int) -> Compiled:
        """This arena, with its buildings numbered if any of some units' `states` is INSIDE."""
        return self.with_buildings if states & a.INSIDE and not self.is_numbered else self

    @lazy
    def with_buildings(self) -> Compiled:
        """A copy whose buildings are numbered. Other threads may be reading the original."""
        links, numbered = self.voxels.links.copy("F"), copy.copy(self)
        link_buildings(self._box.of(self._buildings.numbers), self.voxels.pitch, links)
        numbered.voxels, numbered.is_numbered = self.voxels._replace(links=links), True
        numbered.as_tuples = numbered.voxels[:], self.settings[:]
        return numbered

    def room(self, span: int, explain: bool = False) -> tuple[int, int, int, int]:
        """What `resolve` needs to trace here, between eyes up to `span` levels apart."""
        length = longest_line(*self.size)
        return length, len(self.voxels.walls), span, explain * 16 * length

    def hex_at(self, address: int) -> tuple[int, int]:
        """The map's column and row at an address, which may be just off the map."""
        column, rest = divmod(2 * address + 1, self.voxels.pitch)
        return self._box.west + column - 1, self._box.north + rest // 2 - 1


@derived()
def _at_every_position(compiled: Compiled, unit: Unit) -> Units:
    assert compiled._positions is not None
    return compiled._place(compiled._positions, unit)


class _Buildings:
    """Which hexes are one building. Only units inside need to know, so it is found when asked."""

    def __init__(self, exits: a.Levels) -> None:
        self._exits = exits

    @lazy
    def numbers(self) -> Ints:
        return number_buildings(self._exits)


@derived(STRUCTURE)
def _buildings_of(arena: HexArena) -> _Buildings:
    return _Buildings(layout_of(arena).terrain.exits)


@derived(STRUCTURE)
def _near_walls(arena: HexArena, box: Box, pitch: int) -> tuple[a.Longs, Ints]:
    split, walls = layout_of(arena).split, walls_of(arena)
    paths = walls.paths if box.size == split.shape else walls_in(walls, box).paths
    return near_walls_of(box.of(split), paths, pitch)


@functools.lru_cache(maxsize=64)
def _settings(rules: Rules) -> Settings:
    return Settings(
        _TESTS[rules.intervening],
        int(rules.floors == "solid"),
        int(rules.dead_zones),
        rules.blocking_points,
        rules.cover_modifier,
        int(rules.divided == "attacker"),
        int(rules.smoke == "replaces"),
        int(rules.one_cut),
    )


def _with_woods_height(land: Land, rules: Rules) -> Land:
    """Woods of their usual height take the rules' height. One that the map states is kept."""
    taller = rules.woods_height - _USUAL_WOODS
    foliage = np.where(land.foliage == FOLIAGE[land.woods], land.foliage + taller, land.foliage)
    return land._replace(foliage=read_only(foliage))


def _smoke(smoke: Ints, floors: Ints, rules: Rules) -> Ints:
    if not len(smoke) or not rules.smoke_height:
        return _NO_SMOKE
    points = rules.light_smoke_points, rules.heavy_smoke_points
    return smoke_clouds(smoke, floors, rules.smoke_height, *points)
