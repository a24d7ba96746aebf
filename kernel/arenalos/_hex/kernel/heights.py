"""The height sweep: the standard rule and its variants, for 32 pairs with one offset at a time."""

from __future__ import annotations

from arenalos._base.lanes import WIDTH, Lanes, lane_bits, spread, where
from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel import course as c
from arenalos._hex.kernel import planes as p
from arenalos._hex.kernel import tiles as t
from arenalos._hex.kernel.arrays import DOUBT, UNUSUAL, Cells, Ints, Settings, address_of
from arenalos._hex.kernel.course import HEAD, Eyes, eyes_of, top
from arenalos._hex.kernel.emit import emit_tile
from arenalos._hex.kernel.jit import apart, inline, kernel
from arenalos._hex.kernel.line import is_divided
from arenalos._hex.kernel.planes import Heights
from arenalos._hex.kernel.tally import pick_lanes
from arenalos._hex.kernel.tiles import Sheets, Strips, Tile, both_ends, has
from arenalos._matrix.cell import COUNT_SHIFT, COVER, VISIBLE

MOST_IN_BATCH = 32
SHEETS = 4  # for each tile of a batch: outward and return, then the same for a line's right side


@inline
def _structure(heights: Heights, course: Ints, at: int, eyes: Eyes) -> tuple[Lanes, Lanes, Lanes]:
    """What floors and walls do at the ends: doubt, and cover for the near and the far unit."""
    last = course[HEAD, c.LAST]
    doubt = top(heights, p.DOUBTFUL, at) > eyes.low
    doubt |= top(heights, p.DOUBTFUL, at + course[c.HEX_STEP, last]) > eyes.low
    near = top(heights, p.FLOOR, at + course[HEAD, c.NEAR_STEP])
    far = top(heights, p.FLOOR, at + course[HEAD, c.FAR_STEP])
    # The standard route rises next to the lower unit. Unless a floor stops it, it is the best.
    overhead = where(eyes.falling, far, near)
    doubt |= (overhead > eyes.low) & ~(overhead > eyes.high)
    if last == 1:
        own = where(eyes.falling, near, far)
        doubt |= (own > eyes.low) & ~(own > eyes.high)
    return doubt, near == eyes.near, far == eyes.far


@inline
def _cells(
    heights: Heights,
    course: Ints,
    at: int,
    eyes: Eyes,
    tall: tuple[Lanes, Lanes],
    plane: int,
    visible: Lanes,
    debt: Lanes,
    doubt: Lanes,
) -> tuple[Lanes, Lanes]:
    """The outward and return cells, with the cover that floors and the tops in `plane` give."""
    near_cover = top(heights, plane, at + course[HEAD, c.NEAR_STEP]) == eyes.high
    far_cover = top(heights, plane, at + course[HEAD, c.FAR_STEP]) == eyes.high
    cell = visible & (spread(VISIBLE) - (debt << COUNT_SHIFT))
    flag = visible & course[HEAD, c.COVER_FLAG]
    near_flag, far_flag = flag & (tall[0] == eyes.high), flag & (tall[1] == eyes.high)
    out, back = cell | (far_flag & far_cover), cell | (near_flag & near_cover)
    if heights.structure:
        end_doubt, near_floor, far_floor = _structure(heights, course, at, eyes)
        doubt = (doubt | end_doubt) & visible
        out = where(doubt, DOUBT, out | (far_flag & far_floor))
        back = where(doubt, DOUBT, back | (near_flag & near_floor))
    return out, back


@inline
def _ends(strips: Strips, tile: Tile, plane: int, row: int, shift: int) -> tuple[Lanes, Lanes]:
    return both_ends(strips, tile.near, tile.far, plane, row, shift)


@apart
def _clears_footing(course: Ints, near: Lanes, far: Lanes, footings: tuple[Lanes, Lanes]) -> Lanes:
    """The geometric ray can also meet the edge of what the higher unit stands on."""
    eyes = eyes_of(near, far)
    level = c.sloping_voxel(a.GEOMETRIC, course, eyes, course[HEAD, c.LAST])
    return ~(where(eyes.falling, footings[0], footings[1]) > level)


