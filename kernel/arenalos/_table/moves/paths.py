"""The inches from each of a model's places to its nearest enemy, round the terrain.

An exact walk across a table costs a hundred rankings. So a path is the shorter of two walks, both
at the cost that `routes.py` gives: the one straight leg to an enemy, and the shortest chain of
short legs between *waypoints*, which are positions of the grid. The legs run in 16 directions,
so a chain is at most 3% longer than a line, plus the steps onto it and off it. It misses a
gap that holds no waypoint. Other models, and the inches lost in a forest, are left out.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from arenalos._base.derived import derived
from arenalos._core.moves import ANY_FACING, NONE, ONWARD, PATH, Array
from arenalos._core.rules.tables import Model, TableRules
from arenalos._table.model.table import Table
from arenalos._table.moves.kernel.walk import walk
from arenalos._table.moves.routes import pathfinder
from arenalos._table.moves.standing import may_end

if TYPE_CHECKING:
    from scipy.sparse import csr_array
    from scipy.spatial import KDTree

_MOST_WAYPOINTS = 4096  # whose rows take 64 MiB. A finer grid is thinned
_LEG = 2.3  # spacings of the waypoints: just over a knight's move


class _Terrain(NamedTuple):
    """The first arguments of `walk`."""

    prisms: Array
    edges: Array
    spans: Array
    height: float

    def legs(self, starts: Array, goals: Array, most: Array | float = np.inf) -> Array:
        """For each goal, the inches of the cheapest straight leg from any start, or its `most`."""
        points, count = np.concatenate([starts, goals]), len(starts)
        inches, before = np.full(len(points), np.inf), np.full(len(points), NONE)
        inches[:count], inches[count:] = 0, most
        walk(*self, points, np.zeros(len(points)), count, np.inf, np.inf, False, inches, before)
        return inches[count:]


class _Waypoints(NamedTuple):
    """A model's waypoints, and the inches between them.

    An entry of `rows` is 1 more than the inches, or 0 until its row is first needed. Threads share
    them without a lock: racing ones write the same numbers.
    """

    terrain: _Terrain
    tree: KDTree
    legs: csr_array
    rows: Array  # float32 [waypoint, waypoint]

    def between(self, starts: Array, goals: Array) -> Array:
        """[start, goal]: the inches of the shortest chain between waypoints, or infinity."""
        from scipy.sparse.csgraph import dijkstra

        found = self.rows[starts[:, None], goals]
        if not found.all():
            missing = starts[~found.all(axis=1)]
            self.rows[missing] = 1 + dijkstra(self.legs, indices=missing)
            found = self.rows[starts[:, None], goals]
        return np.asarray(found - 1)


def table_paths(
    table: Table, model: Model, rules: TableRules, places: Array, counts: Array, enemies: Array
) -> Array:
    """`View.paths`, given the points of each state's `counts` places, and of its enemies."""
    paths, present = np.zeros((len(places), 2)), ~np.isnan(enemies[..., 0])
    if not present.any():
        return paths
    apart = np.linalg.norm(places[:, None] - enemies.repeat(counts, axis=0), axis=2)
    paths[:, PATH] = np.nan_to_num(np.fmin.reduce(apart, axis=1))
    if (ways := _waypoints(table, model, rules)) is None:
        return paths
    (onto, near), (off, far) = map(ways.tree.query, (places, np.nan_to_num(enemies)))
    inches, ends = np.full(len(places), np.inf), counts.cumsum()
    for state in np.flatnonzero(present.any(axis=1)):
        own, foes = slice(ends[state] - counts[state], ends[state]), present[state]
        chains = ways.between(far[state, foes], near[own]) + off[state, foes, None]
        chained = chains.min(axis=0) + onto[own]
        inches[own] = ways.terrain.legs(enemies[state, foes], places[own], chained)
    found = np.isfinite(inches)
    paths[found, PATH], paths[found, ONWARD] = inches[found], ANY_FACING
    return paths


@derived(most=4)
def _waypoints(table: Table, model: Model, rules: TableRules) -> _Waypoints | None:
    """The waypoints of a model, or None if it flies straight or can stand nowhere."""
    from scipy.sparse import csr_array
    from scipy.spatial import KDTree

    field, grid = pathfinder(table, model, rules).field(), table.coordinates
    points = grid[may_end(table, np.arange(len(grid)), model, rules)]
    if field.direct or not len(points):
        return None
    spacing = float(table.grid_step)
    while len(points) > _MOST_WAYPOINTS and spacing < max(table.size):
        spacing *= 2
        cells = np.column_stack([points[:, :2] // spacing, points[:, 2]])
        points = points[np.unique(cells, axis=0, return_index=True)[1]]
    solid = field.blocks[0]
    terrain = _Terrain(field.prisms[solid], field.edges, field.spans[solid], field.space.headroom)
    nearby = KDTree(points[:, :2]).query_ball_point(points[:, :2], _LEG * spacing)
    costs = np.concatenate(
        [terrain.legs(at[None], points[to]) for at, to in zip(points, nearby, strict=True)]
    )
    ends = np.arange(len(points)).repeat(list(map(len, nearby))), np.concatenate(nearby)
    kept, shape = np.isfinite(costs) & (costs > 0), (len(points), len(points))
    legs = csr_array((costs[kept], (ends[0][kept], ends[1][kept])), shape=shape)
    return _Waypoints(terrain, KDTree(points), legs, np.zeros(shape, np.float32))
