"""The search and the features against their naive twins and SciPy, on seeded random input."""

import dataclasses
import itertools
import random

import numpy as np
import pytest
from scipy.sparse import csgraph

import arenalos
from arenalos import Rules, Unit, events
from arenalos._hex.model import grid, labels
from arenalos._hex.model.arena import label_of, layout_of, locate_place, plan_of
from arenalos._hex.moves.surfaces import can_stand
from arenalos.moves import FEATURES, MODES, WEIGHTS, Enemy, movement_graph
from tests.moves import naive
from tests.reference import generate
from tests.sight.fuzz import load

KINDS = ("board", "interiors", "floors", "walls", "halves", "on-board", "one-wide")
STREWN = {"rough": 2, "rubble": 6, "swamp": 3, "snow": 2, "magma": 2, "rapids": 2} | dict.fromkeys(
    ("mud", "sand", "impassable", "pit", "fire", "hazardous_liquid", "armoured", "black_ice"), 1
)


def random_arena(kind, rng):
    """A scene of that kind, with roads, holes and every terrain strewn over it."""
    scene = generate.KINDS[kind](rng)
    arena = load(scene)
    plan, places = plan_of(arena), [tuple(place) for place in layout_of(arena).positions.tolist()]
    draws, land = np.random.default_rng(rng.getrandbits(32)), plan.terrain

    def strew(share, most=1):
        return (
            (draws.random(arena.size) < share) * draws.integers(1, most + 1, arena.size)
        ).astype("i2")

    strewn = {name: strew(0.04, most) for name, most in STREWN.items()}
    strewn |= {
        "road": strew(0.3),
        "pavement": strew(rng.choice([0.05, 0.7])),
        "cliff": strew(0.5, 63),
    }
    strewn["road_exits"] = strewn["road"] * (strew(1, 63) | strew(1, 63))
    strewn["bridge_exits"] = land.bridge * (strew(1, 63) | strew(1, 63))
    strewn |= {"jungle": strew(0.3) * (land.woods > 0), "building_class": strew(0.3, 3)}
    strewn |= {"road_surface": strew(0.4, 2), "basement": strew(0.2)}
    strewn |= {"cf": strew(0.7, 250), "bridge_cf": strew(0.7, 250)}
    plates = {*places, *map(tuple, layout_of(arena).floors.tolist())}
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


def random_state(arena, rng, near=None, unit=None):
    count = len(arena.labels)
    stands = np.flatnonzero(can_stand(arena, unit or Unit(), arena.rules)).tolist()
    at = rng.choice(stands) if near is None else arena.index(near)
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


def outcomes_of(moves):
    return dict(zip(costs_of(moves), zip(moves.costs, moves.hazards, strict=True), strict=True))


def check_path(world, state, moves, turn):
    """Replay a move's orders by the naive rules."""
    arena, move = world.arena, moves[turn]
    assert (move.path[0], move.path[-1]) == (arena.labels[state["at"]], move.label)
    modifier = naive.target_modifier(moves.hexes[turn]) + (move.mode == "jump")
    assert moves.target_modifiers[turn] == modifier
    assert moves.attacker_modifiers[turn] == MODES.index(move.mode) * (world.kind != "infantry")
    if move.mode == "jump":
        hexes = [labels.parse(arena.size, label, allow="w@")[:2] for label in move.path]
        hops = [grid.distance(*one, *other) for one, other in itertools.pairwise(hexes)]
        assert max(hops) <= 1 and max(sum(hops), 1) == move.cost and sum(hops) == moves.hexes[turn]
        return
    places = [world.places[arena.index(label)] for label in move.path]
    assert moves.hazards[turn] == any(map(world.hazard, places[1:] or places))
    here, facing, spent, lifts = places.pop(0), state["facing"], 0, list(move.lifts)
    if (lift := world.lift(here)) and lift.car != here[3]:
        world = world.ridden(lift.name, here[3])
    free, entered = world.kind == "infantry", []
    for order in move.orders:
        if order in ("left", "right"):
            facing, spent = naive.turned(facing, 1 if order == "right" else -1), spent + (not free)
            continue
        free = world.kind == "infantry" or order == "stand up"
        if order in ("stand up", "go prone"):
            spent += 2 if order == "stand up" else 1
            continue
        there = places.pop(0)
        if order in ("up", "down"):
            assert (there[3] > here[3]) == (order == "up")
            if there not in world.stairs(here):
                assert lifts[0][1] == there[3]
                world = world.ridden(*lifts.pop(0))
            spent += 1
        else:
            way = naive.turned(facing, 3 * (order == "back"))
            spent += {place: cost for place, cost, *_ in world.steps(here, way)}[there]
            entered += [order == "back"] * (there[:2] != here[:2])
        here = there
    assert (facing, spent, places, lifts) == (move.facing, move.cost, [], [])
    runs = [len(list(steps)) for _, steps in itertools.groupby(entered)]
    assert moves.hexes[turn] == (runs[-1] if runs else 0)


