"""Each movement rule on hexes, and each reading in docs/moves.md."""

import pytest

import arenalos
from arenalos import events
from tests.arenas.making import arena, board, wall

FACTORY = arenalos.load("factory")
LOFT = '[[floor]]\nlevel = {}\nhexes = "0101-0808"\nholes = "{}"\n'
SPLIT = wall("0401:12 0408:6")
DOOR = wall("0404:12 0404:6", (0, 3), kind="door")


def ends(made, at, facing=1, modes=("stand", "walk"), **pace):
    """The least cost of each label, by the given modes."""
    found = {}
    for move in arenalos.rank_moves(made, at, facing, **pace):
        if move.mode in modes:
            found[move.label] = min(move.cost, found.get(move.label, move.cost))
    return found


def landings(made, at, jump, **more):
    return ends(made, at, modes=["jump"], walk=0, jump=jump, **more)


def cheapest(made, at, facing, label, **pace):
    moves = arenalos.rank_moves(made, at, facing, **pace)
    return min((move for move in moves if move.label == label), key=lambda move: move.cost)


def step(to, start="", **pace):
    """The cost of one step south between two hexes of a board, or None."""
    strip = board(start, to)
    return ends(strip, "0101", 4, **{"walk": 9} | pace).get(strip.labels[-1])


def test_a_hex_and_a_hexside_cost_one_each():
    moves = arenalos.rank_moves(arena(), "0404", facing=1, walk=3)
    costs = {(move.label, move.facing): (move.mode, move.cost) for move in moves}
    assert [costs["0404@0", facing][1] for facing in range(1, 7)] == [0, 1, 2, 3, 2, 1]
    assert costs["0404@0", 1] == ("stand", 0)
    assert costs["0401@0", 1] == costs["0603@0", 2] == ("walk", 3)


@pytest.mark.parametrize(
    ("to", "cost"),
    [
        ("", 1),
        ("woods:1", 2),
        ("rough:2", 3),
        ("rubble:3", 2),
        ("woods:2", 3),
        ("woods:1;rough:1", 3),
        ("woods:3", None),
        ("impassable:1", None),
        ("planted_fields:1;smoke:2", 1),
        ((1, ""), 2),
        ((2, ""), 3),
        ((3, ""), None),
        ((-2, ""), 3),
        ((-3, ""), None),
        ((1, "water:1"), 2),
        ((2, "water:2"), 4),
        ((5, "water:5"), 4),
        ("water:1", 3),  # and a level down, to the bed
        ("water:3", None),
        ("building:3;bldg_elev:2", 3),  # its roof
        ("building:3;bldg_elev:3", None),
        ("water:2;ice:1", 2),
        ("water:1;woods:3;bridge:1:9;bridge_elev:1", 2),
        ("water:1;bridge:1:18;bridge_elev:1", None),  # from its side
    ],
)
def test_terrain(to, cost):
    assert step(to) == cost


def test_a_deck_or_ice_is_not_passed_through():
    assert "0102@-1" not in ends(board("", "water:1;ice:1"), "0101", 4)
    assert "0102@-1" in ends(board("", "water:1;bridge:1;bridge_elev:1"), "0101", 4)
    span = "bridge:1:9;bridge_elev:2"
    assert set(ends(board(span, span), "0101@0", 4, walk=9)) == {"0101@0", "0102@0"}
    assert set(ends(board(span, span), "0101@2", 4, walk=9)) == {"0101@2", "0102@2"}


@pytest.mark.parametrize(("walk", "run"), [(0, 0), (1, 2), (3, 5), (4, 6), (5, 8)])
def test_running_is_half_as_far_again_rounded_up(walk, run):
    moves = arenalos.rank_moves(board(*[""] * 12), "0101", 4, walk)
    assert max(int(move.label[2:4]) - 1 for move in moves) == run
    assert all((move.cost > walk) == (move.mode == "run") for move in moves)


