"""`field_of_view` on hexes."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from arenalos._core.lineup import Lineup
from arenalos._core.rules.hexes import Rules, Unit, within_range
from arenalos._hex.model.arena import HexArena, layout_of
from arenalos._hex.sight.api import in_matrix_order
from arenalos._hex.sight.compiled import LARGE, Compiled, StoodUnits, compiled_for
from arenalos._hex.sight.crop import Crop, rows_within
from arenalos._hex.sight.fill import BUILT_UP, fill
from arenalos._hex.sight.job import Job
from arenalos._hex.sight.kernel.arrays import Cells, Ints, Longs
from arenalos._hex.sight.numbers import body_of
from arenalos._hex.sight.views import add_views

_CELLS_A_BLOCK = 8 << 20
_MANY = 4  # with a unit for every so many targets, a matrix costs less than their views


def field_of_view(
    lineup: Lineup[HexArena, Rules, Unit], places: Ints, target: Unit
) -> NDArray[np.bool_]:
    """[game, position]: whether any unit sees `target` there."""
    cells = np.zeros((len(places), len(layout_of(lineup.arenas[0]).positions)), np.uint8)
    for arena, rules, start, stop in lineup.by_arena():
        present = lineup.present[start:stop]
        games = present.nonzero()[0]
        if not len(games):
            continue
        rules, here = within_range(rules, lineup.max_range), places[start:stop][present]
        there, near, seen = layout_of(arena).positions, None, cells[start:stop]
        if rules.sight_range is not None and len(there) > LARGE:
            near = rows_within(there, Crop.around([here], rules.sight_range + 1, arena.size))
            there, seen = there[near], np.zeros((stop - start, len(near)), np.uint8)
            compiled = compiled_for(arena, rules, there, here)
        else:
            compiled = compiled_for(arena, rules)
        targets = compiled.stand(there, target)
        if len(lineup.units) == 1:
            _look(compiled, lineup.units[0], here, games, targets, seen)
        else:
            kinds = np.broadcast_to(lineup.unit_of, lineup.present.shape)[start:stop][present]
            for kind in set(kinds.tolist()):
                alike = kinds == kind
                _look(compiled, lineup.units[kind], here[alike], games[alike], targets, seen)
        if near is not None:
            cells[start:stop, near] = seen
    return cells.astype(np.bool_)


def _look(
    compiled: Compiled, unit: Unit, places: Ints, games: Longs, targets: StoodUnits, seen: Cells
) -> None:
    """Make a cell of `seen` visible for each target that a `unit` at any of `places` sees.

    `games` has the row of `seen` for each place.
    """
    count = len(targets.table)
    if _MANY * len(places) < count and compiled.built_share <= BUILT_UP:
        add_views(compiled.shifted(places), body_of(unit), targets, games, seen)
        return
    step = _CELLS_A_BLOCK // count + 1
    for first in range(0, len(places), step):
        distinct, order = in_matrix_order(places[first : first + step])
        rows, own = np.empty((len(distinct), count), np.uint8), games[first : first + step]
        fill(Job(compiled, compiled.stand(distinct, unit), targets, rows, 1, None))
        for game, row in zip(
            own.tolist(), range(step) if order is None else order.tolist(), strict=False
        ):
            seen[game] |= rows[row]
