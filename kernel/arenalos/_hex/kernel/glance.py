"""The standard rule for a few rows of a matrix, where no two pairs share an offset.

For one height of eye, a hex's counts are one number, and a running sum over the addresses gives
any run of a column in two reads. So a line costs one step a column, however steep it is. Pairs
are taken in order of their higher eye, so that one height's sums at a time fill the cache.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel import planes as p
from arenalos._hex.kernel.arrays import UNRESOLVED, UNUSUAL, Cells, Ints, Settings
from arenalos._hex.kernel.jit import inline, kernel, noinline
from arenalos._hex.kernel.line import is_divided
from arenalos._hex.kernel.planes import Heights
from arenalos._hex.kernel.tally import encode, hindrance_of, pick
from arenalos._jit.lanes import WIDTH, Lanes, load, store
from arenalos._matrix.cell import COVER, VISIBLE

Sums = NDArray[np.int64]

# A tally packs four counts, none of which the longest line can overflow. A hex's own is looked up
# by a code: its points in two bits, then whether it has industry, fields and doubt.
INDUSTRY_SHIFT, FIELD_SHIFT, DOUBT_SHIFT = 16, 32, 48
POINTS_MASK = 0xFFFF
TALLIES = np.array(
    [
        n & 3 | (n >> 2 & 1) << INDUSTRY_SHIFT | (n >> 3 & 1) << FIELD_SHIFT | n >> 4 << DOUBT_SHIFT
        for n in range(32)
    ]
)
POINT = 42  # fractional bits of an address


class View(NamedTuple):
    attacks: bool  # whether the origins are the attackers
    lowest_eye: int
    lowest_byte: int  # the same, in the planes' terms
    codes: Cells  # scratch: [eye - lowest_eye, address]
    sums: Sums  # scratch: [address], for one eye
    first: Ints  # scratch: [origin, eye - lowest_eye], the first unit with that higher eye, or -1
    following: Ints  # scratch: [origin, unit], the next such


@inline
def _codes(heights: Heights, at: int, level: int) -> Lanes:
    pieces, tops, plane = heights.pieces, heights.tops, heights.tops.shape[1]
    codes = (load(pieces, p.ONE * plane + at) > level) & 1
    codes = (codes - (load(pieces, p.TWO * plane + at) > level)) | ((load(pieces, at) > level) & 3)
    codes |= (load(tops, p.INDUSTRY * plane + at) > level) & 4
    codes |= (load(tops, p.FIELDS * plane + at) > level) & 8
    return codes | ((load(tops, p.DOUBTFUL * plane + at) > level) & 16)


@noinline
def _sum_up(codes: Cells, sums: Sums) -> None:
    total = 0
    for at in range(len(sums)):
        sums[at] = total
        total += TALLIES[codes[at]]


@inline
def _between(
    sums: Sums,
    start: int,
    end: int,
    across: int,
    y: int,
    north: int,
    south: int,
    unit: int,
    pitch: int,
) -> int:
    """The tally of the hexes between a line's ends. `north` or `south` is 1 to leave that side out.
    Once three points block it, the rest may go uncounted.

    Each column's run lies between two edges, followed in fixed point. They are moved half a `unit`,
    which keeps them further from a whole address than the rounding can ever add up to.
    """
    if across == 0:
        return sums[max(start, end)] - sums[min(start, end) + 1]
    width = max(4 * abs(y), 12 * abs(across) + 2 * abs(y)) * unit + (unit >> 1)
    top = (start + 1 << POINT) - width + north * unit
    bottom = (start + 1 << POINT) + width - south * unit
    step = 6 * y * unit + ((pitch if across > 0 else -pitch) << POINT - 1)
    total = sums[bottom >> POINT] - sums[start + 1] if y >= 0 else sums[start] - sums[top >> POINT]
    stop = top + abs(across) * step
    top, bottom = top + step, bottom + step
    while top != stop:
        total += sums[bottom >> POINT] - sums[top >> POINT]
        if total & POINTS_MASK >= 3:
            return 3
        top, bottom = top + step, bottom + step
    return total + (
        sums[end] - sums[top >> POINT] if y >= 0 else sums[bottom >> POINT] - sums[end + 1]
    )


@inline
def _first_step(across: int, y: int, lean: int, pitch: int) -> int:
    """To the first hex of a line. A divided one leans 1 south or -1 north."""
    down = 1 if y + lean > 0 else -1
    return (
        down if abs(y + lean) > 6 * abs(across) else ((pitch if across > 0 else -pitch) + down) >> 1
    )


@inline
def _cell(
    heights: Heights, rules: Settings, view: View, origin: Ints, other: Ints, unit: int, lean: int
) -> int:
    """One version of the line between two units that are dry, outdoors and not neighbours."""
    start, end, pitch = origin[a.ADDRESS] + 0, other[a.ADDRESS] + 0, heights.pitch
    across = other[a.COLUMN] - origin[a.COLUMN]
    y = 4 * (end - start) - 2 * across * pitch
    near, far = origin[a.EYE] - view.lowest_eye, other[a.EYE] - view.lowest_eye
    low, high = min(near, far), max(near, far)
    tally = _between(view.sums, start, end, across, y, lean > 0, lean < 0, unit, pitch)
    if tally & POINTS_MASK >= 3:
        return 0
    by_origin = start + _first_step(across, y, lean, pitch)
    by_other = end + _first_step(-across, -y, lean, pitch)
    by_lower = by_origin if near < far else by_other
    tally += TALLIES[view.codes[low, by_lower]] - TALLIES[view.codes[high, by_lower]]
    industry, fields = tally >> INDUSTRY_SHIFT & 0xFFFF, tally >> FIELD_SHIFT & 0xFFFF
    hindrance = hindrance_of(rules, tally & POINTS_MASK, industry, fields)

    target, by_target = (other, by_other) if view.attacks else (origin, by_origin)
    tops, level = heights.tops, view.lowest_byte + high
    exposed = (target[a.EYE] - view.lowest_eye == high) & (target[a.STATE] & a.TALL > 0)
    cell = encode(hindrance, exposed & (tops[p.GROUND, by_target] == level))
    if heights.structure:
        cell |= COVER * (exposed & (tops[p.FLOOR, by_target] == level))
        walled = max(tops[p.DOUBTFUL, start], tops[p.DOUBTFUL, end]) > view.lowest_byte + low
        if (
            walled
            or tally >> DOUBT_SHIFT
            or view.lowest_byte + low < tops[p.FLOOR, by_lower] <= level
        ):
            cell = UNRESOLVED
    return cell * (hindrance >= 0)


@noinline
def _odd_cell(
    heights: Heights, rules: Settings, view: View, origin: Ints, other: Ints, unit: int
) -> int:
    """Any pair: in water, close by, or on a divided line."""
    across = other[a.COLUMN] - origin[a.COLUMN]
    y = 4 * (other[a.ADDRESS] - origin[a.ADDRESS]) - 2 * across * heights.pitch
    if across == 0 and y == 0:
        same = origin[a.FEET] == other[a.FEET] and origin[a.HALF] == other[a.HALF]
        return VISIBLE if same else UNRESOLVED
    either = origin[a.STATE] | other[a.STATE]
    if either & a.SUBMERGED and not origin[a.STATE] & other[a.STATE] & a.WET:
        return 0
    if either & UNUSUAL:
        return UNRESOLVED
    if abs(across) <= 1 and abs(y) <= 4:
        return UNRESOLVED if heights.structure else VISIBLE
    cell = 0
    for lean in range(-1, 2, 2):
        side = _cell(heights, rules, view, origin, other, unit, lean * is_divided(6 * across, y))
        cell = pick(rules, cell, side) if lean > 0 else side
    return cell


@noinline
def _at_one_level(
    heights: Heights,
    rules: Settings,
    view: View,
    origin: Ints,
    others: Ints,
    n: int,
    following: Ints,
    cells: Cells,
) -> bool:
    """Fill the cells of unit `n` and those following it. True if any is in doubt."""
    doubts, across, unit = False, 0, 0
    while n >= 0:
        other = others[n]
        if across != other[a.COLUMN] - origin[a.COLUMN]:
            across = other[a.COLUMN] - origin[a.COLUMN]
            unit = ((1 << POINT) + 12 * abs(across)) // (24 * max(abs(across), 1))
        y = 4 * (other[a.ADDRESS] - origin[a.ADDRESS]) - 2 * across * heights.pitch
        odd = (y == 0) | (abs(y) == 6 * abs(across)) | (abs(y) + abs(across) <= 4)
        if odd | ((origin[a.STATE] | other[a.STATE]) & UNUSUAL > 0):
            cell = _odd_cell(heights, rules, view, origin, other, unit)
        else:
            cell = _cell(heights, rules, view, origin, other, unit, 0)
        cells[n], n = cell, following[n] + 0
        doubts |= cell == UNRESOLVED
    return doubts


@kernel
def glance(
    heights: Heights, rules: Settings, view: View, origins: Ints, others: Ints, cells: Cells
) -> bool:
    """Fill `cells` [origin, other]. At most three points may block. True if any is in doubt."""
    codes, first, following, size = view.codes, view.first, view.following, len(view.sums)
    for level in range(len(codes)):
        for at in range(0, size, WIDTH):
            store(codes, level * size + at, _codes(heights, at, view.lowest_byte + level))
    for row in range(len(origins)):
        for level in range(len(codes)):
            first[row, level] = -1
        for n in range(len(others) - 1, -1, -1):
            level = max(origins[row, a.EYE], others[n, a.EYE]) - view.lowest_eye
            following[row, n], first[row, level] = first[row, level], n
    doubts, summed = False, -1
    for level in range(len(codes)):
        for row in range(len(origins)):
            start = first[row, level]
            if start < 0:
                continue
            if summed != level:
                _sum_up(codes[level], view.sums)
                summed = level
            doubts |= _at_one_level(
                heights, rules, view, origins[row], others, start, following[row], cells[row]
            )
    return doubts
