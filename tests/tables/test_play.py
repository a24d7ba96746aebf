"""Ranges, charges, moves, units and the layout report."""

import math

import numpy as np
import pytest

import arenalos
from arenalos import ArenaError, Model, Table, TableRules, line_of_sight, tabletop
from arenalos.tabletop import Piece, Reaction, charge

SMALL, FLYER = Model(base=1), Model(base=1, fly=True)
DEFENCES = Reaction("Hold Steady", 5, 0), Reaction("Set to Defend", None, 1)


def round_a_block(reach, aside, depth):
    """From contact to contact for 1-inch bases `reach` before and behind a block's corners."""
    hypotenuse = math.hypot(reach, aside)
    turn = math.atan2(aside, reach) + math.asin(0.5 / hypotenuse)
    return 2 * (math.sqrt(hypotenuse**2 - 0.25) + 0.5 * turn) + depth - 1


@pytest.mark.parametrize(
    ("origin", "to", "keywords", "level", "climb", "forest"),
    [
        pytest.param((2, 16), (8, 16), {}, 5, 0, 0, id="open ground"),
        pytest.param((2, 16), (3, 16), {}, 0, 0, 0, id="in contact"),
        pytest.param((20, 8), (28, 8), {}, 7, 0, 2, id="into a forest"),
        pytest.param((28, 8), (20, 8), {}, 7, 0, 2, id="out of it"),
        pytest.param((20, 8), (28, 8), {"attacker": FLYER}, 7, 0, 0, id="flying"),
        pytest.param((23, 8), (33, 8), {}, 9, 0, 2, id="through it"),
        pytest.param((22, 11), (34, 11), {}, round_a_block(2, 1, 8), 0, 0, id="round it"),
        pytest.param((3, 8), (9, 8, 3), {}, 5, 3, 0, id="onto a container"),
        pytest.param((9, 8, 3), (16, 8), {}, 6, 3, 0, id="off it"),
        pytest.param((5, 8), (14, 8), {}, round_a_block(3, 4, 3), 0, 0, id="round a container"),
        pytest.param((12, 18), (12, 25, 5), {}, 6, 5, 0, id="up to a walkway"),
        pytest.param((12, 25, 5), (12, 18), {}, 6, 5, 0, id="down from it"),
        pytest.param((12, 26), (12, 26, 5), {}, 0, 5, 0, id="straight up"),
        pytest.param((6, 26, 5), (18, 26, 5), {}, 11, 0, 0, id="along it"),
        pytest.param((12, 21), (12, 31), {}, 9, 0, 0, id="under it"),
        pytest.param((12, 26, 5), (9, 8, 3), {}, math.hypot(3, 18) - 1, 8, 0, id="down and up"),
        pytest.param((24, 23), (38, 30), {}, 5.5, 0, 0, id="to a ruin"),
        pytest.param((24, 23), (33, 23, 3), {}, 5.5, 0, 0, id="to its upper floor"),
        pytest.param((38, 30), (24, 23), {}, 5.5, 0, 0, id="from a ruin"),
        pytest.param((34, 8), (44, 8), {"attacker": Model(hull=(6, 2))}, 6.5, 0, 2, id="tail in"),
        pytest.param((2, 16), (12, 16), {"target": Model(hull=(6, 2))}, 6.5, 0, 0, id="at a hull"),
        pytest.param((12, 16), (2, 16), {"attacker": Model(hull=(6, 2))}, 6.5, 0, 0, id="by one"),
    ],
)
def test_charge(yard, origin, to, keywords, level, climb, forest):
    found = charge(yard, origin, to, **{"attacker": SMALL, "target": SMALL, **keywords})
    assert (found.climb, found.forest) == (climb, forest)
    assert found.distance == pytest.approx(level + climb + forest, abs=0.03)


def test_a_target_seven_inches_away_in_a_forest_needs_a_nine(yard):
    for model in Model(), Model("32mm"):
        found = charge(yard, (20, 8), (28.26, 8), attacker=model, target=model)
        assert (found.roll, found.chance, found.reactions) == (9, 10 / 36, DEFENCES)
    assert "2 inches lost to a forest" in str(found)


