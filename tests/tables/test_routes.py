"""The routes of charges and moves: worked cases, and random tables against two naive bounds."""

import itertools
import math

import numpy as np
import pytest
import shapely
from shapely import affinity

from arenalos import Model, Table
from arenalos._table.model.table import solids_of
from arenalos._table.moves import obstacles, routes
from arenalos._table.moves.routes import pathfinder
from arenalos.tabletop import Piece
from tests.tables.crowding import among
from tests.tables.generate import random_table
from tests.tables.naive_routes import SPARE, lattice_costs, path_cost, rooms


def block(kind, x1, y1, x2, y2, height=0):
    return Piece(kind=kind, outline=[(x1, y1), (x2, y1), (x2, y2), (x1, y2)], height=height)


def cost(pieces, start, goal, size=(12, 12)):
    """For a 1-inch base, whose centre keeps half an inch from a side and may overhang as far."""
    table = Table(size=size, pieces=pieces)
    ends = np.array([[start], [goal]], np.float64)
    return pathfinder(table, Model(base=1), table.rules).reach(*ends).inches[0]


@pytest.mark.parametrize(
    ("pieces", "path", "climb"),
    [
        pytest.param(
            [block("walkway", 4, 4, 6, 12, 3), block("walkway", 4, 4, 12, 6, 2)],
            [(8, 5, 2), (6.5, 6.5), (5, 11, 3)],
            1,
            id="where a low deck passes under a high one",
        ),
        pytest.param(
            [block("container", 2, 4, 10, 12, 4), block("walkway", 2, 0, 4, 12, 6)],
            [(7, 6, 4), (4.5, 3.5), (3, 1, 6)],
            2,
            id="where the edges of two tops cross",
        ),
        pytest.param(
            [block("container", 4, 0, 8, 10, 6), block("container", 0, 4, 4, 6, 2)],
            [(6, 9, 6), (3.5, 6.5), (1, 5, 2)],
            4,
            id="where a low top ends against a high one",
        ),
        pytest.param(
            [block("container", 0, 0, 4, 8, 3), block("walkway", 0, 6, 12, 8, 4)],
            [(8, 7, 0), (4.5, 5.5), (3, 5, 3)],
            3,
            id="from the ground to a top, beside a deck that leaves no headroom on it",
        ),
    ],
)
def test_a_route_turns_where_two_heights_meet(pieces, path, climb):
    level = sum(math.dist(a[:2], b[:2]) for a, b in itertools.pairwise(path))
    for start, goal in (path[0], path[-1]), (path[-1], path[0]):
        assert cost(pieces, start, goal) == pytest.approx(level + climb, abs=0.04)


def test_climbing_straight_up_in_a_forest_is_slowed():
    pieces = [block("forest", 2, 2, 10, 10), block("walkway", 0, 4, 12, 8, 3)]
    assert cost(pieces, (6, 6, 0), (6, 6, 3)) == cost(pieces, (6, 6, 3), (6, 6, 0)) == 5
    assert cost(pieces, (1, 6, 0), (1, 6, 3)) == 3
    assert cost(pieces, (6, 6, 0), (6, 6, 0)) == 0


def test_a_route_does_not_leave_the_table_along_a_top():
    pieces = [block("container", 0, 0, 12, 2, 1), block("container", 5, 0.2, 7, 12, 9)]
    assert cost(pieces, (2, 1, 1), (10, 1, 1)) == pytest.approx(8 + 2 * 8)


@pytest.mark.parametrize("degrees", range(3, 90, 7))
def test_a_step_is_found_however_a_top_meets_a_wall(degrees):
    """The corner of a rotated top just reaches a higher wall, so a route need never come down."""
    top = affinity.rotate(shapely.box(0, 0, 6, 6), degrees)
    top = affinity.translate(top, 6.955 - top.bounds[0], 8 - top.bounds[1])
    crate = Piece(kind="container", outline=list(top.exterior.coords), height=5)
    pieces = [block("container", 5, 0, 6, 24, 5.5), crate]
    x, y = min(top.exterior.coords)
    middle = top.centroid.coords[0]
    for end in 1, 23:
        through_the_corner = math.dist(middle, (x - 0.475, y)) + math.dist(
            (x - 0.475, y), (5.5, end)
        )
        found = cost(pieces, (*middle, 5), (5.5, end, 5.5), size=(20, 24))
        assert found <= through_the_corner + 0.5 + 0.02


def test_a_step_is_found_where_two_edges_are_almost_parallel():
    crate = [(12.083, 6.713), (8.934, 10.597), (6.992, 9.022), (10.142, 5.139)]
    fence = shapely.LineString([(4.931, 4.136), (5.95, 10.51)]).buffer(0.05, cap_style="flat")
    pieces = [
        Piece(kind="container", outline=crate, height=5),
        Piece(kind="container", outline=list(fence.exterior.coords), height=5.5),
    ]
    table = Table(size=(16, 14), pieces=pieces)
    path = np.array([(8, 9, 5), (6.43, 9.24, 5), (5, 10, 0)], np.float64)
    known = path_cost(rooms(table, Model(), forests_block=False), path)
    assert (
        pathfinder(table, Model(), table.rules).reach(path[:1], path[2:]).inches[0] <= known < 9.3
    )