def test_a_backward_step_is_walked_and_changes_no_level():
    assert cheapest(board("", ""), "0101", 1, "0102@0").orders == ("back",)
    assert ends(board("", "", ""), "0101", 1, ["walk", "run"], walk=1) == {"0101@0": 1, "0102@0": 1}
    assert cheapest(board("", (1, "")), "0101", 1, "0102@1", walk=5).cost == 3 + 2
    assert cheapest(board("", (-1, "")), "0101", 1, "0102@-1", walk=5).cost == 3 + 2


def test_no_running_into_water():
    assert step((1, "water:1"), walk=2) == 2
    assert step((2, "water:2"), walk=3, modes=["run"]) == 4  # by minimum movement alone
    assert "0103@0" not in ends(board("", "", (2, "water:2")), "0101", 4, ["run"], walk=4)
    assert step("", (1, "water:1"), walk=1, modes=["run"]) == 2  # out of it, and a turn
    assert step("woods:2;rough:1", walk=3, modes=["run"]) == 4


def test_a_jump_costs_one_a_hex_over_anything_and_lands_facing_any_way():
    strip = board("", "woods:3", "impassable:1", "woods:2", "water:3", "")
    assert landings(strip, "0101", 4) == {"0104@0": 3, "0105@-3": 4}
    moves = arenalos.rank_moves(strip, "0101", walk=0, jump=3)
    assert sorted(move.facing for move in moves if move.mode == "jump") == [1, 2, 3, 4, 5, 6]


def test_a_jump_rises_by_its_points_and_falls_any_distance():
    ridge = board("", (3, ""), (-40, ""))
    assert landings(ridge, "0101", 2) == {}
    assert landings(ridge, "0101", 3) == {"0102@3": 1, "0103@-40": 2}


def test_a_jump_takes_any_shortest_path_and_no_detour():
    tower = arena('[[terrain]]\nhexes = "0403"\nlevel = 20')
    reached = landings(tower, "0404", 6)
    assert reached["0503@0"] == 2 and "0402@0" not in reached


def test_three_jump_points_cannot_reach_the_first_floor_and_four_can():
    assert not any(label.endswith("@4") for label in landings(FACTORY, "0514@0", 3))
    assert landings(FACTORY, "0514@0", 4)["0513@4"] == 1
    assert landings(FACTORY, "0610@8", 1)["0611e@0"] == 1


def test_a_jump_passes_windows_and_holes_but_no_wall_or_floor():
    assert landings(FACTORY, "0613e@0", 4)["0513@4"] == 1
    assert "0513@0" not in landings(FACTORY, "0613e@0", 8)
    fence = wall("0401:1 0408:5", (0, 4)), wall("0401:1 0408:5", (2, 3), kind="window")
    assert "0504@0" not in landings(arena(fence[0]), "0404", 3)
    assert "0504@0" in landings(arena(fence[0]), "0404", 4)
    assert "0504@0" not in landings(arena("".join(fence)), "0404", 1)
    assert "0504@0" in landings(arena("".join(fence)), "0404", 2)
    assert "0504@0" not in ends(arena("".join(fence)), "0404", walk=9)
    upstairs = {at for at in landings(arena(LOFT.format(2, "0403")), "0404@0", 2) if "@2" in at}
    assert upstairs == {"0402@2", "0303@2", "0503@2"}


def test_no_unit_lands_on_a_roof_but_may_pass_over_it():
    shed = arena(
        '[[floor]]\nlevel = 2\nhexes = "0403"\nstandable = false\n' + wall("0403:11 0403:1", (0, 2))
    )
    move = cheapest(shed, "0404", 1, "0402@0", walk=0, jump=2)
    assert move.path == ("0404@0", "0403@2", "0402@0")
    assert "0403@2" not in landings(shed, "0404", 2)


