"""Games whose terrain changes: what states share, batches over many arenas, masks and routes."""

import heapq
import itertools
import pickle
import random

import numpy as np
import pytest

import arenalos
from arenalos import ArenaError, Unit, events, rank_moves
from arenalos._hex.moves import network, sight
from arenalos._hex.moves.matrices import Pairing, own_account, shared_account
from arenalos.moves import legal_moves, movement_graph, rank_batch, safest_route
from tests.moves.test_interface import arrays, traces  # noqa: F401
from tests.moves.test_random import random_arena, random_state

FACTORY = arenalos.load("factory")
TABLE = arenalos.load("tournament", grid_step=4)


def town(seed=1, side=14):
    rng = np.random.default_rng(seed)
    woods = rng.choice([0, 0, 1, 2], (side, side))
    building = rng.choice([0, 0, 0, 2], (side, side)) * (woods == 0)
    return arenalos.from_arrays(rng.integers(0, 2, (side, side)), woods=woods, building=building)


def changed(arena, rng):
    woods = np.flatnonzero(arena.layers("woods")["woods"][arena.columns, arena.rows]).tolist()
    if woods and rng.random() < 0.5:
        arena = events.burn_woods(arena, rng.sample(woods, min(3, len(woods)))).arena
    places = rng.sample(range(len(arena.labels)), min(6, len(arena.labels)))
    return events.place_smoke(arena, places, density=[rng.randint(0, 2) for _ in places]).arena


def test_smoke_and_burnt_woods_build_no_network_and_no_matrix(traces, monkeypatch):  # noqa: F811
    arena, rng = town(side=30), random.Random(1)
    state = {"at": 400, "enemies": [410, 500]}
    expected = [changed(arena, rng) for _ in range(6)]
    answers = [arrays(rank_moves(pickle.loads(pickle.dumps(each)), **state)) for each in expected]
    rank_moves(arena, **state)
    monkeypatch.setattr(network, "Air", None)
    assert [arrays(rank_moves(each, **state)) for each in expected] == answers
    assert not traces
    smoky = events.place_smoke(arena, 5).arena
    assert arenalos.moves.move_table(smoky).steps is arenalos.moves.move_table(arena).steps


def test_a_state_that_lasts_gets_its_matrix(traces):  # noqa: F811
    arena = events.place_smoke(town(side=20), 5).arena
    found = [arrays(rank_moves(arena, 200, enemies=[210, 300])) for _ in range(60)]
    assert traces == [(400, 400)]
    assert all(each == found[0] for each in found)


@pytest.mark.parametrize("kind", ["board", "interiors", "floors", "halves", "on-board", "factory"])
@pytest.mark.parametrize("rules", ["two-segment", "diagram", "total-warfare"])
def test_shots_from_a_baseline_equal_the_states_own(kind, rules):
    rng = random.Random(kind + rules)
    arena = arenalos.load("factory") if kind == "factory" else random_arena(kind, rng)
    asked = {"rules": rules, "unit": Unit(rng.randint(1, 2))}
    for turn in range(8):
        arena = changed(arena, rng)
        state = random_state(arena, rng, "0510@0" if kind == "factory" and turn % 2 else None)
        if kind == "factory":  # in the car, which takes its smoke along
            arena = events.place_smoke(arena, "0510@0").arena
        state["enemies"] = [(at, Unit(rng.randint(1, 2))) for at in state["enemies"]]
        afresh = pickle.loads(pickle.dumps(arena))
        rank_moves(afresh, **state, **asked)
        played = arenalos.Rules.named(rules)
        kinds = {unit for _, unit in state["enemies"]}
        pairings = [Pairing(arena, played, asked["unit"], unit, threads=1) for unit in kinds]
        for pairing in pairings:  # as after many turns
            shared_account(pairing).traced += 10**9
            assert shared_account(pairing).matrices and not own_account(pairing).matrices
        found = rank_moves(arena, **state, **asked)
        assert arrays(found) == arrays(rank_moves(afresh, **state, **asked))


