"""The storey sweep: the two-segment walk, for 32 pairs with one offset at a time.

Three words hold the bands that a line can reach with no point, at most one and at most two. A
line never descends, so one walk from each unit answers for every higher eye in the other hex.
Water, building interiors, industry and fields are left in doubt.
"""

from __future__ import annotations

from typing import NamedTuple

from arenalos._base.lanes import (
    WIDTH,
    Lanes,
    lane_bits,
    load,
    maximum,
    minimum,
    narrow,
    spread,
    store,
    where,
)
from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel import tiles as t
from arenalos._hex.kernel import walls as w
from arenalos._hex.kernel import words as b
from arenalos._hex.kernel.arrays import DOUBT, Bytes, Cells, Ints, Settings, Voxels, address_of
from arenalos._hex.kernel.barriers import Barriers, list_nearby, raise_barriers
from arenalos._hex.kernel.jit import apart, inline, kernel
from arenalos._hex.kernel.line import STEP, X, Y, draw_line, is_divided
from arenalos._hex.kernel.tally import encode_lanes, pick_lanes
from arenalos._hex.kernel.tiles import Sheets, Strips, Tile, has, strip_lanes
from arenalos._hex.kernel.words import Storeys, Words

GROUP = 4  # strips that share the work of finding walls
POINT_STATES = 3


class Routes(NamedTuple):
    """Scratch space. The first three are a cache of lines, whose tags start as zeros."""

    heads: Ints  # [entry]: x and y, halves, and the last hex of each side
    lines: Ints  # [entry, side, hex, column]
    quarters: Ints  # [entry, side, hex]: where in Storeys.words its first and second half lie
    reached: Words  # [near or far, layer, points, lane]
    left: Bytes  # [sheet, lane]: the cells of the left side of a divided line


@apart
def _plot(
    voxels: Voxels, storeys: Storeys, x: int, y: int, halves: tuple[int, int], routes: Routes
) -> int:
    """The cache entry that holds this line."""
    kinds = 5 * halves[0] + halves[1]
    entry = ((y >> 2) + 89 * kinds) & (len(routes.heads) - 1)
    if routes.heads[entry, 0] == (x << 16) + y and routes.heads[entry, 1] == kinds:
        return entry
    routes.heads[entry, 0], routes.heads[entry, 1] = (x << 16) + y, kinds
    ray = w.ray_between(x, y, halves[0], halves[1])
    quarter_size = b.WORD_PLANES * storeys.words.shape[2]
    for side in range(1 + is_divided(x, y)):
        line = routes.lines[entry, side]
        routes.heads[entry, 2 + side] = last = draw_line(x, y, side, voxels.pitch, line)
        for n in range(last + 1):
            first = second = 0
            if len(storeys.words) > 1:
                start, end = w.part_in_hex(ray, line[n, X], line[n, Y])
                for split in range(1, 3):
                    one, other, _ = w.halves_passed(ray, line[n, X], line[n, Y], start, end, split)
                    first, second = first + split * one, second + split * other
            routes.quarters[entry, side, n, 0] = first * quarter_size + line[n, STEP]
            routes.quarters[entry, side, n, 1] = second * quarter_size + line[n, STEP]
    return entry


@inline
def _rise(reach: Lanes, open_above: Lanes) -> Lanes:
    """Rising through open air is the carry of an addition."""
    return reach | (((reach & open_above) + open_above) ^ open_above)


@inline
def _either(words: Words, plane: int, first: int, second: int) -> Lanes:
    offset = plane * words.shape[2]
    return load(words, first + offset) | load(words, second + offset)


