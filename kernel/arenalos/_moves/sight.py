"""The sight that ranking needs, traced once and cached with the arena, within bounds.

A hex arena that is small enough keeps whole matrices. Otherwise it keeps, for each enemy, the shots
to and from every position, of which only those that some call has needed are ever traced.
Threads may both trace the same thing, but they store the same answers, so nothing is locked.
"""

import functools
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from arenalos._core.matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._core.matrix.matrix import provenance_of
from arenalos._moves.kernel import arrays as a
from arenalos._moves.kernel.arrays import Array
from arenalos._moves.ranker import GameQuery

MOST_POSITIONS = 8192  # for a whole matrix, of 64 MiB
MATRIX_BYTES = 256 << 20
SHOT_BYTES = 64 << 20
MOST_CACHED = 1024  # of either
NO_THREATS = np.empty((0, 2), np.float32)


class WholeMatrix(NamedTuple):
    """The cells, and [target, 2]: what each adds to the modifier by its place, and by cover."""

    cells: Array
    modifiers: Array


def between(query: GameQuery, attacker: Any, target: Any) -> GameQuery:
    """`query`, for two other units."""
    return query._replace(attacker=attacker, target=target)


def cached_matrix(query: GameQuery) -> WholeMatrix | None:
    """The whole matrix, or None if there is no room to cache it.

    The first to be asked for get the room: dropping one for another could rebuild them in turn
    on every call.
    """
    cache, key = query.arena._cache, (query.rules, query.attacker, query.target)
    count = query.game.count(query.arena)
    room = min(MATRIX_BYTES // (count**2 + 1), MOST_CACHED) if count <= MOST_POSITIONS else 0
    admitted: set[Hashable] = cache.get("matrix keys", None, set)
    if key not in admitted and len(admitted) >= room:
        return None
    admitted.add(key)
    return cache.get("matrices", key, lambda: _trace_matrix(query), most=MOST_CACHED)


def whole_matrix(query: GameQuery) -> WholeMatrix:
    """The whole matrix, cached if there is room."""
    return cached_matrix(query) or _trace_matrix(query)


def _trace_matrix(query: GameQuery) -> WholeMatrix:
    matrix = query.matrix()
    source = provenance_of(matrix)
    modifiers = np.column_stack([source.target_modifier, source.cover_modifier])
    return WholeMatrix(np.ascontiguousarray(matrix.cells), modifiers)


def trace_shots(query: GameQuery, places: Any, enemy: Any, enemy_places: Any) -> Array:
    """[way, enemy's place, place]: the answers between the query's attacker and `enemy`."""
    out = between(query, query.attacker, enemy).matrix(places, enemy_places)
    back = between(query, enemy, query.attacker).matrix(enemy_places, places)
    flags = np.stack([out.cells.T, back.cells]) & VISIBLE + COVER
    modifiers = np.stack([out.modifier.T, back.modifier]).astype(np.uint16)
    return modifiers << COUNT_SHIFT | flags | np.uint16(a.KNOWN)


def shots_of(query: GameQuery, key: Hashable, build: Callable[[], Array]) -> Array:
    """The uint16 [way, position] answers that are cached under `key` for the query's attacker."""
    size = 4 * query.game.count(query.arena) + 1
    most = min(max(SHOT_BYTES // size, 1), MOST_CACHED)
    return query.arena._cache.get("shots", (query.rules, query.attacker, key), build, most=most)


def cached_shots(query: GameQuery, places: Array, enemy: Any, enemy_places: Sequence[Any]) -> Array:
    """As `trace_shots`, for an array of positions. Only what is not yet known is traced."""
    untraced = functools.partial(np.zeros, (2, query.game.count(query.arena)), np.uint16)
    cached = [shots_of(query, (enemy, place), untraced) for place in enemy_places]
    answers = np.empty((2, len(cached), len(places)), np.uint16)
    for slot, shots in enumerate(cached):
        answers[:, slot] = shots.take(places, axis=1)
    if not answers.all():
        unknown: Array = np.asarray(answers.min(axis=0) == 0)
        slots, columns = (np.flatnonzero(unknown.any(axis=axis)) for axis in (1, 0))
        wanted = [enemy_places[slot] for slot in slots.tolist()]
        fresh = trace_shots(query, places[columns], enemy, wanted)
        answers[:, slots[:, None], columns] = fresh
        for n, slot in enumerate(slots.tolist()):
            cached[slot][:, places[columns]] = fresh[:, n]
    return answers


def trace_observers(query: GameQuery, rows: Any, columns: Any) -> Array:
    """For each of `columns`, how many of `rows` see it."""
    return np.asarray(np.count_nonzero(query.matrix(rows, columns).cells, axis=0))


def add_threat(threats: Array, observers: Array, destinations: Array | int) -> None:
    """Count one enemy into THREATS and EXPOSURE: `observers` of its `destinations` see a place."""
    threats[:, 0] += observers > 0
    threats[:, 1] += observers / destinations