def test_states_that_come_and_go_earn_one_baseline(traces):  # noqa: F811
    arena = town(side=20)
    for puff in range(60):
        rank_moves(events.place_smoke(arena, puff).arena, 200, enemies=[210, 300])
    assert traces == [(400, 400)]


def diverged(rng):
    """Arenas and states. One arena has lost a building, and one is of another size."""
    base = town()
    roof = int(np.flatnonzero(base.layers("building")["building"].ravel())[0])
    games = [base, changed(base, rng), events.collapse_building(base, roof).arena, FACTORY]
    arenas = [game for game in [*games, games[1]] for _ in range(rng.randint(1, 4))]
    states = [random_state(arena, rng) for arena in arenas]
    columns = {name: [state[name] for state in states] for name in states[0]}
    for name, width in ("enemies", 3), ("friends", 1):
        columns[name] = [(units + [-1] * 3)[:width] for units in columns[name]]
    return arenas, states, columns


@pytest.mark.parametrize("more", [{}, {"anticipate": True}, {"go_prone": True}])
def test_a_batch_over_many_arenas_gives_what_single_calls_do(more):
    arenas, states, columns = diverged(random.Random(3))
    columns["at"] = [arena.labels[at] for arena, at in zip(arenas, columns["at"], strict=True)]
    found = rank_batch(arenas, **columns, top=5, **more)
    for arena, state, ends in zip(arenas, states, itertools.pairwise(found.first), strict=True):
        alone = rank_moves(arena, **state, **more)[:5]
        assert [array[slice(*ends)].tolist() for array in found[1:]] == arrays(alone)


@pytest.mark.parametrize("prone", [False, True])
def test_the_mask_holds_just_the_ranked_moves(prone):
    arenas, states, columns = diverged(random.Random(4))
    masks = legal_moves(arenas, **columns, prone=prone)
    assert masks.shape == (len(states), len(FACTORY.labels), 6)
    for arena, state, mask in zip(arenas, states, masks, strict=True):
        moves = rank_moves(arena, **state, prone=prone)
        ends = set(zip(moves.positions.tolist(), (moves.facings - 1).tolist(), strict=True))
        assert set(map(tuple, np.argwhere(mask).tolist())) == ends


def test_a_batch_and_masks_over_tables():
    tables, at = [TABLE, arenalos.load("tournament", grid_step=3)], [0, 1]
    best, masks = rank_batch(tables, at, enemies=[[40], [50]]), legal_moves(tables, at)
    for n, table in enumerate(tables):
        assert best.scores[n] == rank_moves(table, n, enemies=[40 + 10 * n]).scores[0]
        assert np.flatnonzero(masks[n]).tolist() == sorted(rank_moves(table, n).positions)


@pytest.mark.parametrize("function", [rank_batch, legal_moves])
@pytest.mark.parametrize(
    ("arenas", "keywords", "message"),
    [
        ([FACTORY, TABLE], {}, "arenas 0 and 1 are of different games"),
        ([FACTORY, None], {}, "expected an arena"),
        ([FACTORY] * 3, {}, "3 arenas for 2 states"),
        ([], {}, "list of arenas is empty"),
        ([FACTORY, town()], {"at": [300, 300]}, "state 1: an index in at .* 195"),
        ([FACTORY, town()], {"enemies": [[300], [300]]}, "state 1: an index in enemies"),
        ([FACTORY, town()], {"at": ["1818", "1818"]}, "1818"),
        ([FACTORY, town()], {"at": [[0, 1], [2, 3]]}, "a position for each state"),
        ([FACTORY, town()], {"enemies": [5, 6]}, "a row for each of the 2 states"),
        ([FACTORY, town()], {"enemies": [[5], [1]]}, "state 1: .* both at 0102"),
    ],
)
def test_bad_batches(function, arenas, keywords, message):
    with pytest.raises(ArenaError, match=message):
        function(arenas, **{"at": [0, 1]} | keywords)


