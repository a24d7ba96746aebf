"""The shots between each unit's destinations and its enemies. One trace answers both ways."""

from typing import Any

import numpy as np

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel.arrays import Body, Cells, Ints, Settings, Voxels
from arenalos._hex.kernel.compile import place_unit
from arenalos._hex.kernel.jit import inline, kernel
from arenalos._hex.kernel.line import is_divided, next_step, step_toward, stepper_of
from arenalos._hex.kernel.live.shots import _both_ways, _modifier, _scratch_for
from arenalos._matrix.cell import COUNT_SHIFT, COVER, VISIBLE

UNNUMBERED = -1


@inline
def _mark_hindrances(voxels: Voxels, marks: Cells) -> None:
    """Flag each address that has anything but bare ground and structure."""
    hexes, smoke = voxels.hexes, voxels.smoke
    for at in range(len(marks)):
        top = max(hexes[at, a.GEYSER], hexes[at, a.INDUSTRY])
        top = max(top, max(hexes[at, a.FIELDS], hexes[at, a.SCREEN]))
        marks[at] = (top != a.NOTHING) | (hexes[at, a.WOODS_POINTS] != 0)
    for n in range(len(smoke)):
        marks[a.address_of(smoke[n, a.COLUMN], smoke[n, a.ROW], voxels.pitch)] = 1


@inline
def _is_hindered(marks: Cells, pitch: int, units: Ints, one: int, other: int) -> int:
    """Whether either version of the line between two units has a marked hex, its ends included."""
    column, far_column = units[one, a.COLUMN], units[other, a.COLUMN]
    x, end = 6 * (far_column - column), units[other, a.ADDRESS]
    y = 4 * (units[other, a.ROW] - units[one, a.ROW]) + 2 * ((far_column & 1) - (column & 1))
    found = marks[end] + 0
    for side in range(1 + is_divided(x, y)):
        stepper, at = stepper_of(x, y, side), units[one, a.ADDRESS] + 0
        cross = stepper.start
        while at != end:
            found |= marks[at]
            direction, cross = next_step(stepper, cross)
            at += step_toward(direction, pitch)
    return found


@kernel
def trace_destinations(
    sight: tuple[Any, ...], ends: Ints, firsts: Any, slots: Any, answers: Any, from_bare: bool
) -> int:
    """Trace each of `answers` [out or back, slot, place] that is not 0, and count the traces.

    An answer is a cell whose count is the whole modifier. Gives up, with UNNUMBERED, if buildings
    need to be numbered.

    Args:
        sight: The voxels, the settings and the two bodies as plain tuples, which Numba takes in
            quickly; the modifier for wading; and whether buildings are numbered.
        ends: The places, then for each mover an enemy for each of `slots`.
        firsts: Mover `n` has the places from `firsts[n, 0]` on.
        from_bare: Whether the answers are those of the bare ground, which hold for any line that
            passes no woods, smoke or other hindrance.
    """
    voxels, rules = Voxels(*sight[0]), Settings(*sight[1])
    mover, enemy_body, wading, numbered = Body(*sight[2]), Body(*sight[3]), sight[4], sight[5]
    units, places = np.empty((len(ends), a.UNIT_COLUMNS), np.int32), answers.shape[2]
    for n in range(len(ends)):
        place_unit(voxels, rules, ends, mover if n < places else enemy_body, units, n)
        if units[n, a.STATE] & a.INSIDE and not numbered:
            return UNNUMBERED
    scratch = _scratch_for(len(voxels.walls), units, len(units))
    marks = np.empty(len(voxels.hexes) * from_bare, np.uint8)
    if from_bare:
        _mark_hindrances(voxels, marks)

    traced = 0
    for n in range(len(firsts) - 1):
        for number in range(len(slots)):
            enemy, slot = places + n * len(slots) + number, slots[number]
            for place in range(firsts[n, 0], firsts[n + 1, 0]):
                if not answers[0, slot, place]:
                    continue
                if from_bare and not _is_hindered(marks, voxels.pitch, units, place, enemy):
                    continue
                out, back = _both_ways(voxels, rules, units, place, enemy, scratch)
                for way, target, cell in ((0, enemy, out), (1, place, back)):
                    modifier = _modifier(rules, wading, units, target, cell)
                    answers[way, slot, place] = modifier << COUNT_SHIFT | cell & VISIBLE + COVER
                traced += 1
    return traced
