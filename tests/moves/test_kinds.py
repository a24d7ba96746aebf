"""Kinds of unit, roads, stacking, flight, arcs, and what each way of asking makes of them."""

import itertools
import math
import pickle
import warnings

import numpy as np
import pytest

import arenalos
from arenalos import ArenaError, ArenaWarning, Rules, Unit, events, rank_moves
from arenalos._hex.moves import network
from arenalos.moves import (
    SIDES,
    Enemy,
    firing_arc,
    move_table,
    movement_graph,
    rank_batch,
    reachable,
    side_hit,
)
from tests.arenas.making import arena, board
from tests.moves.test_rules import FACTORY, cheapest, ends

TRACKED, WHEELED, HOVER, INFANTRY, VTOL = (
    Unit(kind=kind) for kind in ("tracked", "wheeled", "hover", "infantry", "vtol")
)
ROAD = "road:1:9"


def test_a_kind_has_its_usual_height_unless_one_is_given():
    assert (Unit(), Unit(1).kind) == (Unit(2, "mech"), "mech")
    assert (HOVER.height, Unit(2, "hover").height) == (1, 2)
    with pytest.raises(ArenaError, match="Known: mech, tracked, wheeled, hover, infantry, vtol"):
        Unit(kind="tank")


@pytest.mark.parametrize(("unit", "bonus"), [(TRACKED, 1), (WHEELED, 1), (HOVER, 1), (Unit(), 0)])
def test_the_road_bonus(unit, bonus):
    for mode, points in ("walk", 4), ("run", 6):
        reached = ends(board(*[ROAD] * 9), "0101", 4, [mode], unit=unit)
        assert max(reached.values()) == points + bonus
    assert max(ends(board("", *[ROAD] * 8), "0101", 4, unit=unit).values()) == 4


def test_the_core_rules():
    assert ends(board("", (1, "")), "0101", 1, rules="core")["0102@1"] == 2  # backwards
    assert ends(board(ROAD, (2, ROAD)), "0101", 4, rules="core")["0102@2"] == 2
    assert ends(board(ROAD, (1, ROAD)), "0101", 4, rules="core", unit=TRACKED)["0102@1"] == 3
    lake = board("", "", "water:1")
    assert ends(lake, "0101", 4, ["run"], walk=3, rules="core")["0103@-1"] == 4


def test_headroom():
    low = board("", "bridge:1:18;bridge_elev:1", "")
    assert "0103@0" in ends(low, "0101", 4, unit=TRACKED)
    assert set(ends(low, "0101", 4)) == {"0101@0"}


def test_stacking():
    strip, tanks = board("", "", "", ""), [("0102", TRACKED)] * 2
    assert set(ends(strip, "0101", 4, enemies=tanks)) == {"0101@0", "0102@0"}
    assert len(ends(strip, "0101", 4, enemies=[("0102", INFANTRY)])) == 4
    assert len(ends(strip, "0101", 4, enemies=[("0102@2", VTOL)])) == 4
    assert len(ends(strip, "0101", 4, enemies=[("0102@1", VTOL)])) == 2
    assert len(ends(strip, "0101", 4, friends=tanks[:1])) == 4
    assert set(ends(strip, "0101", 4, friends=tanks)) == {"0101@0", "0103@0", "0104@0"}
    assert len(ends(strip, "0102", 4, enemies=tanks)) == 4  # it may leave


def test_a_friend_in_a_lift_adds_its_weight():
    for tons, rides in (45, True), (46, False):
        reached = ends(FACTORY, "1712@0", 4, tons=80, friends=[Enemy("1812@0", tons=tons)])
        assert ("1713@4" in reached) == rides


def test_a_prone_mech_is_seen_as_one_level_high():
    moves = rank_moves(board("", (1, ""), "", ""), "0101", 4, 0, enemies=["0104"], prone=True)
    assert (moves.prone.tolist(), moves.feature("seen_by").tolist()) == ([True], [0])
    move = cheapest(board("", ""), "0101", 1, "0102@0", prone=True)
    assert (move.cost, move.orders[0]) == (3, "stand up")


def test_the_default_weights_go_round_a_hazard_but_cross_one_that_bars_the_way():
    magma = np.zeros((3, 9), int)
    magma[1, 1:] = 1
    field, asked = arenalos.from_arrays(0 * magma).with_terrain(magma=magma), {"weapons": []}
    assert not rank_moves(field, "0201", 4, enemies=["0209"], **asked).hazards[0]
    assert rank_moves(field, "0201", 4, enemies=["0209"], weights={"hazard": 0}, **asked).hazards[0]
    moves = rank_moves(board("", "magma:1", "", ""), "0101", 4, 1, enemies=["0104"], **asked)
    assert moves.hazards[0]


