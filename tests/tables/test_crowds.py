"""Walking round other models, against a twin that cuts them out of the free areas with Shapely."""

import contextlib
import copy
import itertools
from dataclasses import replace

import numpy as np
import pytest
import shapely

from arenalos import ArenaError, Model, rank_moves
from arenalos._table.model.places import footprints
from arenalos._table.model.shapes import polygons
from arenalos._table.model.tolerances import SKIN
from arenalos._table.moves.corners import ABUTTING, turning_points
from arenalos._table.moves.kernel.walk import OBSTACLE
from arenalos._table.moves.routes import pathfinder
from arenalos.moves import Enemy, legal_moves, rank_batch
from tests.tables.crowding import among
from tests.tables.generate import categorised, random_table

MOVERS = [Model(), Model(base="60mm", height=3, kind="monster"), Model(hull=(3, 2), facing=30)]
FOES = [Model(), Model(hull=(3, 2), facing=20), Model(base="60x35mm", height=4), Model(base=1)]


def naive_among(ways, others):
    """`among`, with Shapely."""
    prints = [footprints(np.array([spot]), other) for spot, other in others]
    reach = np.array([own for _, own in prints]) + ways._radius - 2 * SKIN
    inner = shapely.buffer(np.concatenate([core for core, _ in prints]), reach, quad_segs=4)
    outer = shapely.buffer(inner, SKIN, join_style="mitre")
    bottom = np.array([spot[2] for spot, _ in others])
    top = bottom + [other.height - 2 * SKIN for _, other in others]
    crowded = copy.copy(ways)
    crowded._add(inner, bottom, top, OBSTACLE)
    crowded._join(np.full(len(others), -1))

    near = shapely.dwithin(outer[:, None], ways._outer, 4 * ABUTTING)
    by_a_solid = (near & ways._solid[: len(ways._outer)]).any(axis=1)
    xy = shapely.get_coordinates(outer[~by_a_solid & ways._in_the_way(0, bottom, top)])
    plain = np.insert(xy[shapely.intersects_xy(shapely.box(*ways._limits), xy)], 2, 0, axis=1)
    around = shapely.union_all(shapely.buffer(outer[by_a_solid], 4 * ABUTTING, quad_segs=1))

    def added(free):
        left = {
            z: part - shapely.union_all(outer[ways._in_the_way(z, bottom, top)])
            for z, area in free.items()
            if not (part := area & around).is_empty
        }
        spots = turning_points(left, ways._support) if left else np.empty((0, 3))
        # Where one edge runs along another, Shapely finds its end or not as rounding falls.
        for z, other in itertools.permutations(left, 2):
            edges = [shapely.MultiPolygon(polygons(left[each])).boundary for each in (z, other)]
            xy = shapely.get_coordinates(edges[0])
            xy = xy[shapely.dwithin(edges[1], shapely.points(xy), 1e-7)]
            spots = np.concatenate([spots, *(np.insert(xy, 2, each, 1) for each in (z, other))])
        points = shapely.points(spots[:, :2])
        return spots[shapely.dwithin(outer[by_a_solid, None], points, 2 * ABUTTING).any(axis=0)]

    both = zip(ways._corners, ways._free, strict=True)
    crowded._corners = [np.concatenate([own, plain, added(free)]) for own, free in both]
    return crowded


def crowded_table(seed, rules):
    return replace(categorised(random_table(seed, size=(28, 24), pieces=7), seed), rules=rules)


def crowd(table, rng, count, within):
    """A start and some spots near it, on or off the grid, which may overlap anything."""
    spots = table.coordinates
    start = rng.choice(spots[spots[:, 2] > 0] if rng.random() < 0.4 else spots)
    near = rng.choice(spots[np.hypot(*(spots - start)[:, :2].T) < within], count)
    points = np.array([start, *near])
    points[:, :2] += rng.uniform(-0.4, 0.4, (count + 1, 2)) * (rng.random() < 0.75)
    return points.round(6)


@pytest.mark.parametrize("rules", ["house", "10th", "11th"])
@pytest.mark.parametrize("seed", range(3))
def test_models_in_the_way_cost_what_the_twin_finds(seed, rules):
    table, rng = crowded_table(seed, rules), np.random.default_rng(seed)
    ways, detours = pathfinder(table, MOVERS[seed % 3], table.rules), 0
    for _ in range(12):
        start, *spots = crowd(table, rng, len(FOES), 6)
        ends, others = (start[None], table.coordinates), list(zip(spots, FOES, strict=True))
        found = among(ways, others).reach(*ends, limit=10).inches
        naive = naive_among(ways, others).reach(*ends, limit=10).inches
        assert found == pytest.approx(naive, abs=1e-9)
        detours += (np.isfinite(found) & (found > ways.reach(*ends, limit=10).inches + 0.01)).sum()
    assert detours > 50


@pytest.mark.parametrize(
    ("rules", "mover"), [("house", 0), ("house", 2), ("10th", 1), ("11th", 0), ("11th", 2)]
)
def test_a_crowded_batch_ranks_as_each_state_does(rules, mover):
    table, rng = crowded_table(mover, rules), np.random.default_rng(mover)
    foes = [*FOES[:3], Model(fly=True)]
    shared = {"unit": MOVERS[mover], "anticipate": True}
    states, singly = [], []
    while len(states) < 6:
        points, move = crowd(table, rng, len(foes), 8), rng.uniform(1, 8)
        absent = len(states) % 3 == 0
        enemies = [Enemy(tuple(at), foe) for at, foe in zip(points[1:], foes, strict=True)]
        with contextlib.suppress(ArenaError):
            singly.append(
                rank_moves(table, points[0], move=move, enemies=enemies[absent:], **shared)
            )
            points[1] = -1 if absent else points[1]
            states.append((points, move))
    points, moves = map(np.array, zip(*states, strict=True))
    given = {"enemies": points[:, 1:], "enemy_units": foes, "move": moves}
    batch = rank_batch(table, points[:, 0], top=None, **given, **shared)
    mask = legal_moves(table, points[:, 0], unit=shared["unit"], **given)
    for state, alone in enumerate(singly):
        own = slice(*batch.first[state : state + 2])
        for name in ("positions", "modes", "costs", "scores", "features"):
            assert getattr(batch, name)[own].tolist() == getattr(alone, name).tolist()
        assert set(np.flatnonzero(mask[state])) == set(alone.positions) - {-1}
