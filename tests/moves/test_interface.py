"""The sequence, the weights, what is kept, the batch, the lookups, and bad input."""

import itertools
import pickle
import random
import re
import tracemalloc
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numba
import numpy as np
import pytest

import arenalos
from arenalos import ArenaError, Model, Unit, rank_moves
from arenalos._core.query import Query
from arenalos._hex.model.arena import changed, plan_of
from arenalos._hex.moves import matrices, network
from arenalos._hex.moves import sight as hex_sight
from arenalos.moves import (
    FEATURES,
    MODES,
    WEIGHTS,
    Enemy,
    Moves,
    cover,
    distance,
    modifier,
    move_table,
    movement_graph,
    rank_batch,
    reachable,
    sight_table,
    visible,
)
from tests.moves import naive
from tests.moves.test_random import random_arena, random_state

FACTORY = arenalos.load("factory")
ENEMIES = ["0412@4", ("0801", Unit(1)), Enemy("1009w@8"), FACTORY.index("0814")]
NOBODY = np.empty(0, np.int64)


def ranked(arena=FACTORY, **changes):
    return rank_moves(arena, "0713", facing=6, walk=5, jump=5, enemies=ENEMIES, **changes)


def arrays(moves):
    fields = "positions", "facings", "modes", "costs", "scores", "features"
    return [getattr(moves, field).tolist() for field in fields]


@pytest.fixture
def traces(monkeypatch):
    """The shape of each matrix that is traced."""
    shapes, trace = [], Query.matrix

    def noted(*args, **options):
        shapes.append((matrix := trace(*args, **options)).shape)
        return matrix

    monkeypatch.setattr(Query, "matrix", noted)
    return shapes


def test_moves_are_a_sequence_with_the_same_content_as_their_arrays():
    moves = ranked()
    listed = list(moves)
    assert isinstance(moves, Sequence) and len(listed) == len(set(listed)) == len(moves) > 500
    assert [moves[0], moves[-1], moves[np.int64(7)]] == [listed[0], listed[-1], listed[7]]
    assert isinstance(moves[3:40:2], Moves) and moves[3:40:2] == listed[3:40:2]
    assert list(reversed(moves)) == listed[::-1] and moves.index(listed[9]) == 9
    assert moves[[5, 2]] == [listed[5], listed[2]] and not moves[:0]
    rows = [(FACTORY.index(m.label), m.facing, MODES.index(m.mode), m.cost, m.score) for m in moves]
    assert rows == list(zip(*arrays(moves)[:5], strict=True))
    with pytest.raises(IndexError):
        moves[len(moves)]
    assert repr(moves).startswith(f"<{len(moves)} moves from 0713@0, first Move(label=")


def test_moves_pickle_and_outlive_later_calls():
    moves = ranked()
    paths = [move.path for move in ranked()[::50]]
    rank_moves(FACTORY, "1505", walk=9, jump=9)
    assert [move.path for move in moves[::50]] == paths
    assert [move.path for move in pickle.loads(pickle.dumps(moves))[::50]] == paths
    assert pickle.loads(pickle.dumps(moves[0])).path == paths[0]


def test_the_shots_at_each_enemy_are_the_matrices():
    moves = ranked(unit=Unit(3))
    for slot, (label, unit) in enumerate([("0412@4", Unit()), ("0801", Unit(1))]):
        at = FACTORY.index(label)
        out = arenalos.los_matrix(FACTORY, attacker=Unit(3), target=unit)
        back = arenalos.los_matrix(FACTORY, attacker=unit, target=Unit(3))
        for layer in "visible", "cover", "modifier":
            fired, taken = getattr(moves.outgoing, layer), getattr(moves.incoming, layer)
            assert (fired[:, slot] == getattr(out, layer)[moves.positions, at]).all()
            assert (taken[:, slot] == getattr(back, layer)[at, moves.positions]).all()
        assert (moves.ranges[:, slot] == FACTORY.ranges(moves.positions, [at])[:, 0]).all()


@pytest.mark.parametrize("scale", [1e-30, 1e-3, 1, 1e12])
def test_any_weights_give_the_order_and_ties_go_by_position(scale):
    rng, n = np.random.default_rng(1), len(FEATURES)
    lopsided = rng.normal(size=n) ** 3 / 30
    for weights in (
        rng.normal(size=n),
        rng.integers(-2, 3, n),
        -rng.random(n),
        np.zeros(n),
        lopsided,
    ):
        moves = ranked(weights=weights * scale)
        expected = moves.features.astype(float) @ weights * scale
        assert moves.scores == pytest.approx(expected, rel=1e-5, abs=1e-5 * scale)
        order = np.lexsort([moves.facings, moves.modes == 3, moves.positions, -moves.scores])
        assert order.tolist() == list(range(len(moves)))