def test_smoke_and_fire_keep_the_network_and_fire_is_a_hazard():
    before = arena()
    steps = move_table(before).steps
    after = events.light_fire(events.place_smoke(before, "0101").arena, "0403").arena
    assert move_table(after).steps is steps
    moves = rank_moves(after, "0404", walk=1)
    assert moves.hazards[moves.positions == after.index("0403")].all()
    assert not rank_moves(before, "0404", walk=1).hazards.any()


def test_a_vtol_flies_and_is_seen_at_its_level():
    hills = board("", "woods:1", (4, ""), "")
    moves = rank_moves(hills, "0101@2", 4, 6, unit=VTOL, enemies=["0104", ("0104@9", VTOL)])
    labels = [move.label for move in moves]
    assert {"0101@0", "0102@3", "0103@4", "0104@5"} <= set(labels) and "0102@2" not in labels
    for turn in range(0, len(moves), 9):
        at = hills.coordinates[moves.positions[turn], 2] + moves.altitudes[turn]
        assert labels[turn].endswith(f"@{at:g}")
        for slot, (to, unit) in enumerate([("0104", None), ("0104@9", VTOL)]):
            shot = arenalos.line_of_sight(hills, labels[turn], to, attacker=VTOL, target=unit)
            assert moves.outgoing.visible[turn, slot] == shot.visible
    assert (moves.target_modifiers[moves.modes > 0] >= 1).all()
    assert rank_moves(hills, "0101", enemies=[("0104@20", VTOL)]).feature("seen_by").max() == 1
    assert rank_moves(hills, "0101", enemies=["0104"]).feature("seen_by").max() == 0


@pytest.mark.parametrize("unit", [Unit(), TRACKED, HOVER, INFANTRY, VTOL])
def test_batches_the_graph_and_jitted_code_agree_with_single_calls(unit):
    from scipy.sparse.csgraph import dijkstra

    made = board("", ROAD, ROAD, "water:1", "woods:1", "", (1, ""), "mud:1", "", columns=3)
    starts = ["0101@3", "0303@1"] if unit is VTOL else ["0101", "0303"]
    others = {"enemies": [("0202@5", VTOL)], "friends": [("0201", TRACKED)]}
    for more in {"anticipate": True}, {"longer_paths": True}, {"prone": unit == Unit()}:
        rows = {name: [[units[0][0]]] * 2 for name, units in others.items()}
        kinds = {"unit": unit, "enemy_units": [VTOL], "friend_units": [TRACKED]}
        batch = rank_batch(made, starts, walk=3, top=None, **rows, **kinds, **more)
        for at, span in zip(starts, itertools.pairwise(batch.first), strict=True):
            alone = rank_moves(made, at, walk=3, unit=unit, **others, **more)
            for name in "positions", "scores", "hexes", "hazards", "altitudes", "target_modifiers":
                assert getattr(batch, name)[slice(*span)].tolist() == getattr(alone, name).tolist()
    assert len(pickle.loads(pickle.dumps(batch))) == 7

    alone, start = rank_moves(made, starts[0], walk=3, unit=unit), 27 * (unit is VTOL)
    numbers = alone.positions + 9 * alone.altitudes
    rows = reachable(move_table(made, unit=unit), start, 1, 3, 0, 50, [], [])
    expected = np.column_stack([numbers, alone.facings, alone.modes, alone.costs])
    assert sorted(rows[:, :4].tolist()) == sorted(expected.tolist())
    costs = dijkstra(movement_graph(made, unit=unit), indices=6 * start)
    walked = (alone.modes < 2) & (alone.costs <= 3)
    assert costs[6 * numbers + alone.facings - 1][walked].tolist() == alone.costs[walked].tolist()


def test_a_large_map_is_built_only_near_the_unit():
    draws, shape = np.random.default_rng(1), (142, 142)
    planes = {"level": draws.integers(0, 2, shape), "woods": draws.integers(0, 2, shape)}
    starts = "030030", "001001", "142142", "001142", "033033"
    enemies = "031028", "004002", "031028", "003139", "031028"
    asked = [(at, 2, 4, 3, [enemy]) for at, enemy in zip(starts, enemies, strict=True)]
    whole, large = arenalos.from_arrays(**planes), arenalos.from_arrays(**planes)
    move_table(whole)
    expected, found = ([rank_moves(each, *state) for state in asked] for each in (whole, large))
    assert found == expected and found[0][5].path == expected[0][5].path
    built_whole = [not network.in_blocks(each, Unit(), each.rules) for each in (whole, large)]
    assert built_whole == [True, False]


def test_an_enemy_in_the_same_hex_is_ahead():
    made, enemy = arena(), ("0404", INFANTRY)
    moves = rank_moves(made, "0404", enemies=[enemy])
    arcs = firing_arc(made, moves.positions, moves.facings, "0404")
    assert (moves.feature("ahead") == (arcs == SIDES.index("front"))).all()
    assert (moves.feature("behind") == (arcs == SIDES.index("rear"))).all()
    assert moves.feature("ahead")[moves.positions == made.index("0404")].tolist() == [1] * 6


