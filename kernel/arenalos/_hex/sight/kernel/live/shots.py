"""The kernels of `sight_among`, and the one shot that jitted code can ask for."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arenalos._base.errors import ArenaError
from arenalos._core.matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Body, Cells, Ints, Longs, Settings, Voxels
from arenalos._hex.sight.kernel.compile import place_unit
from arenalos._hex.sight.kernel.exact.resolve import range_between, trace_pairs
from arenalos._hex.sight.kernel.rules import modifier_of
from arenalos._jit.forward import kernel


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


@kernel
def stand_among(
    sight: tuple[Any, ...],
    places: Ints,
    present: NDArray[np.bool_],
    bodies: Longs,
    first_game: int,
    end_game: int,
    max_range: int,
    ranges: Ints,
) -> tuple[Ints, Ints, int]:
    """Stand the units of some games, and list the pairs of each game that are within range.

    Args:
        sight: The voxels and settings as plain tuples, which Numba takes in quickly.
        places: [game * slots + slot].
        present: [game, slot]: whether a unit is there.
        bodies: [game, slot, field of a Body]. An axis of length 1 stands for all.
        ranges: [game, attacker, target]. It is filled, with -1 where either is absent.

    Returns:
        The units, in a row for each slot from `first_game` on; the pairs, for `trace_pairs`; and
        every flag of the units' states.
    """
    voxels, rules, slots = Voxels(*sight[0]), Settings(*sight[1]), present.shape[1]
    units = np.empty(((end_game - first_game) * slots, arrays.UNIT_COLUMNS), np.int32)
    pairs = np.empty((len(units) * (slots + 1) // 2, 2), np.int32)
    count = states = 0
    for game in range(first_game, end_game):
        first = (game - first_game) * slots
        for slot in range(slots):
            one = first + slot
            if present[game, slot]:
                i, j = min(game, len(bodies) - 1), min(slot, bodies.shape[1] - 1)
                body = Body(bodies[i, j, 0], bodies[i, j, 1], bodies[i, j, 2], bodies[i, j, 3])
                place_unit(voxels, rules, places, game * slots + slot, body, units, one)
                states |= units[one, arrays.STATE]
            for earlier in range(slot + 1):
                distance = -1
                if present[game, slot] and present[game, earlier]:
                    distance = range_between(units, first + earlier, units, one)
                    pairs[count, 0], pairs[count, 1] = first + earlier, one
                    count += distance <= max_range
                ranges[game, slot, earlier] = ranges[game, earlier, slot] = distance
    return units, pairs[:count], states


@kernel
def write_shots(
    settings: tuple[int, ...],
    units: Ints,
    pairs: Ints,
    cells: Cells,
    first_game: int,
    answers: Cells,
) -> None:
    """Spread out the `cells` that `trace_pairs` found for the units and pairs of `stand_among`.

    `answers` starts as zeros. It is [layer, game, attacker, target], and its layers are visible,
    cover, hindrance and modifier.
    """
    rules, slots, game, first = Settings(*settings), answers.shape[2], first_game, 0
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
