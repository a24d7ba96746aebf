"""Shots between units that are stood as they are asked for."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arenalos._base.errors import ArenaError
from arenalos._core.matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._hex.sight.kernel import arrays as a
from arenalos._hex.sight.kernel.arrays import Body, Cells, Ints, Longs, Settings, Voxels
from arenalos._hex.sight.kernel.compile import place_unit
from arenalos._hex.sight.kernel.exact import pair as p
from arenalos._hex.sight.kernel.exact.pair import Scratch
from arenalos._hex.sight.kernel.exact.trace import trace
from arenalos._hex.sight.kernel.line import hex_range
from arenalos._hex.sight.kernel.rules import is_wading
from arenalos._jit.forward import inline, kernel

ANSWERED, UNNUMBERED, OFF_THE_MAP = 0, -1, -2  # UNNUMBERED: the buildings must be numbered first


class Tracer(NamedTuple):
    """An arena and two units, in a form that jitted code can take. Get one from `tracer`; its
    fields may change."""

    voxels: Voxels
    rules: Settings
    wading_modifier: int
    positions: Ints
    attacker: Body
    target: Body


class Shot(NamedTuple):
    """What `shot` gives. Cover, hindrance and modifier are 0 where the target is not visible."""

    visible: bool
    cover: bool
    hindrance: int
    modifier: int
    range: int


@inline
def _range(units: Ints, one: int, other: int) -> int:
    column, far_column = units[one, a.COLUMN], units[other, a.COLUMN]
    down = 4 * (units[other, a.ROW] - units[one, a.ROW]) + 2 * ((far_column & 1) - (column & 1))
    return hex_range(6 * (far_column - column), down)


@inline
def stand(
    voxels: Voxels, rules: Settings, places: Ints, at: int, body: Body, units: Ints, n: int
) -> None:
    """Fill row `n` of `units`, from row `at` of `places`."""
    for axis in range(4):
        units[n, axis] = places[at, axis]
    place_unit(voxels, rules, units, body, units, n)


@kernel
def scratch_for(walls: int, units: Ints, count: int) -> Scratch:
    """Room to trace between any two of the first `count` units."""
    reach = span = 0
    for n in range(count):  # no two are further apart than twice the furthest from the first
        reach = max(reach, _range(units, 0, n))
        span = max(span, abs(units[n, a.EYE] - units[0, a.EYE]))
    return p.scratch_of(4 * reach + 12, walls, 2 * span, 0)


@inline
def both_ways(
    voxels: Voxels, rules: Settings, units: Ints, one: int, other: int, scratch: Scratch
) -> tuple[int, int]:
    """The cells for `one` attacking `other`, and for the reverse."""
    swap = units[one, a.EYE] > units[other, a.EYE]
    low, high = (other, one) if swap else (one, other)
    up, down = trace(voxels, rules, p.pair_of(voxels, units[low], units[high]), scratch)
    return (down, up) if swap else (up, down)


@inline
def modifier_of(rules: Settings, wading_modifier: int, units: Ints, target: int, cell: int) -> int:
    """A wading target has its own modifier in place of that for cover."""
    wading = is_wading(units[target, a.STATE])
    added = wading_modifier if wading else rules.cover_modifier * (cell & COVER != 0)
    return ((cell >> COUNT_SHIFT) + units[target, a.OWN_MODIFIER] + added) * (cell & VISIBLE)


@kernel
def shots_among(
    sight: tuple[Any, ...],
    positions: Ints,
    at: Longs,
    bodies: Longs,
    first_game: int,
    end_game: int,
    max_range: int,
    answers: Cells,
    ranges: Ints,
    placed: NDArray[np.bool_],
) -> int:
    """Answer every shot of some games. Returns ANSWERED, or else UNNUMBERED or OFF_THE_MAP.

    Args:
        sight: The voxels and settings as plain tuples, which Numba takes in quickly; the modifier
            for wading; and whether buildings are numbered.
        at: [game, slot]: a row of `positions`, or -1 for no unit. It need not be checked.
        bodies: [game, slot, field of a Body]. An axis of length 1 stands for all.
        answers: Zeros, as [layer, game, attacker, target]: visible, cover, hindrance, modifier.
        ranges: [game, attacker, target].
    """
    voxels, rules, wading, numbered = Voxels(*sight[0]), Settings(*sight[1]), sight[2], sight[3]
    slots = at.shape[1]
    units = np.empty(((end_game - first_game) * slots, a.UNIT_COLUMNS), np.int32)
    slot_of, count = np.empty(len(units), np.int32), 0
    for game in range(first_game, end_game):
        for slot in range(slots):
            if not -1 <= at[game, slot] < len(positions):
                return OFF_THE_MAP
            placed[game, slot] = at[game, slot] >= 0
            if placed[game, slot]:
                i, j = min(game, len(bodies) - 1), min(slot, bodies.shape[1] - 1)
                body = Body(bodies[i, j, 0], bodies[i, j, 1], bodies[i, j, 2], bodies[i, j, 3])
                stand(voxels, rules, positions, at[game, slot], body, units, count)
                if units[count, a.STATE] & a.INSIDE and not numbered:
                    return UNNUMBERED
                slot_of[count] = slot
                count += 1
    scratch = scratch_for(len(voxels.walls), units, count)

    first = 0
    for game in range(first_game, end_game):
        end = first
        for slot in range(slots):
            end += placed[game, slot]
            for other in range(slots):
                ranges[game, slot, other] = -1
        for one in range(first, end):
            for other in range(one, end):
                i, j, distance = slot_of[one], slot_of[other], _range(units, one, other)
                ranges[game, i, j] = ranges[game, j, i] = distance
                if distance > max_range:
                    continue
                there, back = both_ways(voxels, rules, units, one, other, scratch)
                if not there | back:
                    continue
                for row, column, target, cell in ((i, j, other, there), (j, i, one, back)):
                    answers[0, game, row, column] = cell & VISIBLE
                    answers[1, game, row, column] = cell & COVER != 0
                    answers[2, game, row, column] = cell >> COUNT_SHIFT
                    answers[3, game, row, column] = modifier_of(rules, wading, units, target, cell)
        first = end
    return ANSWERED


@kernel
def shot(tracer: Tracer, attacker: int, target: int) -> Shot:
    """One shot between two indices, traced now. `tracer` has an example."""
    voxels, rules, positions = tracer.voxels, tracer.rules, tracer.positions
    if not (0 <= attacker < len(positions) and 0 <= target < len(positions)):
        raise ArenaError("a position must be an index into the arena's labels")
    # All that is written belongs to this call, so threads may share the tracer.
    units = np.empty((2, a.UNIT_COLUMNS), np.int32)
    stand(voxels, rules, positions, attacker, tracer.attacker, units, 0)
    stand(voxels, rules, positions, target, tracer.target, units, 1)
    scratch = scratch_for(len(voxels.walls), units, len(units))
    cell = both_ways(voxels, rules, units, 0, 1, scratch)[0]
    modifier = modifier_of(rules, tracer.wading_modifier, units, 1, cell)
    return Shot(cell != 0, cell & COVER != 0, cell >> COUNT_SHIFT, modifier, _range(units, 0, 1))
