"""`sight_among`, `field_of_view` and single jitted shots on hexes."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arenalos._base.errors import ArenaError
from arenalos._core.lineup import Lineup
from arenalos._core.matrix.sights import Sights
from arenalos._core.positions import Indices
from arenalos._core.query import checked_rules, checked_unit
from arenalos._core.rules.hexes import Rules, Unit
from arenalos._hex.game import HEXES
from arenalos._hex.model import grid
from arenalos._hex.model.arena import HexArena, layout_of
from arenalos._hex.model.terrain import read_only
from arenalos._hex.sight.compiled import Compiled, body_of, compiled_for
from arenalos._hex.sight.crop import Box, rows_within
from arenalos._hex.sight.kernel import arrays as a
from arenalos._hex.sight.kernel.arrays import Body, Cells, Ints, Longs
from arenalos._hex.sight.kernel.exact.resolve import resolve
from arenalos._hex.sight.kernel.live.shots import UNNUMBERED, Tracer, shots_among

_FURTHEST = 10_000  # more than any range
_PAIRS_A_BLOCK = 1 << 20
_BYTE, _INT, _FLAG = map(np.dtype, (np.uint8, np.int32, np.bool_))


def sight_among(lineup: Lineup, places: Ints) -> Sights:
    """Every shot of each game. `places` is from `checked_places`, and is used up."""
    games, slots = lineup.present.shape
    at = np.where(lineup.present, np.arange(games * slots).reshape(games, slots), -1)
    positions, outputs = read_only(places.reshape(-1, 4)), _outputs(games, slots)
    bodies, reach = _bodies(lineup.units, lineup.unit_of), int(min(lineup.max_range, _FURTHEST))
    for arena, rules, start, stop in lineup.by_arena():
        compiled = compiled_for(arena, rules, places[start:stop])
        if compiled.is_cropped:
            places[start:stop] = compiled.shifted(places[start:stop])
        wanted = positions, at, bodies, start, stop, reach, *outputs
        while shots_among(_sight(compiled, rules), *wanted) == UNNUMBERED:
            compiled = compiled.with_buildings
    return _sights(*outputs)


def _sight(compiled: Compiled, rules: Rules) -> tuple[Any, ...]:
    return *compiled.as_tuples, rules.wading_modifier, compiled.is_numbered


def _outputs(games: int, slots: int) -> tuple[Cells, Ints, NDArray[np.bool_]]:
    """The last arguments of `shots_among`."""
    answers: Cells = np.zeros((4, games, slots, slots), _BYTE)
    return answers, np.empty((games, slots, slots), _INT), np.empty((games, slots), _FLAG)


def _sights(answers: Cells, ranges: Ints, placed: NDArray[np.bool_]) -> Sights:
    flags = answers.view(_FLAG)
    return Sights(flags[0], flags[1], answers[2], answers[3], ranges, placed)


def _bodies(units: Sequence[Unit], unit_of: Indices) -> Longs:
    return _distinct_bodies(tuple(units)).take(unit_of, axis=0)


@functools.lru_cache(maxsize=64)
def _distinct_bodies(units: tuple[Unit, ...]) -> Longs:
    return np.array([body_of(unit) for unit in units], np.int64).reshape(-1, len(Body._fields))


def field_of_view(lineup: Lineup, places: Ints, target: Unit) -> NDArray[np.bool_]:
    """[game, position]: whether any unit sees `target` there."""
    seen = np.zeros((len(places), HEXES.count(lineup.arenas[0])), np.bool_)
    which = np.where(lineup.present, lineup.unit_of, -1)
    reach = int(min(lineup.max_range, _FURTHEST))
    for arena, rules, start, stop in lineup.by_arena():
        if not lineup.present[start:stop].any():
            continue
        positions = layout_of(arena).positions
        near = rows_within(positions, Box.around([places[start:stop]], reach + 1, arena.size))
        there = positions if len(near) == len(positions) else positions[near]
        compiled = compiled_for(arena, rules, there, places[start:stop])
        targets = compiled.stand(there, target).table
        step = _PAIRS_A_BLOCK // len(targets) + 1
        for first in range(start, stop, step):
            games = slice(first, min(first + step, stop))
            units = np.zeros((*which[games].T.shape, a.UNIT_COLUMNS), np.int32)
            for n, unit in enumerate(lineup.units):
                alike = n == which[games].T
                units[alike] = compiled.stand(places[games].swapaxes(0, 1)[alike], unit).table
            seen[games, near] = _seen(compiled, units, lineup.present[games].T, targets, reach)
    return seen


def _seen(
    compiled: Compiled, units: Ints, present: NDArray[np.bool_], targets: Ints, reach: int
) -> NDArray[np.bool_]:
    """From units as [slot, game]. Each looks only at what those before it did not see."""
    eyes = np.append(units[..., a.EYE][present], targets[:, a.EYE])
    compiled = compiled.ready_for(np.bitwise_or.reduce(units[..., a.STATE], axis=None))
    seen = np.zeros((units.shape[1], len(targets)), np.bool_)
    rows, room = np.arange(len(seen)), compiled.room(int(np.ptp(eyes)))
    for observers, looking in zip(units, present, strict=True):
        wanted = looking[:, None] > seen
        if reach < _FURTHEST:
            here = observers[:, a.COLUMN, None], observers[:, a.ROW, None]
            wanted &= grid.distance(*here, targets[:, a.COLUMN], targets[:, a.ROW]) <= reach
        cells = np.multiply(wanted, np.uint8(a.UNRESOLVED), order="C")
        resolve(compiled.as_tuples, observers, targets, rows, False, room, cells)
        seen |= cells != 0
    return seen


def tracer(
    arena: HexArena,
    *,
    attacker: Unit | None = None,
    target: Unit | None = None,
    rules: str | Rules | None = None,
) -> Tracer:
    """What `shot` needs to trace one shot from jitted code, with no matrix behind it.

    The keywords are those of `los_matrix`. Threads may share it.

    >>> import arenalos
    >>> from arenalos.moves import shot
    >>> arena = arenalos.load("factory")
    >>> shot(tracer(arena), arena.index("0107"), arena.index("0110"))
    Shot(visible=True, cover=False, hindrance=0, modifier=0, range=3)
    """
    if not isinstance(arena, HexArena):
        raise ArenaError(f"tracer needs a hex arena, not {arena!r:.80}")
    played = checked_rules(HEXES, arena, rules)
    first = body_of(checked_unit(HEXES, "the attacker", attacker))
    second = body_of(checked_unit(HEXES, "the target", target))
    compiled, positions = compiled_for(arena, played).with_buildings, layout_of(arena).positions
    wading = played.wading_modifier
    return Tracer(compiled.voxels, compiled.settings, wading, positions, first, second)
