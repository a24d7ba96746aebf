"""The inches that a model spends to get from place to place: the geometry of charges and moves.

`routes(table, model, rules)` is built once for a table and kept. Its `reach` gives the cost of
getting to any goals, with the path to each:

    reach = routes(table, model, rules).reach(start[None], table.coordinates, limit=6)
    reach.inches  # infinite beyond the limit
    reach.path(index)

A cost is the length on the plan, plus every climb up or down, plus `forest_slows` if the base
touches a forest. It is the least over going round, under and over each piece, and round or through
the forests. Goals are not checked: `places.collisions` finds those at which the model does not fit.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from arenalos._rules.tables import Model, TableRules
from arenalos._table.model import solids
from arenalos._table.model.places import SKIN, Spots
from arenalos._table.model.shapes import polygons
from arenalos._table.model.table import Table

_STEPS_A_CORNER = 4  # the turns in which a base rounds a right angle


class _Search(NamedTuple):
    """Starts, corners and goals, with the cost of each and the point before it."""

    points: Spots
    inches: NDArray[np.float64]
    before: NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Reach:
    """For each goal, the `inches` to it, and whether those include a forest's (`slowed`)."""

    inches: NDArray[np.float64]
    slowed: NDArray[np.bool_]
    _searches: tuple[_Search, _Search]

    def path(self, goal: int) -> Spots:
        """The points at which the walk to a goal within reach starts, turns and ends."""
        search = self._searches[int(self.slowed[goal])]
        trail = [len(search.points) - len(self.inches) + goal]
        while search.before[trail[-1]] >= 0:
            trail.append(int(search.before[trail[-1]]))
        return search.points[trail[::-1]]


def routes(table: Table, model: Model, rules: TableRules) -> Routes:
    """The routes of `model` on `table`."""
    return table._recent("routes", (model, rules), lambda: Routes(table, model, rules))


def clearance(model: Model) -> float:
    """How near a solid the centre of a moving model comes. A hull passes end on."""
    return min(model.hull or [model.base]) / 2