@inline
def _vector(
    heights: Heights,
    rules: Settings,
    strips: Strips,
    tile: Tile,
    course: Ints,
    row: int,
    shift: int,
) -> tuple[Lanes, Lanes]:
    """The outward and return cells of 32 pairs, as if no unit were UNUSUAL."""
    near, far = _ends(strips, tile, t.EYE, row, shift)
    eyes, at = eyes_of(near, far), address_of(tile.column, 0, heights.pitch) + row
    live = eyes.low > p.LOWEST
    if not lane_bits(live):
        return live, live
    if rules.test == a.ADJACENT:
        hazard, debt = c.level_line(heights, course, at, eyes, live)
    else:
        hazard, debt = c.sloping_line(heights, rules, course, at, near, far, live)
        if rules.test == a.GEOMETRIC:
            live &= _clears_footing(course, near, far, _ends(strips, tile, t.FOOTING, row, shift))
    live, doubt = live & (debt > -rules.blocking_points), spread(0)
    rare = live & (hazard > 0) & (hazard << 7)
    live &= ~(hazard > 0)
    if lane_bits(rare):
        live |= spread(0) > rare
        live, debt, doubt = c.count_rarities(heights, rules, course, at, near, far, live, debt)
    tall = _ends(strips, tile, t.TALL_EYE, row, shift)
    return _cells(heights, course, at, eyes, tall, p.GROUND, live, debt, doubt)


@inline
def _sweep_line(
    heights: Heights,
    rules: Settings,
    strips: Strips,
    first: Tile,
    batch: Ints,
    course: Ints,
    shift: int,
    sheet: int,
    sheets: Sheets,
) -> int:
    """Follow one course from every row of a batch. Returns a bit for each tile with a doubt."""
    doubts = 0
    row, end = t.rows_paired(first, shift)
    while row < end:
        for n in range(len(batch)):
            tile = t.in_batch(first, batch, n)
            out, back = _vector(heights, rules, strips, tile, course, row, shift)
            if heights.structure:
                doubts |= (lane_bits(out == DOUBT) > 0) << n
            t.put(sheets, SHEETS * n + sheet, tile, row, shift, out, back)
        row += WIDTH
    return doubts


@apart
def _amend_unusual(
    heights: Heights,
    rules: Settings,
    strips: Strips,
    tile: Tile,
    course: Ints,
    shift: int,
    sheet: int,
    sheets: Sheets,
) -> int:
    """Put right what `_sweep_line` did for units under water, in a plume or in a building."""
    doubts = 0
    first, end = t.rows_paired(tile, shift)
    for row in range(first, end, WIDTH):
        states = _ends(strips, tile, t.STATE, row, shift)
        at = address_of(tile.column, row, heights.pitch)
        if not lane_bits(states[0] & states[1] & has(states[0] | states[1], UNUSUAL)):
            continue
        out, back = t.get(sheets, sheet, tile, row, shift)
        live = t.able(states[0], states[1])
        wet = live & has(states[0] | states[1], a.SUBMERGED)
        if lane_bits(wet):
            near, far = _ends(strips, tile, t.EYE, row, shift)
            visible, doubt = c.under_water(heights, rules, course, at, near, far, wet)
            if rules.test == a.GEOMETRIC:
                visible &= _clears_footing(
                    course, near, far, _ends(strips, tile, t.FOOTING_UNDER_WATER, row, shift)
                )
            tall = _ends(strips, tile, t.TALL_EYE, row, shift)
            cells = _cells(
                heights, course, at, eyes_of(near, far), tall, p.BED, visible, spread(0), doubt
            )
            out, back = where(wet, cells[0], out), where(wet, cells[1], back)
        seen, together = has(out, VISIBLE), has(states[0] & states[1], a.INSIDE)
        out = live & where(together, DOUBT, out | (seen & has(states[1], a.SHELTERED) & COVER))
        back = live & where(together, DOUBT, back | (seen & has(states[0], a.SHELTERED) & COVER))
        doubts |= lane_bits(out == DOUBT)
        t.put(sheets, sheet, tile, row, shift, out, back)
    return doubts


