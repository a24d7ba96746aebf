"""An arena compiled for one set of rules, and units stood in it."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from arenalos._base.arrays import for_kernel, read_only
from arenalos._base.derived import Derived, derived, lazy
from arenalos._core.rules.hexes import Rules, Unit, with_sight_range
from arenalos._hex.model.arena import HexArena, layout_of
from arenalos._hex.model.sharing import STRUCTURE
from arenalos._hex.sight.crop import Crop
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Body, Ints, Settings, Voxels
from arenalos._hex.sight.kernel.buildings import link_buildings, number_buildings
from arenalos._hex.sight.kernel.compile import fill_voxels, place_units
from arenalos._hex.sight.kernel.extents import Extent
from arenalos._hex.sight.numbers import body_of, floors_and_smoke, land_of, settings_of, thickets_of
from arenalos._hex.sight.walls import NO_WALLS, near_walls_of, walls_in, walls_of

_NO_SMOKE = np.empty((0, arrays.SMOKE_COLUMNS), np.int32)
_NONE_NEAR = near_walls_of(np.empty((0, 0), np.int16), NO_WALLS.paths, 0)
_SPARE = 32  # addresses, so that a vector can be read from any hex on
LARGE = 128 * 128  # hexes: up to here, cropping a map costs as much as compiling all of it


class StoodUnits:
    """Units of one kind and height, as rows for the kernels, at positions in matrix order.

    What a kernel sets up for them as targets is derived from this, and so is kept as long.

    Attributes:
        sight: The voxels that they stand in and the settings, as plain tuples. They serve for any
            shot that has one of these units at an end.
    """

    def __init__(self, sight: tuple[Any, ...], body: Body, table: Ints, extent: Extent) -> None:
        self.sight, self.body, self.table, self.extent = sight, body, table, extent


def compiled_for(arena: HexArena, rules: Rules, *places: Ints) -> Compiled:
    """Enough of the arena for shots among some arrays of places: by default, all of it."""
    if rules.sight_range is not None:
        unlimited = compiled_for(arena, with_sight_range(rules, None), *places)
        return _within(unlimited, rules.sight_range)
    if places and layout_of(arena).split.size > LARGE:
        columns, rows = size = arena.size
        count, whole = sum(each.size for each in places) // 4, _compiled.peek(arena, rules)
        if whole is None and 0 < count < columns * rows // 4:
            # A line strays one hex from the box round its ends. A multiple of 16 is an even
            # column, so the hexes keep their stagger, and it lets later shots find the same box.
            box = Crop.around([each for each in places if each.size], 2, size, step=16)
            if math.prod(box.size) < columns * rows // 4:
                return _compiled_in(arena, rules, box)
    return _compiled(arena, rules)


@derived()
def _within(compiled: Compiled, limit: int) -> Compiled:
    return compiled._changed(compiled.voxels, compiled.settings._replace(sight_range=limit))


class Compiled:
    """An arena's `Voxels` under one set of rules: the whole map, or a box of it.

    It never changes, so threads may share it. Walls and the numbers of buildings, which are slow to
    make, are shared by all the states of one structure. The planes are filled for each state, which
    costs little more than copying them.
    """

    def __init__(self, arena: HexArena, rules: Rules, box: Crop | None = None) -> None:
        layout = layout_of(arena)
        self.is_cropped, self._is_numbered = box is not None, False
        self._box, self._buildings = box, _buildings_of(arena)
        self._positions = None if box else layout.positions
        land, (floors, smoke) = land_of(layout), floors_and_smoke(layout, rules)
        walls = walls_of(arena) if layout.walls else NO_WALLS
        if box is not None:
            land = tuple(read_only(box.of(plane)) for plane in land)
            floors, smoke = box.cut(floors), box.cut(smoke)
            walls = walls_in(walls, box) if layout.walls else walls

        columns, rows = land[0].shape
        pitch = arrays.pitch_for(rows)
        addresses = ((columns + 1) // 2 + 2) * pitch + _SPARE
        near, near_walls = _near_walls(arena, box, pitch) if layout.walls else _NONE_NEAR
        hexes = np.empty((addresses, arrays.HEX_COLUMNS), np.int16, "F")
        links = np.empty((addresses, arrays.LINK_COLUMNS), np.int32, "F")
        clouds = np.empty((len(smoke), arrays.SMOKE_COLUMNS), np.int32) if len(smoke) else _NO_SMOKE
        voxels = pitch, hexes, links, floors, clouds, near_walls, *walls
        fill_voxels(voxels, land, thickets_of(rules), smoke, near)
        self.settings, self.has_walls = settings_of(rules), bool(len(walls[0]))
        self.has_structure = self.has_walls or bool(len(floors) or len(smoke))
        self.as_tuples = voxels, self.settings[:]  # Numba takes plain tuples in faster

    @lazy
    def voxels(self) -> Voxels:
        return Voxels._make(self.as_tuples[0])

    def shifted(self, places: Ints) -> Ints:
        """Places on the map, counted from the corner of the part that is compiled."""
        return places if self._box is None else self._box.shifted(places)

    def stand(self, positions: Ints, unit: Unit) -> StoodUnits:
        """Stand a unit at each place. The result for all the arena's own positions is kept."""
        if positions is not self._positions:
            return self._place(for_kernel(self.shifted(positions)), unit)
        return _at_every_position(self, unit)

    def _place(self, positions: Ints, unit: Unit) -> StoodUnits:
        body = body_of(unit)
        table = np.empty((len(positions), arrays.UNIT_COLUMNS), np.int32)
        extent = Extent._make(place_units(self.as_tuples, positions, body[:], table))
        return StoodUnits(self.ready_for(extent.states).as_tuples, body, table, extent)

    @lazy
    def built_share(self) -> float:
        """The share of the hexes that have structure or a screen."""
        if not self.has_structure:
            return 0.0
        built = np.count_nonzero(self.voxels.hexes[:, arrays.TALLEST] == arrays.ENDLESS)
        return int(built) / (math.prod(self._box.size) if self._box else self._buildings.exits.size)

    def ready_for(self, states: int) -> Compiled:
        """This arena, with its buildings numbered if any of some units' `states` is INSIDE."""
        return self.with_buildings if states & arrays.INSIDE and not self._is_numbered else self

    @lazy
    def with_buildings(self) -> Compiled:
        """A copy whose buildings are numbered. Other threads may be reading the original."""
        links, numbers = self.voxels.links.copy("F"), self._buildings.numbers
        link_buildings(self._box.of(numbers) if self._box else numbers, self.voxels.pitch, links)
        numbered = self._changed(self.voxels._replace(links=links), self.settings)
        numbered._is_numbered = True
        return numbered

    def _changed(self, voxels: Voxels, settings: Settings) -> Compiled:
        """The same part of the map with other voxels or settings."""
        new = object.__new__(Compiled)
        new.is_cropped, new._is_numbered = self.is_cropped, self._is_numbered
        new._box, new._buildings, new._positions = self._box, self._buildings, self._positions
        new.has_walls, new.has_structure = self.has_walls, self.has_structure
        new.settings, new.as_tuples = settings, (voxels[:], settings[:])
        return new


_compiled: Derived[HexArena, Rules, Compiled] = derived()(Compiled)
_compiled_in = derived()(Compiled)  # kept apart, so that boxes never push out a whole map


@derived()
def _at_every_position(compiled: Compiled, unit: Unit) -> StoodUnits:
    assert compiled._positions is not None
    return compiled._place(compiled._positions, unit)


class _Buildings:
    """Which hexes are one building. Only units inside need to know, so it is found when asked."""

    def __init__(self, exits: arrays.Levels) -> None:
        self.exits = exits

    @lazy
    def numbers(self) -> Ints:
        return number_buildings(self.exits)


@derived(STRUCTURE)
def _buildings_of(arena: HexArena) -> _Buildings:
    return _Buildings(layout_of(arena).terrain.exits)


@derived(STRUCTURE)
def _near_walls(arena: HexArena, box: Crop | None, pitch: int) -> tuple[arrays.Longs, Ints]:
    """`near_walls_of` the map, or the part of it in a box."""
    split, walls = layout_of(arena).split, walls_of(arena)
    if box is None:
        return near_walls_of(split, walls.paths, pitch)
    return near_walls_of(box.of(split), walls_in(walls, box).paths, pitch)
