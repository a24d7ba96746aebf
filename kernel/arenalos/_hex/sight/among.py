"""`sight_among` on hexes."""

from __future__ import annotations

import functools

import numpy as np

from arenalos._base.arrays import read_only
from arenalos._core.lineup import Lineup
from arenalos._core.matrix.sights import Sights
from arenalos._core.rules.hexes import Rules, Unit
from arenalos._hex.model.arena import HexArena
from arenalos._hex.sight.compiled import compiled_for
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Cells, Ints
from arenalos._hex.sight.kernel.live.shots import trace_among
from arenalos._hex.sight.numbers import body_of

_BYTE, _INT, _LONG, _FLAG = map(np.dtype, (np.uint8, np.int32, np.int64, np.bool_))


def sight_among(lineup: Lineup[HexArena, Rules, Unit], places: Ints) -> Sights:
    """Every shot of each game. `places` is from `checked_places`, and may be overwritten."""
    games, slots = lineup.present.shape
    answers: Cells = np.zeros((4, games, slots, slots), _BYTE)
    ranges: Ints = np.empty((games, slots, slots), _INT)
    bodies: arrays.Longs = np.frombuffer(b"".join(map(_packed_body, lineup.units)), _LONG)
    given = read_only(places.reshape(-1, 4)), lineup.present, bodies, lineup.unit_of
    reach = int(min(lineup.max_range, arrays.ANY_RANGE))
    for arena, rules, start, stop in lineup.by_arena():
        compiled = compiled_for(arena, rules, places[start:stop])
        if compiled.is_cropped:
            places[start:stop] = compiled.shifted(places[start:stop])
        if not trace_among(compiled.as_tuples, False, given, start, stop, reach, ranges, answers):
            numbered = compiled.with_buildings.as_tuples
            trace_among(numbered, True, given, start, stop, reach, ranges, answers)
    flags = answers.view(_FLAG)
    return Sights(flags[0], flags[1], answers[2], answers[3], ranges, lineup.present)


@functools.lru_cache(maxsize=64)
def _packed_body(unit: Unit) -> bytes:
    """A `Body` as the bytes of a row of an array. NumPy is slow to read tuples."""
    return np.array(body_of(unit), _LONG).tobytes()