def test_a_unit_drops_through_a_hole_for_three_and_cannot_go_back_up():
    move = cheapest(FACTORY, "0513@4", 4, "0514@0", walk=3)
    assert (move.mode, move.cost, move.orders) == ("walk", 3, ("drop",))
    assert "0514@0" not in ends(FACTORY, "0513@4", 4, walk=2)
    assert not any(label.endswith("@4") for label in ends(FACTORY, "0514@0", walk=4))
    low = arena(LOFT.format(2, "0403"))
    assert ends(low, "0404@2")["0403@0"] == 3
    assert not any(label.endswith("@2") for label in ends(low, "0403@0", walk=30))


def test_each_storey_of_a_drop_costs_three_and_open_air_is_no_hole():
    assert ends(FACTORY, "0313@8", 1, walk=6)["0312@0"] == 6
    assert not any(
        "@0" in label for label in ends(FACTORY, "0710@8", walk=2, modes=["walk", "run"])
    )
    assert ends(FACTORY, "0513@4", 1, walk=6)["0514@0"] == 3 + 3  # not backwards


def test_the_ramp_costs_nothing_extra():
    assert cheapest(FACTORY, "1203@0", 4, "1207@4").path[1:-1] == ("1204@1", "1205@2", "1206@3")
    assert ends(FACTORY, "1203@0", 4)["1207@4"] == ends(FACTORY, "1207@4", 1)["1203@0"] == 4
    assert not {"1105@0", "1305@0"} & set(ends(FACTORY, "1205", 6, walk=3))  # its walls


def test_pipes_and_the_hollow_tank_cost_nothing():
    assert ends(FACTORY, "0502", 4)["0506@0"] == ends(FACTORY, "0301", 4)["0305@0"] == 4
    assert landings(FACTORY, "0502", 4)["0504@0"] == 2


def test_weight_limits():
    assert "0704@2" in ends(FACTORY, "0703", 4, tons=10)
    assert "0704@2" not in ends(FACTORY, "0703", 4, tons=11) | landings(FACTORY, "0703", 2)
    assert ends(FACTORY, "0510@8", 3, tons=100)["0610@8"] == 1
    assert "0610@8" not in ends(FACTORY, "0510@8", 3, tons=101)
    assert "0610@8" not in landings(FACTORY, "0510@8", 3, tons=101)
    assert "0510@8" in ends(FACTORY, "0610@8", 6, tons=101)  # it may get off


def test_a_fallen_bridge_is_no_way_across():
    assert ends(FACTORY, "0610@8", 2, walk=5)["1009w@8"] == 5
    assert "0809@8" not in ends(events.destroy(FACTORY, "0710").arena, "0610@8", 2, walk=9)


def test_a_lift_takes_a_unit_one_storey_for_one_point():
    move = cheapest(FACTORY, "0510@0", 1, "0510@4", walk=3)
    assert (move.cost, move.orders, move.lifts) == (3, ("forward", "up", "back"), (("small", 4),))
    assert not any(label.endswith("@8") for label in ends(FACTORY, "0509@0", walk=8))
    halfway = events.move_lift(FACTORY, "small", 4).arena
    assert ends(halfway, "0509@4", walk=1).items() >= {"0509@0": 1, "0509@8": 1}.items()


def test_a_lift_is_shut_where_its_car_is_not():
    assert "0509@4" not in ends(FACTORY, "0510@4", 1, walk=3) | landings(FACTORY, "0510@4", 9)
    assert "0509@0" not in ends(FACTORY, "0508", 4, walk=2)  # no door on that side


def test_a_lift_cannot_be_used_in_a_jump():
    assert landings(FACTORY, "0510@0", 8)["0509@0"] == 1
    for start in "0509@0", "0510@0":
        assert not {"0509@4", "0509@8", "0510@4"} & set(landings(FACTORY, start, 8))
    assert not any("0509" in label for label in landings(FACTORY, "0508", 20))  # nor from above


