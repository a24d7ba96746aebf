"""The inches that a model spends to get from place to place: the geometry of charges and moves.

`pathfinder(table, model, rules)` is built once for a table and kept. Its `reach` gives the cost of
getting to any goals, with the path to each:

    reach = pathfinder(table, model, rules).reach(start[None], table.coordinates, limit=6)
    reach.inches  # infinite beyond the limit
    reach.path(index)

A cost is the length on the plan, plus every climb up or down, plus `forest_slows` if the base
touches a forest. It is the least over going round, under and over each piece, and round or through
the forests. Goals are not checked: `places.collisions` finds those at which the model does not fit.
"""

from __future__ import annotations

import functools
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from arenalos._base.derived import derived, lazy
from arenalos._core.rules.tables import Model, TableRules
from arenalos._table.model import places, solids
from arenalos._table.model.places import Spots
from arenalos._table.model.table import Table
from arenalos._table.model.tolerances import SKIN
from arenalos._table.moves.corners import along_edges, sides_of, turning_points
from arenalos._table.moves.kernel.arrays import ABUTTING, Bases, FreeSpace
from arenalos._table.moves.kernel.walk import CEILING, OBSTACLE, STANDABLE, walk
from arenalos._table.moves.obstacles import Obstacles, clearance, obstacles

DEFAULT_MOVE = 6.0
_STEPS_A_CORNER = 4  # the turns in which a base rounds a right angle
_FEW_PRISMS = 400  # up to here, one pathfinder for the whole table is quick to build
_FEW_CORNERS = 200  # among more, a search for the nearest goal first tries only short legs
_SHORT_LEG = 4.0


class _Search(NamedTuple):
    """Starts, corners and goals, with the cost of each and the point before it."""

    points: Spots
    inches: NDArray[np.float64]
    before: NDArray[np.int64]


class Field(NamedTuple):
    """A `Pathfinder` as arrays.

    `blocks` (a flag for each prism) and `corners` are for the search through the forests and then,
    if those slow the model, for the one round them.
    """

    prisms: NDArray[np.float64]
    edges: NDArray[np.float64]
    spans: NDArray[np.int64]
    blocks: NDArray[np.bool_]
    corners: tuple[Spots, Spots]
    space: FreeSpace
    slows: float
    direct: bool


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


@derived()
def pathfinder(table: Table, model: Model, rules: TableRules) -> Pathfinder:
    """The pathfinder for `model` on `table`."""
    return Pathfinder(table.size, model, rules, obstacles(table, model, rules))


def nearest(
    table: Table, model: Model, rules: TableRules, starts: Spots, goals: Spots, **keywords: Any
) -> Reach:
    """`Pathfinder.reach`, for the cheapest goal alone."""
    if len(obstacles(table, model, rules).shapes) > _FEW_PRISMS:
        return nearest_by_detours(table, model, rules, starts, goals, **keywords)
    return pathfinder(table, model, rules).reach(starts, goals, nearest=True, **keywords)


def nearest_by_detours(
    table: Table, model: Model, rules: TableRules, starts: Spots, goals: Spots, **keywords: Any
) -> Reach:
    """`nearest` on a crowded table, where a pathfinder for all of it would be slow to build.

    It looks only at the terrain that a short detour could meet, and then at ever more of it. A walk
    that is within the detour is the cheapest on the whole table too.
    """
    prisms = obstacles(table, model, rules)
    ends = [shapely.multipoints(spots[:, :2]).convex_hull for spots in (starts, goals)]
    # No walk that touches a prism is shorter than this.
    by_way_of = sum(shapely.distance(prisms.shapes, end) for end in ends)
    by_way_of -= 2 * (clearance(model) + ABUTTING)
    direct, detour = shapely.distance(*ends), 4.0
    while not (near := by_way_of <= direct + detour).all():
        ways = Pathfinder(table.size, model, rules, prisms.chosen(near))
        reach = ways.reach(starts, goals, limit=direct + detour, nearest=True, **keywords)
        if np.isfinite(reach.inches).any():
            return reach
        detour *= 2
    return pathfinder(table, model, rules).reach(starts, goals, nearest=True, **keywords)


