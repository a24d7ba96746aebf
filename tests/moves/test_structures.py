"""Loads, the ways into and out of solid buildings, jumps, poor roads and hidden hazards."""

import numpy as np
import pytest

import arenalos
from arenalos import Unit, events, rank_moves
from arenalos._hex.moves.deployment import HexDeployment
from arenalos.moves import Enemy, legal_moves, movement_graph, safest_route
from tests.arenas.making import arena, board, saved_and_read, wall
from tests.moves.test_kinds import HOVER, INFANTRY, ROAD, TRACKED, VTOL, WHEELED
from tests.moves.test_rules import FACTORY, ends, landings

TOWER = "building:2;bldg_elev:6;bldg_cf:90"
ANY = "stand", "walk", "run", "jump"


@pytest.mark.parametrize(
    ("terrain", "level", "most"),
    [
        ("water:2;bridge:2:9;bridge_elev:0;bridge_cf:35", 0, 35),
        ("building:4;bldg_elev:1;bldg_cf:20", 1, 20),
        ("fuel_tank:1;fuel_tank_elev:1;fuel_tank_cf:25", 1, 25),
        *((f"building:{n};bldg_elev:1", 1, cf) for n, cf in enumerate([15, 40, 90, 120], 1)),
    ],
)
def test_a_deck_or_a_roof_bears_its_construction_factor(terrain, level, most):
    strip, top = saved_and_read(board(ROAD, terrain, ROAD)), f"0102@{level}"
    at = strip.index(top)
    for tons, borne in (most, True), (most + 1, False):
        assert (top in ends(strip, "0101", 4, tons=tons)) == borne
        assert (top in landings(strip, "0101", 3, tons=tons)) == borne
        assert (top in ends(strip, "0102@3", unit=VTOL, tons=tons)) == borne
        assert legal_moves(strip, [0], tons=tons, jump=3)[0, at].any() == borne
        assert (movement_graph(strip, tons=tons)[3, 6 * at + 3] > 0) == borne
    assert "0103@0" in ends(strip, top, 4, tons=most + 1)  # it may get off


def test_an_upper_floor_bears_its_factor_and_a_ground_floor_anything():
    town = board((1, ""), "building:1;bldg_elev:4", interiors=True)
    assert set(ends(town, "0101", 4, tons=15)) == {"0101@1", "0102@0", "0102@1"}
    assert set(ends(town, "0101", 4, tons=100)) == {"0101@1", "0102@0"}
    assert "0102@1" not in ends(town, "0102@0", unit=INFANTRY, tons=16)


def test_infantry_weighs_three_tons():
    for cf, borne in (3, True), (2, False):
        strip = board("", f"building:1;bldg_elev:1;bldg_cf:{cf}")
        assert ("0102@1" in ends(strip, "0101", unit=INFANTRY)) == borne
        assert legal_moves(strip, [0], unit=INFANTRY)[0, 1].any() == borne
        assert (safest_route(strip, 0, 1, [0, 0], unit=INFANTRY) is not None) == borne
    assert "1713@4" in ends(FACTORY, "1712@0", 4, tons=122, friends=[("1812@0", INFANTRY)])
    assert "1713@4" not in ends(FACTORY, "1712@0", 4, tons=123, friends=[("1812@0", INFANTRY)])


def test_a_deck_also_bears_the_units_whose_weight_is_given():
    strip = board(ROAD, "water:2;bridge:2:9;bridge_elev:0;bridge_cf:90", ROAD)
    for tons, crosses in (40, True), (41, False), (None, True):
        reached = ends(strip, "0101", 4, friends=[Enemy("0102@0", TRACKED, tons=tons)])
        assert ("0102@0" in reached) == ("0103@0" in reached) == crosses


@pytest.mark.parametrize(("unit", "limit"), [(Unit(), 2), (TRACKED, 1), (HOVER, 1), (INFANTRY, 1)])
@pytest.mark.parametrize("street", range(-3, 4))
def test_one_step_into_a_building_keeps_its_level_or_finds_the_ground_floor(unit, limit, street):
    town = board((street, ""), TOWER, interiors=True)
    steps = movement_graph(town, unit=unit).toarray()[3::6, 3::6] > 0
    entered = {int(z) for z in town.coordinates[steps[0], 2]}
    assert entered == {z for z in (street, 0) if z >= 0 and abs(z - street) <= limit}
    steps = movement_graph(town, unit=unit).toarray()[::6, ::6] > 0
    assert steps[town.index("0102@0"), 0] == (abs(street) <= limit)


def test_a_building_on_a_slope_is_crossed_by_its_ground_floors():
    town = board(TOWER, (1, TOWER), (2, TOWER), (2, ""), interiors=True)
    assert "0104@2" in ends(town, "0101@0", 4, walk=11, unit=TRACKED)
    assert "0101@0" in ends(town, "0104", 1, walk=13, unit=TRACKED)
    assert not {"0102@2", "0103@3"} & set(ends(town, "0101@0", 4, walk=8))