def test_an_overloaded_lift_stays_put():
    assert "0509@4" in ends(FACTORY, "0510@0", tons=125)
    assert {"0509@0", "0509@4"} & set(ends(FACTORY, "0510@0", tons=126)) == {"0509@0"}
    loaded = events.load_lift(FACTORY, "large", 80).arena
    assert "1713@4" in ends(loaded, "1712@0", 4, tons=45)
    assert "1713@4" not in ends(loaded, "1712@0", 4, tons=46)
    assert "1713@4" in ends(loaded, "1713@0", tons=80)  # it is that load


def test_another_unit_in_the_car_rides_too():
    reached = ends(FACTORY, "1713@0", 2, enemies=["1812@0"])
    assert "1713@4" in reached and "1812@4" not in reached


def test_a_unit_that_rides_is_seen_through_the_open_doors():
    assert not arenalos.line_of_sight(FACTORY, "0512@4", "0509@4").visible
    moves = arenalos.rank_moves(FACTORY, "0510@0", enemies=["0512@4"])
    assert moves.feature("seen_by")[moves.positions == FACTORY.index("0509@4")].tolist() == [1] * 6


def test_a_wall_is_impassable_until_destroyed_and_then_is_rubble():
    walled = arena(SPLIT)
    assert not any(label.startswith(("05", "0404e")) for label in ends(walled, "0404w", walk=30))
    broken = events.destroy(walled, "0404@0").arena
    assert ends(broken, "0304", 3)["0404e@0"] == 2
    assert ends(broken, "0304", 3)["0505@0"] == 3


def test_rubble_on_a_floor_slows_that_floor_alone():
    heap = arena(LOFT.format(4, "") + '[[rubble]]\nat = "0403@4"')
    assert (ends(heap, "0404@4")["0403@4"], ends(heap, "0404@0")["0403@0"]) == (2, 1)


def test_half_hexes():
    made = arena(SPLIT + DOOR)
    assert ends(made, "0401w", 4).items() >= {"0402w@0": 1, "0403w@0": 2}.items()
    assert ends(made, "0304", 3)["0505@0"] == 2  # a split hex is still one hex
    assert ends(made, "0404w", 2)["0404e@0"] == landings(made, "0404w", 1)["0404e@0"] == 1
    assert ends(made, "0304", 3, enemies=["0404e"])["0404w@0"] == 1
    assert "0404e@0" not in ends(made, "0304", 3, walk=1, enemies=["0404w"])
    assert "0505@0" not in ends(made, "0404w", 3, walk=1, enemies=["0404e"])


def test_other_units():
    strip = board("", "", "", "")
    assert set(ends(strip, "0101", 4, enemies=["0102"])) == {"0101@0"}
    assert set(ends(strip, "0101", 4, friends=["0102"])) == {"0101@0", "0103@0", "0104@0"}
    assert set(landings(strip, "0101", 3, enemies=["0102"], friends=["0104"])) == {"0103@0"}
    assert "0513@0" in ends(FACTORY, "0512@0", 4, enemies=["0513@4"])


def test_inside_a_building_a_unit_keeps_to_its_level_and_cannot_jump():
    house = "building:1;bldg_elev:5;bldg_cf:50"
    town = board("", house, house, "", interiors=True)
    assert ends(town, "0102@3", 4, walk=9).keys() == {"0102@3", "0103@3"}
    assert ends(town, "0101", 4, walk=5)["0104@0"] == 5
    assert landings(town, "0102@0", 9) == {}
    assert landings(town, "0101", 5).keys() == {"0102@5", "0103@5", "0104@0"}


def test_the_whole_factory_can_be_reached():
    reached = set(ends(FACTORY, "0107", walk=200, tons=10))
    raised = events.move_lift(events.move_lift(FACTORY, "small", 4).arena, "large", 4).arena
    reached |= set(ends(raised, "0107", walk=200, tons=10)) | set(ends(raised, "0509@4", walk=200))
    assert reached == set(FACTORY.labels)
