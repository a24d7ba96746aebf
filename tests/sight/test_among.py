"""`sight_among`, fog of war and jitted shots give what `line_of_sight` does."""

import itertools
import math
import random
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest

import arenalos
from arenalos import ArenaError, Unit, events, field_of_view, los_matrix, moves, sight_among
from arenalos._core.rules.hexes import KINDS
from arenalos._hex.model.arena import layout_of, plan_of
from arenalos._hex.sight import compiled
from arenalos._hex.sight.kernel.arrays import BUILDING
from arenalos._hex.sight.kernel.exact.search import FEW_WALLS
from tests.reference import generate
from tests.sight.fuzz import load, trial

LAYERS = "visible", "cover", "hindrance", "modifier"
SMALL = [kind for kind in generate.KINDS if not kind.startswith(("large", "long", "wide"))]
FLAT = arenalos.from_arrays(np.zeros((4, 4), int))


def some_units(rng, count):
    return [Unit(rng.choice([1, 1, 2, 2, 3, 7]), rng.choice(KINDS)) for _ in range(count)]


def changed(rng, arena):
    """With smoke, and other woods."""
    woods = arena.layers("woods")["woods"]
    woods[rng.randrange(len(woods))] = 0
    at = rng.randrange(len(arena.labels))
    return events.place_smoke(arena.with_terrain(woods=woods), at).arena


def assert_as_single_shots(shots, game, arena, at, units, rules, max_range=99):
    for i, j in itertools.product(range(len(at)), repeat=2):
        wanted = [0, 0, 0, 0, -1]
        if at[i] != -1 and at[j] != -1:
            one = arenalos.line_of_sight(
                arena, at[i], at[j], attacker=units[i], target=units[j], rules=rules
            )
            distance = arena.ranges([at[i]], [at[j]]).item()
            wanted = [getattr(one, name) * (distance <= max_range) for name in LAYERS] + [distance]
        found = [getattr(shots, name)[*game, i, j] for name in (*LAYERS, "range")]
        assert found == wanted, (at[i], at[j], units[i], units[j], rules)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", SMALL)
def test_a_batch_equals_single_shots(kind, seed):
    rng, scene, rules, _ = trial(kind, seed)
    first = load(scene)
    arenas = [first, first, changed(rng, first)]
    count = min(len(arena.labels) for arena in arenas)
    at = [[rng.choice([-1, *rng.choices(range(count), k=6)]) for _ in range(6)] for _ in arenas]
    units, reach = [some_units(rng, 6) for _ in arenas], rng.choice([3, 99])
    shots = sight_among(arenas, at, units, rules=rules, max_range=reach)
    assert shots.placed.tolist() == (np.array(at) >= 0).tolist()
    for n, arena in enumerate(arenas):
        assert_as_single_shots(shots, [n], arena, at[n], units[n], rules, reach)


@pytest.mark.parametrize("kind", ["interiors", "halves"])
def test_a_further_call_on_an_arena_answers_as_a_first_does(kind):
    rng, scene, rules, _ = trial(kind, 8)
    used, units = load(scene), some_units(rng, 5)
    at = np.random.default_rng(0).integers(-1, len(used.labels), size=(3, 5))
    sight_among(used, [-1], rules=rules)  # which numbers no buildings
    rows = [units, units[::-1], units]
    for where in (
        at[0],
        at[1].tolist(),
        at.astype(np.int32),
        at[:, ::-1],
        np.ma.masked_less(at, 9),
    ):
        for who in (None, units[0], units, tuple(units), *[rows] * (np.ndim(where) == 2)):
            keywords = {"rules": rules, "max_range": rng.choice([None, 2])}
            first, further = (
                sight_among(arena, where, who, **keywords)
                for arena in (arenalos.HexArena("copy", plan_of(used)), used)
            )
            for name in (*LAYERS, "range", "placed"):
                np.testing.assert_array_equal(
                    getattr(further, name), getattr(first, name), strict=True
                )
            units[0] = rng.choice(some_units(rng, 1))  # a list that has been seen may change


