"""How a sweep divides the matrix, and writes it.

A *strip* is one column of the map with at most one unit a hex, so 32 of its rows are one vector.
A *tile* is every pair between two strips. A sweep fills a tile by offset, in both directions, and
`emit.py` turns it into rows of the matrix.
"""

from __future__ import annotations

from typing import NamedTuple

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import Bytes, Cells, Ints, Voxels
from arenalos._hex.kernel.jit import helper, inline, kernel, noinline
from arenalos._hex.kernel.planes import LOWEST, to_byte
from arenalos._jit.lanes import WIDTH, Lanes, load, splat, store

# Columns of Strips.info. The strips of one column, role and half are stacked in groups: LAYERS
# counts them in the first, and is 0 in the others, which share its rows from FIRST to END.
# STATES has every flag that a unit of the strip has.
COLUMN, HALF, ROLE, FIRST, END, LAYERS, STATES, INFO_COLUMNS = range(8)
ATTACKS, IS_TARGET = 1, 2

# Planes of Strips.lanes. A footing is the top of what is solid in the unit's own hex.
# EYE is LOWEST where there is no unit, and TALL_EYE is the eye of a unit that can have cover.
EYE, TALL_EYE, STATE, FOOTING, FOOTING_UNDER_WATER, LANE_PLANES = range(6)
PRESENT = -128  # in STATE

# Columns of a list of tiles. The near strip is not east of the far one.
NEAR, FAR, DIRECTIONS, TILE_COLUMNS = range(4)
OUTWARD, RETURN = 1, 2  # the near strip attacks; the far one does

MARGIN = 3 * WIDTH
SHORTEST_RUN = 4


class Strips(NamedTuple):
    info: Ints
    first_in_column: Ints
    lanes: Bytes  # [strip, plane, row], with WIDTH rows to spare
    indices: Ints  # [strip, row]: the unit's row or column of the matrix, or -1
    runs: Ints  # [strip, row]: n consecutive indices start there, or -n scattered ones


class Sheets(NamedTuple):
    """Scratch space for tiles."""

    tiles: Ints
    by_offset: Bytes  # [sheet, offset, attacker]: two sheets a tile, outward and return
    by_row: Bytes  # WIDTH rows of one sheet, turned, each with MARGIN to spare


@inline
def _stack(units: Ints, start: int, end: int, half: int) -> int:
    """The most units of a column that share one place in that half of a hex."""
    most = count = 0
    for n in range(start, end):
        if units[n, a.HALF] == half:
            count = count + 1 if _above_last(units, n, start) else 1
            most = max(most, count)
    return most


@inline
def _above_last(units: Ints, n: int, start: int) -> bool:
    same_row = n > start and units[n, a.ROW] == units[n - 1, a.ROW]
    return same_row and units[n, a.HALF] == units[n - 1, a.HALF]


@noinline
def _clear(strips: Strips, strip: int) -> None:
    for plane in range(LANE_PLANES):
        for row in range(strips.lanes.shape[2]):
            strips.lanes[strip, plane, row] = LOWEST if plane == EYE else 0
    for row in range(strips.indices.shape[1]):
        strips.indices[strip, row] = -1


@helper
def _fill_stack(
    voxels: Voxels, units: Ints, start: int, end: int, first: int, datum: int, strips: Strips
) -> None:
    info, lanes, strip = strips.info, strips.lanes, first
    for n in range(start, end):
        if units[n, a.HALF] != info[first, HALF]:
            continue
        strip = strip + 1 if _above_last(units, n, start) else first
        row, at, feet = units[n, a.ROW], units[n, a.ADDRESS], units[n, a.FEET]
        info[strip, FIRST], info[strip, END] = min(info[strip, FIRST], row), row + 1
        info[strip, STATES] |= units[n, a.STATE]
        strips.indices[strip, row] = n
        lanes[strip, EYE, row] = units[n, a.EYE] - datum
        lanes[strip, TALL_EYE, row] = (
            lanes[strip, EYE, row] if units[n, a.STATE] & a.TALL else LOWEST
        )
        lanes[strip, STATE, row] = units[n, a.STATE] | PRESENT
        footing = min(voxels.hexes[at, a.GROUND], max(feet, voxels.hexes[at, a.SURFACE]))
        lanes[strip, FOOTING, row] = to_byte(footing, datum)
        lanes[strip, FOOTING_UNDER_WATER, row] = to_byte(min(voxels.hexes[at, a.BED], feet), datum)