def test_the_arcs_count_every_enemy_up_to_the_limit():
    arena = arenalos.from_arrays(np.zeros((40, 40), int))
    for facing, arc in (6, "ahead"), (3, "behind"):
        moves = rank_moves(arena, "4040", facing, 0, enemies=range(1000))
        angles = np.array([naive.degrees_off(arena, 1599, facing, n) for n in range(1000)])
        within = angles <= 60 if arc == "ahead" else angles > 120
        assert moves.feature(arc)[0] == within.sum() > 512


def test_a_dict_of_weights_changes_those_it_names():
    moves = ranked(weights={"range": 100})
    assert moves.feature("range")[0] == moves.feature("range").max()
    assert moves == ranked(weights=[(WEIGHTS | {"range": 100})[name] for name in FEATURES])


def test_alone_a_unit_stands():
    assert rank_moves(FACTORY, "0713", jump=3)[0].mode == "stand"
    (move,) = rank_moves(FACTORY, "0713", 5, 0)
    assert (move.label, move.facing, move.cost, move.path) == ("0713@0", 5, 0, ("0713@0",))


def test_repeated_calls_rebuild_nothing(traces, monkeypatch):
    arena = arenalos.load("factory")
    ranked(arena, anticipate=True)  # an enemy's own ranking earns its matrices on a second call
    first = ranked(arena, anticipate=True), rank_moves(arena, "0510", enemies="0512@4")
    assert traces
    traces.clear()
    monkeypatch.setattr(network, "Air", None)
    assert (ranked(arena, anticipate=True), rank_moves(arena, "0510", enemies="0512@4")) == first
    rank_moves(arena, "1505", enemies=["1010e"], rules="two-segment", unit=Unit(2), tons=100)
    assert movement_graph(arena).shape == (6 * len(arena.labels),) * 2
    assert not traces


def afresh(arena):
    """The same arena, with nothing derived."""
    return pickle.loads(pickle.dumps(arena))


def in_play(arena):
    """The same arena as if it came of an event, so that it earns no matrix by its second call."""
    return changed(afresh(arena), plan_of(arena))


@pytest.mark.parametrize("kind", ["on-board", "large", "factory"])
def test_a_first_call_traces_only_what_it_needs_and_agrees_with_matrices(kind, traces, monkeypatch):
    rng = random.Random(kind)
    arena = FACTORY if kind == "factory" else random_arena(kind, rng)
    states = [random_state(arena, rng) for _ in range(8)]
    for state in states:
        state["enemies"] = [(at, Unit(rng.randint(1, 2))) for at in state["enemies"]]
        rank_moves(arena, **state)  # so that the next call has matrices
    expected = [arrays(rank_moves(arena, **state, anticipate=True)) for state in states]
    traced, trace = [], hex_sight.trace_destinations
    monkeypatch.setattr(hex_sight, "trace_destinations", lambda *a: traced.append(trace(*a)) or 1)
    for state, answer in zip(states, expected, strict=True):
        traced.clear()
        traces.clear()
        needed = len(set(rank_moves(afresh(arena), **state).positions)) * len(state["enemies"])
        assert not traces and (kind == "factory" or sum(traced) == needed)  # a ride is traced again
        assert arrays(rank_moves(in_play(arena), **state, anticipate=True)) == answer


def test_the_room_for_matrices_is_bounded():
    arena, accounts = arenalos.from_arrays(np.zeros((90, 90), int)), matrices._Accounts()
    pairings = [matrices.Pairing(arena, arena.rules, Unit(n), Unit(n), 1) for n in range(1, 7)]
    admitted = [accounts.admit(accounts.of(pairing), pairing) for pairing in pairings * 2]
    assert admitted == ([True] * 4 + [False] * 2) * 2  # 256 MiB, at 8,100 x 8,100 bytes each
    vast = pairings[0]._replace(arena=arenalos.from_arrays(np.zeros((91, 91), int)))
    assert not matrices._Accounts().admit(matrices.Account(), vast)


def test_a_call_allocates_for_its_reach_and_not_for_the_board():
    peaks = []
    for side in 20, 80:
        arena = arenalos.from_arrays(np.zeros((side, side), int))
        for _ in range(3):
            rank_moves(arena, "1010", enemies=["0101"])
        tracemalloc.start()
        rank_moves(arena, "1010", enemies=["0101"])
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert 10_000 < peaks[1] < peaks[0] + 1000


@pytest.mark.parametrize("smoky", [True, False])
def test_threads_share_a_fresh_arena(smoky):
    rng = random.Random(5)
    states = [random_state(FACTORY, rng) for _ in range(60)]
    arena = arenalos.load("factory")
    arena = arenalos.events.place_smoke(arena, "0713").arena if smoky else arena
    alone = afresh(arena)
    expected = [arrays(rank_moves(alone, **state)) for state in states]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda s: arrays(rank_moves(arena, **s)), states * 2)) == expected * 2


