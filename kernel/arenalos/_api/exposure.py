"""How many of some attackers see each position, counted block by block."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from arenalos._api.games import checked_query
from arenalos._api.nearby import blocks_in_range
from arenalos._api.ranges import cells_within, limited
from arenalos._base.checks import checked_range
from arenalos._core.blocks import BLOCK_PAIRS, count_columns, count_observers
from arenalos._core.positions import checked_indices

if TYPE_CHECKING:
    from arenalos._base.threads import Progress
    from arenalos._core.positions import Selection
    from arenalos._core.query import Query
    from arenalos._core.rules.custom import RuleFunction
    from arenalos._core.rules.hexes import Rules, Unit
    from arenalos._core.rules.tables import Model, TableRules
    from arenalos._hex.model.arena import HexArena
    from arenalos._table.model.table import Table


def exposure(
    arena: HexArena | Table,
    origins: Selection | None = None,
    *,
    attacker: Unit | Model | None = None,
    target: Unit | Model | None = None,
    rules: str | Rules | TableRules | RuleFunction | None = None,
    max_range: float | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> NDArray[np.int64]:
    """For each position, how many of `origins` see a target there. No matrix is held.

    `origins` is as the `rows` of `los_matrix`, whose keywords these are. `max_range` limits the
    range that the rules give each shot, and with it the origins must be among the arena's own
    positions. If the target has no room at some of a table's positions, the result is a masked
    array, with -1 under the mask.

    >>> import arenalos
    >>> ridge = arenalos.from_arrays([[0, 0, 3, 0, 0]])
    >>> arenalos.exposure(ridge, [0, 1, 4]).tolist()
    [2, 2, 3, 1, 1]
    """
    query = checked_query(
        arena, attacker=attacker, target=target, threads=threads, progress=progress
    ).under(rules)
    if max_range is None:
        seen = count_observers(query, query.positions("origins", origins))
    else:
        seen = _count_in_range(query, origins, checked_range(max_range))
    if (absent := query.game.absent(arena, query.target)) is None:
        return seen
    from arenalos._core.matrix.room import masked

    return masked(seen, absent)


def _count_in_range(query: Query, origins: Selection | None, limit: float) -> NDArray[np.int64]:
    """For each position, how many of `origins` see it from within `limit`."""
    count = query.game.count(query.arena)
    rows, columns = checked_indices(query.arena, count, "origins", origins), np.arange(count)
    if (whole := limited(query, limit)) is not None and len(rows) * count <= BLOCK_PAIRS:
        return count_observers(whole, query.positions("origins", None if origins is None else rows))
    seen, done = np.zeros(count, np.int64), 0
    cells = cells_within(query._replace(progress=None), limit)
    for some, near in blocks_in_range(query, rows, columns, limit, BLOCK_PAIRS // 8):
        seen[near] += count_columns(cells(rows[some], near))
        done += len(some)
        if query.progress is not None:
            query.progress(done, len(rows))
    return seen
