"""The height sweep: the standard rule and its variants, for 32 pairs with one offset at a time."""

from __future__ import annotations

from arenalos._base.jit import helper, inline, kernel
from arenalos._base.lanes import Lanes, lane_bits, maximum, minimum, spread, where
from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel import course as c
from arenalos._hex.kernel import planes as p
from arenalos._hex.kernel import tiles as t
from arenalos._hex.kernel.arrays import DOUBT, Cells, Ints, Settings, address_of
from arenalos._hex.kernel.course import Eyes, hex_top
from arenalos._hex.kernel.line import is_divided
from arenalos._hex.kernel.planes import Heights
from arenalos._hex.kernel.tally import encode_lanes, pick_lanes
from arenalos._hex.kernel.tiles import Sheets, Strips, Tile, has, strip_lanes
from arenalos._matrix.cell import VISIBLE

UNUSUAL = a.SUBMERGED | a.BLIND | a.INSIDE


@inline
def _structure(heights: Heights, course: Ints, at: int, eyes: Eyes) -> tuple[Lanes, Lanes, Lanes]:
    """What floors and walls do at the ends: doubt, and cover for the near and the far unit."""
    last = course[c.HEAD, c.LAST]
    doubt = hex_top(heights, p.DOUBTFUL, course, at, 0) > eyes.low
    doubt |= hex_top(heights, p.DOUBTFUL, course, at, last) > eyes.low
    near, far = (
        hex_top(heights, p.FLOOR, course, at, 1),
        hex_top(heights, p.FLOOR, course, at, last - 1),
    )
    # The standard route rises next to the lower unit. Unless a floor stops it, it is the best.
    overhead = where(eyes.falling, far, near)
    doubt |= (overhead > eyes.low) & ~(overhead > eyes.high)
    if last == 1:
        own = where(eyes.falling, near, far)
        return doubt | ((own > eyes.low) & ~(own > eyes.high)), spread(0), spread(0)
    return doubt, near == eyes.near, far == eyes.far


@inline
def _judge(
    heights: Heights,
    rules: Settings,
    strips: Strips,
    tile: Tile,
    courses: Ints,
    sides: int,
    row: int,
    shift: int,
) -> tuple[Lanes, Lanes]:
    """The outward and return cells of the pairs from near row `row` on."""
    near_state = strip_lanes(strips, tile.near, t.STATE, row)
    far_state = strip_lanes(strips, tile.far, t.STATE, row + shift)
    live, wet = spread(0) > (near_state & far_state), spread(0)
    near = strip_lanes(strips, tile.near, t.EYE, row)
    far = strip_lanes(strips, tile.far, t.EYE, row + shift)
    eyes = Eyes(near, far, minimum(near, far), maximum(near, far), near > far)
    at = address_of(tile.column, row, heights.pitch)
    unusual = lane_bits(live & has(near_state | far_state, UNUSUAL))
    if unusual:
        live = t.able(near_state, far_state)
        wet = live & has(near_state | far_state, a.SUBMERGED)
    out = back = spread(0)
    if not lane_bits(live):
        return out, back

    for side in range(sides):
        course = courses[side]
        last = course[c.HEAD, c.LAST]
        visible, hindrance, doubt = c.over_land(heights, rules, course, at, eyes, live & ~wet)
        near_top = hex_top(heights, p.GROUND, course, at, 1)
        far_top = hex_top(heights, p.GROUND, course, at, last - 1)
        if unusual and lane_bits(wet):
            swimming, wet_doubt = c.under_water(heights, rules, course, at, eyes, wet)
            visible, hindrance, doubt = (
                visible | swimming,
                hindrance & ~wet,
                doubt | (wet & wet_doubt),
            )
            near_top = where(wet, hex_top(heights, p.BED, course, at, 1), near_top)
            far_top = where(wet, hex_top(heights, p.BED, course, at, last - 1), far_top)
        near_cover, far_cover = near_top == near, far_top == far
        if last == 1:
            near_cover = far_cover = spread(0)
        if heights.structure:
            end_doubt, near_floor, far_floor = _structure(heights, course, at, eyes)
            doubt, near_cover, far_cover = (
                doubt | end_doubt,
                near_cover | near_floor,
                far_cover | far_floor,
            )
        if rules.test == a.GEOMETRIC:
            footing = _higher_footing(strips, tile, t.FOOTING, row, shift, eyes)
            footing = where(
                wet, _higher_footing(strips, tile, t.FOOTING_UNDER_WATER, row, shift, eyes), footing
            )
            visible &= ~(footing > c.voxel(a.GEOMETRIC, course, eyes, last))
        near_cover &= has(near_state, a.TALL) & ~(far > near)
        far_cover &= has(far_state, a.TALL) & ~eyes.falling
        doubt &= visible
        if unusual:
            near_cover |= has(near_state, a.SHELTERED)
            far_cover |= has(far_state, a.SHELTERED)
            doubt |= live & has(near_state & far_state, a.INSIDE)
        side_out = encode_lanes(visible, hindrance, far_cover, doubt)
        side_back = encode_lanes(visible, hindrance, near_cover, doubt)
        out = pick_lanes(rules, out, side_out) if side else side_out
        back = pick_lanes(rules, back, side_back) if side else side_back

    if rules.dead_zones:
        for plane in (p.GROUND, p.BED):
            exposed = has(out, VISIBLE) & (wet if plane == p.BED else ~wet) & ~(near == far)
            if lane_bits(exposed):
                exposed &= c.in_dead_zone(heights, plane, courses[0], courses[sides - 1], at, eyes)
                out, back = out & ~exposed, back & ~exposed
    return out, back