def ranked(world, state, **more):
    return arenalos.rank_moves(world.arena, **state, unit=world.unit, rules=world.rules, **more)


def check_paths(world, state, moves, rng):
    for turn in rng.sample(range(len(moves)), min(len(moves), 12)):
        check_path(world, state, moves, turn)


def check_state(world, state, rng):
    moves = ranked(world, state)
    assert outcomes_of(moves) == world.moves(**state), state
    check_paths(world, state, moves, rng)


def mixed_state(world, rng):
    """A state whose other units are of any kind, with two friends in one position."""
    state = random_state(world.arena, rng, unit=world.unit)
    state["enemies"] = [(at, Unit(kind=rng.choice(naive.KINDS))) for at in state["enemies"]]
    kinds = rng.sample(naive.KINDS, rng.randint(1, 2))
    state["friends"] = [(at, Unit(kind=kind)) for at in state["friends"] for kind in kinds]
    return state


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(2))
def test_random_arenas_match_the_naive_search(kind, seed):
    rng = random.Random(f"{kind} {seed}")
    arena = random_arena(kind, rng)
    worlds = [naive.World(arena, Unit(kind=own)) for own in naive.KINDS]
    for world in [*worlds, naive.World(arena, Unit(rng.randint(1, 3)), Rules.named("core"))]:
        stands = can_stand(arena, world.unit, world.rules).tolist()
        assert stands == list(map(world.can_stand, world.places))
        for _ in range(2 * any(stands)):
            check_state(world, mixed_state(world, rng), rng)


