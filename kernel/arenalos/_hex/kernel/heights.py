"""The height sweep: the standard rule and its variants, for 32 pairs with one offset at a time."""

from __future__ import annotations

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel import course as c
from arenalos._hex.kernel import planes as p
from arenalos._hex.kernel import tiles as t
from arenalos._hex.kernel.arrays import UNRESOLVED, UNUSUAL, Cells, Ints, Settings, address_of
from arenalos._hex.kernel.course import HEAD, Eyes, eyes_of, top
from arenalos._hex.kernel.emit import emit_tile
from arenalos._hex.kernel.jit import inline, kernel, noinline
from arenalos._hex.kernel.line import is_divided
from arenalos._hex.kernel.planes import Heights
from arenalos._hex.kernel.tally import pick_lanes
from arenalos._hex.kernel.tiles import Sheets, Strips, Tile, both_ends, has
from arenalos._jit.lanes import WIDTH, Lanes, lane_bits, splat, where
from arenalos._matrix.cell import COUNT_SHIFT, COVER, VISIBLE

SHEETS = 4  # outward and return, then the same for the right side of a divided line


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
    cell = visible & (splat(VISIBLE) - (debt << COUNT_SHIFT))
    flag = visible & course[HEAD, c.COVER_FLAG]
    near_flag, far_flag = flag & (tall[0] == eyes.high), flag & (tall[1] == eyes.high)
    out, back = cell | (far_flag & far_cover), cell | (near_flag & near_cover)
    if heights.structure:
        end_doubt, near_floor, far_floor = _structure(heights, course, at, eyes)
        doubt = (doubt | end_doubt) & visible
        out = where(doubt, UNRESOLVED, out | (far_flag & far_floor))
        back = where(doubt, UNRESOLVED, back | (near_flag & near_floor))
    return out, back


@inline
def _ends(strips: Strips, tile: Tile, plane: int, row: int, shift: int) -> tuple[Lanes, Lanes]:
    return both_ends(strips, tile.near, tile.far, plane, row, shift)


@noinline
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
    live, doubt = live & (debt > -rules.blocking_points), splat(0)
    rare = live & (hazard > 0) & (hazard << 7)
    live &= ~(hazard > 0)
    if lane_bits(rare):
        live |= splat(0) > rare
        live, debt, doubt = c.count_rarities(heights, rules, course, at, near, far, live, debt)
    tall = _ends(strips, tile, t.TALL_EYE, row, shift)
    return _cells(heights, course, at, eyes, tall, p.GROUND, live, debt, doubt)


@inline
def _slot(courses: Ints, tile: Tile, shift: int) -> int:
    return (shift + (tile.sag >> 1)) & (len(courses) - 1)


@noinline
def _plot_courses(
    heights: Heights,
    rules: Settings,
    tile: Tile,
    first: int,
    end: int,
    line: Ints,
    tags: Ints,
    courses: Ints,
) -> None:
    """Bring the courses of those shifts into the cache."""
    for shift in range(first, end):
        x, y, slot = 6 * tile.across, 4 * shift + 2 * tile.sag, _slot(courses, tile, shift)
        if tags[slot] != (x << 16) + y:
            tags[slot] = (x << 16) + y
            for side in range(1 + is_divided(x, y)):
                c.plot_course(heights, x, y, side, courses[slot, side])
                if rules.test != a.ADJACENT or rules.dead_zones:
                    c.plot_slopes(rules, x, y, side, line, courses[slot, side])


@noinline
def _sweep_lines(
    heights: Heights,
    rules: Settings,
    strips: Strips,
    tile: Tile,
    courses: Ints,
    shift: int,
    stop: int,
    side: int,
    sheets: Sheets,
) -> int:
    """Follow one side of each course from `shift` up to `stop`. Nonzero if any is in doubt."""
    doubts = 0
    while shift < stop:
        course = courses[_slot(courses, tile, shift), side]
        row, end = t.rows_paired(tile, shift)
        while row < end:
            out, back = _vector(heights, rules, strips, tile, course, row, shift)
            if heights.structure:
                doubts |= lane_bits(out == UNRESOLVED)
            t.put(sheets, 2 * side, tile, row, shift, out, back)
            row += WIDTH
        shift += 1
    return doubts


@noinline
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
    """Put right what `_sweep_lines` did for units under water, in a plume or in a building."""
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
                heights, course, at, eyes_of(near, far), tall, p.BED, visible, splat(0), doubt
            )
            out, back = where(wet, cells[0], out), where(wet, cells[1], back)
        seen, together = has(out, VISIBLE), has(states[0] & states[1], a.INSIDE)
        out = live & where(together, UNRESOLVED, out | (seen & has(states[1], a.SHELTERED) & COVER))
        back = live & where(
            together, UNRESOLVED, back | (seen & has(states[0], a.SHELTERED) & COVER)
        )
        doubts |= lane_bits(out == UNRESOLVED)
        t.put(sheets, sheet, tile, row, shift, out, back)
    return doubts