def test_a_long_container_is_climbed_over():
    wall = Piece(kind="container", outline=[(9, 0), (11, 0), (11, 30), (9, 30)], height=2.5)
    table = Table(size=(20, 30), pieces=[wall])
    for y in 15, 1:  # near the table's edge there is no way round either
        found = charge(table, (6, y), (14, y), attacker=SMALL, target=SMALL)
        assert (found.distance, found.climb, found.roll) == (12, 5, 12)
    flying = {"attacker": FLYER, "target": SMALL}
    assert charge(table, (6, 15), (14, 15), **flying).distance == 12
    assert (
        charge(table, (6, 15), (14, 15), **flying, rules=TableRules(flyers_climb=False)).distance
        == 7
    )


def test_the_nose_of_a_hull_does_not_reach_through_a_solid():
    fence = Piece(kind="container", outline=[(10, 0), (10.2, 0), (10.2, 30), (10, 30)], height=4)
    table, tank = Table(size=(20, 30), pieces=[fence]), Model(hull=(8, 2))
    found = charge(table, (5, 15), (10.8, 15), attacker=tank, target=SMALL)
    assert (found.distance, found.climb) == (1.3 + 8, 8)


def test_a_charge_keeps_to_a_walkway_round_its_bend():
    corners = [(2, 2), (14, 2), (14, 14), (11, 14), (11, 5), (2, 5)]
    table = Table(size=(20, 20), pieces=[Piece(kind="walkway", outline=corners, height=5)])
    found = charge(table, (3, 3.5, 5), (12.5, 13, 5))
    assert (found.climb, len(found.path)) == (0, 3)


def test_readings_that_change_a_charge(yard):
    def distance(origin, to, **rules):
        return charge(
            yard, origin, to, attacker=SMALL, target=SMALL, rules=TableRules(**rules)
        ).distance

    assert distance((20, 8), (28, 8), engagement_range=1) == 8
    assert distance((20, 8), (28, 8), forest_slows=0) == 7
    assert distance((44, 23), (33, 23, 3), ruin_proxy=False) == 13
    assert distance((27, 26), (43, 26), walls_stop_moves=False) == 15
    assert distance((27, 29), (43, 29)) == 15 + 2  # through the window, over its sill


def test_range(yard):
    def inches(origin, to, **keywords):
        return tabletop.shooting_range(
            yard, origin, to, attacker=SMALL, **{"target": SMALL, **keywords}
        )

    assert inches((2, 16), (12, 16)) == 9
    assert inches((4, 8), (9, 8, 3)) == 5
    assert inches((24, 23), (38, 30)) == inches((38, 30), (24, 23)) == 5.5
    assert inches((24, 23), (38, 23), rules="true-sight") == 13
    assert inches((33, 23), (38, 30)) == 0
    assert inches((2, 16), (12, 16), target=Model(hull=(6, 2), facing=90)) == 8.5
    assert inches(("127 mm", "16 in"), (12, 16)) == 6
    assert inches([(2, 16), (4, 16)], ["12,16", "20,16@0"]) == 7


def test_movement_lost(yard):
    def lost(*path, model=SMALL):
        return tabletop.movement_lost(yard, path, model=model)

    assert lost((20, 8), (36, 8), (20, 9)) == lost((28, 8), (28, 9)) == 2
    assert lost((20, 12.4), (36, 12.4)) == 2
    assert lost((20, 12.6), (36, 12.6)) == lost((20, 8), (20, 14), (36, 14)) == 0
    assert lost((20, 14), (36, 14), model=Model(hull=(6, 2), facing=90)) == 2
    assert (
        lost((20, 8), (36, 8), model=FLYER)
        == lost((20, 8), (36, 8), model=Model(aircraft=True))
        == 0
    )


def test_reactions(yard):
    for place in (28, 8), (33, 23), (33, 23, 3), [(28, 8), (26, 8)]:
        assert tabletop.reactions(yard, place) == DEFENCES
    for place in (2, 2), (9, 8, 3), (12, 26, 5), [(28, 8), (20, 8)]:
        assert tabletop.reactions(yard, place) == ()


