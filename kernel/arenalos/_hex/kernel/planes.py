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

from arenalos._base.lanes import WIDTH, load, maximum, minimum, store
from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import Bytes, Ints, Settings, Voxels
from arenalos._hex.kernel.jit import inline, kernel
from arenalos._hex.kernel.line import STEP_X, STEP_Y, TURN, address_step, draw_line

LOWEST, HIGHEST = -128, 127
EYE_SPAN = 250

# The planes of a piece: the top under which it blocks, under which it holds at least one point,
# and two, and under which it holds something rarer, to be looked up hex by hex.
BLOCKS, ONE, TWO, RARE, PIECE_PLANES = range(5)
# The planes of single hexes. When more than three points block, all points are rare, and plane
# POINTS + n has the top under which a hex holds more than n.
GROUND, BED, INDUSTRY, FIELDS, FLOOR, DOUBTFUL, POINTS = range(7)

# Columns of a table of shapes. The first six lead on to the shape one hex longer, or are 0.
PARENT, END_X, END_Y, SHAPE_COLUMNS = range(6, 10)


class Heights(NamedTuple):
    pitch: int
    tops: Bytes  # [plane, address]
    pieces: Bytes  # [shape, plane, address]. Shape 0 is one hex
    shapes: Ints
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


@kernel
def fill_heights(voxels: Voxels, rules: Settings, datum: int, tops: Bytes, pieces: Bytes) -> None:
    """Fill `tops`, and `pieces` for shape 0."""
    hexes = voxels.hexes
    for at in range(len(hexes) - 1):
        doubt = floor = smoke = a.NOTHING
        woods, thickness = hexes[at, a.WOODS], 0
        for n in range(hexes[at, a.FIRST_SMOKE], hexes[at + 1, a.FIRST_SMOKE]):
            level, top = voxels.smoke[n, a.LEVEL], voxels.smoke[n, a.SMOKE_TOP]
            if rules.smoke_replaces and level <= hexes[at, a.SURFACE]:
                woods = a.NOTHING
                if hexes[at, a.SPLIT]:
                    doubt = max(doubt, hexes[at, a.WOODS])
            if thickness or hexes[at, a.SPLIT] or level > hexes[at, a.SURFACE]:
                doubt = max(doubt, top)
            else:
                smoke, thickness = top, voxels.smoke[n, a.SMOKE_POINTS]
        for n in range(hexes[at, a.FIRST_FLOOR], hexes[at + 1, a.FIRST_FLOOR]):
            level = voxels.floors[n, a.LEVEL]
            if floor != a.NOTHING or hexes[at, a.SPLIT] or rules.test != a.ADJACENT:
                doubt = max(doubt, max(level, floor) + 1)
            floor = max(floor, level) if doubt <= level else a.NOTHING
        for n in range(hexes[at, a.FIRST_WALL], hexes[at + 1, a.FIRST_WALL]):
            doubt = max(doubt, _wall_top(voxels, voxels.near_walls[n]))

        tops[GROUND, at] = to_byte(hexes[at, a.GROUND], datum)
        tops[BED, at] = to_byte(hexes[at, a.BED], datum)
        tops[INDUSTRY, at] = to_byte(hexes[at, a.INDUSTRY], datum)
        tops[FIELDS, at] = to_byte(hexes[at, a.FIELDS], datum)
        tops[FLOOR, at] = to_byte(floor, datum)
        tops[DOUBTFUL, at] = to_byte(doubt, datum)
        blocks = max(hexes[at, a.GROUND], hexes[at, a.SCREEN])
        rare = max(hexes[at, a.INDUSTRY], hexes[at, a.FIELDS], doubt)
        one = two = a.NOTHING
        for plane in range(POINTS, len(tops)):
            tops[plane, at] = LOWEST
        geyser = hexes[at, a.GEYSER]
        for top in (woods + 0, smoke, geyser + 0):
            points = hexes[at, a.WOODS_POINTS] * (woods >= top)
            points += thickness * (smoke >= top) + 3 * (geyser >= top)
            if len(tops) > POINTS:
                rare = max(rare, top)
                for plane in range(POINTS, min(POINTS + points, len(tops))):
                    tops[plane, at] = max(tops[plane, at], to_byte(top, datum))
            else:
                one = max(one, top if points >= 1 else a.NOTHING)
                two = max(two, top if points >= 2 else a.NOTHING)
                blocks = max(blocks, top if points >= 3 else a.NOTHING)
        pieces[0, BLOCKS, at] = to_byte(blocks, datum)
        pieces[0, ONE, at] = to_byte(one, datum)
        pieces[0, TWO, at] = to_byte(two, datum)
        pieces[0, RARE, at] = to_byte(rare, datum)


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


@kernel
def fill_pieces(heights: Heights) -> None:
    """Build each shape from its parent and one more hex. Planes have WIDTH bytes to spare."""
    pieces, shapes = heights.pieces, heights.shapes
    plane = pieces.shape[2]
    for shape in range(1, len(shapes)):
        step = address_step(shapes[shape, END_X], shapes[shape, END_Y], heights.pitch)
        for at in range(max(0, -step), plane - WIDTH - max(0, step), WIDTH):
            old = shapes[shape, PARENT] * PIECE_PLANES * plane + at
            new, added = shape * PIECE_PLANES * plane + at, at + step
            one, two = load(pieces, old + ONE * plane), load(pieces, old + TWO * plane)
            more, most = load(pieces, added + ONE * plane), load(pieces, added + TWO * plane)
            three = maximum(minimum(one, most), minimum(two, more))
            store(pieces, new, maximum(three, maximum(load(pieces, old), load(pieces, added))))
            store(pieces, new + ONE * plane, maximum(one, more))
            store(pieces, new + TWO * plane, maximum(maximum(two, most), minimum(one, more)))
            rare = maximum(load(pieces, old + RARE * plane), load(pieces, added + RARE * plane))
            store(pieces, new + RARE * plane, rare)
