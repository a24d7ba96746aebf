"""The walls on 32 parallel lines, as one word for each slot of the walk and each line."""

from __future__ import annotations

import math
from typing import NamedTuple

from numba.cpython.unsafe.numbers import trailing_zeros

from arenalos._base.jit import helper, inline
from arenalos._base.lanes import WIDTH, store
from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel import walls as w
from arenalos._hex.kernel.arrays import Bytes, Floats, Ints, Voxels
from arenalos._hex.kernel.line import STEP, X, Y
from arenalos._hex.kernel.walls import TINY, Ray
from arenalos._hex.kernel.words import Words


class Barriers(NamedTuple):
    candidates: Ints  # the walls between a tile's two columns
    slots: Words  # [slot, lane]: the bands that are walled
    cover: Words  # [near or far unit, lane]: the tops of the walls on its hex's border
    inside: Ints  # for each hex, whether any lane has a wall in its inner slot
    crossed: Ints  # for each hex, a bit for each lane that crosses a wall there
    crossing: Floats  # [hex, lane]: the t at which it does
    doubt: Bytes  # the lanes that need more than two rises in a hex


@helper
def list_candidates(voxels: Voxels, west: int, east: int, barriers: Barriers) -> int:
    """List the walls that lines between two columns could meet. Returns how many."""
    walls, count = voxels.walls, 0
    for wall in range(len(walls)):
        x, other, reach = walls[wall, a.START_X], walls[wall, a.END_X], walls[wall, a.REACH] + 2
        if min(x, other) - reach <= 6 * east and max(x, other) + reach >= 6 * west:
            barriers.candidates[count] = wall
            count += 1
    return count


@inline
def _lanes_in_reach(
    walls: Floats, wall: int, x: int, y: int, ray: Ray, norm: float, step: float
) -> int:
    """A bit for each lane whose ray could meet the wall. Each lane starts 4 further south."""
    py, qy = walls[wall, a.START_Y] - y - ray.y, walls[wall, a.END_Y] - y - ray.y
    reach = walls[wall, a.REACH] + TINY
    first = (min(py, qy) - reach - max(ray.dy, 0.0)) / 4
    final = (max(py, qy) + reach - min(ray.dy, 0.0)) / 4
    if ray.dx > 1:
        p_side = ray.dx * py - ray.dy * (walls[wall, a.START_X] - x - ray.x)
        q_side = ray.dx * qy - ray.dy * (walls[wall, a.END_X] - x - ray.x)
        first = max(first, (min(p_side, q_side) - reach * norm) * step)
        final = min(final, (max(p_side, q_side) + reach * norm) * step)
    start, end = min(max(math.ceil(first), 0), WIDTH), min(max(math.floor(final) + 1, 0), WIDTH)
    return ((1 << end) - 1) >> start << start


@helper
def raise_barriers(
    voxels: Voxels,
    wall_words: Words,
    barriers: Barriers,
    candidates: int,
    line: Ints,
    last: int,
    ray: Ray,
    start: tuple[int, int, int],
    live: int,
) -> None:
    """Fill `barriers` for the `live` lanes. `start` is lane 0's first hex: x, y and address."""
    x, y, address = start
    slots, inside = barriers.slots, barriers.inside
    for n in range(last + 1):
        store(slots, 2 * n * WIDTH, 0)
        store(slots, (2 * n + 1) * WIDTH, 0)
        inside[n] = barriers.crossed[n] = 0
    store(slots, (2 * last + 2) * WIDTH, 0)
    store(barriers.cover, 0, 0)
    store(barriers.cover, WIDTH, 0)
    store(barriers.doubt, 0, 0)
    norm, step = math.sqrt(1 / (3 * ray.inverse)), 1 / (4 * ray.dx)
    for candidate in range(candidates):
        wall = barriers.candidates[candidate]
        lanes = live & _lanes_in_reach(voxels.walls, wall, x, y, ray, norm, step)
        filled, tops = wall_words[wall, 0], wall_words[wall, 1]
        while lanes:
            lane = trailing_zeros(lanes)
            lanes &= lanes - 1
            how, t, end = w.meet(voxels.walls, wall, x, y + 4 * lane, ray)
            if how == w.MISSED:
                continue
            first, final = w.slots(line, last, ray, how, t, end)
            for slot in range(first, final + 1):
                slots[slot, lane] |= filled
                inside[slot >> 1] |= slot & 1
            if first == final and first & 1:
                # The inner slot holds one crossing: in a split hex, that of the dividing line.
                n = first >> 1
                split = voxels.hexes[address + lane + line[n, STEP], a.SPLIT]
                off = (
                    ray.x + t * ray.dx - line[n, X]
                    if split == 1
                    else ray.y + t * ray.dy - line[n, Y]
                )
                taken = barriers.crossed[n] >> lane & 1
                second = taken and abs(barriers.crossing[n, lane] - t) > TINY / 100
                if second or (split and abs(off) > TINY):
                    barriers.doubt[lane] = -1
                barriers.crossing[n, lane] = t
                barriers.crossed[n] |= 1 << lane
            if how == w.CROSSED and tops:
                if first <= 4 and w.on_border(line, 0, ray, t):
                    barriers.cover[0, lane] |= tops
                if final >= 2 * last - 2 and w.on_border(line, last, ray, t):
                    barriers.cover[1, lane] |= tops
