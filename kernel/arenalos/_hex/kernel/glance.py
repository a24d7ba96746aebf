"""The standard rule for a few rows of a matrix, where no two pairs share an offset.

For one height of eye, a hex's counts are one number, and a running sum over the addresses gives
any run of a column in two reads. So a line costs one step a column, however steep it is.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel import planes as p
from arenalos._hex.kernel.arrays import DOUBT, Cells, Ints, Settings
from arenalos._hex.kernel.jit import inline, kernel
from arenalos._hex.kernel.line import STEP_X, STEP_Y, address_step, half_width, heading, is_divided
from arenalos._hex.kernel.planes import Heights
from arenalos._hex.kernel.tally import encode, hindrance_of, pick

Sums = NDArray[np.int64]

# A tally packs four counts, none of which the longest line can overflow.
INDUSTRY_SHIFT, FIELD_SHIFT, DOUBT_SHIFT = 20, 34, 48
SOLID_POINTS = 32


@inline
def _tally(heights: Heights, at: int, level: int) -> int:
    pieces, tops, here = heights.pieces, heights.tops, np.uint64(at)
    points = SOLID_POINTS * (pieces[0, p.BLOCKS, here] > level)
    points += (pieces[0, p.ONE, here] > level) + (pieces[0, p.TWO, here] > level)
    counts = (tops[p.INDUSTRY, here] > level) << INDUSTRY_SHIFT | (
        tops[p.FIELDS, here] > level
    ) << FIELD_SHIFT
    return points | counts | (tops[p.DOUBTFUL, here] > level) << DOUBT_SHIFT


@inline
def _between(sums: Sums, start: int, x: int, y: int, side: int, pitch: int) -> int:
    """The tally of the hexes between the ends of a line that does not head west."""
    end = start + address_step(x, y, pitch)
    if x == 0:
        return sums[max(start, end)] - sums[min(start, end) + 1]
    # Each column's run lies between two edges, followed in fixed point. The half unit by which
    # they are moved keeps them further from a whole address than the rounding can ever add up to.
    least, most = half_width(x, y, side)
    unit = (1 << 32) / (4 * x)
    step = np.int64((2 * x * pitch + 6 * y) * unit)
    top = (start + 1 << 32) + np.int64((least - 0.5) * unit)
    bottom = (start + 1 << 32) + np.int64((most + 0.5) * unit)
    total = sums[bottom >> 32] - sums[start + 1] if y >= 0 else sums[start] - sums[top >> 32]
    for _ in range(x // 6 - 1):
        top, bottom = top + step, bottom + step
        total += sums[np.uint64(bottom >> 32)] - sums[np.uint64(top >> 32)]
    if y >= 0:
        return total + sums[end] - sums[(top + step) >> 32]
    return total + sums[(bottom + step) >> 32] - sums[end + 1]


@inline
def _cell(
    heights: Heights, rules: Settings, sums: Sums, datum: int, attacker: Ints, target: Ints
) -> int:
    x = 6 * (target[a.COLUMN] - attacker[a.COLUMN])
    y = 4 * (target[a.ROW] - attacker[a.ROW]) + 2 * (
        (target[a.COLUMN] & 1) - (attacker[a.COLUMN] & 1)
    )
    start, end, either = attacker[a.ADDRESS], target[a.ADDRESS], attacker[a.STATE] | target[a.STATE]
    near, far = attacker[a.EYE] - datum, target[a.EYE] - datum
    low, high, tops = min(near, far), max(near, far), heights.tops
    if either & a.SUBMERGED and not attacker[a.STATE] & target[a.STATE] & a.WET and start != end:
        return 0
    if either & (a.SUBMERGED | a.BLIND | a.INSIDE) or (abs(x) <= 6 and abs(y) <= 4):
        return DOUBT
    if max(tops[p.DOUBTFUL, start], tops[p.DOUBTFUL, end]) > low:
        return DOUBT
    cell = 0
    for side in range(1 + is_divided(x, y)):
        if x >= 0:
            tally = _between(sums, start, x, y, side, heights.pitch)
        else:
            tally = _between(sums, end, -x, -y, 1 - side, heights.pitch)
        first, final = heading(x, y, side), heading(-x, -y, 1 - side)
        by_attacker = start + address_step(STEP_X[first], STEP_Y[first], heights.pitch)
        by_target = end + address_step(STEP_X[final], STEP_Y[final], heights.pitch)
        by_lower = by_attacker if near < far else by_target
        tally += _tally(heights, by_lower, low) - (sums[by_lower + 1] - sums[by_lower])
        hindrance = hindrance_of(
            rules, tally & 0xFFFFF, tally >> INDUSTRY_SHIFT & 0x3FFF, tally >> FIELD_SHIFT & 0x3FFF
        )
        hidden = (tops[p.GROUND, by_target] == far) | (tops[p.FLOOR, by_target] == far)
        answer = encode(hindrance, hidden & (near <= far) & (target[a.STATE] & a.TALL > 0))
        if tally >> DOUBT_SHIFT or low < tops[p.FLOOR, by_lower] <= high:
            answer = DOUBT
        answer = answer if hindrance >= 0 else 0
        cell = pick(rules, cell, answer) if side else answer
    return cell


@kernel
def glance(
    heights: Heights,
    rules: Settings,
    datum: int,
    attackers: Ints,
    targets: Ints,
    order: Sums,
    sums: Sums,
    cells: Cells,
) -> None:
    """Fill `cells`. `order` lists its flat indices by the pair's higher eye. Three points or fewer block."""
    summed = a.NOTHING
    for flat in order:
        row, column = divmod(np.uint32(flat), np.uint32(len(targets)))
        attacker, target = attackers[row], targets[column]
        level = max(attacker[a.EYE], target[a.EYE]) - datum
        if level != summed:
            summed, sums[0] = level, 0
            ahead = sums[1:]
            for at in range(len(ahead)):
                ahead[at] = _tally(heights, at, np.int8(level))
            total = 0
            for at in range(len(ahead)):
                total += ahead[at]
                ahead[at] = total
        cells[row, column] = _cell(heights, rules, sums, datum, attacker, target)