class Pathfinder:
    """The prisms in a model's way, widened by its radius, and the corners at which it may turn.

    Nothing in it changes once it is built, so threads may share one.
    """

    def __init__(
        self, size: tuple[float, float], model: Model, rules: TableRules, prisms: Obstacles
    ) -> None:
        self._direct = model.flies and not rules.flyers_climb
        self._slows = 0.0 if model.flies else rules.forest_slows
        self._height = model.height - 2 * SKIN
        self._piece, self._forest = prisms.piece, np.isinf(prisms.top)
        self._solid = ~self._forest

        self._radius = clearance(model)
        inner = shapely.buffer(prisms.shapes, self._radius - 2 * SKIN, quad_segs=_STEPS_A_CORNER)
        # Corners keep exactly as far from every edge, outside what blocks and inside what supports,
        # so that a step straight across one edge cannot meet another first.
        outer, self._support = (
            shapely.buffer(inner, by, join_style="mitre") for by in (SKIN, -SKIN)
        )
        self._prisms, self._edges = np.empty((0, 7)), np.empty((0, 5))
        self._spans = np.empty((0, 2), np.int64)
        self._add(inner, prisms.bottom, prisms.top, np.where(self._solid, STANDABLE, OBSTACLE))
        self._outer = outer
        ground = shapely.box(0, 0, *size).buffer(SKIN - self._radius)
        self._limits = shapely.bounds(ground)
        # `_free` and `_corners` are pairs: for going round the forests, and through them.
        ways = [self._solid | self._forest] * bool(self._forest.any()) + [self._solid]
        free = [self._free_space(ground, outer, blocks) for blocks in ways]
        corners = [turning_points(areas, self._support) for areas in free]
        if (sealed := prisms.sealed).any():
            # A ceiling stops just short of the edge, and so leaves a rim by which to climb.
            ceilings = shapely.buffer(inner[sealed], -2 * SKIN, join_style="mitre")
            self._add(ceilings, np.inf, prisms.top[sealed], CEILING)
            self._join(prisms.piece[sealed])
            rims = self._support[sealed], prisms.top[sealed]
            corners = [
                np.concatenate([spots, along_edges(areas, *rims)])
                for spots, areas in zip(corners, free, strict=True)
            ]
        self._free, self._corners = (free[0], free[-1]), [corners[0], corners[-1]]

    def _add(self, shapes: Any, bottom: Any, top: Any, role: Any) -> None:
        """Append convex shapes, with their heights and roles, to the kernel's arrays."""
        edges, first = solids.edges(shapes)
        bounds = shapely.bounds(shapes).reshape(-1, 4)
        prisms = np.column_stack(np.broadcast_arrays(*bounds.T, bottom, top, role))
        spans = np.column_stack([first[:-1], first[1:]]) + len(self._edges)
        self._prisms = np.concatenate([self._prisms, prisms])
        self._spans = np.concatenate([self._spans, spans])
        self._edges = np.concatenate([self._edges, edges])

    def _join(self, pieces: NDArray[np.int64]) -> None:
        """Count the prisms just added as solids of these pieces."""
        self._piece = np.concatenate([self._piece, pieces])
        self._solid = np.concatenate([self._solid, np.ones(len(pieces), np.bool_)])
        self._forest = np.concatenate([self._forest, np.zeros(len(pieces), np.bool_)])

    def _free_space(self, ground: Any, shapes: Any, blocks: NDArray[np.bool_]) -> dict[float, Any]:
        """The area in which the centre of the base can be, at each height."""
        bottom, top = self._prisms[:, 4], self._prisms[:, 5]
        free = {}
        for z in np.unique([0.0, *top[self._solid]]).tolist():
            support = _union(self._support[self._solid & (top == z)]) & ground if z else ground
            free[z] = support - _union(shapes[blocks & self._in_the_way(z, bottom, top)])
        return free

    def _in_the_way(self, z: float, bottom: Any, top: Any) -> Any:
        """Whether prisms between these heights stop the model when it stands at height `z`."""
        return (top > z + 1e-6) & (bottom < z + self._height)

    def bases(self, models: Sequence[Model]) -> Bases:
        """Some kinds of model as obstacles to this one: widened by its radius."""
        outlines = [outline for model in models for outline in _widened(model, self._radius)]
        first = np.cumsum([0, *map(len, outlines)], dtype=np.int64)
        spans = np.column_stack([first[:-1:2], first[1::2], first[2::2]])
        heights = np.array([model.height - 2 * SKIN for model in models], np.float64)
        return Bases(np.concatenate([np.empty((0, 5)), *outlines]), spans, heights)

    @lazy
    def _space(self) -> FreeSpace:
        """The free areas as arrays, for the kernel that adds other models to them."""
        heights = list(self._free[0])
        sides = [sides_of(free[z], self._support) for free in self._free[::-1] for z in heights]
        first = np.cumsum([0, *map(len, sides)], dtype=np.int64)
        solid = self._outer[self._solid[: len(self._outer)]]
        return FreeSpace(
            heights=np.array(heights),
            sides=np.concatenate(sides),
            first_side=np.array([first[: len(heights) + 1], first[len(heights) :]]),
            solids=shapely.get_coordinates(solid),
            first_corner=np.cumsum([0, *shapely.get_num_coordinates(solid)], dtype=np.int64),
            bounds=shapely.bounds(solid).reshape(-1, 4),
            limits=self._limits,
            headroom=self._height,
        )

    def field(self) -> Field:
        """What `reach` searches, for a kernel that serves many starts."""
        forests = bool(self._slows and self._forest.any())
        chosen = [self._solid, self._solid | self._forest][: 1 + forests]
        through, around = (np.ascontiguousarray(each) for each in self._corners[::-1])
        arrays = self._prisms, self._edges, self._spans, np.array(chosen), (through, around)
        return Field(*arrays, self._space, float(self._slows) * forests, self._direct)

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
            return _straight(starts, goals, limit)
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
        """One search, among the prisms that `blocks` marks, turning only at `corners`."""
        low, high = starts[:, :2].min(axis=0) - limit, starts[:, :2].max(axis=0) + limit
        corners = corners[((corners[:, :2] >= low) & (corners[:, :2] <= high)).all(axis=1)]
        near = ((self._prisms[:, 2:4] >= low) & (self._prisms[:, :2] <= high)).all(axis=1) & blocks
        points = np.concatenate([starts, corners, goals], dtype=np.float64)
        inches, before = np.full(len(points), np.inf), np.full(len(points), -1)
        inches[: len(starts)] = 0
        field = self._prisms[near], self._edges, self._spans[near], self._height
        turns = len(starts) + len(corners)
        ahead = np.zeros(len(points))
        if nearest:
            around = shapely.multipoints(goals[:, :2]).convex_hull
            ahead[:turns] = shapely.distance(around, shapely.points(points[:turns, :2]))
        ordered = np.ascontiguousarray(points)
        # Among many corners, a search by short legs gives bounds that most long legs fail at once.
        for longest in (_SHORT_LEG, np.inf) if nearest and turns > _FEW_CORNERS else (np.inf,):
            limit = min(limit, inches[turns:].min(initial=np.inf))
            walk(*field, ordered, ahead, turns, float(limit), longest, nearest, inches, before)
        return _Search(points, inches, before)