@pytest.mark.parametrize("kind", ["board", "floors", "halves"])
@pytest.mark.parametrize("prone", [False, True])
def test_standing_up_and_going_prone_match_the_naive_search(kind, prone):
    rng = random.Random(f"{kind} {prone}")
    world = naive.World(random_arena(kind, rng))
    for _ in range(4):
        state = mixed_state(world, rng)
        moves = ranked(world, state, prone=prone, go_prone=True)
        stance = {"prone": True} if prone else {}
        assert outcomes_of(moves[~moves.prone]) == world.moves(**state, **stance)
        lying = moves.prone & (moves.positions == state["at"]) & prone
        dropped = world.moves(**state, **stance, spare=1)
        dropped = {
            key: value for key, value in dropped.items() if key[0] != state["at"] or not prone
        }
        assert outcomes_of(moves[moves.prone & ~lying]) == dropped
        turns = [
            cost for cost in (0, 1, 1, 2, 2, 3) if prone and cost <= -(-3 * state["walk"] // 2)
        ]
        assert sorted(moves.costs[lying]) == turns
        check_paths(world, state, moves, rng)


@pytest.mark.parametrize("own", naive.KINDS)
def test_longer_paths_match_the_naive_search(own):
    rng, longer = random.Random(own), 0
    for kind in "board", "on-board", "floors":
        world = naive.World(random_arena(kind, rng), Unit(kind=own))
        state = mixed_state(world, rng) | {"walk": 6, "jump": 0}
        cheapest, moves = ranked(world, state), ranked(world, state, longer_paths=True)
        assert set(cheapest) <= set(moves)
        longer += len(moves) - len(cheapest)
        listed = {}
        for move, at, modifier, risky in zip(
            moves, moves.positions, moves.target_modifiers, moves.hazards, strict=True
        ):
            way = move.mode == "run", move.cost, risky, -modifier
            listed.setdefault((world.places[at], move.facing), []).append(way)
        others = world.units(state["enemies"]), world.units(state["friends"])
        every = world.paths(
            state["at"], state["facing"], 6, *others, state["tons"], gait=("count",)
        )
        assert listed.keys() == every.keys()
        for end, paths in every.items():
            ways = sorted((*path[:3], -naive.target_modifier(path[3])) for path in paths)
            best = {
                way
                for n, way in enumerate(ways)
                if not any(other[2] <= way[2] and other[3] <= way[3] for other in ways[:n])
            }
            assert best <= set(listed[end]) <= set(ways) and len(listed[end]) <= len(best) + 1
        check_paths(world, state, moves, rng)
    assert longer


@pytest.mark.parametrize("kind", [*KINDS, "factory"])
def test_flights_match_the_naive_search(kind):
    rng, vtol = random.Random(kind), Unit(kind="vtol")
    arena = arenalos.load(kind) if kind == "factory" else random_arena(kind, rng)
    world, flown = naive.World(arena, vtol), 0
    for place in rng.choices(world.places, k=6):
        start, facing = (
            (*place[:3], world.level(place) + rng.choice([0, 1, 3, 4])),
            rng.randint(1, 6),
        )
        try:
            moves = arenalos.rank_moves(arena, label_of(arena, start), facing, 3, unit=vtol)
        except arenalos.ArenaError as error:
            assert "a VTOL cannot" in str(error) or "is not a position" in str(error)
            continue
        found = {(locate_place(arena, m.label), m.facing, m.mode): m.cost for m in moves}
        assert found == world.flights(start, facing, 3)
        move, flown = rng.choice(moves), flown + 1
        assert (len(move.orders), move.path[-1]) == (move.cost, move.label)
    assert flown


@pytest.mark.parametrize("seed", range(3))
def test_the_factory_in_any_state_matches_the_naive_search(seed):
    rng = random.Random(seed)
    world = naive.World(random_factory(rng))
    sights = ["0509@4", "0510@8", "0409@0", "1712@4", "1713@0", "1812@8", "0613e", "1205", "0313@8"]
    for near in [*sights, None, None]:
        check_state(world, random_state(world.arena, rng, near), rng)


@pytest.mark.parametrize("kind", [*KINDS, "factory"])
def test_the_search_matches_scipy(kind):
    rng = random.Random(kind)
    arena = arenalos.load(kind) if kind == "factory" else random_arena(kind, rng)
    for _ in range(25):
        state = random_state(arena, rng) | {"enemies": (), "friends": (), "jump": 0}
        walk = state["walk"] = rng.choice([state["walk"], 40])
        start, expected = 6 * state["at"] + state["facing"] - 1, {}
        ran = ()
        for mode, points in ("run", -(-3 * walk // 2)), ("walk", walk):
            graph = movement_graph(arena, mode=mode, tons=state["tons"])
            costs = csgraph.dijkstra(graph, indices=start, limit=points)
            ran = np.flatnonzero(np.isfinite(costs)) if mode == "run" else ran
            for node in np.flatnonzero(np.isfinite(costs)).tolist():
                expected[node // 6, node % 6 + 1] = mode if costs[node] else "stand", costs[node]
        moves = arenalos.rank_moves(arena, **state)
        forced = (moves.modes == 2) & ~np.isin(6 * moves.positions + moves.facings - 1, ran)
        assert all(move.orders in (("forward",), ("drop",)) for move in moves[forced])
        found = costs_of(moves[~forced])  # minimum movement is no part of the graph
        assert found == {(*key, mode): cost for key, (mode, cost) in expected.items()}


@pytest.mark.parametrize("kind", ["board", "halves", "on-board", "factory"])
@pytest.mark.parametrize("seed", range(3))
def test_features_match_single_lines_of_sight(kind, seed):
    rng = random.Random(f"{kind} {seed}")
    arena = random_factory(rng) if kind == "factory" else random_arena(kind, rng)
    for rules in None, "master-rules":
        unit = Unit(rng.randint(1, 3), rng.choice(naive.KINDS))
        state = random_state(arena, rng, unit=unit)
        enemies = [
            (at, Unit(rng.randint(1, 3), rng.choice(naive.KINDS))) for at in state.pop("enemies")
        ]
        moves = arenalos.rank_moves(arena, **state, enemies=enemies, unit=unit, rules=rules)
        assert (np.diff(moves.scores) <= 0).all()
        for turn in rng.sample(range(len(moves)), min(len(moves), 15)):
            expected = naive.features(arena, moves[turn], enemies, unit, rules)
            expected |= {
                name: moves.feature(name)[turn] for name in FEATURES[15:]
            }  # as in check_path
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