def test_the_graph_is_the_callers_own():
    movement_graph(FACTORY).data[:] = 0
    assert movement_graph(FACTORY).data.min() == 1


@pytest.mark.parametrize(
    ("top", "anticipate", "count"), [(1, False, 400), (7, True, 40), (None, False, 5)]
)
def test_a_batch_gives_what_single_calls_do(top, anticipate, count):
    rng, arena, kinds = random.Random(2), arenalos.load("factory"), [Unit(1), Unit(2), Unit(1)]
    states = [random_state(arena, rng, near) for near in [None] * count + ["0510@0", "1712@0"] * 3]
    columns = {name: [state[name] for state in states] for name in states[0]}
    for name, width in ("enemies", 3), ("friends", 1):
        columns[name] = [(units + [-1] * 3)[:width] for units in columns[name]]
    shared = {"anticipate": anticipate, "weights": {"height": 0.3}}
    found = rank_batch(arena, **columns, enemy_units=kinds, top=top, threads=3, **shared)
    for state, (first, last) in zip(states, itertools.pairwise(found.first), strict=True):
        state["enemies"] = list(zip(state["enemies"], kinds, strict=False))
        alone = rank_moves(arena, **state, **shared)[:top]
        assert [array[first:last].tolist() for array in found[1:]] == arrays(alone)


def test_a_batch_takes_labels_and_may_be_empty():
    found = rank_batch(FACTORY, ["0713", 5], enemies=[["0801", -1], ["0713", "0801"]])
    assert (
        FACTORY.labels[found.positions[0]] == rank_moves(FACTORY, "0713", enemies="0801")[0].label
    )
    assert found.first.tolist() == [0, 1, 2]
    empty = rank_batch(FACTORY, [], enemies=[])
    assert empty.first.tolist() == [0] and empty.features.shape == (0, len(FEATURES))


@numba.njit
def look_up(table, pairs):
    found = np.empty((len(pairs), 4))
    for n, (one, other) in enumerate(pairs):
        found[n, 0], found[n, 1] = visible(table, one, other), cover(table, one, other)
        found[n, 2], found[n, 3] = modifier(table, one, other), distance(table, one, other)
    return found


@numba.njit
def explore(table, at, facing, walk, jump, tons, enemies, friends):
    return reachable(table, at, facing, walk, jump, tons, enemies, friends)


@pytest.mark.parametrize("grid", ["hex", "table"])
def test_jitted_code_looks_up_what_the_matrix_holds(grid):
    if grid == "hex":
        arena = random_arena("large", random.Random(3))
        options = {"attacker": Unit(1), "rules": "master-rules"}
    else:
        arena, options = arenalos.load("tournament", grid_step=4), {"target": Model(height=1)}
    los, table = arenalos.los_matrix(arena, **options), sight_table(arena, **options)
    rows, columns = (pairs := np.random.default_rng(1).integers(0, los.shape[0], (3000, 2))).T
    ranges = arena.ranges(*[np.arange(los.shape[0])] * 2)
    expected = [layer[rows, columns] for layer in (los.visible, los.cover, los.modifier, ranges)]
    assert look_up(table, pairs) == pytest.approx(np.transpose(expected))
    for wrong in (0, -1), (los.shape[0], 0):
        with pytest.raises(ArenaError, match="must be an index"):
            look_up(table, np.array([wrong]))
    with pytest.raises(ArenaError, match="must be an index"):
        distance(table, 0, los.shape[0])


