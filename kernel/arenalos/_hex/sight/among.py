"""`sight_among` and `field_of_view` on hexes."""

from __future__ import annotations

import functools

import numpy as np
from numpy.typing import NDArray

from arenalos._core.lineup import Lineup
from arenalos._core.matrix.sights import Sights
from arenalos._core.rules.hexes import Rules, Unit
from arenalos._hex.model import grid
from arenalos._hex.model.arena import HexArena, layout_of
from arenalos._hex.model.terrain import read_only
from arenalos._hex.sight.compiled import Compiled, compiled_for
from arenalos._hex.sight.crop import Crop, rows_within
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Body, Cells, Ints
from arenalos._hex.sight.kernel.exact.resolve import trace_pairs
from arenalos._hex.sight.kernel.live.shots import stand_among, write_shots
from arenalos._hex.sight.numbers import body_of, settings_of
from arenalos._hex.sight.tracing import resolve

_PAIRS_A_BLOCK = 1 << 20
_BYTE, _INT, _LONG, _FLAG = map(np.dtype, (np.uint8, np.int32, np.int64, np.bool_))


def sight_among(lineup: Lineup[HexArena, Rules, Unit], places: Ints) -> Sights:
    """Every shot of each game. `places` is from `checked_places`, and may be overwritten."""
    games, slots = lineup.present.shape
    answers: Cells = np.zeros((4, games, slots, slots), _BYTE)
    ranges: Ints = np.empty((games, slots, slots), _INT)
    distinct: arrays.Longs = np.frombuffer(b"".join(map(_packed_body, lineup.units)), _LONG)
    bodies = distinct.reshape(-1, len(Body._fields)).take(lineup.unit_of, axis=0)
    given = read_only(places.reshape(-1, 4)), lineup.present, bodies
    reach = int(min(lineup.max_range, arrays.ANY_RANGE))
    for arena, rules, start, stop in lineup.by_arena():
        compiled = compiled_for(arena, rules, places[start:stop])
        if compiled.is_cropped:
            places[start:stop] = compiled.shifted(places[start:stop])
        sight = compiled.as_tuples
        units, pairs, states = stand_among(sight, *given, start, stop, reach, ranges)
        cells = trace_pairs(compiled.ready_for(states).as_tuples, units, units, pairs)
        write_shots(sight[1], units, pairs, cells, start, answers)
    flags = answers.view(_FLAG)
    return Sights(flags[0], flags[1], answers[2], answers[3], ranges, lineup.present)


@functools.lru_cache(maxsize=64)
def _packed_body(unit: Unit) -> bytes:
    """A `Body` as the bytes of a row of an array. NumPy is slow to read tuples."""
    return np.array(body_of(unit), _LONG).tobytes()


def field_of_view(
    lineup: Lineup[HexArena, Rules, Unit], places: Ints, target: Unit
) -> NDArray[np.bool_]:
    """[game, position]: whether any unit sees `target` there."""
    seen = np.zeros((len(places), len(layout_of(lineup.arenas[0]).positions)), np.bool_)
    which = np.where(lineup.present, lineup.unit_of, -1)
    for arena, rules, start, stop in lineup.by_arena():
        reach = int(min(lineup.max_range, settings_of(rules).sight_range))
        if not lineup.present[start:stop].any():
            continue
        positions = layout_of(arena).positions
        near = rows_within(positions, Crop.around([places[start:stop]], reach + 1, arena.size))
        there = positions if len(near) == len(positions) else positions[near]
        compiled = compiled_for(arena, rules, there, places[start:stop])
        targets = compiled.stand(there, target).table
        step = _PAIRS_A_BLOCK // len(targets) + 1
        for first in range(start, stop, step):
            games = slice(first, min(first + step, stop))
            units = np.zeros((*which[games].T.shape, arrays.UNIT_COLUMNS), np.int32)
            for n, unit in enumerate(lineup.units):
                alike = n == which[games].T
                units[alike] = compiled.stand(places[games].swapaxes(0, 1)[alike], unit).table
            seen[games, near] = _seen(compiled, units, lineup.present[games].T, targets, reach)
    return seen


def _seen(
    compiled: Compiled, units: Ints, present: NDArray[np.bool_], targets: Ints, reach: int
) -> NDArray[np.bool_]:
    """[game, target]: whether any of the `units`, which are by [slot, game], sees the target.

    Each unit looks only at the targets that those before it did not see.
    """
    compiled = compiled.ready_for(np.bitwise_or.reduce(units[..., arrays.STATE], axis=None))
    seen = np.zeros((units.shape[1], len(targets)), np.bool_)
    rows = np.arange(len(seen))
    for observers, looking in zip(units, present, strict=True):
        wanted = looking[:, None] > seen
        if reach < arrays.ANY_RANGE:
            here = observers[:, arrays.COLUMN, None], observers[:, arrays.ROW, None]
            wanted &= (
                grid.distance(*here, targets[:, arrays.COLUMN], targets[:, arrays.ROW]) <= reach
            )
        cells = np.multiply(wanted, np.uint8(arrays.UNRESOLVED), order="C")
        resolve(compiled, observers, targets, rows, False, cells)
        seen |= cells != 0
    return seen