@inline
def _higher_footing(
    strips: Strips, tile: Tile, plane: int, row: int, shift: int, eyes: Eyes
) -> Lanes:
    near, far = (
        strip_lanes(strips, tile.near, plane, row),
        strip_lanes(strips, tile.far, plane, row + shift),
    )
    return where(eyes.falling, near, far)


@helper
def _sweep_tile(
    heights: Heights,
    rules: Settings,
    strips: Strips,
    tile: Tile,
    across: int,
    line: Ints,
    courses: Ints,
    sheets: Sheets,
) -> int:
    """Fill sheets 0 and 1. Returns nonzero if any pair is left in doubt."""
    doubts = 0
    for shift in range(tile.far_first - tile.near_end + 1, tile.far_end - tile.near_first):
        x, y = 6 * across, 4 * shift + 2 * tile.sag
        if x == 0 and y == 0:
            cell = spread(VISIBLE if tile.near == tile.far else DOUBT)
            doubts |= tile.near != tile.far
            for row in t.rows_paired(tile, shift):
                t.put(sheets, 0, tile, row, shift, cell, cell)
            continue
        sides, both = 1 + is_divided(x, y), courses[(y >> 2) & (len(courses) - 1)]
        if both[0, c.HEAD, c.TAG] != (x << 16) + y:
            both[0, c.HEAD, c.TAG] = (x << 16) + y
            for side in range(sides):
                c.plot_course(heights, rules, x, y, side, line, both[side])
        for row in t.rows_paired(tile, shift):
            out, back = _judge(heights, rules, strips, tile, both, sides, row, shift)
            doubts |= lane_bits(out == DOUBT)
            t.put(sheets, 0, tile, row, shift, out, back)
    return doubts


@kernel
def sweep_heights(
    heights: Heights,
    rules: Settings,
    strips: Strips,
    first: int,
    end: int,
    line: Ints,
    courses: Ints,
    sheets: Sheets,
    doubted: Cells,
    cells: Cells,
) -> None:
    """Fill the cells of the pairs from `first` up to `end` columns apart.

    `courses` is a cache [a power of two, side, row, hex] whose tags start as zeros.
    """
    tiles = sheets.tiles
    for across in range(first, end):
        for n in range(t.list_tiles(strips, across, tiles)):
            tile = t.tile_at(strips, tiles, n)
            if _sweep_tile(heights, rules, strips, tile, across, line, courses, sheets):
                t.mark(doubted, tiles, n, tile.column, across)
            t.emit_tile(strips, n, sheets, cells)
