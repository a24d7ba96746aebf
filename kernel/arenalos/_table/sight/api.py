"""`los_matrix` and `line_of_sight` on a table. Input is checked before Numba is imported."""

import numpy as np

from arenalos._core.arena import Question
from arenalos._core.matrix.matrix import Matrix, Provenance, new_cells
from arenalos._core.positions import Positions
from arenalos._core.rules.tables import Model, TableRules
from arenalos._table.model.table import Table, labels_of
from arenalos._table.sight.answer import TableSight
from arenalos._table.sight.side import stand


def los_matrix(
    query: Question[Table, TableRules, Model], rows: Positions, columns: Positions
) -> Matrix:
    """The matrix. Where a model does not fit at one of the table's positions, it is absent."""
    table, rules = query.arena, query.rules
    cells = new_cells(len(rows), len(columns))
    attackers = stand(table, "the attacker", rows, query.attacker, rules)
    alike = query.attacker == query.target and (
        np.array_equal(rows.places, columns.places) and np.array_equal(rows.listed, columns.listed)
    )
    targets = attackers if alike else stand(table, "the target", columns, query.target, rules)

    from arenalos._table.sight.fill import fill

    fill(cells, attackers, targets, query.threads, query.progress)

    absent = [side.absent if side.absent.any() else None for side in (attackers, targets)]

    def describe() -> Provenance:
        return Provenance(
            grid=table.grid,
            arena=table.name,
            fingerprint=table.fingerprint,
            rules=rules,
            attacker=query.attacker,
            target=query.target,
            rows=labels_of(table, rows.places),
            columns=labels_of(table, columns.places),
            target_modifier=np.zeros(len(columns), np.uint8),
            cover_modifier=np.zeros(len(columns), np.uint8),
            absent_rows=absent[0],
            absent_columns=absent[1],
        )

    return Matrix(cells, describe, absent=(absent[0], absent[1]))


def line_of_sight(
    query: Question[Table, TableRules, Model], origin: Positions, to: Positions
) -> TableSight:
    """One shot between two places, with its reasons."""
    attacker = stand(query.arena, "the attacker", origin, query.attacker, query.rules)
    target = stand(query.arena, "the target", to, query.target, query.rules)

    from arenalos._table.sight.explain import explain

    return explain(attacker, target)
