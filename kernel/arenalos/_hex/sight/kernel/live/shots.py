"""The kernel of `sight_among`, and the one shot that jitted code can ask for."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arenalos._base.errors import ArenaError
from arenalos._core.matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._core.positions import Indices
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Body, Cells, Ints, Longs, Settings, Voxels
from arenalos._hex.sight.kernel.compile import place_unit
from arenalos._hex.sight.kernel.exact.resolve import range_between, trace_pairs
from arenalos._hex.sight.kernel.rules import modifier_of
from arenalos._jit.forward import helper, kernel

_BODY = len(Body._fields)


class Tracer(NamedTuple):
    """An arena and two units, in a form that jitted code can take.

    Get one from `tracer`. Its fields are private, and may change.
    """

    voxels: Voxels
    rules: Settings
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


@helper
def _stand(
    voxels: Voxels,
    rules: Settings,
    lineup: tuple[Ints, NDArray[np.bool_], Longs, Indices],
    first_game: int,
    end_game: int,
    max_range: int,
    stood: tuple[Ints, Ints, Ints],
) -> tuple[int, int]:
    """Stand the units of some games, and list the pairs of each game that are within range.

    `stood` is the units, in a row for each slot from `first_game` on; the pairs, for `trace_pairs`;
    and the ranges. Returns the count of the pairs, and every flag of the units' states.
    """
    (places, present, bodies, body_of), (units, pairs, ranges) = lineup, stood
    count, states, slots = 0, 0, present.shape[1]
    for game in range(first_game, end_game):
        first = (game - first_game) * slots
        for slot in range(slots):
            one = first + slot
            if present[game, slot]:
                at = _BODY * body_of[min(game, len(body_of) - 1), min(slot, body_of.shape[1] - 1)]
                body = Body(bodies[at], bodies[at + 1], bodies[at + 2], bodies[at + 3])
                place_unit(voxels, rules, places, game * slots + slot, body, units, one)
                states |= units[one, arrays.STATE]
            for earlier in range(slot + 1):
                distance = -1
                if present[game, slot] and present[game, earlier]:
                    distance = range_between(units, first + earlier, units, one)
                    pairs[count, 0], pairs[count, 1] = first + earlier, one
                    count += distance <= max_range
                ranges[game, slot, earlier] = ranges[game, earlier, slot] = distance
    return count, states


@helper
def _spread(
    rules: Settings, units: Ints, pairs: Ints, cells: Cells, first_game: int, answers: Cells
) -> None:
    """Write to `answers` the `cells` that `trace_pairs` found for the pairs of `_stand`."""
    slots, game, first = answers.shape[2], first_game, 0
    for n in range(len(pairs)):
        while pairs[n, 0] >= first + slots:
            game, first = game + 1, first + slots
        for way in range(2 if cells[n, 0] | cells[n, 1] else 0):
            cell, target = cells[n, way], pairs[n, 1 - way]
            row, column = pairs[n, way] - first, target - first
            answers[0, game, row, column] = cell & VISIBLE
            answers[1, game, row, column] = cell & COVER != 0
            answers[2, game, row, column] = cell >> COUNT_SHIFT
            answers[3, game, row, column] = modifier_of(rules, units, target, cell)


@kernel
def trace_among(
    sight: tuple[Any, ...],
    is_numbered: bool,
    lineup: tuple[Ints, NDArray[np.bool_], Longs, Indices],
    first_game: int,
    end_game: int,
    max_range: int,
    ranges: Ints,
    answers: Cells,
) -> bool:
    """Trace every shot within range in some games, and return True.

    Args:
        sight: The voxels and settings as plain tuples, which Numba takes in quickly.
        is_numbered: Whether the voxels' buildings are. If not, and a unit is inside one, it traces
            nothing and returns False.
        lineup: The places, as [game * slots + slot]; whether a unit is there, as [game, slot]; the
            fields of some `Body`s, end to end; and which each has, as in `Lineup.unit_of`.
        ranges: [game, attacker, target]. It is filled, with -1 where either is absent.
        answers: [layer, game, attacker, target], as zeros. Its layers are visible, cover, hindrance
            and modifier.
    """
    voxels, rules, slots = Voxels(*sight[0]), Settings(*sight[1]), ranges.shape[1]
    units = np.empty(((end_game - first_game) * slots, arrays.UNIT_COLUMNS), np.int32)
    pairs = np.empty((len(units) * (slots + 1) // 2, 2), np.int32)
    stood = units, pairs, ranges
    count, states = _stand(voxels, rules, lineup, first_game, end_game, max_range, stood)
    if states & arrays.INSIDE and not is_numbered:
        return False
    cells = trace_pairs(sight, units, units, pairs[:count])
    _spread(rules, units, pairs[:count], cells, first_game, answers)
    return True


@kernel
def shot(tracer: Tracer, attacker: int, target: int) -> Shot:
    """One shot between two indices, traced now. `tracer` has an example."""
    voxels, rules, positions = tracer.voxels, tracer.rules, tracer.positions
    if not (0 <= attacker < len(positions) and 0 <= target < len(positions)):
        raise ArenaError("a position must be an index into the arena's labels")
    # All that is written belongs to this call, so threads may share the tracer.
    units = np.empty((2, arrays.UNIT_COLUMNS), np.int32)
    place_unit(voxels, rules, positions, attacker, tracer.attacker, units, 0)
    place_unit(voxels, rules, positions, target, tracer.target, units, 1)
    pair = np.empty((1, 2), np.int32)
    pair[0, 0], pair[0, 1] = 0, 1
    cell = trace_pairs((voxels[:], rules[:]), units, units, pair)[0, 0]
    distance = range_between(units, 0, units, 1)
    modifier = modifier_of(rules, units, 1, cell)
    return Shot(cell != 0, cell & COVER != 0, cell >> COUNT_SHIFT, modifier, distance)