@apart
def _walk(
    words: Words, barriers: Barriers, quarters: Ints, last: int, at: int, back: int, eye: Lanes
) -> tuple[Lanes, Lanes, Lanes]:
    """From one end, the bands reached at the other with no point, at most one, and at most two."""
    slots, plane = barriers.slots, words.shape[2]
    none = one = two = eye
    for step in range(last + 1):
        n = last - step if back else step
        first, second = at + quarters[n, back], at + quarters[n, 1 - back]
        walled = load(slots, 2 * (n + back) * WIDTH)
        if 0 < step < last:
            light, heavy = (
                _either(words, b.ONE, first, second),
                _either(words, b.TWO, first, second),
            )
            two = (two & ~light) | (one & ~heavy) | (none & ~_either(words, b.THREE, first, second))
            none, one = none & ~light, (one & ~light) | (none & ~heavy)
        elif step:
            walled |= load(words, first + b.SOLID * plane)
        none, one, two = none & ~walled, one & ~walled, two & ~walled
        if not lane_bits(~(two == 0)):
            break
        if step or last == 1:
            above = load(words, first + b.OPEN_ABOVE * plane)
            none, one, two = _rise(none, above), _rise(one, above), _rise(two, above)
        if first != second or barriers.inside[n]:
            walled = load(slots, (2 * n + 1) * WIDTH)
            none, one, two = none & ~walled, one & ~walled, two & ~walled
            if step or last == 1:
                above = load(words, second + b.OPEN_ABOVE * plane)
                none, one, two = _rise(none, above), _rise(one, above), _rise(two, above)
    walled = load(slots, (0 if back else 2 * last + 2) * WIDTH)
    return none & ~walled, one & ~walled, two & ~walled


@inline
def _eye(storeys: Storeys, strip: int, plane: int, row: int) -> Lanes:
    return load(storeys.eyes, (2 * strip + plane) * storeys.eyes.shape[2] + row)


@inline
def _misses(routes: Routes, end: int, layer: int, points: int, eye: Lanes) -> Lanes:
    return narrow(
        (load(routes.reached, ((end * GROUP + layer) * POINT_STATES + points) * WIDTH) & eye) == 0
    )


@inline
def _answer(
    storeys: Storeys,
    rules: Settings,
    strips: Strips,
    routes: Routes,
    tile: Tile,
    layers: tuple[int, int],
    rows: tuple[int, int],
    cover: tuple[Lanes, Lanes],
    counted: Lanes,
    doubt: Lanes,
) -> tuple[Lanes, Lanes]:
    """The outward and return cells between one near and one far layer, once both are walked."""
    near, far = tile.near + layers[0], tile.far + layers[1]
    near_state, far_state = (
        strip_lanes(strips, near, t.STATE, rows[0]),
        strip_lanes(strips, far, t.STATE, rows[1]),
    )
    near_eye, far_eye = (
        strip_lanes(strips, near, t.EYE, rows[0]),
        strip_lanes(strips, far, t.EYE, rows[1]),
    )
    near_band, far_band = _eye(storeys, near, 0, rows[0]), _eye(storeys, far, 0, rows[1])
    falling, live, points = near_eye > far_eye, t.able(near_state, far_state), spread(0)
    for state in range(POINT_STATES):
        points -= where(
            falling,
            _misses(routes, 1, layers[1], state, near_band),
            _misses(routes, 0, layers[0], state, far_band),
        )
    visible = live & (spread(rules.blocking_points) > points)
    doubt = live & (doubt | has(near_state | far_state, a.SUBMERGED | a.INSIDE))
    doubt |= visible & (counted > minimum(near_eye, far_eye))
    near_cover = ~narrow((cover[0] & _eye(storeys, near, 1, rows[0])) == 0) & ~(far_eye > near_eye)
    far_cover = ~narrow((cover[1] & _eye(storeys, far, 1, rows[1])) == 0) & ~falling
    return encode_lanes(visible, points, far_cover, doubt), encode_lanes(
        visible, points, near_cover, doubt
    )