@kernel
def fill_strips(
    voxels: Voxels,
    attackers: Ints,
    targets: Ints,
    mirrored: bool,
    datum: int,
    group: int,
    strips: Strips,
) -> tuple[int, int, int, int]:
    """Lay sorted units out in strips, in groups of up to `group`.

    Returns how many strips they need, the most tiles at one distance, and the columns and rows
    that they span. If there is no room for that many strips, only their count is valid.
    """
    info, count, next_attacker, next_target, most_tiles = strips.info, 0, 0, 0, 0
    for column in range(len(strips.first_in_column)):
        strips.first_in_column[column] = count
        for role in range(ATTACKS, IS_TARGET + 1 - mirrored):
            units, start = (attackers, next_attacker) if role == ATTACKS else (targets, next_target)
            end, halves = start, 0
            while end < len(units) and units[end, a.COLUMN] == column:
                halves |= 1 << units[end, a.HALF]
                end += 1
            next_attacker, next_target = (
                (end, next_target) if role == ATTACKS else (next_attacker, end)
            )
            for half in range(5):
                layers = _stack(units, start, end, half) if halves >> half & 1 else 0
                if layers and count + layers <= len(info):
                    for layer in range(layers):
                        strip = count + layer
                        info[strip, COLUMN], info[strip, HALF] = column, half
                        info[strip, ROLE] = ATTACKS | IS_TARGET if mirrored else role
                        info[strip, FIRST], info[strip, STATES] = strips.indices.shape[1], 0
                        info[strip, LAYERS] = 0 if layer % group else min(group, layers - layer)
                        _clear(strips, strip)
                    _fill_stack(voxels, units, start, end, count, datum, strips)
                count += layers
        most_tiles += (count - strips.first_in_column[column]) ** 2
    if count > len(info):
        return count, 0, 0, 0

    north, south = info[0, FIRST] + 0, 0
    for strip in range(count):
        if not info[strip, LAYERS]:
            info[strip, FIRST], info[strip, END] = info[strip - 1, FIRST], info[strip - 1, END]
        north, south = min(north, info[strip, FIRST] + 0), max(south, info[strip, END] + 0)
        run = scattered = 0
        for row in range(info[strip, END] - 1, info[strip, FIRST] - 1, -1):
            index = strips.indices[strip, row]
            run = run + 1 if index >= 0 and strips.indices[strip, row + 1] == index + 1 else 1
            scattered = 0 if run >= SHORTEST_RUN else scattered + 1
            strips.runs[strip, row] = -scattered if scattered else run
    return count, most_tiles, info[count - 1, COLUMN] - info[0, COLUMN] + 1, south - north


@helper
def list_tiles(strips: Strips, across: int, tiles: Ints) -> int:
    """List the tiles whose groups are `across` columns apart. Returns how many."""
    info, first, count = strips.info, strips.first_in_column, 0
    for column in range(len(first) - 1 - across):
        for near in range(first[column], first[column + 1]):
            for far in range(first[column + across], first[column + across + 1]):
                outward = info[near, ROLE] & ATTACKS and info[far, ROLE] & IS_TARGET
                back = across and info[far, ROLE] & ATTACKS and info[near, ROLE] & IS_TARGET
                if info[near, LAYERS] and info[far, LAYERS] and (outward or back):
                    tiles[count, NEAR], tiles[count, FAR] = near, far
                    tiles[count, DIRECTIONS] = OUTWARD * (outward > 0) | RETURN * (back > 0)
                    count += 1
    return count


