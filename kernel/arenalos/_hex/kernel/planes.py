"""Height planes: one byte a hex, for the kernels that apply the standard rule alone.

A byte is a level minus `datum`, clipped. Every eye lies strictly between the two extremes, so
clipping changes no comparison. Whatever the standard rule cannot judge (a wall, smoke upstairs,
stacked floors) is folded into one DOUBTFUL top, under which a line goes to the tracer.

A *piece* is a few consecutive hexes of a line. Three points block, so only its three highest
points matter, whatever the eyes: a piece has the same planes as one hex, and a line reads one
piece where it would read several hexes.
"""

from __future__ import annotations

from typing import NamedTuple

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import Bytes, Ints, Levels, Settings, Voxels
from arenalos._hex.kernel.jit import inline, kernel, noinline
from arenalos._hex.kernel.line import STEP_X, STEP_Y, TURN, address_step, draw_line
from arenalos._jit.lanes import WIDTH, Lanes, load, maximum, minimum, narrow, store, where

LOWEST, HIGHEST = -128, 127
EYE_SPAN = 250

# The planes of a piece: the top under which it blocks, under which it holds at least one point,
# and two, and under which it holds something rarer, to be looked up hex by hex.
BLOCKS, ONE, TWO, RARE = range(4)
# The same in half the loads, for eyes up to WINDOW levels above Heights.window, from which these
# count. HIGHEST_HAZARD is twice the higher of BLOCKS and RARE, plus 1 if that is BLOCKS.
# ONE_AND_TWO has four bits of each, with the top bit flipped so that it compares as ONE does.
HIGHEST_HAZARD, ONE_AND_TWO, PIECE_PLANES = range(4, 7)
WINDOW = 14
# The planes of single hexes. When more than three points block, all points are rare, and plane
# POINTS + n has the top under which a hex holds more than n.
GROUND, BED, INDUSTRY, FIELDS, FLOOR, DOUBTFUL, POINTS = range(7)

# Scratch planes for what few hexes have.
_SMOKE, _SMOKE_POINTS, _REPLACED, _FLOOR, _DOUBT, SPARSE_PLANES = range(6)

# Columns of a table of shapes. The first six lead on to the shape one hex longer, or are 0.
PARENT, END_X, END_Y, SHAPE_COLUMNS = 6, 7, 8, 16


class Heights(NamedTuple):
    pitch: int
    tops: Bytes  # [plane, address]
    pieces: Bytes  # [shape, plane, address]. Shape 0 is one hex
    shapes: Ints
    steps: Ints  # between addresses, in each direction
    window: int
    structure: int  # whether there is any floor or doubt


@inline
def to_byte(level: int, datum: int) -> int:
    return min(max(level - datum, LOWEST), HIGHEST)


@inline
def _wall_top(voxels: Voxels, wall: int) -> int:
    slot = voxels.wall_voxels.shape[1] - 1
    while slot > 0 and not voxels.wall_voxels[wall, slot]:
        slot -= 1
    return voxels.lowest_wall + slot + 1


@inline
def _to_bytes(levels: Lanes, datum: int) -> Lanes:
    return narrow(minimum(maximum(levels - datum, LOWEST), HIGHEST))


@noinline
def _note_structure(voxels: Voxels, rules: Settings, at: int, sparse: Levels) -> None:
    hexes, links = voxels.hexes, voxels.links
    doubt = floor = a.NOTHING
    for n in range(links[at, a.FIRST_SMOKE], links[at + 1, a.FIRST_SMOKE]):
        grounded, top = (
            voxels.smoke[n, a.LEVEL] <= hexes[at, a.SURFACE],
            voxels.smoke[n, a.SMOKE_TOP],
        )
        if rules.smoke_replaces and grounded:
            sparse[_REPLACED, at] = a.ENDLESS
            if hexes[at, a.SPLIT]:
                doubt = max(doubt, hexes[at, a.WOODS] + 0)
        if n > links[at, a.FIRST_SMOKE] or hexes[at, a.SPLIT] or not grounded:
            doubt = max(doubt, top + 0)
        else:
            sparse[_SMOKE, at], sparse[_SMOKE_POINTS, at] = top, voxels.smoke[n, a.SMOKE_POINTS]
    first, end = links[at, a.FIRST_FLOOR], links[at + 1, a.FIRST_FLOOR]
    for n in range(first, end):
        if end - first > 1 or hexes[at, a.SPLIT] or rules.test != a.ADJACENT:
            doubt = max(doubt, voxels.floors[n, a.LEVEL] + 1)
        else:
            floor = voxels.floors[n, a.LEVEL]
    for n in range(links[at, a.FIRST_WALL], links[at + 1, a.FIRST_WALL]):
        doubt = max(doubt, _wall_top(voxels, voxels.near_walls[n]))
    sparse[_FLOOR, at], sparse[_DOUBT, at] = floor, doubt


@inline
def _top_with(points: int, tops: tuple[Lanes, ...], totals: tuple[Lanes, ...]) -> Lanes:
    """The highest of `tops` under which there are at least that many points."""
    best = where(totals[0] > points - 1, tops[0], a.NOTHING)
    best = maximum(best, where(totals[1] > points - 1, tops[1], a.NOTHING))
    return maximum(best, where(totals[2] > points - 1, tops[2], a.NOTHING))


