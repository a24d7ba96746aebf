"""How a sweep divides the matrix, and writes it.

A *strip* is one column of the map with at most one unit a hex, so 32 of its rows are one vector.
A *tile* is every pair between two strips. A sweep fills a tile by offset, in both directions, and
`emit_tile` turns it into rows of the matrix.
"""

from __future__ import annotations

from typing import NamedTuple

from arenalos._base.jit import helper, inline, kernel
from arenalos._base.lanes import WIDTH, Lanes, copy_bytes, load, store, transpose
from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import Bytes, Cells, Ints, Voxels
from arenalos._hex.kernel.planes import to_byte

# Columns of Strips.info. The strips of one column, role and half are stacked in groups: LAYERS
# counts them in the first, and is 0 in the others, which share its rows from FIRST to END.
COLUMN, HALF, ROLE, FIRST, END, LAYERS, INFO_COLUMNS = range(7)
ATTACKS, IS_TARGET = 1, 2

# Planes of Strips.lanes. A footing is the top of what is solid in the unit's own hex.
EYE, STATE, FOOTING, FOOTING_UNDER_WATER, LANE_PLANES = range(5)
PRESENT = -128  # in STATE

# Columns of a list of tiles. The near strip is not east of the far one.
NEAR, FAR, OUTWARD, RETURN, TILE_COLUMNS = range(5)

MARGIN = 3 * WIDTH


class Strips(NamedTuple):
    info: Ints
    first_in_column: Ints
    lanes: Bytes  # [strip, plane, row], with WIDTH rows to spare
    index: Ints  # [strip, row]: the unit's row or column of the matrix, or -1
    runs: Ints  # [strip, row]: how many units from there on have consecutive indices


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
        strips.index[strip, row] = n
        lanes[strip, EYE, row] = units[n, a.EYE] - datum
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
) -> int:
    """Lay sorted units out in strips, in groups of up to `group`. Returns how many strips.

    With no room in `strips.info`, only counts. `lanes` starts as zeros, and `index` as -1.
    """
    info, count, next_attacker, next_target = strips.info, 0, 0, 0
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
                if layers and len(info):
                    for layer in range(layers):
                        strip = count + layer
                        info[strip, COLUMN], info[strip, HALF] = column, half
                        info[strip, ROLE] = ATTACKS | IS_TARGET if mirrored else role
                        info[strip, FIRST] = strips.index.shape[1]
                        info[strip, LAYERS] = 0 if layer % group else min(group, layers - layer)
                    _fill_stack(voxels, units, start, end, count, datum, strips)
                count += layers

    for strip in range(len(info)):
        if not info[strip, LAYERS]:
            info[strip, FIRST], info[strip, END] = info[strip - 1, FIRST], info[strip - 1, END]
        run = 0
        for row in range(info[strip, END] - 1, info[strip, FIRST] - 1, -1):
            index = strips.index[strip, row]
            run = run + 1 if index >= 0 and strips.index[strip, row + 1] == index + 1 else 1
            strips.runs[strip, row] = run
    return count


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
                    tiles[count, OUTWARD], tiles[count, RETURN] = outward > 0, back > 0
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
    sag: int  # half hexes by which the far column sits lower


@inline
def tile_at(strips: Strips, tiles: Ints, n: int) -> Tile:
    info, near, far = strips.info, tiles[n, NEAR] + 0, tiles[n, FAR] + 0
    return Tile(
        near, far, info[near, FIRST] + 0, info[near, END] + 0, info[far, FIRST] + 0,
        info[far, END] + 0, info[near, COLUMN] + 0, (info[far, COLUMN] & 1) - (info[near, COLUMN] & 1),
    )  # fmt: skip


@inline
def rows_paired(tile: Tile, shift: int) -> range:
    """The first near row of each vector whose far rows are `shift` lower."""
    first, end = (
        max(tile.near_first, tile.far_first - shift),
        min(tile.near_end, tile.far_end - shift),
    )
    return range(first, end, WIDTH)


