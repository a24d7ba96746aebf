"""Filling the arrays of `arrays.py` from an arena's terrain, and standing units in them."""

from typing import Any, NamedTuple

from arenalos._hex.model import grid
from arenalos._hex.model.meeting import nearest
from arenalos._hex.model.terrain import FOLIAGE
from arenalos._hex.sight.kernel import arrays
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
from arenalos._jit.forward import inline, kernel

_SMOKE_KIND = 4  # a column of `Layout.smoke`
_HEAVY = 2  # as a kind of smoke or of woods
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


class Thickets(NamedTuple):
    """What the rules make of woods and smoke."""

    taller_woods: int  # the levels added to woods of their usual height
    smoke_height: int
    light_smoke_points: int
    heavy_smoke_points: int
    light_woods_points: int
    heavy_woods_points: int
    ultra_woods_points: int


@inline
def blank(column: int) -> int:
    """What a column of `Voxels.hexes` holds off the map."""
    return 0 if column in (arrays.WOODS_POINTS, arrays.SPLIT) else arrays.NOTHING


@inline
def fill_hex(land: Land, thickets: Thickets, column: int, row: int, hexes: Levels, at: int) -> None:
    """Fill row `at` of `Voxels.hexes`. A map has heights over a hex's level; this has tops."""
    level, depth, woods = land.level[column, row], land.depth[column, row], land.woods[column, row]
    building, industry = land.building[column, row], land.industry[column, row]
    ground = level + max(building, land.tank[column, row])
    foliage, points = arrays.NOTHING, 0
    if woods:
        denser = thickets.heavy_woods_points if woods == _HEAVY else thickets.ultra_woods_points
        points = denser if woods >= _HEAVY else thickets.light_woods_points
        height = land.foliage[column, row]
        foliage = level + height + (thickets.taller_woods if height == FOLIAGE[woods] else 0)
    works = level + industry if industry else arrays.NOTHING
    crop = level + 1 if land.fields[column, row] else arrays.NOTHING
    plume = level + PLUME_HEIGHT if land.geyser[column, row] else arrays.NOTHING
    screen = arrays.ENDLESS if land.screen[column, row] else arrays.NOTHING
    hexes[at, arrays.SURFACE], hexes[at, arrays.GROUND] = level, ground
    hexes[at, arrays.BED] = ground - depth if depth else arrays.ENDLESS
    hexes[at, arrays.ROOF] = level + building if building else arrays.NOTHING
    hexes[at, arrays.WOODS], hexes[at, arrays.WOODS_POINTS] = foliage, points
    hexes[at, arrays.INDUSTRY], hexes[at, arrays.FIELDS], hexes[at, arrays.GEYSER] = (
        works,
        crop,
        plume,
    )
    hexes[at, arrays.SCREEN], hexes[at, arrays.SPLIT] = screen, land.split[column, row]
    hexes[at, arrays.TALLEST] = max(ground, foliage, works, crop, plume, screen)


@inline
def fill_cloud(voxels: Voxels, thickets: Thickets, smoke: Ints, n: int) -> None:
    """Fill row `n` of `Voxels.smoke` from that of a layout's. A floor above cuts a cloud short."""
    clouds, part, level = voxels.smoke, smoke[n, arrays.PART], smoke[n, arrays.LEVEL]
    address = address_of(smoke[n, arrays.COLUMN], smoke[n, arrays.ROW], voxels.pitch)
    floor, heavy = (
        arrays.ceiling(voxels, address, part, level),
        smoke[n, _SMOKE_KIND] == _HEAVY,
    )
    clouds[n, arrays.PART], clouds[n, arrays.LEVEL] = part, level
    clouds[n, arrays.SMOKE_TOP] = min(level + thickets.smoke_height, floor)
    points = thickets.heavy_smoke_points if heavy else thickets.light_smoke_points
    clouds[n, arrays.SMOKE_POINTS] = points


@inline
def _link(links: Ints, link: int, start: int, end: int, n: int) -> int:
    """Point the addresses from `start` up to `end` at row `n`. Returns the next address."""
    for address in range(start, end):
        links[address, link] = n
    return end