@apart
def _conclude(
    heights: Heights,
    rules: Settings,
    strips: Strips,
    tile: Tile,
    courses: Ints,
    sides: int,
    shift: int,
    sheet: int,
    sheets: Sheets,
) -> None:
    """The tests that need both sides of a line: who picks which, and dead zones."""
    first, end = t.rows_paired(tile, shift)
    for row in range(first, end, WIDTH):
        out, back = t.get(sheets, sheet, tile, row, shift)
        if sides == 2:
            right_out, right_back = t.get(sheets, sheet + 2, tile, row, shift)
            out, back = pick_lanes(rules, out, right_out), pick_lanes(rules, back, right_back)
        if rules.dead_zones:
            states = _ends(strips, tile, t.STATE, row, shift)
            near, far = _ends(strips, tile, t.EYE, row, shift)
            at = address_of(tile.column, row, heights.pitch)
            wet = has(states[0] | states[1], a.SUBMERGED)
            seen = (spread(0) > (states[0] & states[1])) & has(out, VISIBLE) & ~(near == far)
            for under in range(2):
                shaded = seen & (wet if under else ~wet)
                if lane_bits(shaded):
                    shaded &= c.in_dead_zone(heights, under > 0, courses, sides == 2, at, near, far)
                    out, back = out & ~shaded, back & ~shaded
        t.put(sheets, sheet, tile, row, shift, out, back)


@apart
def _sweep_batch(
    heights: Heights,
    rules: Settings,
    strips: Strips,
    batch: Ints,
    line: Ints,
    courses: Ints,
    sheets: Sheets,
) -> int:
    """Fill each tile's first two sheets. Returns a bit for each tile that may have a doubt."""
    doubts, first, flags = 0, t.tile_at(strips, batch, 0), 0
    for n in range(len(batch)):
        flags |= batch[n, t.FLAGS]
    for shift in range(first.far_first - first.near_end + 1, first.far_end - first.near_first):
        x, y = 6 * first.across, 4 * shift + 2 * first.sag
        if x == 0 and y == 0:
            for n in range(len(batch)):
                cell = VISIBLE if batch[n, t.NEAR] == batch[n, t.FAR] else DOUBT
                doubts |= t.put_one_hex(sheets, SHEETS * n, first, cell) << n
            continue
        sides, both = 1 + is_divided(x, y), courses[(y >> 2) & (len(courses) - 1)]
        side = 0
        while side < sides:
            course = both[side]
            if course[HEAD, c.TAG] != (x << 16) + y:
                course[HEAD, c.TAG] = (x << 16) + y
                c.plot_course(heights, x, y, side, course)
                if rules.test != a.ADJACENT or rules.dead_zones:
                    c.plot_slopes(rules, x, y, side, line, course)
            doubts |= _sweep_line(
                heights, rules, strips, first, batch, course, shift, 2 * side, sheets
            )
            for n in range(len(batch) if flags & UNUSUAL else 0):
                if batch[n, t.FLAGS] & UNUSUAL:
                    tile, sheet = t.in_batch(first, batch, n), SHEETS * n + 2 * side
                    if _amend_unusual(heights, rules, strips, tile, course, shift, sheet, sheets):
                        doubts |= 1 << n
            side += 1
        for n in range(len(batch) if sides == 2 or rules.dead_zones else 0):
            tile = t.in_batch(first, batch, n)
            _conclude(heights, rules, strips, tile, both, sides, shift, SHEETS * n, sheets)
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
    tiles, most = sheets.tiles, len(sheets.by_offset) // SHEETS
    for across in range(first, end):
        start, count = 0, t.list_tiles(strips, across, tiles)
        while start < count:
            batch = tiles[start : t.gather_batch(strips, tiles, start, count, most)]
            doubts = _sweep_batch(heights, rules, strips, batch, line, courses, sheets)
            for n in range(len(batch)):
                tile = t.tile_at(strips, batch, n)
                if doubts >> n & 1:
                    t.mark(doubted, tile)
                emit_tile(strips, tile, sheets, SHEETS * n, cells)
            start += len(batch)
