"""The sight that ranking needs, traced once and kept with the arena, within bounds.

A hex arena that is small enough keeps whole matrices. Otherwise each enemy has a line: its shots
to and from every position, of which only those that some call has needed are ever traced.
Threads may both trace the same thing, but they store the same answers, so nothing is locked.
"""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from arenalos import _api, events
from arenalos._matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._ranking.kernel import arrays as a
from arenalos._ranking.kernel.arrays import Array
from arenalos._ranking.kernel.score import count_observers

MOST_POSITIONS = 8192  # for a whole matrix, of 64 MiB
MATRIX_BYTES = 256 << 20
LINE_BYTES = 64 << 20
_MOST_KEPT = 4096  # of either
NO_THREATS = np.empty((0, 2), np.float32)


class Whole(NamedTuple):
    """A matrix, and [target, 2]: what each adds to the modifier by its place, and by cover."""

    cells: Array
    modifiers: Array


def _count(arena: Any) -> int:
    return len(arena.coordinates if arena.grid == "table" else arena._layout.positions)


def whole(arena: Any, rules: Any, attacker: Any, target: Any, *, always: bool = False) -> Any:
    """The `Whole` for two units. None if there is no room to keep it, unless `always`.

    None is ever dropped for another, which would rebuild them in turn for ever.
    """
    kept, key = arena._cache.setdefault("matrices", {}), (rules, attacker, target)
    if (found := kept.get(key)) is not None:
        return found
    count = _count(arena)
    room = count <= MOST_POSITIONS and len(kept) < min(MATRIX_BYTES // (count**2 + 1), _MOST_KEPT)
    if not (room or always):
        return None
    matrix = _api.los_matrix(arena, attacker=attacker, target=target, rules=rules)
    source = matrix._provenance
    found = Whole(
        np.ascontiguousarray(matrix.cells),
        np.column_stack([source.target_modifier, source.cover_modifier]),
    )
    return kept.setdefault(key, found) if room else found


def traced(arena: Any, rules: Any, unit: Any, places: Any, enemy: Any, spots: Any) -> Array:
    """[way, spot, place]: the answers for `unit` at `places` and `enemy` at `spots`."""
    out = _api.los_matrix(
        arena, attacker=unit, target=enemy, rules=rules, rows=places, columns=spots
    )
    back = _api.los_matrix(
        arena, attacker=enemy, target=unit, rules=rules, rows=spots, columns=places
    )
    flags = np.stack([out.cells.T, back.cells]) & VISIBLE + COVER
    modifiers = np.stack([out.modifier.T, back.modifier]).astype(np.uint16)
    return modifiers << COUNT_SHIFT | flags | np.uint16(a.KNOWN)


def _line(arena: Any, key: tuple[Any, ...], build: Callable[[], Array]) -> Array:
    """[way, position]: the line kept under `key`. Those longest unused make room for a new one."""
    kept = arena._cache.setdefault("lines", {})
    if (line := kept.pop(key, None)) is None:
        line = build()
        with contextlib.suppress(KeyError, RuntimeError, StopIteration):  # by another thread
            while kept and len(kept) >= min(LINE_BYTES // (line.nbytes + 1), _MOST_KEPT):
                del kept[next(iter(kept))]
    kept[key] = line
    return line


def along_lines(
    arena: Any, rules: Any, unit: Any, places: Array, enemy: Any, spots: Sequence[Any]
) -> Array:
    """As `traced`, for an array of positions, by way of the enemies' lines."""
    untraced = functools.partial(np.zeros, (2, _count(arena)), np.uint16)
    lines = [_line(arena, (rules, unit, enemy, spot), untraced) for spot in spots]
    answers = np.empty((2, len(spots), len(places)), np.uint16)
    for slot, line in enumerate(lines):
        answers[:, slot] = line.take(places, axis=1)
    if not answers.all():
        blank: Array = np.asarray(answers.min(axis=0) == 0)
        slots, columns = (np.flatnonzero(blank.any(axis=axis)) for axis in (1, 0))
        wanted = [spots[slot] for slot in slots.tolist()]
        fresh = traced(arena, rules, unit, places[columns], enemy, wanted)
        answers[:, slots[:, None], columns] = fresh
        for n, slot in enumerate(slots.tolist()):
            lines[slot][:, places[columns]] = fresh[:, n]
    return answers


def after_a_ride(arena: Any, rules: Any, unit: Any, stop: int, enemy: Any) -> Array:
    """[way, position]: the answers for `unit` at a lift's stop, with the car there and open."""

    def build() -> Array:
        place = arena._layout.positions[stop].tolist()
        label = arena._label(place)
        ridden = events.move_lift(events.load_lift(arena, label, 0).arena, label, place[3]).arena
        return traced(ridden, rules, unit, [stop], enemy, None)[:, :, 0]

    return _line(arena, (rules, unit, enemy, "ride", stop), build)


def observers(arena: Any, rules: Any, enemy: Any, spots: Any, unit: Any, places: Any) -> Array:
    """For each of `places`, how many of `spots` an enemy would see `unit` from."""
    matrix = whole(arena, rules, enemy, unit) if arena.grid == "hex" else None
    if matrix is None:
        options = {"attacker": enemy, "target": unit, "rules": rules}
        cells = _api.los_matrix(arena, rows=spots, columns=places, **options).cells
        return np.count_nonzero(cells, axis=0)
    counts = np.zeros(len(places), np.int64)
    count_observers(matrix.cells, spots, places, counts)
    return counts


def add_threat(threats: Array, counts: Array, spots: int) -> None:
    """Count one enemy, which has `spots` places to go, into THREATS and EXPOSURE."""
    threats[:, 0] += counts > 0
    threats[:, 1] += counts / spots