def test_no_step_goes_through_a_roof():
    town = board("building:3;bldg_elev:1", TOWER, interiors=True)
    assert set(ends(town, "0101@1", 4, walk=20)) == {"0101@1", "0102@1"}
    assert set(ends(town, "0102@0", 1, walk=20)) == {"0101@0", "0102@0"}


@pytest.mark.parametrize("walk", [0, 1])
@pytest.mark.parametrize("street", [-1, 0, 1])
def test_infantry_can_always_step_into_and_out_of_a_ground_floor(walk, street):
    town = board((street, ""), TOWER, interiors=True)
    assert "0102@0" in ends(town, "0101", walk=walk, unit=INFANTRY)
    assert town.labels[0] in ends(town, "0102@0", walk=walk, unit=INFANTRY)


def test_only_infantry_move_with_no_points():
    assert len(ends(arena(), "0404", walk=0, unit=INFANTRY)) == 7
    assert len(ends(arena(), "0404", modes=ANY, walk=0, unit=TRACKED)) == 1


def test_infantry_jump_into_the_first_hex_of_a_building_and_out_of_it():
    town = board("", "", TOWER, TOWER, "", "", interiors=True)
    inside = {f"0103@{level}" for level in range(4)}
    assert set(landings(town, "0101", 3, unit=INFANTRY)) == {"0102@0", *inside}
    assert set(landings(town, "0103@5", 3, unit=INFANTRY)) == {"0101@0", "0102@0"}
    assert set(landings(town, "0101", 3)) == {"0102@0"} and not landings(town, "0103@0", 3)


def test_a_submerged_mech_cannot_jump():
    assert not landings(board("water:2", "water:1", ""), "0101", 5)
    assert not landings(board("water:1", ""), "0101", 5, unit=Unit(height=1))
    assert "0102@0" in landings(board("water:1", ""), "0101", 5)
    assert "0102@0" in landings(board("water:2;ice:1", ""), "0101@0", 5)
    assert "0102@0" in landings(board("water:2", ""), "0101", 5, unit=HOVER)


def test_a_jump_does_not_leave_by_one_window_and_come_back_by_another():
    assert "0613w@4" not in landings(FACTORY, "0513@8", 1)
    assert "0613e@0" in landings(FACTORY, "0513@8", 1)
    for path, inside, outside in ("0401:12 0408:6", "w", "e"), ("0204:9 0604:3", "n", "s"):
        made = arena(
            wall(path, (0, 9))
            + wall(path, (0, 2), kind="window")
            + wall(path, (4, 6), kind="window")
            + '[[floor]]\nlevel = 4\nhexes = "0101-0808"\nholes = "0404'
            + f'{outside}"'
        )
        lower = {label for label in landings(made, f"0404{inside}@4", 1) if label.endswith("@0")}
        assert f"0404{outside}@0" in lower
        assert not lower & {f"0404{inside}@0", "0304@0"}


@pytest.mark.parametrize(
    ("road", "fast"),
    [
        ("road:2:9", (TRACKED, WHEELED, HOVER)),
        ("road:3:9", (HOVER,)),
        ("road:4:9", (TRACKED, HOVER)),
        ("road:3:9;pavement:1", (TRACKED, WHEELED, HOVER)),
    ],
)
def test_the_road_bonus_follows_the_surface(road, fast):
    strip = saved_and_read(board(ROAD, road + ";woods:2", ROAD, ROAD, ROAD))
    for unit in TRACKED, WHEELED, HOVER:
        reached = ends(strip, "0101", 4, walk=2, unit=unit)
        assert "0103@0" in reached and ("0104@0" in reached) == (unit in fast)


@pytest.mark.parametrize(
    ("terrain", "risky"),
    [
        ("pavement:1;black_ice:1", True),
        ("water:1;bridge:1:9;bridge_elev:0;black_ice:1", True),
        (f"{TOWER};bldg_basement_type:3", True),
        (f"{TOWER};bldg_basement_type:1", False),
    ],
)
def test_black_ice_and_basements_are_hazards(terrain, risky):
    strip = saved_and_read(board(ROAD, terrain, interiors=True))
    moves = rank_moves(strip, "0101", 4)
    assert set(moves.hazards[moves.positions == strip.index("0102@0")]) == {risky}


def test_factors_are_layers_and_go_with_their_building():
    town = board("", f"{TOWER};bldg_basement_type:2")
    assert [plane.tolist() for plane in town.layers("cf", "basement").values()] == [
        [[0, 90]],
        [[0, 1]],
    ]
    weaker = town.with_terrain(cf=np.array([[0, 10]]))
    assert weaker != town and weaker.fingerprint == town.fingerprint
    assert "0102@6" in landings(town, "0101", 6) and not landings(weaker, "0101", 6)
    assert events.collapse_building(town, "0102").arena == board("", "rubble:2")


def test_a_report_leaves_out_where_its_unit_cannot_stand():
    made = arenalos.from_arrays([[0, 0, 0]], woods=[[0, 2, 0]], water=[[0, 0, 1]])
    stands = HexDeployment(made, made.rules).stands
    assert (stands(Unit()).tolist(), stands(TRACKED).tolist()) == ([1, 1, 1], [1, 0, 0])
