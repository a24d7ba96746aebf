"""The sight that ranking needs, traced once and kept with the arena, within bounds.

A hex arena that is small enough keeps whole matrices. Otherwise each enemy has a line: its shots
to and from every position, of which only those that some call has needed are ever traced.
Threads may both trace the same thing, but they store the same answers, so nothing is locked.
"""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from arenalos import _api
from arenalos._matrix.cell import COUNT_SHIFT, COVER, VISIBLE
from arenalos._moves.kernel import arrays as a
from arenalos._moves.kernel.arrays import Array
from arenalos._moves.kernel.score import count_seers

MOST_POSITIONS = 8192  # for a whole matrix, of 64 MiB
MATRIX_BYTES = 256 << 20
LINE_BYTES = 64 << 20
_MOST_KEPT = 4096  # of either


class Whole(NamedTuple):
    """A matrix, with what each target adds to the modifier by its place and by cover."""

    cells: Array
    own: Array
    covered: Array


def whole(arena: Any, rules: Any, attacker: Any, target: Any, *, always: bool = False) -> Any:
    """The `Whole` for two units. None if there is no room to keep it, unless `always`.

    None is ever dropped for another, which would rebuild them in turn for ever.
    """
    kept, key = arena._cache.setdefault("matrices", {}), (rules, attacker, target)
    if (found := kept.get(key)) is not None:
        return found
    count = len(arena.coordinates if arena.grid == "table" else arena._layout.positions)
    room = count <= MOST_POSITIONS and len(kept) < min(MATRIX_BYTES // (count**2 + 1), _MOST_KEPT)
    if not (room or always):
        return None
    matrix = _api.los_matrix(arena, attacker=attacker, target=target, rules=rules)
    source = matrix._provenance
    found = Whole(matrix.cells, source.target_modifier.copy(), source.cover_modifier.copy())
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


def along_lines(
    arena: Any, rules: Any, unit: Any, places: Array, enemy: Any, spots: Sequence[Any]
) -> Array:
    """As `traced`, for an array of positions, by way of the enemies' lines."""
    count = len(arena.coordinates if arena.grid == "table" else arena._layout.positions)
    kept = arena._cache.setdefault("lines", {})
    lines, answers = [], np.empty((2, len(spots), len(places)), np.uint16)
    for slot, spot in enumerate(spots):
        key = rules, unit, enemy, spot
        line = kept.pop(key, None)
        lines.append(np.zeros((2, count), np.uint16) if line is None else line)
        kept[key] = lines[-1]  # the last in the dict is the last used
        answers[:, slot] = lines[-1].take(places, axis=1)
    with contextlib.suppress(KeyError, RuntimeError):  # another thread is trimming too
        while len(kept) > max(min(LINE_BYTES // (4 * count + 1), _MOST_KEPT), len(spots)):
            del kept[next(iter(kept))]

    if not answers.all():
        unknown = ~answers.all(axis=0)
        slots, columns = (np.flatnonzero(unknown.any(axis=axis)) for axis in (1, 0))
        fresh = traced(arena, rules, unit, places[columns], enemy, [spots[n] for n in slots])
        answers[:, slots[:, None], columns] = fresh
        for n, slot in enumerate(slots):
            lines[slot][:, places[columns]] = fresh[:, n]
    return answers


def seers(arena: Any, rules: Any, enemy: Any, spots: Any, unit: Any, places: Any) -> Array:
    """For each of `places`, how many of `spots` an enemy would see `unit` from."""
    matrix = whole(arena, rules, enemy, unit) if arena.grid == "hex" else None
    if matrix is None:
        options = {"attacker": enemy, "target": unit, "rules": rules}
        cells = _api.los_matrix(arena, rows=spots, columns=places, **options).cells
        return np.count_nonzero(cells, axis=0)
    counts = np.zeros(len(places), np.int64)
    count_seers(matrix.cells, spots, places, counts)
    return counts


def add_threat(threats: Array, counts: Array, spots: int) -> None:
    """Count one enemy, which has `spots` places to go, into THREATS and EXPOSURE."""
    threats[:, 0] += counts > 0
    threats[:, 1] += counts / spots
