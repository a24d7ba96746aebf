"""The walls on 32 parallel lines, as one word for each slot of the walk and each line.

Stretches that overlap in one straight line, as those around a window do, form a *run*. Where a
line crosses a run is linear in its lane, and that settles all but the stretches that it only just
meets or misses.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel import walls as w
from arenalos._hex.kernel.arrays import (
    END_X,
    END_Y,
    REACH,
    START_X,
    START_Y,
    Bytes,
    Floats,
    Ints,
    Voxels,
)
from arenalos._hex.kernel.jit import inline, noinline
from arenalos._hex.kernel.line import STEP, X, Y
from arenalos._hex.kernel.walls import TINY, Ray
from arenalos._hex.kernel.words import Storeys, Words
from arenalos._jit.lanes import WIDTH, store

# Columns of Storeys.runs, after those of a wall: its half thickness as a cross product with its
# path, and the range of Storeys.members that it holds.
CROSS_REACH, FIRST_MEMBER, END_MEMBER, RUN_COLUMNS = range(5, 9)
# Columns of Storeys.members: a stretch, and from which fraction of its run it goes to which.
STRETCH, FROM, TO = range(3)


class Barriers(NamedTuple):
    nearby: Floats  # [column of a wall, n]: the runs between a tile's two columns
    found: Ints  # [0, n]: which runs, and last their count. [1, n]: the lanes in reach, as bits
    slots: Words  # [slot, lane]: the bands that are walled
    cover: Words  # [near or far unit, lane]: the tops of the walls on its hex's border
    inside: Ints  # for each hex, whether any lane has a wall in its inner slot
    crossed: Ints  # for each hex, a bit for each lane that crosses a wall there
    crossing: Floats  # [hex, lane]: the t at which it does
    doubt: Bytes  # the lanes that need more than two rises in a hex


@noinline
def list_nearby(runs: Floats, west: int, east: int, barriers: Barriers) -> None:
    """List the runs that lines between two columns could meet."""
    count = 0
    for run in range(len(runs)):
        x, other, reach = runs[run, START_X], runs[run, END_X], runs[run, REACH] + 2
        if min(x, other) - reach <= 6 * east and max(x, other) + reach >= 6 * west:
            for column in range(len(barriers.nearby)):
                barriers.nearby[column, count] = runs[run, column]
            barriers.found[0, count] = run
            count += 1
    barriers.found[0, len(runs)] = count


@noinline
def _find_lanes(nearby: Floats, count: int, x: float, y: float, ray: Ray, lanes: Ints) -> None:
    """The lanes in reach of each run. Lane 0 starts at (x, y), and each next one 4 south."""
    # A line that runs north or south is judged by its y alone.
    step, slack = (0.25 / ray.dx, 0.0) if ray.dx > 1 else (0.0, 1e9)
    norm = math.sqrt(1 / (3 * ray.inverse))
    north, south = min(ray.dy, 0.0), max(ray.dy, 0.0)
    for n in range(count):
        py, qy, reach = nearby[START_Y, n] - y, nearby[END_Y, n] - y, nearby[REACH, n] + TINY
        p_side = ray.dx * py - ray.dy * (nearby[START_X, n] - x)
        q_side = ray.dx * qy - ray.dy * (nearby[END_X, n] - x)
        first = w.larger(
            (w.smaller(py, qy) - reach - south) * 0.25,
            (w.smaller(p_side, q_side) - reach * norm) * step - slack,
        )
        final = w.smaller(
            (w.larger(py, qy) + reach - north) * 0.25,
            (w.larger(p_side, q_side) + reach * norm) * step + slack,
        )
        lanes[n] = w.lanes_within(first, final)


@inline
def _raise(
    voxels: Voxels,
    barriers: Barriers,
    line: Ints,
    last: int,
    ray: Ray,
    address: int,
    lane: int,
    slots: tuple[int, int],
    t: float,
    filled: int,
    tops: int,
) -> None:
    """Put a wall that is met at `t` into its slots. `tops` is 0 unless it is crossed."""
    slot, final = slots
    if slot == final and slot & 1:
        # The inner slot holds one crossing: in a split hex, that of the dividing line.
        n = slot >> 1
        split = voxels.hexes[address + lane + line[n, STEP], a.SPLIT]
        off = ray.x + t * ray.dx - line[n, X] if split == 1 else ray.y + t * ray.dy - line[n, Y]
        taken = barriers.crossed[n] >> lane & 1
        if (taken and abs(barriers.crossing[n, lane] - t) > TINY / 100) or (
            split and abs(off) > TINY
        ):
            barriers.doubt[lane] = -1
        barriers.crossing[n, lane] = t
        barriers.crossed[n] |= 1 << lane
    if slot <= 4 and tops and w.on_border(line, 0, ray, t):
        barriers.cover[0, lane] |= tops
    if final >= 2 * last - 2 and tops and w.on_border(line, last, ray, t):
        barriers.cover[1, lane] |= tops
    while slot <= final:
        barriers.slots[slot, lane] |= filled
        barriers.inside[slot >> 1] |= slot & 1
        slot += 1


@noinline
def _raise_exactly(
    voxels: Voxels,
    storeys: Storeys,
    barriers: Barriers,
    line: Ints,
    last: int,
    ray: Ray,
    start: tuple[int, int, int],
    lane: int,
    wall: int,
) -> None:
    how, t, end = w.meet(voxels.walls, wall, start[0], start[1] + 4 * lane, ray)
    if how != w.MISSED:
        filled, tops = storeys.walls[wall, 0], storeys.walls[wall, 1] * (how == w.CROSSED)
        slots = w.slots(line, last, ray, how, t, end)
        _raise(voxels, barriers, line, last, ray, start[2], lane, slots, t, filled, tops)


@noinline
def raise_barriers(
    voxels: Voxels,
    storeys: Storeys,
    barriers: Barriers,
    line: Ints,
    last: int,
    ray: Ray,
    start: tuple[int, int, int],
    live: int,
) -> None:
    """Fill `barriers` for the `live` lanes. `start` is lane 0's first hex: x, y and address."""
    for n in range(last + 2):
        store(barriers.slots, 2 * n * WIDTH, 0)
        store(barriers.slots, (2 * n + 1) * WIDTH, 0)
        barriers.inside[n] = barriers.crossed[n] = 0
    store(barriers.cover, 0, 0)
    store(barriers.cover, WIDTH, 0)
    store(barriers.doubt, 0, 0)
    x, y, runs, members = start[0] + ray.x, start[1] + ray.y, storeys.runs, storeys.members
    nearby = barriers.found[0, len(runs)]
    _find_lanes(barriers.nearby, nearby, x, y, ray, barriers.found[1])
    norm, located, slots = math.sqrt(1 / (3 * ray.inverse)), -1.0, (0, 0)
    for n in range(nearby):
        lanes = live & barriers.found[1, n]
        if not lanes:
            continue
        run = barriers.found[0, n]
        px, py = runs[run, START_X] - x, runs[run, START_Y] - y
        wx, wy = runs[run, END_X] - runs[run, START_X], runs[run, END_Y] - runs[run, START_Y]
        cross = ray.dy * wx - ray.dx * wy
        parallel = abs(cross) <= TINY
        inverse = 0.0 if parallel else 1 / cross
        u_margin = np.inf if parallel else runs[run, REACH] * norm * abs(inverse) + TINY
        t_margin = runs[run, CROSS_REACH] * abs(inverse) + TINY
        while lanes:
            lane = trailing_zeros(lanes)
            lanes &= lanes - 1
            # The two paths cross at fraction u of the run, and t of the line.
            u = (ray.dx * (py - 4 * lane) - ray.dy * px) * inverse
            t = (wx * (py - 4 * lane) - wy * px) * inverse
            if abs(t - 0.5) > 0.5 + t_margin:
                continue
            filled = tops = 0
            member, end, between = (
                int(runs[run, FIRST_MEMBER]),
                int(runs[run, END_MEMBER]),
                TINY < t < 1 - TINY,
            )
            while member < end:
                wall = int(members[member, STRETCH])
                depth = w.smaller(u - members[member, FROM], members[member, TO] - u)
                crossed = (depth > TINY) & between
                filled |= storeys.walls[wall, 0] * crossed
                tops |= storeys.walls[wall, 1] * crossed
                if (depth >= -u_margin) != crossed:
                    _raise_exactly(voxels, storeys, barriers, line, last, ray, start, lane, wall)
                member += 1
            if filled | tops:
                if t != located:
                    located, slots = t, w.slots(line, last, ray, w.CROSSED, t, t)
                _raise(voxels, barriers, line, last, ray, start[2], lane, slots, t, filled, tops)