@inline
def strip_lanes(strips: Strips, strip: int, plane: int, row: int) -> Lanes:
    return load(strips.lanes, (strip * LANE_PLANES + plane) * strips.lanes.shape[2] + row)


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
def put(
    sheets: Sheets, sheet: int, tile: Tile, row: int, shift: int, out: Lanes, back: Lanes
) -> None:
    """Keep the cells of one vector of pairs in sheets `sheet` and `sheet + 1`."""
    _, offsets, pitch = sheets.by_offset.shape
    line = sheet * offsets + shift + tile.near_end - 1 - tile.far_first
    store(sheets.by_offset, line * pitch + row - tile.near_first, out)
    line = (sheet + 1) * offsets - shift + tile.far_end - 1 - tile.near_first
    store(sheets.by_offset, line * pitch + row + shift - tile.far_first, back)


@inline
def _emit(
    strips: Strips, attacking: int, target: int, sheets: Sheets, sheet: int, cells: Cells
) -> None:
    """Write one sheet into the matrix."""
    info, index, turned = strips.info, strips.index, sheets.by_row
    first, attackers = info[attacking, FIRST], info[attacking, END] - info[attacking, FIRST]
    first_target, targets = info[target, FIRST], info[target, END] - info[target, FIRST]
    _, offsets, pitch = sheets.by_offset.shape
    turned_pitch, width = turned.shape[1], cells.shape[1]
    for top in range(0, attackers, WIDTH):
        count = min(WIDTH, attackers - top)
        # Writing each turned row one byte further on makes its offsets line up as targets.
        for line in range(attackers - top - count, attackers - top + targets - 1, 16):
            start, place = (
                (sheet * offsets + line) * pitch + top,
                WIDTH + line + top - attackers + 1,
            )
            transpose(sheets.by_offset, start, pitch, turned, place, turned_pitch + 1)
        done = 0
        while done < targets:
            column, run = (
                index[target, first_target + done],
                strips.runs[target, first_target + done],
            )
            for n in range(count if column >= 0 else 0):
                row = index[attacking, first + top + n]
                if row < 0:
                    continue
                start, place = n * turned_pitch + WIDTH + done, row * width + column
                if run == 1:
                    copy_bytes(turned, start, cells, place, 1)
                elif run >= 32:
                    for part in range(0, run - 32, 32):
                        copy_bytes(turned, start + part, cells, place + part, 32)
                    copy_bytes(turned, start + run - 32, cells, place + run - 32, 32)
                elif run >= 8:
                    for part in (0, min(8, run - 8), min(16, run - 8), run - 8):
                        copy_bytes(turned, start + part, cells, place + part, 8)
                else:
                    for part in (0, min(2, run - 2), min(4, run - 2), run - 2):
                        copy_bytes(turned, start + part, cells, place + part, 2)
            done += run


@helper
def emit_tile(strips: Strips, n: int, sheets: Sheets, cells: Cells) -> None:
    """Write tile `n` into the matrix, from two sheets for each pair of its layers."""
    near, far = sheets.tiles[n, NEAR], sheets.tiles[n, FAR]
    far_layers = strips.info[far, LAYERS]
    for sheet in range(2 * strips.info[near, LAYERS] * far_layers):
        one, other = near + sheet // 2 // far_layers, far + sheet // 2 % far_layers
        if sheets.tiles[n, OUTWARD + (sheet & 1)]:
            attacking, target = (other, one) if sheet & 1 else (one, other)
            _emit(strips, attacking, target, sheets, sheet, cells)


@inline
def mark(doubted: Cells, tiles: Ints, n: int, column: int, across: int) -> None:
    """Flag a tile's patch [attackers' column, targets' column]: one way is enough for a mirror."""
    if tiles[n, OUTWARD]:
        doubted[column, column + across] = 1
    else:
        doubted[column + across, column] = 1
