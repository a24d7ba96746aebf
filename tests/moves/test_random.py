"""The search and the features against their naive twins and SciPy, on seeded random input."""

import dataclasses
import itertools
import random

import numpy as np
import pytest
from scipy.sparse import csgraph

import arenalos
from arenalos import Unit, events
from arenalos._hex.model import grid, labels
from arenalos.moves import FEATURES, MODES, WEIGHTS, Enemy, movement_graph
from tests.moves import naive
from tests.reference import generate

KINDS = ("board", "interiors", "floors", "walls", "halves", "on-board", "one-wide")


def random_arena(kind, rng, folder):
    """A scene of that kind, with rough ground, closed hexes, rubble and holes strewn over it."""
    scene = generate.KINDS[kind](rng)
    arena = arenalos.load(scene.write(folder), interiors=scene.interiors)
    plan, places = arena._plan, [tuple(place) for place in arena._layout.positions.tolist()]
    strewn = {
        name: (np.random.default_rng(rng.getrandbits(32)).random(arena.size) < share).astype("i2")
        for name, share in (("rough", 0.1), ("rubble", 0.1), ("impassable", 0.03))
    }
    plates = {*places, *map(tuple, arena._layout.floors.tolist())}
    gaps = {
        (*at[:3], floor.level) for at in places for floor in scene.floors if floor.level > at[3]
    }
    plan = plan._replace(
        terrain=plan.terrain._replace(**strewn),
        holes=frozenset(gap for gap in sorted(gaps - plates) if rng.random() < 0.7),
        rubble=frozenset(rng.sample(places, len(places) // 10)),
    )
    return dataclasses.replace(arena, _plan=plan)


def random_factory(rng):
    arena = arenalos.load("factory")
    for lift in "small", "large":
        arena = events.move_lift(arena, lift, rng.choice([0, 4, 8])).arena
        arena = events.load_lift(arena, lift, rng.choice([0, 0, 60, 130])).arena
    for target in rng.sample(["0613@0", "0612@4", "1010@0", "1006@8", "0710", "east"], 3):
        arena = events.destroy(arena, target, physical=True).arena
    return arena


def random_state(arena, rng, near=None):
    count = len(arena.labels)
    at = rng.randrange(count) if near is None else arena.index(near)
    close = np.argsort(arena.ranges([at], np.arange(count))[0], kind="stable")[:25].tolist()
    close = [other for other in close if other != at]
    others = rng.sample(close, min(rng.randint(0, 4), len(close)))
    return {
        "at": at,
        "facing": rng.randint(1, 6),
        "walk": rng.choice([0, 1, 2, 3, 4, 5, 7]),
        "jump": rng.choice([0, 1, 2, 3, 4, 5, 8]),
        "enemies": others[:3],
        "friends": others[3:],
        "tons": rng.choice([10, 50, 100, 110]),
    }


def costs_of(moves):
    rows = np.column_stack([moves.positions, moves.facings, moves.modes, moves.costs]).astype(int)
    found = {(at, way, MODES[mode]): cost for at, way, mode, cost in rows.tolist()}
    assert len(found) == len(moves)
    return found


def check_path(world, state, move):
    """Replay the move's orders by the naive rules."""
    arena = world.arena
    assert (move.path[0], move.path[-1]) == (arena.labels[state["at"]], move.label)
    if move.mode == "jump":
        hexes = [labels.parse(arena.size, label, allow="w@")[:2] for label in move.path]
        hops = [grid.distance(*one, *other) for one, other in itertools.pairwise(hexes)]
        assert max(hops) <= 1 and max(sum(hops), 1) == move.cost
        return
    places = [world.places[arena.index(label)] for label in move.path]
    here, facing, spent, lifts = places.pop(0), state["facing"], 0, list(move.lifts)
    if (lift := world.lift(here)) and lift.car != here[3]:
        world = world.ridden(lift.name, here[3])
    for order in move.orders:
        if order in ("left", "right"):
            facing, spent = naive.turned(facing, 1 if order == "right" else -1), spent + 1
            continue
        there = places.pop(0)
        if order in ("up", "down"):
            assert (there[3] > here[3]) == (order == "up") and lifts[0][1] == there[3]
            world, spent = world.ridden(*lifts.pop(0)), spent + 1
        else:
            way = naive.turned(facing, 3 * (order == "back"))
            spent += {place: cost for place, cost, _ in world.steps(here, way)}[there]
        here = there
    assert (facing, spent, places, lifts) == (move.facing, move.cost, [], [])


def check_state(world, state, rng):
    moves = arenalos.rank_moves(world.arena, **state)
    assert costs_of(moves) == world.moves(**state), state
    for move in rng.sample(moves, min(len(moves), 12)):
        check_path(world, state, move)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(4))
def test_random_arenas_match_the_naive_search(kind, seed, tmp_path):
    rng = random.Random(f"{kind} {seed}")
    world = naive.World(random_arena(kind, rng, tmp_path))
    for _ in range(5):
        check_state(world, random_state(world.arena, rng), rng)


@pytest.mark.parametrize("seed", range(3))
def test_the_factory_in_any_state_matches_the_naive_search(seed):
    rng = random.Random(seed)
    world = naive.World(random_factory(rng))
    sights = ["0509@4", "0510@8", "0409@0", "1712@4", "1713@0", "1812@8", "0613e", "1205", "0313@8"]
    for near in [*sights, None, None]:
        check_state(world, random_state(world.arena, rng, near), rng)


@pytest.mark.parametrize("kind", [*KINDS, "factory"])
def test_the_search_matches_scipy(kind, tmp_path):
    rng = random.Random(kind)
    arena = arenalos.load(kind) if kind == "factory" else random_arena(kind, rng, tmp_path)
    for _ in range(25):
        state = random_state(arena, rng) | {"enemies": (), "friends": (), "jump": 0}
        walk = state["walk"] = rng.choice([state["walk"], 40])
        start, expected = 6 * state["at"] + state["facing"] - 1, {}
        for mode, points in ("run", -(-3 * walk // 2)), ("walk", walk):
            graph = movement_graph(arena, mode=mode, tons=state["tons"])
            costs = csgraph.dijkstra(graph, indices=start, limit=points)
            for node in np.flatnonzero(np.isfinite(costs)).tolist():
                expected[node // 6, node % 6 + 1] = mode if costs[node] else "stand", costs[node]
        found = costs_of(arenalos.rank_moves(arena, **state))
        assert found == {(*key, mode): cost for key, (mode, cost) in expected.items()}


@pytest.mark.parametrize("kind", ["board", "halves", "on-board", "factory"])
@pytest.mark.parametrize("seed", range(3))
def test_features_match_single_lines_of_sight(kind, seed, tmp_path):
    rng = random.Random(f"{kind} {seed}")
    arena = random_factory(rng) if kind == "factory" else random_arena(kind, rng, tmp_path)
    for rules in None, "master-rules":
        state, unit = random_state(arena, rng), Unit(rng.randint(1, 3))
        enemies = [(at, Unit(rng.randint(1, 3))) for at in state.pop("enemies")]
        moves = arenalos.rank_moves(arena, **state, enemies=enemies, unit=unit, rules=rules)
        assert (np.diff(moves.scores) <= 0).all()
        for turn in rng.sample(range(len(moves)), min(len(moves), 15)):
            expected = naive.features(arena, moves[turn], enemies, unit, rules)
            found = dict(zip(FEATURES, moves.features[turn].tolist(), strict=True))
            assert found == pytest.approx(expected, abs=1e-5)
            score = sum(WEIGHTS[name] * value for name, value in expected.items())
            assert moves[turn].score == pytest.approx(score, abs=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_anticipation_counts_where_each_enemy_could_go(seed):
    rng, arena = random.Random(seed), arenalos.load("factory")
    world, (at, one, other) = naive.World(arena), rng.sample(range(len(arena.labels)), 3)
    if not seed:  # next to a lift, with an enemy on the storey above
        at, one = arena.index("0510@0"), arena.index("0412@4")
    enemies = [one, Enemy(other, Unit(1), facing=2, walk=2, jump=4)]
    moves = arenalos.rank_moves(arena, at, walk=3, enemies=enemies, anticipate=True)
    reaches = [
        ({key[0] for way in range(1, 7) for key in world.moves(one, way, walk=3)}, Unit()),
        ({key[0] for key in world.moves(other, 2, walk=2, jump=4)}, Unit(1)),
    ]
    seen = [
        arenalos.los_matrix(arena, attacker=unit).visible[sorted(spots)][:, moves.positions]
        for spots, unit in reaches
    ]
    for turn, at in enumerate(moves.positions):
        if lift := world.lift(world.places[at]):
            ridden = world.ridden(lift.name, world.places[at][3]).arena
            for each, (spots, unit) in zip(seen, reaches, strict=True):
                los = arenalos.los_matrix(ridden, attacker=unit, rows=sorted(spots), columns=[at])
                each[:, turn] = los.visible[:, 0]
    assert moves.feature("threats").tolist() == sum(each.any(axis=0) * 1 for each in seen).tolist()
    assert moves.feature("exposure") == pytest.approx(sum(each.mean(axis=0) for each in seen))
    assert (moves.feature("threats") >= moves.feature("seen_by")).all()