def test_the_arcs_of_a_ranking_are_rounded_like_any_other():
    made, enemy = arenalos.from_arrays(np.zeros((3, 130), int)), "001001"
    moves = rank_moves(made, "002128", walk=2, enemies=[enemy])
    arcs = firing_arc(made, moves.positions, moves.facings, enemy)
    assert (moves.feature("ahead") == (arcs == SIDES.index("front"))).all()


def test_water_that_freezes_under_a_bridge_is_no_longer_deep():
    before = board("", "water:2;bridge:1:9;bridge_elev:0;bridge_cf:50", "")
    asked = {"at": "0101@3", "unit": VTOL, "enemies": [("0102@3", VTOL)]}
    rank_moves(before, **asked)
    after = before.with_terrain(ice=np.array([[0, 1, 0]]))
    found, afresh = (
        rank_moves(each, **asked) for each in (after, pickle.loads(pickle.dumps(after)))
    )
    assert found == afresh and (found.features == afresh.features).all()
    assert network.depths(before).any() and not network.depths(after).any()


@pytest.mark.parametrize(
    ("terrain", "asked", "message"),
    [
        (
            "woods:2",
            {"unit": TRACKED},
            "a tracked vehicle cannot stand at 0101@0, because of woods",
        ),
        (
            "ultra_sublevel:1",
            {"enemies": [1]},
            "a Mech cannot stand at 0101@0, because of a bottom",
        ),
        ("water:1", {"unit": VTOL}, "a VTOL cannot stand at 0101@-1, because of water. Give the"),
        ("woods:1", {"unit": VTOL, "at": "0101@2"}, "a VTOL cannot fly at 0101@2"),
        ("", {"unit": VTOL, "at": "0101@51"}, "at most 50 levels"),
        ("", {"unit": VTOL, "jump": 1}, "a VTOL cannot jump"),
        ("", {"unit": HOVER, "prone": True}, "only a Mech can be prone"),
        ("", {"friends": [(0, HOVER)] * 2}, "friend 1 and friend 2 are all at 0101@0"),
    ],
)
def test_a_unit_that_cannot_start(terrain, asked, message):
    with pytest.raises(ArenaError, match=message):
        rank_moves(board(terrain, ""), **{"at": "0101"} | asked)


def test_a_batch_names_the_state_that_cannot_start():
    with pytest.raises(ArenaError, match="state 1: a wheeled vehicle cannot stand at 0102@0"):
        rank_batch(board("", "rough:1"), [0, 1], unit=WHEELED)
    with pytest.raises(ArenaError, match="prone means nothing on a table"):
        rank_batch(arenalos.load("tournament", grid_step=4), [0], prone=True)


def test_terrain_that_is_not_priced_warns_once():
    icy = board("sky:1", "")
    with pytest.warns(ArenaWarning, match="no known movement cost.*sky"):
        rank_moves(icy, "0101")
    with warnings.catch_warnings(action="error"):
        rank_moves(events.place_smoke(icy, "0102").arena, "0101", unit=HOVER)


def test_arcs_and_sides_follow_the_bearing():
    flat = arena()
    here, everywhere = flat.index("0404"), np.arange(64)
    x, y, _ = (flat.coordinates - flat.coordinates[here]).T
    facings = np.arange(1, 7)[:, None]
    for found, front, flank in (
        (firing_arc(flat, here, facings, everywhere), 60, 120),
        (side_hit(flat, everywhere, "0404", facings), 90, 150),
        (side_hit(flat, everywhere, "0404", facings, target=HOVER), 30, 150),
    ):
        for way, at in np.ndindex(6, 64):
            turn = round(math.degrees(math.atan2(x[at], -y[at])) - 60 * way) % 360 * (at != here)
            side = (
                "front" if min(turn, 360 - turn) <= front else "right" if turn <= flank else "rear"
            )
            assert SIDES[found[way, at]] == ("left" if 360 - flank <= turn < 360 - front else side)
    for wrong, message in (
        ((0, 7, 1), "facing"),
        ((0, 1, 64), "to"),
        (([0, 1], 1, [1] * 3), "broad"),
    ):
        with pytest.raises(ArenaError, match=message):
            firing_arc(flat, *wrong)


@pytest.mark.parametrize(
    ("origin", "woods", "side"),
    [("0604", "0504", "front"), ("0604", "0505", "right"), ("0204", "0305", "left")],
)
def test_on_a_boundary_the_shot_comes_from_the_side_that_hinders_it(origin, woods, side):
    made = arena(f'[[terrain]]\nhexes = "{woods}"\nwoods = "light"')
    assert SIDES[side_hit(made, origin, "0404", 1, rules=Rules(divided="attacker"))] == side