@apart
def _sweep_tile(
    voxels: Voxels,
    storeys: Storeys,
    rules: Settings,
    strips: Strips,
    tile: Tile,
    across: int,
    routes: Routes,
    barriers: Barriers,
    sheets: Sheets,
) -> int:
    """Fill two sheets for each pair of layers. Returns nonzero if any pair is left in doubt."""
    info, words, doubts = strips.info, storeys.words, 0
    near_layers, far_layers = info[tile.near, t.LAYERS], info[tile.far, t.LAYERS]
    halves = (info[tile.near, t.HALF] + 0, info[tile.far, t.HALF] + 0)
    nearby = list_nearby(storeys.runs, tile.column, tile.column + across, barriers)
    for shift in range(tile.far_first - tile.near_end + 1, tile.far_end - tile.near_first):
        x, y = 6 * across, 4 * shift + 2 * tile.sag
        first, end = t.rows_paired(tile, shift)
        for row in range(first, end, WIDTH):
            both = strip_lanes(strips, tile.near, t.STATE, row) & strip_lanes(
                strips, tile.far, t.STATE, row + shift
            )
            if not lane_bits(both):
                continue
            if x == 0 and y == 0:
                doubts = 1
                for pair in range(near_layers * far_layers):
                    t.put(sheets, 2 * pair, tile, row, shift, spread(DOUBT), spread(DOUBT))
                continue
            entry, at = (
                _plot(voxels, storeys, x, y, halves, routes),
                address_of(tile.column, row, voxels.pitch),
            )
            ray = w.ray_between(x, y, halves[0], halves[1])
            start = (6 * tile.column, 4 * row + 2 * (tile.column & 1), at)
            for side in range(1 + is_divided(x, y)):
                line, quarters, last = (
                    routes.lines[entry, side],
                    routes.quarters[entry, side],
                    routes.heads[entry, 2 + side],
                )
                raise_barriers(
                    voxels,
                    storeys,
                    barriers,
                    nearby,
                    line,
                    last,
                    ray,
                    start,
                    lane_bits(both),
                )
                for back in range(2):
                    for layer in range(far_layers if back else near_layers):
                        eye = _eye(
                            storeys,
                            (tile.far if back else tile.near) + layer,
                            0,
                            row + back * shift,
                        )
                        reach = _walk(
                            words, barriers, quarters, last, at, back, where(both, eye, 0)
                        )
                        place = (back * GROUP + layer) * POINT_STATES * WIDTH
                        store(routes.reached, place, reach[0])
                        store(routes.reached, place + WIDTH, reach[1])
                        store(routes.reached, place + 2 * WIDTH, reach[2])

                near_cover, far_cover = load(barriers.cover, 0), load(barriers.cover, WIDTH)
                if last > 1:
                    near_cover |= _either(words, b.COVER, at + quarters[1, 0], at + quarters[1, 1])
                    far_cover |= _either(
                        words, b.COVER, at + quarters[last - 1, 0], at + quarters[last - 1, 1]
                    )
                counted = spread(-128)
                for n in range(1, last if len(storeys.counted) else 0):
                    counted = maximum(counted, load(storeys.counted, at + line[n, STEP]))
                for near in range(near_layers):
                    for far in range(far_layers):
                        sheet = 2 * (near * far_layers + far)
                        out, home = _answer(
                            storeys,
                            rules,
                            strips,
                            routes,
                            tile,
                            (near, far),
                            (row, row + shift),
                            (near_cover, far_cover),
                            counted,
                            load(barriers.doubt, 0),
                        )
                        if side:
                            out = pick_lanes(rules, load(routes.left, sheet * WIDTH), out)
                            home = pick_lanes(rules, load(routes.left, (sheet + 1) * WIDTH), home)
                        store(routes.left, sheet * WIDTH, out)
                        store(routes.left, (sheet + 1) * WIDTH, home)
                        doubts |= lane_bits(out == DOUBT)
                        t.put(sheets, sheet, tile, row, shift, out, home)
    return doubts


@kernel
def sweep_storeys(
    voxels: Voxels,
    storeys: Storeys,
    rules: Settings,
    strips: Strips,
    first: int,
    end: int,
    routes: Routes,
    barriers: Barriers,
    sheets: Sheets,
    doubted: Cells,
    cells: Cells,
) -> None:
    """Fill the cells of the pairs from `first` up to `end` columns apart."""
    tiles = sheets.tiles
    for across in range(first, end):
        for n in range(t.list_tiles(strips, across, tiles)):
            tile = t.tile_at(strips, tiles, n)
            if _sweep_tile(voxels, storeys, rules, strips, tile, across, routes, barriers, sheets):
                t.mark(doubted, tiles, n, tile.column, across)
            t.emit_tile(strips, n, sheets, cells)