@pytest.mark.parametrize("seed", range(16))
def test_routes_lie_between_two_naive_bounds(seed):
    table = random_table(seed, size=(28, 24), pieces=7)
    spots, model = table.coordinates, Model()
    start = spots[np.argmax(spots[:, 2])] if seed % 2 else spots[len(spots) // 2]
    walker = pathfinder(table, model, table.rules)
    reach = walker.reach(start[None], spots)

    lattice = lattice_costs(table, model, start.tolist(), 1 / 8)
    assert np.isfinite(lattice).mean() > 0.95
    assert (reach.inches <= lattice + 0.02).all()

    room = [rooms(table, model, forests_block=blocks, slack=SPARE) for blocks in (True, False)]
    for goal in np.flatnonzero(reach.inches)[seed % 5 :: 5]:
        path, slowed = reach.path(goal), int(reach.slowed[goal])
        assert np.array_equal(path[[0, -1]], [start, spots[goal]])
        assert path_cost(room[slowed], path) + 2 * slowed <= reach.inches[goal] + 1e-5

    limited = walker.reach(start[None], spots, limit=9).inches
    assert limited == pytest.approx(np.where(reach.inches <= 9 + 1e-6, reach.inches, np.inf))


@pytest.mark.parametrize("seed", range(8))
def test_routes_among_models_lie_between_two_naive_bounds(seed):
    """The models stand where they matter most: on tops, and against the sides of solids."""
    table, rng = random_table(seed, size=(28, 24), pieces=7), np.random.default_rng(seed)
    spots, model, solids = table.coordinates, Model(), solids_of(table)
    solid = shapely.union_all(solids.shapes[solids.part != "forest"])
    close = spots[shapely.dwithin(solid.boundary, shapely.points(spots[:, :2]), 1.3)]
    start, *others = rng.permutation(close)[:13]
    others = [spot for spot in others if math.dist(spot[:2], start[:2]) > 1.5]
    walker = among(pathfinder(table, model, table.rules), [(spot, model) for spot in others])
    reach = walker.reach(start[None], spots)

    lattice = lattice_costs(table, model, start.tolist(), 1 / 8, others)
    assert np.isfinite(lattice).mean() > 0.7
    assert (reach.inches <= lattice + 0.02).all()

    room = [
        rooms(table, model, forests_block=blocks, slack=SPARE, others=others)
        for blocks in (True, False)
    ]
    for goal in np.flatnonzero(np.isfinite(lattice) & (reach.inches > 0))[seed % 5 :: 5]:
        slowed = int(reach.slowed[goal])
        assert path_cost(room[slowed], reach.path(goal)) + 2 * slowed <= reach.inches[goal] + 1e-5


@pytest.mark.parametrize("seed", range(6))
def test_the_shortcuts_to_the_nearest_goal_find_the_cheapest_walk(seed):
    table, rng = random_table(seed, size=(40, 30), pieces=12), np.random.default_rng(seed)
    ways = pathfinder(table, Model(), table.rules)
    assert len(ways.field().corners[0]) > routes._FEW_CORNERS  # so short legs are tried first
    for spots in rng.choice(table.coordinates, (5, 4)):
        ends = spots[:1], spots[1:]
        cheapest = pytest.approx(ways.reach(*ends).inches.min(), abs=1e-4)
        assert ways.reach(*ends, nearest=True).inches.min() == cheapest
        assert (
            routes.nearest_by_detours(table, Model(), table.rules, *ends).inches.min() == cheapest
        )


@pytest.mark.parametrize("seed", range(3))
def test_a_fine_outline_costs_the_same_when_redrawn(seed):
    turns = np.linspace(0, 2 * np.pi, 210, endpoint=False)
    radii = 4 + np.sin(3 * turns) + np.random.default_rng(seed).uniform(0, 0.1 * seed, 210)
    outline = 10 + radii[:, None] * np.c_[np.cos(turns), np.sin(turns)]
    table = Table(size=(20, 20), pieces=[Piece(kind="container", outline=outline, height=3)])
    mover = Model(), table.rules
    drawn, redrawn = obstacles.exact_obstacles(table, *mover), obstacles.obstacles(table, *mover)
    assert not np.array_equal(drawn.shapes, redrawn.shapes)
    ends = np.array([(2.0, 9, 0)]), np.array([(18.0, 11, 0), (10, 10, 3), (9, 18, 0)])
    exact = routes.Pathfinder(table.size, *mover, drawn).reach(*ends).inches
    assert np.isfinite(exact).all()
    assert pathfinder(table, *mover).reach(*ends).inches == pytest.approx(exact, abs=0.02)
