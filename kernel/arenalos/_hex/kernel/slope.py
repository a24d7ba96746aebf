"""The sloping tests for one pair: the diagram and the geometric ray."""

from __future__ import annotations

import math

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel import pair as p
from arenalos._hex.kernel.arrays import Settings, Voxels
from arenalos._hex.kernel.jit import helper, inline
from arenalos._hex.kernel.line import STEP, entry, ranges
from arenalos._hex.kernel.pair import BLOCKED, Pair, Scratch, note
from arenalos._hex.kernel.walls import TINY


@inline
def _ray_height(pair: Pair, scratch: Scratch, last: int, n: int) -> tuple[int, int]:
    """The ray's height where it enters hex `n`, rounded down and up."""
    part, whole = entry(scratch.line, last, n)
    halves = whole + 2 * (pair.high - pair.low) * part
    return pair.low + halves // (2 * whole), pair.low - (-halves // (2 * whole))


@inline
def lowest_voxel(rules: Settings, pair: Pair, scratch: Scratch, last: int, n: int) -> int:
    """The voxel in which the features of hex `n` are judged, under any test."""
    if rules.test == a.GEOMETRIC:
        return _ray_height(pair, scratch, last, n)[0]
    if rules.test == a.DIAGRAM:
        near, far = ranges(scratch.line, last, n)
        return pair.high - (pair.high - pair.low) * far // (near + far)
    return pair.low if n <= 1 else pair.high


@inline
def _wall_voxel(rules: Settings, pair: Pair, t: float) -> int:
    height = pair.low + (pair.high - pair.low) * t
    return math.ceil(height - TINY) if rules.test == a.DIAGRAM else math.floor(height + 0.5 + TINY)


@inline
def _meets_floor(
    voxels: Voxels, pair: Pair, scratch: Scratch, met: int, n: int, level: int
) -> bool:
    """Whether there is a floor in the half of hex `n` where the ray reaches `level`."""
    first, second = scratch.passed[n, p.FIRST_HALF], scratch.passed[n, p.SECOND_HALF]
    for m in range(met):
        if scratch.met[m, p.WALL] < 0 and scratch.met[m, p.FIRST_SLOT] == 2 * n + 1:
            past = (level - pair.low - 0.5) / (pair.high - pair.low) - scratch.met[m, p.FROM_T]
            if abs(past) > TINY / 100:
                first = second = second if past > 0 else first
    address = pair.address + scratch.line[n, STEP]
    in_first = a.has_floor(voxels, address, first, level, level)
    return in_first or a.has_floor(voxels, address, second, level, level)


@helper
def slope(
    voxels: Voxels, rules: Settings, pair: Pair, scratch: Scratch, last: int, met: int
) -> int:
    """The points along the sloping line, or BLOCKED."""
    total, notes = 0, scratch.notes
    for n in range(last + 1):
        address = pair.address + scratch.line[n, STEP]
        first, second = scratch.passed[n, p.FIRST_HALF], scratch.passed[n, p.SECOND_HALF]
        lowest = highest = lowest_voxel(rules, pair, scratch, last, n)
        if rules.test == a.GEOMETRIC:
            top_floor, leaving = _ray_height(pair, scratch, last, n + 1)
            highest = max(lowest, leaving - 1)
            for level in range(_ray_height(pair, scratch, last, n)[1], top_floor + 1):
                if _meets_floor(voxels, pair, scratch, met, n, level):
                    note(notes, p.NOTE_FLOOR, address, level, 0)
                    return BLOCKED
        if lowest < scratch.passed[n, p.SOLID_TOP]:
            note(notes, p.NOTE_SOLID, address, lowest, 0)
            return BLOCKED
        for m in range(met):
            wall = int(scratch.met[m, p.WALL])
            if wall >= 0 and int(scratch.met[m, p.FIRST_SLOT]) >> 1 == n:
                start = _wall_voxel(rules, pair, scratch.met[m, p.FROM_T])
                for voxel in range(start, _wall_voxel(rules, pair, scratch.met[m, p.TO_T]) + 1):
                    if a.wall_flags(voxels, wall, voxel) & a.FILLED:
                        note(notes, p.NOTE_WALL, address, wall, voxel)
                        return BLOCKED
        note(notes, p.NOTE_ROUTE, address, lowest, highest)
        if 0 < n < last and not pair.under_water:
            points = thickest = 0
            for voxel in range(lowest, highest + 1):
                for half in (first, second):
                    here = a.voxel_points(voxels, rules, address, half, voxel)
                    if here > points:
                        points, thickest = here, voxel
            if points:
                note(notes, p.NOTE_POINTS, address, points, thickest)
            total += points
    return total