@functools.lru_cache(maxsize=1024)
def _widened(model: Model, radius: float) -> list[NDArray[np.float64]]:
    """The inner and the outer outline of `Bases`, for a walker of this radius."""
    core, own = places.footprints(np.zeros((1, 3)), model)
    inner = shapely.buffer(core, own + radius - 2 * SKIN, quad_segs=_STEPS_A_CORNER)
    outer = shapely.buffer(inner, SKIN, join_style="mitre")
    outlines = (solids.edges(shape)[0] for shape in (inner, outer))
    return [np.concatenate([edges, edges[:1]]) for edges in outlines]


def _union(shapes: Any) -> Any:
    """The union of any number of shapes."""
    return shapely.disjoint_subset_union_all(shapes) if len(shapes) else shapely.Polygon()


def _straight(starts: Spots, goals: Spots, limit: float) -> Reach:
    """`Pathfinder.reach` for a model that flies in straight lines."""
    lengths = np.linalg.norm(starts[:, None] - goals, axis=2)
    inches = np.where(lengths.min(axis=0) <= limit, lengths.min(axis=0), np.inf)
    before = np.concatenate([np.full(len(starts), -1), lengths.argmin(axis=0)])
    search = _Search(np.concatenate([starts, goals]), inches, before)
    return Reach(inches, np.zeros(len(goals), np.bool_), (search, search))
