"""Charges and moves under the 10th and 11th editions."""

import dataclasses
import math

import numpy as np
import pytest
import shapely

from arenalos import Model, Table, TableRules, rank_moves, tabletop
from arenalos._table.moves.routes import pathfinder
from arenalos.tabletop import Floor, Piece, Wall, charge
from tests.tables.generate import random_table
from tests.tables.naive_routes import SPARE, lattice_costs, may_end, path_cost, rooms

SOLDIER, TANK, MONSTER = (Model(base=1, kind=kind) for kind in ("infantry", "vehicle", "monster"))


def box(west, south, east, north):
    return [(west, south), (east, south), (east, north), (west, north)]


def fence(height, category="dense"):
    wall = Wall(path=[(10, 0), (10, 20)])
    return Piece(
        kind="ruin", outline=box(9, 0, 11, 20), height=height, walls=[wall], category=category
    )


def loft(height):
    floor = Floor(outline=box(8, 6, 16, 14), height=height)
    return Piece(kind="ruin", outline=floor.outline, height=height, floors=[floor])


CRATE = Piece(kind="container", outline=box(9, 0, 11, 20), height=3)


def table(rules, *pieces):
    return Table(size=(24, 20), pieces=pieces, rules=rules)


def costs(made, at, model, **more):
    return {move.label: move.cost for move in rank_moves(made, at, move=12, unit=model, **more)}


@pytest.mark.parametrize(
    ("rules", "piece", "model", "climb"),
    [
        ("11th", fence(3), SOLDIER, 0),
        ("11th", CRATE, SOLDIER, 0),
        ("11th", fence(3), TANK, 6),
        ("11th", fence(3), MONSTER, 6),
        ("11th", fence(2), TANK, 0),
        ("11th", fence(3, "light"), TANK, 0),
        ("11th", fence(3, "exposed"), TANK, 0),
        ("10th", fence(3), SOLDIER, 0),
        ("10th", CRATE, SOLDIER, 6),
        ("10th", fence(3, "light"), TANK, 6),
        ("house", fence(2, "light"), SOLDIER, 4),
    ],
)
def test_who_passes_through_what(rules, piece, model, climb):
    made = table(rules, piece)
    assert costs(made, (7, 10), model)["13,10@0"] == 6 + climb
    found = charge(made, (7, 10), (17, 10), attacker=model, target=SOLDIER)
    assert found.distance == pytest.approx(9 - made.rules.engagement_range + climb, abs=0.002)


@pytest.mark.parametrize(
    ("rules", "piece", "may"),
    [
        ("11th", loft(3), [True, False, True, True]),
        ("11th", CRATE, [True, False, True, True]),
        ("10th", loft(3), [True, False, False, True]),
        ("10th", CRATE, [True, True, True, True]),
    ],
)
def test_who_ends_above_the_ground(rules, piece, may):
    models = SOLDIER, TANK, MONSTER, dataclasses.replace(TANK, fly=True)
    assert ["10,10@3" in costs(table(rules, piece), (6, 10), model) for model in models] == may


def test_no_base_overhangs():
    oval = Model(base="3x1.5", kind="monster")
    assert "10,10@3" in costs(table("house", CRATE), (6, 10), oval)
    assert "10,10@3" not in costs(table("11th", CRATE), (6, 10), oval)
    assert "10,10@3" in costs(table("11th", CRATE), (6, 10), dataclasses.replace(oval, facing=90))


def test_a_monster_climbs_round_the_edge_of_a_floor_and_infantry_through_it():
    made = table("11th", loft(3))
    assert costs(made, (10, 10), SOLDIER)["10,10@3"] == 3
    assert costs(made, (10, 10), MONSTER)["10,10@3"] == pytest.approx(2.5 + 3 + 2.5, abs=0.05)
    assert costs(made, (10, 10, 3), MONSTER)["10,10@0"] == pytest.approx(8, abs=0.05)