def naive_route(arena, start, goal, exposure, unit):
    """The least exposure and then the least cost, by one search on pairs of them."""
    graph, done = movement_graph(arena, unit=unit), set()
    queue = [(0, 0, 6 * start + facing) for facing in range(6)]
    while queue:
        exposed, cost, node = heapq.heappop(queue)
        if node // 6 == goal:
            return exposed, cost
        if node not in done:
            done.add(node)
            own = slice(*graph.indptr[node : node + 2])
            for to, step in zip(graph.indices[own].tolist(), graph.data[own].tolist(), strict=True):
                more = exposure[to // 6] * (to // 6 != node // 6)
                heapq.heappush(queue, (exposed + more, cost + step, to))
    return None


@pytest.mark.parametrize("kind", ["mech", "tracked", "infantry"])
def test_the_safest_route_matches_a_naive_search(kind):
    arena, rng, unit = town(side=10), np.random.default_rng(1), Unit(kind=kind)
    layers = arena.layers()
    clear = np.flatnonzero((layers["woods"] + layers["building"]).ravel() == 0)
    for _ in range(12):
        start, goal = rng.choice(clear, 2).tolist()
        exposure = rng.choice([0, 0, 1, 3], len(arena.labels))
        route = safest_route(arena, start, goal, exposure / 10, unit=unit)
        expected = naive_route(arena, start, goal, exposure.tolist(), unit)
        assert (route and (round(10 * route.exposure), route.cost)) == expected
        if route:
            assert route.positions[[0, -1]].tolist() == [start, goal]
            assert (arena.ranges(route.positions[1:], route.positions[:-1]).diagonal() == 1).all()


def test_a_route_trades_exposure_for_cost_and_avoids_the_infinite():
    arena, exposure = arenalos.from_arrays(np.zeros((2, 3), int)), [0, 1, 0, 0, 0, 0]
    assert safest_route(arena, 0, 2, exposure).cost == 5
    assert safest_route(arena, 0, 2, exposure, cost_weight=1)[2:] == (2, 1)
    assert safest_route(arena, 0, 2, exposure, cost_weight=1, facing=3).cost == 3
    assert safest_route(arena, 0, 2, [0, np.inf, 0, np.inf, np.inf, 0]) is None
    for bad, message in ([0] * 5, "each of the 6"), ([np.nan] * 6, "0 or more"), ("x", "each of"):
        with pytest.raises(ArenaError, match=message):
            safest_route(arena, 0, 2, bad)
    with pytest.raises(ArenaError, match="goal"):
        safest_route(arena, 0, 6, exposure)


@pytest.mark.parametrize("burning", [False, True])
def test_a_ride_is_traced_again_only_if_its_shots_may_have_changed(burning, monkeypatch):
    base = arenalos.load("factory")
    base = events.light_fire(base, "0510@0").arena if burning else base
    pairing = Pairing(base, base.rules, Unit(), Unit(), threads=1)
    shared_account(pairing).traced += 10**9
    assert shared_account(pairing).matrices
    rides, ride = [], sight._with_car_at
    monkeypatch.setattr(sight, "_with_car_at", lambda *given: rides.append(given) or ride(*given))
    state, seen = {"at": "0510@0", "walk": 6, "enemies": "0512@4"}, []
    for puff, touches in ("0101", False), ("0511@4", True), ("0510@0", True):
        arena = events.place_smoke(base, puff).arena
        seen.append(arrays(rank_moves(arena, **state)))
        assert any(own is arena for own, _ in rides) == (touches or burning)
        assert seen[-1] == arrays(rank_moves(pickle.loads(pickle.dumps(arena)), **state))
    assert seen[0] != seen[1]


def test_states_with_the_same_enemies_share_a_path_search():
    rng = random.Random(6)
    for _ in range(5):
        arena = changed(town(side=24), rng)  # it keeps no rows
        picks = rng.sample(range(len(arena.labels)), 12)
        enemies = [picks[9:] if n % 5 else [picks[9], picks[8], -1] for n in range(8)]
        found = rank_batch(arena, picks[:8], enemies=enemies, walk=3, top=None)
        for at, own, ends in zip(picks, enemies, itertools.pairwise(found.first), strict=False):
            alone = rank_moves(arena, at, enemies=[n for n in own if n >= 0], walk=3)
            assert [array[slice(*ends)].tolist() for array in found[1:]] == arrays(alone)