class Routes:
    """The prisms in a model's way, widened by its radius, and the corners at which it may turn."""

    def __init__(self, table: Table, model: Model, rules: TableRules) -> None:
        prisms = table._solids
        self._direct = model.flies and not rules.flyers_climb
        self._slows = 0.0 if model.flies else rules.forest_slows
        self._height = model.height - 2 * SKIN
        self._piece = prisms.piece
        self._forest = prisms.part == "forest"
        self._solid = ~self._forest & ((prisms.part != "wall") | rules.walls_stop_moves)

        # Corners keep a little way from every edge: outside what blocks, inside what supports.
        radius = clearance(model)
        outer, inner, firm = (
            shapely.buffer(prisms.shapes, radius - steps * SKIN, quad_segs=_STEPS_A_CORNER)
            for steps in (1, 2, 3)
        )
        self._edges, first = solids.edges(inner)
        self._spans = np.column_stack([first[:-1], first[1:]])
        top = np.where(self._forest, np.inf, prisms.top)
        self._prisms = np.column_stack([shapely.bounds(inner).reshape(-1, 4), prisms.bottom, top])
        ground = shapely.box(0, 0, *table.size).buffer(SKIN - radius)
        self._corners = [
            self._find_corners(ground, firm, outer, blocks)
            for blocks in (self._solid | self._forest, self._solid)
        ]

    def _find_corners(
        self, ground: Any, tops: Any, shapes: Any, blocks: NDArray[np.bool_]
    ) -> Spots:
        """Where a shortest walk may turn: round an obstacle, along a top, or between two tops.

        The corners of what blocks one height count at all: a walk may drop as it rounds one.
        """
        bottom, top = self._prisms[:, 4], self._prisms[:, 5]
        areas, turns = {}, []
        for z in np.unique([0.0, *top[self._solid]]).tolist():
            firm = shapely.union_all(tops[self._solid & (top == z)]) if z else ground
            in_the_way = shapely.union_all(shapes[blocks & (top > z) & (bottom < z + self._height)])
            areas[z] = firm - in_the_way
            turns += [*_bends(firm, inward=True), *_bends(in_the_way, inward=False)]
        xy = np.unique(np.concatenate([np.empty((0, 2)), *turns]).round(7), axis=0)
        corners = [
            np.insert(xy[shapely.intersects_xy(area.buffer(1e-4, quad_segs=1), xy)], 2, z, axis=1)
            for z, area in areas.items()
        ]
        return np.concatenate([*corners, *_steps(areas)])

    def reach(
        self,
        starts: Spots,
        goals: Spots,
        *,
        limit: float = np.inf,
        nearest: bool = False,
        through: Collection[int] = (),
        slowed: bool = False,
    ) -> Reach:
        """The cost of each goal from the best of `starts`.

        Args:
            limit: Goals that cost more are left infinite. The work follows the area within it.
            nearest: Only the cheapest goal is wanted, and others may be overstated.
            through: Pieces that are no obstacle.
            slowed: The move touches a forest wherever it goes.
        """
        if self._direct:
            return _as_the_crow_flies(starts, goals, limit)
        solid = self._solid & ~np.isin(self._piece, list(through)) if through else self._solid
        ends, slows = (starts, goals), self._slows
        if not slows or not self._forest.any():
            only = self._search(*ends, solid, self._corners[1], limit, nearest)
            inches = only.inches[len(only.points) - len(goals) :]
            return Reach(inches, np.zeros(len(goals), np.bool_), (only, only))
        searches = (
            self._search(
                *ends, solid | self._forest, self._corners[0], -1 if slowed else limit, nearest
            ),
            self._search(*ends, solid, self._corners[1], limit - slows, nearest),
        )
        around, across = (search.inches[len(search.points) - len(goals) :] for search in searches)
        return Reach(np.minimum(around, across + slows), across + slows < around, searches)

    def _search(
        self,
        starts: Spots,
        goals: Spots,
        blocks: NDArray[np.bool_],
        corners: Spots,
        limit: float,
        nearest: bool,
    ) -> _Search:
        from arenalos._table.kernel.walk import walk

        low, high = starts[:, :2].min(axis=0) - limit, starts[:, :2].max(axis=0) + limit
        corners = corners[((corners[:, :2] >= low) & (corners[:, :2] <= high)).all(axis=1)]
        near = ((self._prisms[:, 2:4] >= low) & (self._prisms[:, :2] <= high)).all(axis=1) & blocks
        points = np.concatenate([starts, corners, goals], dtype=np.float64)
        inches, before = np.full(len(points), np.inf), np.full(len(points), -1)
        inches[: len(starts)] = 0
        field = self._prisms[near], self._edges, self._spans[near], self._height
        turns = len(starts) + len(corners)
        walk(*field, np.ascontiguousarray(points), turns, float(limit), nearest, inches, before)
        return _Search(points, inches, before)


def _bends(area: Any, *, inward: bool) -> Iterator[NDArray[np.float64]]:
    """The inward corners of an area, or its outward ones."""
    # Parts that share a corner leave points a rounding error apart, which would hide its turn.
    for polygon in polygons(area.simplify(1e-5)):
        for ring in shapely.get_rings(shapely.orient_polygons(polygon, exterior_cw=inward)):
            xy = shapely.get_coordinates(ring)
            out = np.diff(xy, axis=0)
            into = np.roll(out, 1, axis=0)
            yield xy[:-1][into[:, 0] * out[:, 1] > into[:, 1] * out[:, 0]]


def _steps(areas: dict[float, Any]) -> Iterator[Spots]:
    """The corners of each place where a model can step from one top to another."""
    heights = [z for z in areas if z]
    tops = np.array([areas[z] for z in heights], object)
    rims = shapely.buffer(tops, 4 * SKIN, quad_segs=1)
    for lower, upper in shapely.STRtree(tops).query(rims, predicate="intersects").T:
        if lower < upper:
            step = (rims[lower] & tops[upper]).simplify(0.1)
            xy = np.unique(shapely.get_coordinates(step), axis=0)
            yield np.insert(xy, 2, heights[upper], axis=1)


def _as_the_crow_flies(starts: Spots, goals: Spots, limit: float) -> Reach:
    lengths = np.linalg.norm(starts[:, None] - goals, axis=2)
    inches = np.where(lengths.min(axis=0) <= limit, lengths.min(axis=0), np.inf)
    before = np.concatenate([np.full(len(starts), -1), lengths.argmin(axis=0)])
    search = _Search(np.concatenate([starts, goals]), inches, before)
    return Reach(inches, np.zeros(len(goals), np.bool_), (search, search))