def test_jitted_code_finds_the_same_moves():
    rng, table = random.Random(4), move_table(FACTORY)
    for _ in range(20):
        state = random_state(FACTORY, rng)
        units = {name: np.array([-1, *state[name]]) for name in ("enemies", "friends")}
        rows = explore(table, **state | units).tolist()
        assert reachable(table, **state | units).tolist() == rows
        moves = rank_moves(FACTORY, **state)
        columns = *arrays(moves)[:4], moves.hexes, moves.attacker_modifiers, moves.target_modifiers
        assert sorted(rows) == sorted(np.transpose(columns).tolist())
    fine = {"at": 0, "facing": 1, "walk": 4, "jump": 0, "tons": 50, "enemies": NOBODY}
    for wrong in (
        {"at": -1},
        {"facing": 0},
        {"walk": -1},
        {"jump": 2**62},
        {"enemies": np.array([0])},
        {"enemies": np.array([5, 5])},
        {"enemies": np.array([len(FACTORY.labels)])},
    ):
        with pytest.raises(ArenaError):
            explore(table, **fine | wrong, friends=NOBODY)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"arena": "factory"}, "expected an arena"),
        ({"at": "0514@4"}, "the moving unit: '0514@4' is not a position of factory. It has 0514@0"),
        ({"at": "0613"}, "write 0613w or 0613e"),
        ({"at": "9999"}, "off the map"),
        ({"at": -1}, "the moving unit: index -1 is out of range"),
        ({"at": True}, "True is neither a label nor an index"),
        ({"at": (3, 4)}, "is neither a label nor an index"),
        ({"facing": 0}, "facing must be a whole number from 1 to 6, not 0"),
        ({"walk": -1}, "walk must be a whole number from 0"),
        ({"walk": 2.5}, "walk must be"),
        ({"jump": 10**30}, "jump must be"),
        ({"jump": None}, "jump must be"),
        ({"tons": -5}, "tons must be"),
        ({"move": 6}, "move is in inches, for a table"),
        ({"enemies": ["0801", "0713@0"]}, "the moving unit and enemy 2 are both at 0713@0"),
        ({"enemies": ["0801"], "friends": ["0801"]}, "enemy 1 and friend 1 are both at 0801@0"),
        ({"enemies": ["0801", "0801@3"]}, "enemy 2: '0801@3' is not a position"),
        ({"enemies": 5}, "enemies must be a list of positions"),
        ({"enemies": {"0801": Unit()}}, "enemies must be a list of positions"),
        ({"enemies": itertools.count()}, "limit of 1,000 units"),
        ({"enemies": [("0801", Model())]}, "enemy 1: .*its unit must be a Unit"),
        ({"enemies": [Enemy("0801", walk=-2)]}, "enemy 1: walk must be"),
        ({"enemies": [Enemy("0801", move=6)]}, "enemy 1: move is in inches, for a table"),
        ({"unit": 2}, "unit must be a Unit"),
        ({"rules": "diagam"}, "Did you mean 'diagram'"),
        ({"rules": 3}, "rules must be a name"),
        ({"weights": {"sen": 1}}, "Did you mean 'seen'"),
        ({"weights": {"seen": float("nan")}}, "the weight of seen must be a number"),
        ({"weights": {"seen": "1"}}, "the weight of seen must be a number"),
        ({"weights": [1] * 15}, "or 26 numbers"),
        ({"anticipate": "yes"}, "anticipate must be true or false"),
    ],
)
def test_bad_input(changes, message):
    with pytest.raises(ArenaError, match=message):
        rank_moves(**{"arena": FACTORY, "at": "0713"} | changes)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"at": "0713"}, "at must hold a position for each state"),
        ({"at": [1, -1]}, "state 1: an index in at must be"),
        ({"at": [1.5, 2]}, "state 0: an index in at must be"),
        ({"at": ["0713", "0514@4"]}, "at: '0514@4' is not a position"),
        ({"enemies": [[5], [6, 7]]}, "pad with -1"),
        ({"enemies": [5, 6]}, "a row for each of the 2 states"),
        ({"enemies": [[5], [10**30]]}, "state 1: an index in enemies"),
        ({"enemies": [[5], [2]]}, "state 1: the moving unit and enemy 1 are both at 0103@0"),
        ({"enemies": [[5], [6]], "enemy_units": []}, "one unit for each of the 1 enemies"),
        ({"enemies": np.full((2, 1001), -1)}, "enemies holds more than the limit of 1,000"),
        ({"walk": [4, -1]}, "state 1: walk must be"),
        ({"walk": [4, 4, 4]}, "one for each of the 2 states"),
        ({"facing": None}, "facing must be"),
        ({"jump": "4"}, "state 0: jump must be"),
        ({"enemy_units": np.array(3)}, "enemy_units needs a list"),
        ({"top": 0}, "top must be"),
        (
            {"at": np.zeros(10**6, int), "walk": 999, "top": None},
            "a batch of 1,000,000 states needs",
        ),
    ],
)
def test_bad_batches(changes, message):
    with pytest.raises(ArenaError, match=message):
        rank_batch(FACTORY, **{"at": [1, 2]} | changes)


def test_bad_graphs():
    with pytest.raises(ArenaError, match="Known: walk, run"):
        movement_graph(FACTORY, mode="jump")
    for function in movement_graph, move_table:
        with pytest.raises(ArenaError, match=r"is for hex arenas, not <Table.*use rank_moves"):
            function(arenalos.load("tournament"))


def test_the_manual_runs_and_lists_the_features_in_order(capsys):
    manual, names = (Path(__file__).parents[2] / "docs" / "moves.md").read_text(), {}
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(example, names)
    assert "0713@0" in capsys.readouterr().out
    table = manual.partition("| Feature |")[2].partition("\n\n")[0]
    heads = " ".join(row.split("|")[1] for row in table.splitlines()[2:])
    assert tuple(re.findall(r"`(\w+)`", heads)) == FEATURES
