"""`sight_among` and `field_of_view` on tables. Input is checked before Numba is imported."""

import numpy as np
from numpy.typing import NDArray

from arenalos._base import memory
from arenalos._base.errors import ArenaError
from arenalos._core.lineup import Lineup
from arenalos._core.matrix.cell import COUNT_SHIFT, COVER
from arenalos._core.matrix.sights import Sights
from arenalos._core.rules.tables import MAX_INCHES, Model, TableRules
from arenalos._table.model.places import Spots
from arenalos._table.model.points import on_table
from arenalos._table.model.table import Table
from arenalos._table.sight.groups import between_groups
from arenalos._table.sight.kernel.records import NO_MODEL
from arenalos._table.sight.layout import setting

_BYTES_A_SHOT = 24
_SHOTS_NEVER_REFUSED = 1 << 20  # below this, asking about free memory would be the larger cost
_MODELS_A_CALL = 4


def _placed(lineup: Lineup[Table, TableRules, Model]) -> tuple[Spots, NDArray[np.int64]]:
    """The checked points of a lineup, and the index of the model in each slot, or NO_MODEL."""
    points = np.empty((*lineup.present.shape, 3))
    for table, _, start, stop in lineup.by_arena():
        points[start:stop] = on_table(
            table, "at", lineup.at[start:stop], lineup.present[start:stop]
        )
    if lineup.elevation is not None:
        points[..., 2] += lineup.elevation
        if (points[..., 2] > MAX_INCHES).any():
            raise ArenaError(f"elevation must leave every model within {MAX_INCHES:g} inches of 0")
    return points, np.ascontiguousarray(
        np.where(lineup.present, lineup.unit_of, NO_MODEL), np.int64
    )


def sight_among(lineup: Lineup[Table, TableRules, Model], models_block: bool | None) -> Sights:
    """Every shot in each game. Without groups, each model is a unit of its own."""
    points, models = _placed(lineup)
    (games, count), grouped = models.shape, lineup.groups is not None
    if lineup.groups is None:
        groups = np.arange(count)[None].repeat(games, axis=0)
    else:
        groups = lineup.groups.clip(0)
        count = int(lineup.groups.max(initial=-1)) + 1
    if (shots := games * max(count, models.shape[1]) ** 2) > _SHOTS_NEVER_REFUSED:
        needed = shots * _BYTES_A_SHOT * (1 + grouped)
        memory.require(needed, f"{shots:,} shots", "Ask about fewer at a time")

    from arenalos._table.sight.shots import among

    units, runs, penalties = tuple(lineup.units), [], np.empty((games, 1, 1), np.uint8)
    for table, rules, start, stop in lineup.by_arena():
        block = grouped and rules.models_block if models_block is None else models_block
        penalties[start:stop] = rules.cover_penalty
        runs += among(
            setting(table, rules, units),
            points[start:stop],
            models[start:stop],
            lineup.max_range,
            (groups[start:stop], count) if block else None,
            by_terrain=grouped,
        )
    cells, by_terrain, ranges, fit = (
        runs[0] if len(runs) == 1 else map(np.concatenate, zip(*runs, strict=True))
    )
    flags, modifier = (cells != 0, cells & COVER != 0), cells >> np.uint8(COUNT_SHIFT)
    sights = Sights(*flags, np.zeros(cells.shape, np.uint8), modifier, ranges, fit)
    if grouped:
        ends = groups, groups
        sights.groups = between_groups(cells, by_terrain, ranges, ends, max(count, 1), penalties)
    return sights


def field_of_view(lineup: Lineup[Table, TableRules, Model], target: Model) -> NDArray[np.bool_]:
    """[game, position]: whether any model of the game sees `target` there."""
    points, models = _placed(lineup)
    models += lineup.present  # the target will be model 0, ahead of the lineup's

    from arenalos._table.sight.shots import place, shoot

    seen = np.zeros((len(points), len(lineup.arenas[0].coordinates)), np.bool_)
    for table, rules, start, stop in lineup.by_arena():
        own = setting(table, rules, (target, *lineup.units))
        for game in range(start, stop):
            team, unseen = np.flatnonzero(lineup.present[game]), np.arange(seen.shape[1])
            # A few models at a time, so that the rest look only at the positions still unseen.
            for turn in range(turns := -(-len(team) // _MODELS_A_CALL)):
                some = team[None, turn::turns]
                watchers = place(own.layout, points[game, some], models[game, some])
                kinds = np.zeros((1, len(unseen)), np.int64)
                targets = place(own.layout, table.coordinates[None, unseen], kinds)
                found = shoot(own, watchers, targets, lineup.max_range)[0].any(axis=0)
                seen[game, unseen[found]], unseen = True, unseen[~found]
    return seen
