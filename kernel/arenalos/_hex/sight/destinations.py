"""The shots between some movers' destinations and their enemies, for ranking moves."""

from typing import Any

from numpy.typing import NDArray

from arenalos._core.rules.hexes import Unit
from arenalos._hex.sight.compiled import Compiled
from arenalos._hex.sight.kernel.arrays import Ints
from arenalos._hex.sight.kernel.exact.resolve import trace_pairs
from arenalos._hex.sight.kernel.live.destinations import stand_destinations, write_destinations
from arenalos._hex.sight.numbers import body_of


def trace_destinations(
    compiled: Compiled,
    mover: Unit,
    enemy: Unit,
    ends: Ints,
    firsts: NDArray[Any],
    slots: NDArray[Any],
    answers: NDArray[Any],
) -> int:
    """Trace each of `answers` whose way out is STALE, and count them.

    Args:
        ends: The movers' places, and then for each mover an enemy's place for each of `slots`.
        firsts: Mover `n` has the places from `firsts[n, 0]` on.
        answers: [out or back, slot, place]: a cell whose count is the whole modifier.
    """
    bodies, ends = (body_of(mover)[:], body_of(enemy)[:]), compiled.shifted(ends)
    sight = compiled.as_tuples
    units, pairs, states = stand_destinations(sight, bodies, ends, firsts, slots, answers)
    cells = trace_pairs(compiled.ready_for(states).as_tuples, units, units, pairs)
    write_destinations(sight[1], units, pairs, cells, slots, answers)
    return len(pairs)
