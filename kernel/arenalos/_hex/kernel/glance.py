"""The standard rule for a few rows of a matrix, where no two pairs share an offset.

For one height of eye, a hex's counts are one number, and a running sum over the addresses gives
any run of a column in two reads. So a line costs one step a column, however steep it is.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from arenalos._base.lanes import WIDTH, Lanes, load, store
from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel import planes as p
from arenalos._hex.kernel.arrays import DOUBT, Cells, Ints, Settings
from arenalos._hex.kernel.jit import apart, inline, kernel
from arenalos._hex.kernel.line import half_width, heading, is_divided, step_toward
from arenalos._hex.kernel.planes import Heights
from arenalos._hex.kernel.tally import encode, hindrance_of, pick
from arenalos._matrix.cell import VISIBLE

Sums = NDArray[np.int64]

# A tally packs four counts, none of which the longest line can overflow. A hex's own is looked up
# by a code: its points in two bits, then whether it has industry, fields and doubt.
INDUSTRY_SHIFT, FIELD_SHIFT, DOUBT_SHIFT = 16, 32, 48
TALLIES = np.array(
    [
        n & 3 | (n >> 2 & 1) << INDUSTRY_SHIFT | (n >> 3 & 1) << FIELD_SHIFT | n >> 4 << DOUBT_SHIFT
        for n in range(32)
    ]
)


@inline
def _codes(heights: Heights, at: int, level: int) -> Lanes:
    pieces, tops, plane = heights.pieces, heights.tops, heights.tops.shape[1]
    codes = (load(pieces, p.ONE * plane + at) > level) & 1
    codes = (codes - (load(pieces, p.TWO * plane + at) > level)) | ((load(pieces, at) > level) & 3)
    codes |= (load(tops, p.INDUSTRY * plane + at) > level) & 4
    codes |= (load(tops, p.FIELDS * plane + at) > level) & 8
    return codes | ((load(tops, p.DOUBTFUL * plane + at) > level) & 16)


@apart
def _sum_up(heights: Heights, level: int, codes: Cells, sums: Sums) -> None:
    for at in range(0, len(codes), WIDTH):
        store(codes, at, _codes(heights, at, level))
    total = 0
    for at in range(len(codes)):
        sums[at] = total
        total += TALLIES[codes[at]]


@inline
def _between(sums: Sums, start: int, end: int, across: int, y: int, side: int, pitch: int) -> int:
    """The tally of the hexes between the ends of a line that does not head west."""
    if across == 0:
        return sums[max(start, end)] - sums[min(start, end) + 1]
    # Each column's run lies between two edges, followed in fixed point. The half unit by which
    # they are moved keeps them further from a whole address than the rounding can ever add up to.
    least, most = half_width(6 * across, y, side)
    unit = (1 << 32) / (24 * across)
    step = np.int64((12 * across * pitch + 6 * y) * unit)
    top = (start + 1 << 32) + np.int64((least - 0.5) * unit)
    bottom = (start + 1 << 32) + np.int64((most + 0.5) * unit)
    total = sums[bottom >> 32] - sums[start + 1] if y >= 0 else sums[start] - sums[top >> 32]
    stop = top + (across - 1) * step
    while top != stop:
        top, bottom = top + step, bottom + step
        total += sums[bottom >> 32] - sums[top >> 32]
    if y >= 0:
        return total + sums[end] - sums[(top + step) >> 32]
    return total + sums[(bottom + step) >> 32] - sums[end + 1]


@inline
def _cell(
    heights: Heights,
    rules: Settings,
    sums: Sums,
    datum: int,
    attacker: Ints,
    target: Ints,
    codes: Cells,
) -> int:
    across, pitch, tops = target[a.COLUMN] - attacker[a.COLUMN], heights.pitch, heights.tops
    start, end = attacker[a.ADDRESS] + 0, target[a.ADDRESS] + 0
    x, y = 6 * across, 4 * (end - start) - 2 * across * pitch
    near, far = attacker[a.EYE] - datum, target[a.EYE] - datum
    low, high, either = min(near, far), max(near, far), attacker[a.STATE] | target[a.STATE]
    if start == end and attacker[a.FEET] == target[a.FEET] and attacker[a.HALF] == target[a.HALF]:
        return VISIBLE
    if either & (a.SUBMERGED | a.BLIND | a.INSIDE) or start == end:
        parted = either & a.SUBMERGED and not attacker[a.STATE] & target[a.STATE] & a.WET
        return 0 if parted and start != end else DOUBT
    neighbours = abs(across) <= 1 and abs(y) <= 4
    if heights.structure:
        doubtful = tops[p.DOUBTFUL, start] > low or tops[p.DOUBTFUL, end] > low
        if doubtful or neighbours:
            return DOUBT
    if neighbours:
        return VISIBLE

    cell, side, sides = 0, 0, 1 + is_divided(x, y)
    while side < sides:
        west = across < 0
        first, final, sign = (end, start, -1) if west else (start, end, 1)
        tally = _between(sums, first, final, sign * across, sign * y, side ^ west, pitch)
        by_attacker = start + step_toward(heading(x, y, side), pitch)
        by_target = end - step_toward(heading(x, y, 1 - side), pitch)
        by_lower = by_attacker if near < far else by_target
        store(codes, 0, _codes(heights, by_lower, low))
        tally += TALLIES[codes[0]] - (sums[by_lower + 1] - sums[by_lower])
        industry, fields = tally >> INDUSTRY_SHIFT & 0xFFFF, tally >> FIELD_SHIFT & 0xFFFF
        hindrance = hindrance_of(rules, tally & 0xFFFF, industry, fields)
        hidden = (tops[p.GROUND, by_target] == far) | (tops[p.FLOOR, by_target] == far)
        answer = encode(hindrance, hidden & (near <= far) & (target[a.STATE] & a.TALL > 0))
        if tally >> DOUBT_SHIFT or low < tops[p.FLOOR, by_lower] <= high:
            answer = DOUBT
        answer *= hindrance >= 0
        cell, side = pick(rules, cell, answer) if side else answer, side + 1
    return cell


@kernel
def glance(
    heights: Heights,
    rules: Settings,
    datum: int,
    attackers: Ints,
    targets: Ints,
    order: Sums,
    codes: Cells,
    sums: Sums,
    cells: Cells,
) -> bool:
    """Fill `cells`, whose flat indices `order` lists by the pair's higher eye.

    At most three points may block. Returns whether any pair is left in doubt.
    """
    summed, doubts = a.NOTHING, False
    for flat in order:
        row = flat // len(targets) if flat >= len(targets) else 0
        column = flat - row * len(targets)
        attacker, target = attackers[row], targets[column]
        level = max(attacker[a.EYE], target[a.EYE]) - datum
        if level != summed:
            summed = level
            _sum_up(heights, level, codes, sums)
        cells[row, column] = cell = _cell(heights, rules, sums, datum, attacker, target, codes)
        doubts |= cell == DOUBT
    return doubts
