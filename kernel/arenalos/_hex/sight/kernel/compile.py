"""From terrain planes and positions to the arrays of `arrays.py`."""

from typing import Any, NamedTuple

from arenalos._hex.sight.kernel import arrays as a
from arenalos._hex.sight.kernel.arrays import (
    Body,
    Floats,
    Ints,
    Levels,
    Longs,
    Settings,
    Voxels,
    address_of,
)
from arenalos._hex.sight.kernel.extents import EVERY_KIND, measure_units
from arenalos._hex.sight.kernel.walls import nearest
from arenalos._jit.forward import inline, kernel, noinline
from arenalos._jit.lanes import WIDTH, Lanes, load, maximum, store, where

PLUME_HEIGHT = 3


class Land(NamedTuple):
    """The planes of a `Terrain` that bear on sight, and the split, each by [column, row]."""

    level: Levels
    depth: Levels
    woods: Levels
    foliage: Levels
    building: Levels
    tank: Levels
    industry: Levels
    fields: Levels
    geyser: Levels
    screen: Levels
    split: Levels


@inline
def _top(amount: Lanes, top: Lanes) -> Lanes:
    return where(amount > 0, top, a.NOTHING)


@inline
def _get(hexes: Levels, column: int, at: int) -> Lanes:
    return load(hexes, column * hexes.shape[1] + at)


@inline
def _put(hexes: Levels, column: int, at: int, lanes: Lanes) -> None:
    store(hexes, column * hexes.shape[1] + at, lanes)


@noinline
def _lay_out(plane: Levels, pitch: int, outside: int, spaced: Levels) -> None:
    """From [column, row] to [address]."""
    for at in range(0, len(spaced), WIDTH):
        store(spaced, at, outside)
    for column in range(len(plane)):
        start = address_of(column, 0, pitch)
        for row in range(plane.shape[1]):
            spaced[start + row] = plane[column, row]


@inline
def _fill_tops(land: Land, pitch: int, hexes: Levels) -> None:
    """Lay each plane out in the column that it bears on, and turn the heights into tops there."""
    _lay_out(land.level, pitch, a.NOTHING, hexes[a.SURFACE])
    _lay_out(land.depth, pitch, 0, hexes[a.BED])
    _lay_out(land.woods, pitch, 0, hexes[a.WOODS_POINTS])
    _lay_out(land.foliage, pitch, 0, hexes[a.WOODS])
    _lay_out(land.building, pitch, 0, hexes[a.ROOF])
    _lay_out(land.tank, pitch, 0, hexes[a.GROUND])
    _lay_out(land.industry, pitch, 0, hexes[a.INDUSTRY])
    _lay_out(land.fields, pitch, 0, hexes[a.FIELDS])
    _lay_out(land.geyser, pitch, 0, hexes[a.GEYSER])
    _lay_out(land.screen, pitch, 0, hexes[a.SCREEN])
    _lay_out(land.split, pitch, 0, hexes[a.SPLIT])
    for at in range(0, hexes.shape[1], WIDTH):
        level, depth = _get(hexes, a.SURFACE, at), _get(hexes, a.BED, at)
        building, industry = _get(hexes, a.ROOF, at), _get(hexes, a.INDUSTRY, at)
        ground = level + maximum(building, _get(hexes, a.GROUND, at))
        dry = where(level == a.NOTHING, level, a.ENDLESS)
        _put(hexes, a.GROUND, at, ground)
        _put(hexes, a.BED, at, where(depth > 0, ground - depth, dry))
        _put(hexes, a.ROOF, at, _top(building, level + building))
        woods = _top(_get(hexes, a.WOODS_POINTS, at), level + _get(hexes, a.WOODS, at))
        _put(hexes, a.WOODS, at, woods)
        _put(hexes, a.INDUSTRY, at, _top(industry, level + industry))
        _put(hexes, a.FIELDS, at, _top(_get(hexes, a.FIELDS, at), level + 1))
        _put(hexes, a.GEYSER, at, _top(_get(hexes, a.GEYSER, at), level + PLUME_HEIGHT))
        _put(hexes, a.SCREEN, at, _top(_get(hexes, a.SCREEN, at), (level & 0) + a.ENDLESS))
        tallest = ground
        for column in (a.WOODS, a.INDUSTRY, a.FIELDS, a.GEYSER, a.SCREEN):
            tallest = maximum(tallest, _get(hexes, column, at))
        _put(hexes, a.TALLEST, at, tallest)


