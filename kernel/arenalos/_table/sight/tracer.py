"""A table as a value that a user's own `@njit` code can trace shots on."""

from arenalos._core.query import checked_rules, checked_unit
from arenalos._core.rules.tables import MAX_INCHES, Model, TableRules
from arenalos._table.game import TABLES
from arenalos._table.model.table import Table, checked_table
from arenalos._table.sight.kernel.single import TabletopTracer
from arenalos._table.sight.layout import layout


def tabletop_tracer(
    table: Table,
    *,
    attacker: Model | None = None,
    target: Model | None = None,
    rules: str | TableRules | None = None,
) -> TabletopTracer:
    """What `tabletop_shot` needs. The keywords are those of `line_of_sight`. No matrix is built.

    >>> import arenalos, numba
    >>> from arenalos.moves import tabletop_shot
    >>> @numba.njit
    ... def in_cover(tracer, x):
    ...     return tabletop_shot(tracer, (2.0, 10.0, 0.0), (x, 10.0, 0.0)).cover
    >>> in_cover(tabletop_tracer(arenalos.load("tournament")), 8.25)
    True
    """
    ruling = checked_rules(TABLES, checked_table(table), rules)
    ends = (
        checked_unit(TABLES, "the attacker", attacker),
        checked_unit(TABLES, "the target", target),
    )
    return TabletopTracer(layout(table, ruling, ends), (*table.size, MAX_INCHES))