class Tile(NamedTuple):
    near: int
    far: int
    near_first: int
    near_end: int
    far_first: int
    far_end: int
    column: int  # of the near strip
    across: int  # columns from there to the far one
    directions: int
    sag: int  # half hexes by which the far column sits lower


@inline
def tile_at(strips: Strips, tiles: Ints, n: int) -> Tile:
    near, far = strips.info[tiles[n, NEAR]], strips.info[tiles[n, FAR]]
    return Tile(
        near=tiles[n, NEAR] + 0,
        far=tiles[n, FAR] + 0,
        near_first=near[FIRST] + 0,
        near_end=near[END] + 0,
        far_first=far[FIRST] + 0,
        far_end=far[END] + 0,
        column=near[COLUMN] + 0,
        across=far[COLUMN] - near[COLUMN],
        directions=tiles[n, DIRECTIONS] + 0,
        sag=(far[COLUMN] & 1) - (near[COLUMN] & 1),
    )


@inline
def rows_paired(tile: Tile, shift: int) -> tuple[int, int]:
    """The first and the end of the near rows that have a far row `shift` lower."""
    first = max(tile.near_first, tile.far_first - shift)
    return first, min(tile.near_end, tile.far_end - shift)


@inline
def one_end(strips: Strips, strip: int, plane: int, row: int) -> Lanes:
    """One plane of a strip, from `row` on."""
    return load(strips.lanes, (strip * LANE_PLANES + plane) * strips.lanes.shape[2] + row)


@inline
def both_ends(
    strips: Strips, near: int, far: int, plane: int, row: int, shift: int
) -> tuple[Lanes, Lanes]:
    """One plane of two strips, for the pairs from near row `row` on."""
    return one_end(strips, near, plane, row), one_end(strips, far, plane, row + shift)


@inline
def has(states: Lanes, flags: int) -> Lanes:
    return (states & flags) > 0


@inline
def able(near: Lanes, far: Lanes) -> Lanes:
    """From their states, the pairs of different hexes that water or a plume does not part."""
    both, either = near & far, near | far
    parted = has(either, a.BLIND) | (has(either, a.SUBMERGED) & ~has(both, a.WET))
    return ((both & PRESENT) == PRESENT) & ~parted


@inline
def _places(sheets: Sheets, sheet: int, tile: Tile, row: int, shift: int) -> tuple[int, int]:
    _, offsets, pitch = sheets.by_offset.shape
    out = (sheet * offsets + shift + tile.near_end - 1 - tile.far_first) * pitch
    back = ((sheet + 1) * offsets - shift + tile.far_end - 1 - tile.near_first) * pitch
    return out + row - tile.near_first, back + row + shift - tile.far_first


@inline
def put(
    sheets: Sheets, sheet: int, tile: Tile, row: int, shift: int, out: Lanes, back: Lanes
) -> None:
    """Keep the cells of one vector of pairs in sheets `sheet` and `sheet + 1`."""
    places = _places(sheets, sheet, tile, row, shift)
    store(sheets.by_offset, places[0], out)
    store(sheets.by_offset, places[1], back)


@inline
def get(sheets: Sheets, sheet: int, tile: Tile, row: int, shift: int) -> tuple[Lanes, Lanes]:
    places = _places(sheets, sheet, tile, row, shift)
    return load(sheets.by_offset, places[0]), load(sheets.by_offset, places[1])


@noinline
def put_one_hex(sheets: Sheets, tile: Tile, cell: int) -> bool:
    """Give one cell to all the pairs that share a hex. Returns whether it is UNRESOLVED."""
    first, end = rows_paired(tile, 0)
    for row in range(first, end, WIDTH):
        put(sheets, 0, tile, row, 0, splat(cell), splat(cell))
    return cell == a.UNRESOLVED


@inline
def mark(doubted: Cells, tile: Tile) -> None:
    """Flag a tile's patch [attackers' column, targets' column]: one way is enough for a mirror."""
    if tile.directions & OUTWARD:
        doubted[tile.column, tile.column + tile.across] = 1
    else:
        doubted[tile.column + tile.across, tile.column] = 1