@inline
def _link_structure(near: Longs, voxels: Voxels) -> None:
    """Point each hex at its floors, smoke and walls, and raise its TALLEST to match."""
    hexes, floors, smoke, size = voxels.hexes, voxels.floors, voxels.smoke, len(voxels.links)
    for link, count in enumerate((len(floors), len(smoke), len(near))):
        at = 0
        for n in range(count + 1):
            top = a.ENDLESS
            if n == count:
                address, top = size - 1, a.NOTHING
            elif link == a.FIRST_FLOOR:
                address = address_of(floors[n, a.COLUMN], floors[n, a.ROW], voxels.pitch)
            elif link == a.FIRST_SMOKE:
                address = address_of(smoke[n, a.COLUMN], smoke[n, a.ROW], voxels.pitch)
                if not smoke[n, a.PART] and smoke[n, a.LEVEL] <= hexes[address, a.GROUND]:
                    top = smoke[n, a.SMOKE_TOP]
            else:
                address = near[n] >> 32
            hexes[address, a.TALLEST] = max(hexes[address, a.TALLEST], top)
            while at <= address:
                store(voxels.links, link * size + at, n)  # the next stores overwrite any excess
                at += WIDTH
            at = address + 1


@kernel
def fill_hexes(
    land: tuple[Levels, ...], near: Longs, hexes: Levels, sight: tuple[Any, ...]
) -> None:
    """Fill `voxels.hexes`, of which `hexes` is the transpose, and three columns of `voxels.links`.

    `near` is sorted, and from `find_near_walls`. The count of addresses is a multiple of WIDTH.
    """
    voxels = Voxels(*sight[0])
    _fill_tops(Land(*land), voxels.pitch, hexes)
    _link_structure(near, voxels)


@inline
def place_unit(
    voxels: Voxels, rules: Settings, places: Ints, body: Body, units: Ints, n: int
) -> None:
    """Fill row `n` of `units`, from that of `places`: a column, row, half and level."""
    hexes = voxels.hexes
    column, row, half, feet = places[n, 0], places[n, 1], places[n, 2], places[n, 3]
    at = address_of(column, row, voxels.pitch)
    surface, roof = hexes[at, a.SURFACE], hexes[at, a.ROOF]
    feet = max(feet, surface) if body.floats else feet
    eye = feet + body.height - 1
    if len(voxels.floors):
        eye = min(eye, a.ceiling(voxels, at, half, half, feet) - 1)
    state = a.TALL * (eye > feet) * body.is_mech
    own = hexes[at, a.WOODS_POINTS] * (eye < hexes[at, a.WOODS])
    if len(voxels.smoke) or eye <= surface or eye < hexes[at, a.GEYSER] or feet < roof:
        wet = (hexes[at, a.BED] != a.ENDLESS) & (eye <= surface)
        state |= (a.WET | a.SUBMERGED * (eye < surface)) * wet
        state |= a.BLIND * ((surface <= eye) & (eye < hexes[at, a.GEYSER]))
        state |= (a.INSIDE | a.SHELTERED * (eye == roof) * body.is_mech) * (feet < roof)
        own = a.foliage_points(voxels, rules, at, half, eye)
        own += body.hides_in_fields * (eye < hexes[at, a.FIELDS])
    own = (own + (eye < hexes[at, a.INDUSTRY])) * (eye >= surface)
    units[n, a.COLUMN], units[n, a.ROW], units[n, a.HALF] = column, row, half
    units[n, a.FEET], units[n, a.EYE] = feet, eye
    units[n, a.ADDRESS], units[n, a.STATE], units[n, a.OWN_MODIFIER] = at, state, own


@kernel
def place_units(
    sight: tuple[Any, ...], positions: Ints, body: tuple[int, ...], units: Ints
) -> tuple[int, ...]:
    """Stand a unit at each position. Returns their `Extent`."""
    voxels, rules = Voxels(*sight[0]), Settings(*sight[1])
    for n in range(len(positions)):
        place_unit(voxels, rules, positions, Body(*body), units, n)
    return measure_units(units, EVERY_KIND)


@kernel
def find_near_walls(
    walls: Floats, margin: float, columns: int, rows: int, pitch: int, found: Longs
) -> int:
    """List `address << 32 | wall` for each hex whose centre is within `margin` of a wall.

    Returns how many there are, even if `found` has no room for them all.
    """
    count = 0
    for wall in range(len(walls)):
        x, y, reach = walls[wall, a.START_X], walls[wall, a.START_Y], walls[wall, a.REACH] + margin
        dx, dy = walls[wall, a.END_X] - x, walls[wall, a.END_Y] - y
        west, east = (x + min(dx, 0) - reach) / 6, (x + max(dx, 0) + reach) / 6
        north, south = (y + min(dy, 0) - reach) / 4, (y + max(dy, 0) + reach) / 4
        for column in range(max(int(west), 0), min(int(east) + 1, columns)):
            for row in range(max(int(north) - 1, -1), min(int(south), rows) + 1):
                if nearest(6 * column - x, 4 * row + 2 * (column & 1) - y, dx, dy)[1] <= reach**2:
                    if count < len(found):
                        found[count] = address_of(column, row, pitch) << 32 | wall
                    count += 1
    return count