@noinline
def _conclude(
    heights: Heights,
    rules: Settings,
    strips: Strips,
    tile: Tile,
    courses: Ints,
    sides: int,
    shift: int,
    sheets: Sheets,
) -> None:
    """The tests that need both sides of a line: who picks which, and dead zones."""
    first, end = t.rows_paired(tile, shift)
    for row in range(first, end, WIDTH):
        out, back = t.get(sheets, 0, tile, row, shift)
        if sides == 2:
            right_out, right_back = t.get(sheets, 2, tile, row, shift)
            out, back = pick_lanes(rules, out, right_out), pick_lanes(rules, back, right_back)
        if rules.dead_zones:
            states = _ends(strips, tile, t.STATE, row, shift)
            near, far = _ends(strips, tile, t.EYE, row, shift)
            at = address_of(tile.column, row, heights.pitch)
            wet = has(states[0] | states[1], a.SUBMERGED)
            seen = (splat(0) > (states[0] & states[1])) & has(out, VISIBLE) & ~(near == far)
            for under in range(2):
                shaded = seen & (wet if under else ~wet)
                if lane_bits(shaded):
                    shaded &= c.in_dead_zone(heights, under > 0, courses, sides == 2, at, near, far)
                    out, back = out & ~shaded, back & ~shaded
        t.put(sheets, 0, tile, row, shift, out, back)


@inline
def _next_divided(tile: Tile, shift: int, end: int) -> int:
    """The first shift from this one on whose line may be divided, or `end` if none can be."""
    x, y = 6 * tile.across, 4 * shift + 2 * tile.sag
    if y > x:
        return end
    divided_y = x if y > 0 else 0 if y > -x else -x
    return shift + ((divided_y - y + 3) >> 2)


@noinline
def _sweep_shifts(
    heights: Heights,
    rules: Settings,
    strips: Strips,
    tile: Tile,
    courses: Ints,
    first: int,
    end: int,
    sheets: Sheets,
) -> int:
    """Fill the first two sheets, from plotted courses. Nonzero if any cell may be in doubt."""
    doubts = _sweep_lines(heights, rules, strips, tile, courses, first, end, 0, sheets)
    unusual = (strips.info[tile.near, t.STATES] | strips.info[tile.far, t.STATES]) & UNUSUAL
    shift = first
    while True:
        if not unusual and not rules.dead_zones:  # only divided lines need more
            shift = _next_divided(tile, shift, end)
        if shift >= end:
            return doubts
        sides = 1 + is_divided(6 * tile.across, 4 * shift + 2 * tile.sag)
        both = courses[_slot(courses, tile, shift)]
        if sides == 2:
            doubts |= _sweep_lines(
                heights, rules, strips, tile, courses, shift, shift + 1, 1, sheets
            )
        for side in range(sides if unusual else 0):
            doubts |= _amend_unusual(
                heights, rules, strips, tile, both[side], shift, 2 * side, sheets
            )
        if sides == 2 or rules.dead_zones:
            _conclude(heights, rules, strips, tile, both, sides, shift, sheets)
        shift += 1


@kernel
def sweep_heights(
    heights: Heights,
    rules: Settings,
    strips: Strips,
    first: int,
    end: int,
    line: Ints,
    tags: Ints,
    courses: Ints,
    sheets: Sheets,
    doubted: Cells,
    cells: Cells,
) -> None:
    """Fill the cells of the pairs from `first` up to `end` columns apart.

    `courses` is a cache [a power of two, side, row, hex], and its `tags` start as zeros.
    """
    for across in range(first, end):
        for n in range(t.list_tiles(strips, across, sheets.tiles)):
            tile, doubts = t.tile_at(strips, sheets.tiles, n), 0
            shift, stop = tile.far_first - tile.near_end + 1, tile.far_end - tile.near_first
            while shift < stop:
                limit = min(stop, shift + len(courses))
                if across == 0 and shift <= 0 < limit:  # a hex has no course to itself
                    limit = 0 if shift else 1
                if across == 0 and shift == 0:
                    cell = VISIBLE if tile.near == tile.far else UNRESOLVED
                    doubts |= t.put_one_hex(sheets, tile, cell)
                else:
                    _plot_courses(heights, rules, tile, shift, limit, line, tags, courses)
                    doubts |= _sweep_shifts(
                        heights, rules, strips, tile, courses, shift, limit, sheets
                    )
                shift = limit
            if doubts:
                t.mark(doubted, tile)
            emit_tile(strips, tile, sheets, cells)