@kernel
def fill_heights(
    voxels: Voxels, rules: Settings, datum: int, sparse: Levels, heights: Heights
) -> None:
    """Fill `tops`, and the unpacked `pieces` for shape 0. `sparse` is scratch."""
    hexes, links, size = voxels.hexes, voxels.links, len(voxels.hexes)
    tops, pieces, plane = heights.tops, heights.pieces, heights.tops.shape[1]
    for at in range(0, SPARSE_PLANES * size, WIDTH):
        store(sparse, at, a.NOTHING)
    for column in range(a.BUILDING):
        at = 0
        while links[at, column] < links[size - 1, column]:
            if links[at, column] < links[at + 1, column]:
                _note_structure(voxels, rules, at, sparse)
            at += 1

    for at in range(0, size, WIDTH):
        ground, doubt = load(hexes, a.GROUND * size + at), load(sparse, _DOUBT * size + at)
        industry, fields = load(hexes, a.INDUSTRY * size + at), load(hexes, a.FIELDS * size + at)
        store(tops, GROUND * plane + at, _to_bytes(ground, datum))
        store(tops, BED * plane + at, _to_bytes(load(hexes, a.BED * size + at), datum))
        store(tops, INDUSTRY * plane + at, _to_bytes(industry, datum))
        store(tops, FIELDS * plane + at, _to_bytes(fields, datum))
        store(tops, FLOOR * plane + at, _to_bytes(load(sparse, _FLOOR * size + at), datum))
        store(tops, DOUBTFUL * plane + at, _to_bytes(doubt, datum))

        replaced = load(sparse, _REPLACED * size + at) > 0
        woods = where(replaced, a.NOTHING, load(hexes, a.WOODS * size + at))
        smoke, geyser = load(sparse, _SMOKE * size + at), load(hexes, a.GEYSER * size + at)
        dense = load(hexes, a.WOODS_POINTS * size + at)
        thick = maximum(load(sparse, _SMOKE_POINTS * size + at), 0)
        features = woods, smoke, geyser
        totals = (
            dense + (thick & ~(woods > smoke)) + (~(woods > geyser) & 3),
            thick + (dense & ~(smoke > woods)) + (~(smoke > geyser) & 3),
            (dense & ~(geyser > woods)) + (thick & ~(geyser > smoke)) + 3,
        )
        blocks = maximum(ground, load(hexes, a.SCREEN * size + at))
        rare = maximum(maximum(industry, fields), doubt)
        one, two = _top_with(1, features, totals), _top_with(2, features, totals)
        if len(tops) > POINTS:
            for n in range(len(tops) - POINTS):
                top = _top_with(n + 1, features, totals)
                store(tops, (POINTS + n) * plane + at, _to_bytes(top, datum))
            rare = maximum(rare, one)
            one = two = minimum(one, a.NOTHING)
        else:
            blocks = maximum(blocks, _top_with(3, features, totals))
        store(pieces, BLOCKS * plane + at, _to_bytes(blocks, datum))
        store(pieces, ONE * plane + at, _to_bytes(one, datum))
        store(pieces, TWO * plane + at, _to_bytes(two, datum))
        store(pieces, RARE * plane + at, _to_bytes(rare, datum))


@kernel
def collect_shapes(length: int, line: Ints, shapes: Ints) -> int:
    """List the shapes of up to `length` hexes in lines that head east, parents first.

    `shapes` starts as zeros. Returns their count. One that is missed costs speed, never an answer.
    """
    count, reach = 1, 3 * length
    for across in range(reach + 1):
        for down in range(-2 * reach + (across & 1), 2 * reach + 1, 2):
            last = draw_line(6 * across, 2 * down, across & 1, 1, line)
            for start in range(last):
                shape = 0
                for n in range(start + 1, min(start + length, last + 1)):
                    turn = line[n, TURN]
                    if not shapes[shape, turn] and count < len(shapes):
                        shapes[shape, turn], shapes[count, PARENT] = count, shape
                        shapes[count, END_X] = shapes[shape, END_X] + STEP_X[turn]
                        shapes[count, END_Y] = shapes[shape, END_Y] + STEP_Y[turn]
                        count += 1
                    shape = shapes[shape, turn]
                    if not shape:
                        break
    return count


@inline
def _nibble(top: Lanes, window: int) -> Lanes:
    return minimum(maximum(top, window), window + 15) - window


@kernel
def fill_pieces(heights: Heights) -> None:
    """Build each shape from its parent and one more hex. Planes have WIDTH bytes to spare."""
    pieces, shapes = heights.pieces, heights.shapes
    plane, window = pieces.shape[2], heights.window
    for shape in range(len(shapes)):
        step = address_step(shapes[shape, END_X], shapes[shape, END_Y], heights.pitch)
        for at in range(max(0, -step), plane - WIDTH - max(0, step), WIDTH):
            old = shapes[shape, PARENT] * PIECE_PLANES * plane + at
            new, added = shape * PIECE_PLANES * plane + at, at + step
            blocks, rare = load(pieces, old), load(pieces, old + RARE * plane)
            one, two = load(pieces, old + ONE * plane), load(pieces, old + TWO * plane)
            if shape:
                more, most = load(pieces, added + ONE * plane), load(pieces, added + TWO * plane)
                three = maximum(minimum(one, most), minimum(two, more))
                blocks = maximum(maximum(blocks, load(pieces, added)), three)
                one, two = maximum(one, more), maximum(maximum(two, most), minimum(one, more))
                rare = maximum(rare, load(pieces, added + RARE * plane))
            store(pieces, new, blocks)
            store(pieces, new + ONE * plane, one)
            store(pieces, new + TWO * plane, two)
            store(pieces, new + RARE * plane, rare)
            blocks, rare = _nibble(blocks, window) << 1, _nibble(rare, window) << 1
            store(pieces, new + HIGHEST_HAZARD * plane, maximum(blocks + 1, rare))
            one, two = _nibble(one, window), _nibble(two, window)
            store(pieces, new + ONE_AND_TWO * plane, ((one << 4) ^ LOWEST) | two)
