"""One test for each fixed fact of the Factory."""

from itertools import pairwise

import pytest

import arenalos
from arenalos import events
from arenalos._hex.model import grid, meeting
from arenalos._hex.model.arena import layout_of, locate_place

FACTORY = arenalos.load("factory")
PLAN, LAYOUT, FACTS = FACTORY._plan, FACTORY._layout, FACTORY.describe()
SMALL = {place[:3] for place in PLAN.floors | PLAN.holes if place[0] < 7}
LARGE = {place[:3] for place in PLAN.roofs}


def levels(spot):
    return [int(label.split("@")[1]) for label in FACTORY.labels if label.startswith(spot + "@")]


def walled(a, b, arena=FACTORY):
    ends = (locate_place(arena, label) for label in (a, b))
    return meeting.walled_voxels(layout_of(arena).walls, *ends)


def sight(a, b, arena=FACTORY):
    return arenalos.line_of_sight(arena, a, b)


def test_storeys_are_four_levels():
    assert levels("0512") == levels("1408") == [0, 4, 8]


def test_the_small_building_is_on_the_left_and_has_no_roof():
    assert {locate_place(FACTORY, label)[:3] for label in ("0512", "0513", "0514")} <= SMALL
    assert max(SMALL)[0] < min(LARGE)[0]
    assert max(level for *spot, level in LAYOUT.floors.tolist() if tuple(spot) in SMALL) == 8


def test_the_large_building_has_a_roof_that_none_can_stand_on():
    assert {place[3] for place in PLAN.roofs} == {12}
    assert {at[:3] for at in PLAN.floors | PLAN.holes if at[3] == 4} <= SMALL | LARGE
    assert not any(label.endswith("@12") for label in FACTORY.labels)
    assert not sight("1408@8", "1407@20").visible


def test_the_bridge_joins_the_second_floors_and_can_be_passed_under():
    assert FACTS["bridges"] == [
        {"name": "bridge", "hexes": "0610 0710 0809 0909", "level": 8}
        | {"limit": 100, "cf": 110, "falls_after": 2}
    ]
    way = ["0410", "0510", "0610", "0710", "0809", "0909", "1009w", "1009e"]
    for a, b in pairwise(way):
        assert FACTORY.ranges([FACTORY.index(a + "@8")], [FACTORY.index(b + "@8")]) <= 1
        assert not walled(a, b) & {8, 9}
    assert levels("0809") == [0, 8]
    assert sight("0807", "0811").visible


def test_the_ramp_climbs_to_the_first_floor_between_walls():
    assert FACTS["ramps"][0]["path"] == "1203@0 1204@1 1205@2 1206@3 1207@4"
    assert {place[:3] for place in PLAN.ramps[0].path} <= LARGE
    for row, level in ((4, 1), (5, 2), (6, 3)):
        assert levels(f"12{row:02}") == [level, 8]
        assert not walled(f"12{row:02}", f"12{row + 1:02}")
        for beside in (f"{column}{near:02}" for column in (11, 13) for near in (row, row + 1)):
            assert walled(f"12{row:02}", beside) == set(range(8))


def test_each_upper_floor_has_holes_to_see_through():
    for building in (SMALL, LARGE):
        assert {place[3] for place in PLAN.holes if place[:3] in building} == {4, 8}
    assert levels("0514") == [0, 8]
    assert sight("0514@0", "0513@4").visible


def test_a_window_lets_into_0513_and_gives_no_cover():
    assert walled("0613e", "0513") >= {0, 1, 2, 3}
    seen = sight("0814@1", "0513@4")
    assert (seen.visible, seen.cover) == (True, False)
    assert not sight("0613e@0", "0513@0").visible


def test_wall_sections_have_cf_160_and_halves_can_be_occupied():
    assert {(wall.cf, wall.storey) for wall in PLAN.walls} == {(160, 4)}
    assert (levels("0613w"), levels("0613e")) == ([0, 4, 8], [0])


def test_thickness_decides_the_line_from_the_bridge_to_0512():
    assert sight("0610@8", "0512@4").visible
    thick = PLAN._replace(walls=tuple(wall._replace(thickness=0.6) for wall in PLAN.walls))
    assert not sight("0610@8", "0512@4", arenalos.HexArena("thick", thick)).visible


def test_the_lifts_are_in_their_corners_and_bear_125_tons():
    small, large = PLAN.lifts
    assert [(lift.stops, lift.limit) for lift in PLAN.lifts] == [((0, 4, 8), 125)] * 2

    def corner(spots, down):
        whole = (spot[:2] for spot in spots if spot[2] == grid.WHOLE)
        return sorted(whole, key=lambda at: grid.centre(*at)[0] + 2 * down * grid.centre(*at)[1])

    assert corner([*SMALL, (*small.hexes[0], 0)], -1)[-1:] == list(small.hexes)
    assert set(corner(LARGE, 1)[-2:]) == set(large.hexes)


@pytest.mark.parametrize(
    ("name", "car", "hall"), [("small", "0509", "0510"), ("large", "1812", "1712")]
)
@pytest.mark.parametrize("stop", [0, 4, 8])
def test_lift_doors_are_open_only_where_the_car_is(name, car, hall, stop):
    arena = events.move_lift(FACTORY, name, stop).arena
    for level in (0, 4, 8):
        assert sight(f"{hall}@{level}", f"{car}@{level}", arena).visible == (level == stop)


def test_three_tanks_stand_top_left():
    hollow, *small = PLAN.tanks
    assert [(tank.height, tank.limit) for tank in PLAN.tanks] == [(2, 10)] * 3
    assert all(max(spot) < 7 for tank in PLAN.tanks for spot in tank.hexes)
    assert hollow.hollow and levels("0303") == [0] and sight("0301", "0305").visible
    assert [(tank.cf, len(tank.hexes)) for tank in small] == [(15, 1)] * 2
    assert levels("0704") == levels("0306") == [2] and not sight("0703", "0705").visible


def test_pipes_are_no_obstacle():
    assert set(FACTS["pipes"]) == {"0604", "0503", "0504", "0505", "0405"}
    assert not any(plane[spot] for plane in LAYOUT.terrain for spot in PLAN.pipes)
    assert sight("0502", "0506").modifier == 0 and sight("0502", "0506").visible


def test_there_are_six_starts():
    assert len(set(FACTS["starts"]) & set(FACTORY.labels)) == 6


@pytest.mark.parametrize("inside", ["0412", "1408"])
def test_the_buildings_are_walled_but_for_openings_on_every_storey(inside):
    def leaks(plan, voxel):
        walls = arenalos.HexArena("test", plan)._layout.walls
        origin = locate_place(FACTORY, inside)
        edge = [(column, row, 0) for column in range(-50, 70) for row in (-50, 70)]
        edge += [(column, row, 0) for column in (-50, 70) for row in range(-50, 70)]
        return not all(voxel in meeting.walled_voxels(walls, origin, far) for far in edge)

    shut = PLAN._replace(
        windows=(), doors=(), lifts=tuple(x._replace(doors=()) for x in PLAN.lifts)
    )
    for voxel in (1, 5, 9):
        assert leaks(PLAN, voxel) and not leaks(shut, voxel)
