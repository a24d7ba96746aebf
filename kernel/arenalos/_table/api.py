"""`los_matrix` and `line_of_sight` on a table. Input is checked before Numba is imported."""

from __future__ import annotations

from typing import Any

import numpy as np

from arenalos._base.errors import ArenaError
from arenalos._base.threads import Progress, thread_count
from arenalos._matrix.matrix import Matrix, Provenance, new_cells
from arenalos._table.model import places
from arenalos._table.model.side import checked_model, checked_rules, choose, stand
from arenalos._table.model.table import Table
from arenalos._table.sight.answer import TableSight


def los_matrix(
    table: Table,
    *,
    attacker: object = None,
    target: object = None,
    rules: object = None,
    rows: object = None,
    columns: object = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Matrix:
    """Who sees whom, between the table's positions or the given labels, indices and points.

    Where a model does not fit at one of the table's positions, its row or column shows no sight.
    """
    ruling = checked_rules(table, rules)
    shooter, victim = checked_model("the attacker", attacker), checked_model("the target", target)
    workers = thread_count(threads)
    if progress is not None and not callable(progress):
        raise ArenaError(f"progress must be a function of (done, total), not {progress!r}")
    if rows is None and columns is None:
        table._require_matrix()
    here = choose(table, "rows", rows)
    there = here if columns is rows else choose(table, "columns", columns)
    cells = new_cells(len(here[0]), len(there[0]))
    attackers = stand(table, "the attacker", *here, shooter, ruling)
    alike = shooter == victim and all(map(np.array_equal, here, there))
    targets = attackers if alike else stand(table, "the target", *there, victim, ruling)

    from arenalos._table.sight.cells import fill

    fill(cells, attackers, targets, workers, progress)

    def describe() -> Provenance:
        return Provenance(
            grid=table.grid,
            arena=table.name,
            fingerprint=table.fingerprint,
            rules=ruling,
            attacker=shooter,
            target=victim,
            rows=table.labels if rows is None else places.labels(here[0]),
            columns=table.labels if columns is None else places.labels(there[0]),
            target_modifier=np.zeros(len(there[0]), np.uint8),
            cover_modifier=np.zeros(len(there[0]), np.uint8),
        )

    return Matrix(cells, describe)


def line_of_sight(
    table: Table,
    origin: Any,
    to: Any,
    *,
    attacker: object = None,
    target: object = None,
    rules: object = None,
) -> TableSight:
    """One shot between two places, with its reasons."""
    ruling = checked_rules(table, rules)
    sides = []
    for what, place, model in ("the attacker", origin, attacker), ("the target", to, target):
        places.terms(place)  # a bare number would pass for an index
        spot = choose(table, what, [place])
        sides.append(stand(table, what, *spot, checked_model(what, model), ruling))

    from arenalos._table.sight.explain import explain

    return explain(*sides)