def test_engagement_range_reaches_five_inches_up():
    def ask(height, model):
        made = table("11th", loft(height))
        return charge(made, (3, 10), (12, 10, height), attacker=model, target=SOLDIER)

    assert [ask(5, model).distance for model in (SOLDIER, TANK)] == pytest.approx([6, 6], abs=0.002)
    assert (ask(6, SOLDIER).climb, ask(6, SOLDIER).roll, ask(6, SOLDIER).reactions) == (6, 12, ())
    assert type(ask(5, TANK).distance) is float
    never = ask(6, TANK)
    assert (never.distance, never.chance, never.path) == (math.inf, 0, ())
    assert "no charge can be made" in str(never)
    for height, free in (5, False), (6, True):
        reached = costs(table("11th", loft(height)), (3, 10), SOLDIER, enemies=[(12, 10, height)])
        assert ("10,10@0" in reached, "8,10@0" in reached) == (free, True)


def test_a_charge_does_not_end_inside_a_wall():
    found = charge(table("10th", fence(3)), (4, 10), (11.9, 10), attacker=SOLDIER, target=SOLDIER)
    assert found.path[-1] == pytest.approx((10.55, 10, 0), abs=0.01)


@pytest.mark.parametrize("rules", ["house", "11th"])
def test_an_oval_charges_from_its_nearest_point(rules):
    for facing, half in (0, 2), (90, 1):
        oval = Model(base="4x2", facing=facing)
        gap = 10 - half - 0.5 - TableRules.named(rules).engagement_range
        for models in {"attacker": oval, "target": SOLDIER}, {"attacker": SOLDIER, "target": oval}:
            found = charge(table(rules), (5, 10), (15, 10), **models)
            assert found.distance == pytest.approx(gap, abs=0.01)


@pytest.mark.parametrize("seed", range(6))
def test_moves_and_charges_lie_between_two_naive_bounds(seed):
    rng = np.random.default_rng(seed)
    made = random_table(seed, size=(24, 20), pieces=6)
    pieces = [
        dataclasses.replace(piece, category=str(rng.choice(["light", "dense", "dense"])))
        for piece in made.pieces
    ]
    made = dataclasses.replace(made, pieces=pieces, rules=("10th", "11th")[seed % 2])
    model, spots = Model(kind=("infantry", "vehicle", "monster")[seed % 3]), made.coordinates
    start = rng.choice(spots[spots[:, 2] == 0])
    lattice = lattice_costs(made, model, start.tolist(), 1 / 8)
    room = rooms(made, model, forests_block=False, slack=SPARE)

    reach = pathfinder(made, model, made.rules).reach(start[None], spots)
    assert (reach.inches <= lattice + 0.05).all()
    for goal in np.flatnonzero(reach.inches)[::17]:
        assert path_cost(room, reach.path(goal)) <= reach.inches[goal] + 1e-5

    ends = np.array([may_end(made, model, spot) for spot in spots.tolist()])
    moves = rank_moves(made, start, move=100, unit=model)
    assert sorted(moves.positions) == np.flatnonzero(ends).tolist()

    engaged = made.rules.engagement_range + model.base
    for target in [*rng.choice(spots, 4), spots[spots[:, 2].argmax()]]:
        found = charge(made, start, target, attacker=model)
        apart = np.hypot(*(spots - target)[:, :2].T)
        near = ends & (apart > model.base) & (apart < engaged) & (abs(spots - target)[:, 2] <= 5)
        assert found.distance <= lattice[near].min(initial=np.inf) + 0.05
        if found.path:
            end = found.path[-1]
            assert may_end(made, model, end) and abs(end[2] - target[2]) <= 5
            assert shapely.Point(end[:2]).distance(shapely.Point(target[:2])) <= engaged + 1e-5
            assert path_cost(room, np.array(found.path)) <= found.distance + 1e-5


def test_only_the_club_has_reactions_and_slow_forests():
    wood = Piece(kind="forest", outline=box(8, 0, 20, 20))
    for rules in "10th", "11th":
        assert tabletop.reactions(table(rules, wood), (10, 10)) == ()
        assert costs(table(rules, wood), (5, 10), TANK)["11,10@0"] == 6