def test_a_unit_is_asked_about_as_one(yard):
    behind = tabletop.unit_sight(yard, [(4, 8), (4, 12)], [(12, 8), (15, 12)])
    assert (behind.visible, behind.cover, behind.save_bonus) == (True, True, 1)
    assert (behind.shooters, behind.seen, behind.in_cover) == ((1,), (1,), (1,))
    flanked = tabletop.unit_sight(yard, [(4, 12), (15, 18)], (15, 12))
    assert (flanked.visible, flanked.cover, flanked.range) == (True, False, 4.74)
    hidden = tabletop.unit_sight(yard, (4, 8), [(13, 8), (15, 8)])
    assert (hidden.visible, hidden.cover, hidden.modifier) == (False, False, 0)
    mixed = tabletop.unit_sight(yard, (4, 8), [(13, 8), (15, 8)], target=[Model(), Model(height=8)])
    assert mixed.seen == (1,)
    assert tabletop.unit_sight(yard, (20, 8), [(26, 8), (28, 8)]).modifier == 1
    assert tabletop.unit_sight(yard, (20, 8), [(26, 8), (22, 6)]).modifier == 0


def test_a_unit_charges_from_the_model_that_needs_least(yard):
    found = charge(yard, [(7, 8), (12, 15)], [(12, 8), (40, 2)])
    assert (found.attacker, found.target, found.distance) == ("12,15@0", "12,8@0", 5.74)


def test_the_report_counts_what_single_shots_show(yard):
    table = yard.with_grid(3)
    report = tabletop.layout_report(table)
    los, (x, y, _) = arenalos.los_matrix(table), table.coordinates.T
    left, right, well = x < 6, x > 42, np.hypot(x - 13, y - 8) <= 1.63
    zone, (objective,) = report.zones[0], report.objectives
    seen = los.visible[left].any(axis=0)
    assert (zone.positions, zone.sees) == (left.sum(), seen.mean())
    assert zone.typical == pytest.approx(los.visible[left].mean())
    assert zone.sees_without_cover == (los.visible & ~los.cover)[left].any(axis=0).mean()
    assert zone.sees_zones == {"right": seen[right].mean()}
    assert zone.hidden == tuple(np.array(table.labels)[~seen])
    assert not any(line_of_sight(table, spot, zone.hidden[0]) for spot in table.coordinates[left])
    assert objective.positions == well.sum() > 0
    assert objective.exposure == pytest.approx(los.visible[:, well].mean())
    assert objective.cover == pytest.approx(los.cover[:, well].sum() / los.visible[:, well].sum())
    assert objective.exposure_from["right"] == pytest.approx(los.visible[right][:, well].mean())
    assert objective.hidden_from["left"] == 1 - seen[well].mean()
    assert report.imbalance == pytest.approx(abs(zone.typical - report.zones[1].typical))


def test_where_a_model_does_not_fit_is_not_called_hidden(yard):
    report = tabletop.layout_report(yard, target=Model(base=3))
    assert not tabletop.fits(yard, Model(base=3))[yard.index("12,8@0")]
    assert "12,8@0" not in report.zones[0].hidden
    assert "no deployment zones" in str(tabletop.layout_report(Table(size=(6, 6))))


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda t: charge(t, (9, 8), (2, 2)), "inside the container"),
        (lambda t: charge(t, ["0010", "0012"], (2, 2)), "names a hex"),
        (lambda t: tabletop.unit_sight(t, (2, 2), ["0101"]), "names a hex"),
        (lambda t: charge(t, [], (2, 2)), "a place on a table"),
        (lambda t: charge(t, [(2, 2), (4, 2)], (2, 6), attacker=[SMALL]), "2 places but 1 model"),
        (lambda t: tabletop.movement_lost(t, [(2, 2)]), "two or more places"),
        (lambda _: tabletop.layout_report("tournament"), "needs a table"),
        (lambda _: tabletop.layout_report(Table(size=(4, 4), grid_step=5)), "no position"),
    ],
)
def test_a_bad_question_is_refused(yard, ask, message):
    with pytest.raises(ArenaError, match=message):
        ask(yard)


def test_a_position_is_an_index_a_label_or_a_point(yard):
    points = (20, 8), (28, 8)
    indices = [yard.index(point) for point in points]
    for ends in indices, [yard.labels[index] for index in indices]:
        for ask in charge, tabletop.shooting_range, tabletop.unit_sight:
            assert ask(yard, *ends) == ask(yard, *points)
        assert tabletop.reactions(yard, ends[1]) == DEFENCES
        assert tabletop.movement_lost(yard, ends) == 2
    assert charge(yard, [(2, 2), indices[0]], points[1]).attacker == "20,8@0"
    with pytest.raises(ArenaError, match="inside the container"):
        charge(yard, yard.index("7,8"), (2, 2), attacker=Model(base=3))