@pytest.mark.parametrize(("walls", "few"), [(40, True), (400, False)])
def test_few_walls_and_many_are_met_as_in_a_matrix(walls, few):
    rng = random.Random(walls)
    arena = load(generate.arena(rng, (24, 24), 2, walls))
    assert (len(layout_of(arena).walls) <= FEW_WALLS) == few
    at = rng.sample(range(len(arena.labels)), 200)
    shots, los = sight_among(arena, at), los_matrix(arena, rows=at, columns=at)
    for name in LAYERS:
        np.testing.assert_array_equal(getattr(shots, name), getattr(los, name))


@pytest.mark.parametrize("kind", SMALL)
def test_labels_may_name_any_level(kind):
    rng, scene, rules, _ = trial(kind, 5)
    arena, units = load(scene), some_units(rng, 7)
    at = [scene.label(generate.hovering(rng, scene)) for _ in range(6)] + [-1]
    assert_as_single_shots(sight_among(arena, at, units, rules=rules), [], arena, at, units, rules)


def test_elevation_counts_from_where_a_unit_would_stand():
    arena = arenalos.from_arrays([[0, 0, 3, 0, 0]], water=[[2, 0, 0, 0, 0]])
    units = [Unit(kind="vtol"), Unit()]
    seen = [sight_among(arena, [0, 4], units, elevation=[up, 0]).visible[0, 1] for up in (2, 3)]
    assert seen == [False, True]
    assert field_of_view(arena, [0], units[0], elevation=3)[4]


@pytest.mark.filterwarnings("error")
def test_a_masked_entry_is_no_unit():
    shots = sight_among(FLAT, np.ma.masked_equal(np.uint8([1, 200, 3]), 200))
    assert shots.range.tolist() == [[0, -1, 2], [-1, -1, -1], [2, -1, 0]]
    for at in ([1, np.ma.masked, 3], ["0102", np.ma.masked, 3]):
        assert sight_among(FLAT, at).range.tolist() == shots.range.tolist()
    ridge = arenalos.from_arrays([[0, 0, 3, 0, 0]])
    seen = [sight_among(ridge, [0, 4], elevation=[np.ma.masked, up]).visible[0, 1] for up in (1, 2)]
    assert seen == [False, True]
    assert sight_among(FLAT, []).visible.shape == (0, 0)
    assert not field_of_view(FLAT, [-1]).any()


@pytest.mark.parametrize("kind", SMALL)
def test_the_field_of_view_is_the_union_of_rows(kind):
    rng, scene, rules, _ = trial(kind, 6)
    arena = load(scene)
    arenas = [arena, arena, events.place_smoke(arena, 0).arena]
    at = np.array([rng.choices(range(len(arena.labels)), k=3) for _ in arenas])
    at[1, 0] = -1
    *units, target = some_units(rng, 4)
    for reach in (None, 2):
        found = field_of_view(arenas, at, units, target=target, rules=rules, max_range=reach)
        wanted = np.zeros_like(found)
        for game, slot in np.argwhere(at >= 0):
            row = [at[game, slot]]
            los = los_matrix(
                arenas[game], rows=row, attacker=units[slot], target=target, rules=rules
            )
            wanted[game] |= los.visible[0] & (arena.ranges(row, slice(None))[0] <= (reach or 99))
        np.testing.assert_array_equal(found, wanted)


def test_a_jitted_shot_equals_the_matrix():
    @numba.njit
    def shoot(tracer, pairs):
        return [moves.shot(tracer, pair[0], pair[1]) for pair in pairs]

    for kind in SMALL:
        rng, scene, rules, _ = trial(kind, 7)
        arena, (attacker, target) = load(scene), some_units(rng, 2)
        keywords = {"attacker": attacker, "target": target, "rules": rules}
        pairs = np.random.default_rng(0).integers(len(arena.labels), size=(200, 2))
        found, los = shoot(moves.tracer(arena, **keywords), pairs), los_matrix(arena, **keywords)
        layers = [getattr(los, name) for name in LAYERS] + [arena.ranges(None, None)]
        np.testing.assert_array_equal(found, np.stack(layers, axis=-1)[*pairs.T])
    with pytest.raises(ArenaError, match="must be an index"):
        shoot(moves.tracer(FLAT), np.array([[0, 16]]))


