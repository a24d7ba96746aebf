"""The two-segment walk for one pair, over any number of levels.

It keeps the fewest points with which each voxel between the two eyes can be reached.
"""

from __future__ import annotations

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel import pair as p
from arenalos._hex.kernel.arrays import Settings, Voxels
from arenalos._hex.kernel.jit import helper, inline
from arenalos._hex.kernel.line import STEP
from arenalos._hex.kernel.pair import BLOCKED, Pair, Scratch, note
from arenalos._hex.kernel.walls import TINY

POINTS, ENTERED = 0, 1


@inline
def _highest(scratch: Scratch, top: int) -> int:
    """The highest voxel, counted from the lower eye, that some route reaches; -1 if none does."""
    while top >= 0 and scratch.costs[top, POINTS] >= BLOCKED:
        top -= 1
    return top


@inline
def _points(
    voxels: Voxels, rules: Settings, scratch: Scratch, n: int, address: int, voxel: int
) -> int:
    first, second = scratch.passed[n, p.FIRST_HALF], scratch.passed[n, p.SECOND_HALF]
    points = a.voxel_points(voxels, rules, address, first, voxel)
    if second != first:
        points = max(points, a.voxel_points(voxels, rules, address, second, voxel))
    return points


@inline
def _rise(voxels: Voxels, pair: Pair, scratch: Scratch, address: int, half: int) -> None:
    costs = scratch.costs
    for z in range(1, pair.high - pair.low + 1):
        if costs[z - 1, POINTS] < costs[z, POINTS]:
            if not a.has_floor(voxels, address, half, pair.low + z, pair.low + z):
                costs[z, POINTS], costs[z, ENTERED] = costs[z - 1, POINTS], costs[z - 1, ENTERED]
            elif costs[z, POINTS] >= BLOCKED:
                note(scratch.notes, p.NOTE_FLOOR, address, pair.low + z, 0)


@helper
def _pass_walls(
    voxels: Voxels, pair: Pair, scratch: Scratch, met: int, slot: int, t: float, address: int
) -> None:
    """End the routes that the walls acting in `slot` stop: inside a hex, those crossed at `t`."""
    for n in range(met):
        wall = int(scratch.met[n, p.WALL])
        first, final = scratch.met[n, p.FIRST_SLOT], scratch.met[n, p.LAST_SLOT]
        if wall < 0 or not first <= slot <= final:
            continue
        if first == final and slot & 1 and abs(scratch.met[n, p.FROM_T] - t) > TINY / 100:
            continue
        top = _highest(scratch, pair.high - pair.low)
        for z in range(top + 1):
            if a.wall_flags(voxels, wall, pair.low + z) & a.FILLED:
                scratch.costs[z, POINTS] = BLOCKED
                if z == top:
                    note(scratch.notes, p.NOTE_WALL, address, wall, pair.low + z)


@inline
def _next_inside(scratch: Scratch, met: int, slot: int, after: float) -> tuple[float, bool]:
    """The next t inside a hex at which something happens (2 if none), and if the half changes."""
    t, change = 2.0, -2.0
    for n in range(met):
        if scratch.met[n, p.FIRST_SLOT] == slot and scratch.met[n, p.FROM_T] > after + TINY / 100:
            t = min(t, scratch.met[n, p.FROM_T])
            if scratch.met[n, p.WALL] < 0:
                change = scratch.met[n, p.FROM_T]
    return t, abs(change - t) <= TINY / 100


@helper
def _note_route(
    voxels: Voxels, rules: Settings, pair: Pair, scratch: Scratch, last: int, n: int, z: int
) -> None:
    """Retrace the route that left hex `n` by voxel `z`."""
    while n >= 0:
        address, entered = pair.address + scratch.line[n, STEP], scratch.came[n, z]
        note(scratch.notes, p.NOTE_ROUTE, address, pair.low + entered, pair.low + z)
        points = _points(voxels, rules, scratch, n, address, pair.low + entered)
        if points and 0 < n < last and not pair.under_water:
            note(scratch.notes, p.NOTE_POINTS, address, points, pair.low + entered)
        n, z = n - 1, entered


@helper
def walk(voxels: Voxels, rules: Settings, pair: Pair, scratch: Scratch, last: int, met: int) -> int:
    """The fewest points of any route from the lower eye to the higher, or BLOCKED."""
    costs, span, explain = scratch.costs, pair.high - pair.low, len(scratch.notes) > 0
    hopeless = BLOCKED if explain else rules.blocking_points
    for z in range(span + 1):
        costs[z, POINTS] = BLOCKED if z else 0
    reached = top = 0
    for n in range(last + 1):
        address = pair.address + scratch.line[n, STEP]
        if met:
            _pass_walls(voxels, pair, scratch, met, 2 * n, 0.0, address)
        solid, arriving = scratch.passed[n, p.SOLID_TOP], _highest(scratch, span)
        for z in range(arriving + 1):
            points = costs[z, POINTS]
            if 0 < n < last and not pair.under_water:
                points += _points(voxels, rules, scratch, n, address, pair.low + z)
            costs[z, POINTS] = BLOCKED if pair.low + z < solid or points >= hopeless else points
            costs[z, ENTERED] = z
        if arriving >= 0 and pair.low + arriving < solid:
            note(scratch.notes, p.NOTE_SOLID, address, pair.low + arriving, 0)

        half, t = scratch.passed[n, p.FIRST_HALF], -1.0
        while True:
            if n > 0 or last <= 1:
                _rise(voxels, pair, scratch, address, half)
            t, changes = _next_inside(scratch, met, 2 * n + 1, t)
            if t >= 2:
                break
            _pass_walls(voxels, pair, scratch, met, 2 * n + 1, t, address)
            if changes:
                half = scratch.passed[n, p.SECOND_HALF]
        if n == last and met:
            _pass_walls(voxels, pair, scratch, met, 2 * n + 2, 0.0, address)

        leaving = _highest(scratch, span)
        if leaving < 0:
            break
        reached, top = n + 1, leaving
        if explain:
            for z in range(span + 1):
                scratch.came[n, z] = costs[z, ENTERED]
    if explain:
        _note_route(voxels, rules, pair, scratch, last, reached - 1, top)
    return costs[span, POINTS]
