"""`los_matrix` on hexes."""

from __future__ import annotations

import functools

import numpy as np
from numpy.typing import NDArray

from arenalos._base import memory
from arenalos._base.arrays import for_kernel
from arenalos._core.arena import Question
from arenalos._core.matrix.matrix import Matrix, Provenance, new_cells
from arenalos._core.rules.hexes import Rules, Unit
from arenalos._hex.model.arena import HexArena, labels_of, layout_of
from arenalos._hex.model.resolve import pack
from arenalos._hex.sight.compiled import compiled_for
from arenalos._hex.sight.fill import fill, suits_views
from arenalos._hex.sight.job import Job
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Cells, Ints
from arenalos._hex.sight.kernel.extents import are_sorted
from arenalos._hex.sight.kernel.rules import wades
from arenalos._hex.sight.numbers import body_of
from arenalos._hex.sight.views import add_views


def los_matrix(
    query: Question[HexArena, Rules, Unit], row_places: Ints, column_places: Ints
) -> Matrix:
    """Who sees whom."""
    everywhere = layout_of(query.arena).positions
    if row_places is column_places is everywhere:
        return _matrix(query, everywhere, everywhere, *_filled(query, everywhere, everywhere))
    if column_places is everywhere and query.progress is None:
        compiled = compiled_for(query.arena, query.rules)
        targets, count = compiled.stand(everywhere, query.target), len(row_places)
        if suits_views(compiled, count, targets):
            cells = np.zeros((count, len(everywhere)), np.uint8)
            add_views(row_places.copy(), body_of(query.attacker), targets, np.arange(count), cells)
            return _matrix(query, row_places, column_places, cells, targets.table)
    found = _filled_in_any_order(query, row_places, column_places)
    return _matrix(query, row_places, column_places, *found)


def _filled(
    query: Question[HexArena, Rules, Unit], rows: Ints, columns: Ints
) -> tuple[Cells, Ints]:
    """The cells for places in matrix order, and the units of the columns."""
    attacker, target, cells = query.attacker, query.target, new_cells(len(rows), len(columns))
    compiled = compiled_for(query.arena, query.rules, rows, columns)
    targets = compiled.stand(columns, target)
    if cells.size:
        same = rows is columns and (attacker is target or attacker == target)
        attackers = targets if same else compiled.stand(rows, attacker)
        fill(Job(compiled, attackers, targets, cells, query.threads, query.progress))
    return cells, targets.table


def _filled_in_any_order(
    query: Question[HexArena, Rules, Unit], rows: Ints, columns: Ints
) -> tuple[Cells, Ints]:
    """`_filled`, for places that may have to be sorted and put back."""
    everywhere = layout_of(query.arena).positions
    sorted_columns, column_order = ordered = in_matrix_order(columns, everywhere)
    same = rows is columns or (len(rows) == len(columns) and (rows == columns).all())
    sorted_rows, row_order = ordered if same else in_matrix_order(rows, everywhere)
    if row_order is not None or column_order is not None:
        size = len(rows) * (len(columns) + len(sorted_columns))
        size += len(sorted_rows) * len(sorted_columns)
        memory.require(size, "a matrix of positions out of order", "Ask for fewer, or in order")
    cells, units = _filled(query, sorted_rows, sorted_columns)
    cells = cells if row_order is None else cells.take(row_order, axis=0)
    if column_order is None:
        return cells, units
    return cells.take(column_order, axis=1), units[column_order]


def _matrix(
    query: Question[HexArena, Rules, Unit], rows: Ints, columns: Ints, cells: Cells, targets: Ints
) -> Matrix:
    return Matrix(cells, functools.partial(_describe, query, rows, columns, targets), query.threads)


def in_matrix_order(
    places: Ints, everywhere: Ints | None = None
) -> tuple[Ints, NDArray[np.intp] | None]:
    """The distinct places in matrix order, and where each given one went if any moved."""
    if places is everywhere or len(places) < 2 or are_sorted(for_kernel(places)):
        return places, None
    _, first, order = np.unique(pack(places), return_index=True, return_inverse=True)
    return places[first], order


def target_modifiers(rules: Rules, targets: Ints) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """What each target adds by where it stands, and what partial cover would add to that."""
    wading = wades(targets[:, arrays.STATE])
    own = targets[:, arrays.OWN_MODIFIER] + rules.wading_modifier * wading
    return own.astype(np.uint8), (rules.cover_modifier * ~wading).astype(np.uint8)


def _describe(
    query: Question[HexArena, Rules, Unit], rows: Ints, columns: Ints, targets: Ints
) -> Provenance:
    arena, rules = query.arena, query.rules
    own, cover = target_modifiers(rules, targets)
    return Provenance(
        grid=arena.grid,
        arena=arena.name,
        fingerprint=arena.fingerprint,
        rules=rules,
        attacker=query.attacker,
        target=query.target,
        rows=labels_of(arena, rows),
        columns=labels_of(arena, columns),
        target_modifier=own,
        cover_modifier=cover,
    )