@kernel
def fill_voxels(
    parts: tuple[Any, ...],
    planes: tuple[Levels, ...],
    numbers: tuple[int, ...],
    smoke: Ints,
    near: Longs,
) -> None:
    """Fill the `hexes`, the `smoke` and the FIRST_ links of the `Voxels` with those `parts`.

    Args:
        planes: The fields of a `Land`.
        numbers: The fields of a `Thickets`.
        smoke: The rows of `Layout.smoke` that count.
        near: What `find_near_walls` found, sorted.
    """
    voxels, land, thickets = Voxels(*parts), Land(*planes), Thickets(*numbers)
    hexes, links, floors, pitch = voxels.hexes, voxels.links, voxels.floors, voxels.pitch
    for column in range(arrays.HEX_COLUMNS):
        for at in range(len(hexes)):
            hexes[at, column] = blank(column)
    for column in range(len(land.level)):
        start = address_of(column, 0, pitch)
        for row in range(land.level.shape[1]):
            fill_hex(land, thickets, column, row, hexes, start + row)

    for link, count in enumerate((len(floors), len(smoke), len(near))):
        linked = 0
        for n in range(count):
            tallest = arrays.ENDLESS
            if link == arrays.FIRST_FLOOR:
                at = address_of(floors[n, arrays.COLUMN], floors[n, arrays.ROW], pitch)
            elif link == arrays.FIRST_SMOKE:
                at = address_of(smoke[n, arrays.COLUMN], smoke[n, arrays.ROW], pitch)
                fill_cloud(voxels, thickets, smoke, n)
                if not smoke[n, arrays.PART] and smoke[n, arrays.LEVEL] <= hexes[at, arrays.GROUND]:
                    tallest = voxels.smoke[n, arrays.SMOKE_TOP]
            else:
                at = near[n] >> 32
            hexes[at, arrays.TALLEST] = max(hexes[at, arrays.TALLEST], tallest)
            linked = _link(links, link, linked, at + 1, n)
        _link(links, link, linked, len(links), count)


@inline
def place_unit(
    voxels: Voxels, rules: Settings, places: Ints, place: int, body: Body, units: Ints, n: int
) -> None:
    """Fill row `n` of `units` for a body at a row of `places`: a column, row, half and level."""
    hexes = voxels.hexes
    column, row, half, feet = places[place, 0], places[place, 1], places[place, 2], places[place, 3]
    at = address_of(column, row, voxels.pitch)
    surface, roof = hexes[at, arrays.SURFACE], hexes[at, arrays.ROOF]
    feet = max(feet, surface) if body.floats else feet
    eye = feet + body.height - 1
    if len(voxels.floors):
        eye = min(eye, arrays.ceiling(voxels, at, half, feet) - 1)
    state = arrays.TALL * (eye > feet) * body.is_mech
    own = hexes[at, arrays.WOODS_POINTS] * (eye < hexes[at, arrays.WOODS])
    if len(voxels.smoke) or eye <= surface or eye < hexes[at, arrays.GEYSER] or feet < roof:
        wet = (hexes[at, arrays.BED] != arrays.ENDLESS) & (eye <= surface) & (not body.floats)
        state |= (arrays.WET | arrays.SUBMERGED * (eye < surface)) * wet
        state |= arrays.BLIND * ((surface <= eye) & (eye < hexes[at, arrays.GEYSER]))
        state |= (arrays.INSIDE | arrays.SHELTERED * (eye == roof) * body.is_mech) * (feet < roof)
        own = arrays.foliage_points(voxels, rules, at, half, eye)
        own += body.hides_in_fields * (eye < hexes[at, arrays.FIELDS])
    own = (own + (eye < hexes[at, arrays.INDUSTRY])) * (eye >= surface)
    units[n, arrays.COLUMN], units[n, arrays.ROW], units[n, arrays.HALF] = column, row, half
    units[n, arrays.FEET], units[n, arrays.EYE] = feet, eye
    units[n, arrays.ADDRESS], units[n, arrays.STATE], units[n, arrays.OWN_MODIFIER] = at, state, own


@kernel
def place_units(
    sight: tuple[Any, ...], positions: Ints, body: tuple[int, ...], units: Ints
) -> tuple[int, ...]:
    """Stand a unit at each position. Returns their `Extent`."""
    voxels, rules = Voxels(*sight[0]), Settings(*sight[1])
    for n in range(len(positions)):
        place_unit(voxels, rules, positions, n, Body(*body), units, n)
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
        x, y, reach = (
            walls[wall, arrays.START_X],
            walls[wall, arrays.START_Y],
            walls[wall, arrays.REACH] + margin,
        )
        dx, dy = walls[wall, arrays.END_X] - x, walls[wall, arrays.END_Y] - y
        west, east = (x + min(dx, 0) - reach) / 6, (x + max(dx, 0) + reach) / 6
        north, south = (y + min(dy, 0) - reach) / 4, (y + max(dy, 0) + reach) / 4
        for column in range(max(int(west), 0), min(int(east) + 1, columns)):
            for row in range(max(int(north) - 1, -1), min(int(south), rows) + 1):
                centre_x, centre_y = grid.centre(column, row)
                if nearest(centre_x - x, centre_y - y, dx, dy)[1] <= reach**2:
                    if count < len(found):
                        found[count] = address_of(column, row, pitch) << 32 | wall
                    count += 1
    return count