@pytest.mark.parametrize("walled", [False, True])
def test_a_box_of_the_map_answers_as_the_whole_does(walled):
    rng = random.Random(0)
    size = 130, 128
    assert math.prod(size) > compiled.LARGE
    scene = (
        generate.arena(rng, size, 1, 200) if walled else generate.board(rng, size, 3, True, True)
    )
    whole, rules = load(scene), generate.mixed_rules(rng)
    compiled.compiled_for(whole, rules)
    part = arenalos.HexArena("copy", plan_of(whole))
    for _ in range(40):
        centre = rng.randrange(len(whole.labels))
        near = np.flatnonzero(whole.ranges([centre], None)[0] <= 3)
        at = rng.choices(near.tolist(), k=2)
        answers = [
            (
                los_matrix(arena, rows=near, columns=near, rules=rules).modifier.tolist(),
                los_matrix(arena, rows=near, columns=near, rules=rules).cells.tolist(),
                sight_among(arena, [*near, -1], rules=rules).modifier.tolist(),
                field_of_view(arena, at, rules=rules, max_range=1).tolist(),
                arenalos.line_of_sight(arena, *at, rules=rules),
            )
            for arena in (whole, part)
        ]
        assert answers[0] == answers[1]
        assert compiled.compiled_for(part, rules, layout_of(part).positions[near]).is_cropped


def town():
    """One building over most of the map, and some units inside it."""
    arena = arenalos.from_arrays(np.zeros((40, 40), int), building=np.pad(np.full((38, 38), 3), 1))
    return arena, ["2020@0", "2021@1", "2121@0", "2022@0"]


def test_numbering_buildings_changes_nothing_that_a_thread_may_be_reading():
    arena, at = town()
    sight_among(arena, [0, 1])
    shared = compiled.compiled_for(arena, arena.rules).voxels
    shared.links[:, BUILDING] = -7
    assert sight_among(arena, at).visible.all()
    assert (shared.links[:, BUILDING] == -7).all()


def test_two_threads_agree_inside_the_buildings_of_a_fresh_arena():
    arena, at = town()
    games = [at] * 50
    expected, together = sight_among(arena, games).modifier, threading.Barrier(2, timeout=60)

    def ask(fresh):
        together.wait()
        return sight_among(fresh, games).modifier

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(2) as pool:
            for _ in range(100):
                for found in pool.map(ask, [town()[0]] * 2):
                    np.testing.assert_array_equal(found, expected)
    finally:
        sys.setswitchinterval(interval)


def test_smoke_and_burnt_woods_keep_the_walls():
    factory = arenalos.load("factory")
    states = factory, changed(random.Random(0), factory)
    before, after = (compiled.compiled_for(arena, factory.rules).voxels for arena in states)
    assert after.walls is before.walls
    assert after.near_walls is before.near_walls


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"at": [0, 16]}, "index 16 is out of range"),
        ({"at": [0, -2]}, "index -2 is out of range"),
        ({"at": ["0101", "0909"]}, "0909"),
        ({"at": [0.5, 1]}, "neither a label nor an index"),
        ({"at": [True, False]}, "mask|flags"),
        ({"at": 3}, r"shape \(\)"),
        ({"at": [[[0]]]}, r"shape \(1, 1, 1\)"),
        ({"at": [[0], [1, 2]]}, "rows of one length"),
        ({"arena": [FLAT, FLAT]}, "a row of units for each"),
        ({"arena": [FLAT, arenalos.Table(size=(4, 4))]}, "of one game"),
        ({"arena": []}, "expected an arena"),
        ({"units": [Unit()]}, "one for each"),
        ({"units": arenalos.Model()}, "must be a Unit"),
        ({"elevation": [1, 2, 3]}, "one for each"),
        ({"elevation": -1}, "from 0 up"),
        ({"elevation": 0.5}, "whole levels"),
        ({"elevation": 1e30}, "over 999"),
        ({"max_range": -1}, "range limit"),
    ],
)
@pytest.mark.parametrize("function", [sight_among, field_of_view])
@pytest.mark.parametrize("first", [True, False])
def test_bad_input_is_named(function, arguments, message, first):
    arena = arenalos.HexArena("flat", plan_of(FLAT))
    if not first:
        function(arena, [0, 1])
    with pytest.raises(ArenaError, match=message):
        function(**{"arena": arena, "at": [0, 1]} | arguments)
