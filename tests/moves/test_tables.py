"""Moves on a table."""

import contextlib
import itertools
import math

import numpy as np
import pytest
import shapely

import arenalos
from arenalos import ArenaError, Model, Table, TableRules, rank_moves, tabletop
from arenalos._table.model.tolerances import SKIN
from arenalos._table.moves.routes import pathfinder
from arenalos.moves import Enemy, legal_moves, rank_batch
from arenalos.tabletop import Floor, Piece, Wall
from tests.tables.test_crowds import crowd, crowded_table, naive_among

TOURNAMENT = arenalos.load("tournament")


def box(west, south, east, north):
    return [(west, south), (east, south), (east, north), (west, north)]


def table(*pieces):
    return Table(size=(24, 20), pieces=pieces)


def costs(made, at, move=6, **more):
    return {move.label: move.cost for move in rank_moves(made, at, move=move, **more)}


def points(path):
    return [tuple(map(float, label.replace("@", ",").split(","))) for label in path]


@pytest.mark.parametrize("start", [(10, 10), (9.3, 3.25)])
def test_on_open_ground_a_model_reaches_every_position_within_its_move(start):
    made = table()
    apart = np.linalg.norm(made.coordinates - (*start, 0), axis=1)
    expected = {label: far for label, far in zip(made.labels, apart, strict=True) if far <= 5}
    expected["{:g},{:g}@0".format(*start)] = 0
    assert costs(made, start, 5) == pytest.approx(expected, abs=1e-6)
    assert rank_moves(made, start, walk=5) == rank_moves(made, start, move="127mm")
    moves = rank_moves(made, start)
    assert (moves[0].mode, moves[0].facing, moves[1].mode) == ("stand", 0, "walk")
    assert moves.positions[0] == (made.index(start) if start == (10, 10) else -1)


def test_a_forest_takes_two_inches_unless_the_model_flies():
    wood = table(Piece(kind="forest", outline=box(8, 0, 20, 20)))
    assert costs(wood, (5, 10))["9,10@0"] == 6 and "10,10@0" not in costs(wood, (5, 10))
    assert costs(wood, (5, 10))["5,16@0"] == 6
    assert costs(wood, (5, 10), unit=Model(fly=True))["11,10@0"] == 6


def test_a_climb_counts():
    yard = table(Piece(kind="container", outline=box(8, 1, 12, 19), height=2.5))
    assert costs(yard, (6, 10))["9,10@2.5"] == 5.5
    assert costs(yard, (6, 10), 12)["13,10@0"] == 12


def test_a_large_model_ends_only_where_it_fits():
    yard, large = table(Piece(kind="container", outline=box(8, 1, 12, 19), height=9)), Model(base=3)
    reached = np.array(points(costs(yard, (4, 4), unit=large)))
    assert (reached[:, 0].min(), reached[:, 0].max(), reached[:, 1].min()) == (2, 6, 2)


def test_a_model_goes_round_an_enemy_and_through_a_friend_and_ends_on_neither():
    made = table()
    assert costs(made, (7, 10), friends=[(9, 10)])["11,10@0"] == 4
    round_it = 2 * math.sqrt(2**2 - 1.26**2) + 2 * 1.26 * math.asin(1.26 / 2)
    assert costs(made, (7, 10), enemies=[(9, 10)])["11,10@0"] == pytest.approx(round_it, abs=0.03)
    assert costs(made, (7, 10), enemies=[(9, 10)], unit=Model(fly=True))["11,10@0"] == 4
    for side in "enemies", "friends":
        reached = costs(made, (7, 10), **{side: [(9, 10)]})
        assert "8,10@0" not in reached and "9,11@0" not in reached and "8,11@0" in reached
    wary = costs(made, (6, 10), enemies=[(9, 10)], rules=TableRules(engagement_range=1))
    assert "7,10@0" not in wary and "7,12@0" in wary


def test_an_enemy_holds_a_doorway_but_not_the_floor_above():
    walls = [Wall(path=[(10, 0), (10, 9)]), Wall(path=[(10, 11), (10, 20)])]
    ruin = table(Piece(kind="ruin", outline=box(9, 0, 11, 20), height=20, walls=walls))
    assert "13,10@0" in costs(ruin, (7, 10), 12)
    assert "13,10@0" not in costs(ruin, (7, 10), 12, enemies=[(10, 10)])
    floors = [Floor(outline=box(4, 4, 16, 16), height=3)]
    loft = table(Piece(kind="ruin", outline=box(4, 4, 16, 16), height=6, floors=floors))
    reached = costs(loft, (7, 10, 3), enemies=[(10, 10)])
    assert (reached["10,10@3"], reached["13,10@3"]) == (3, 6)


def test_an_enemy_beside_a_top_is_in_the_way_only_if_it_is_as_tall():
    yard = table(Piece(kind="container", outline=box(4, 9.5, 20, 11.7), height=2.5))
    low, tall = (
        costs(yard, (8, 11.6, 2.5), 9, enemies=[((12, 12.3, 0), Model(base=1.2, height=height))])
        for height in (2, 3)
    )
    assert low["14,11@2.5"] == pytest.approx(math.hypot(6, 0.6))
    assert low["14,11@2.5"] < tall["14,11@2.5"] < 6.3


def test_an_enemy_under_the_edge_of_a_deck_is_no_step():
    walls = [Wall(path=[(10, 0), (10, 9)]), Wall(path=[(10, 11), (10, 20)])]
    ruin = Piece(kind="ruin", outline=box(9, 0, 11, 20), height=20, walls=walls)
    made = table(ruin, Piece(kind="walkway", outline=box(5, 8, 8.3, 12), height=2))
    assert "13,10@0" not in costs(made, (7, 10), 20, enemies=[(10, 10)])


@pytest.mark.parametrize("seed", range(4))
def test_features_and_paths_on_the_tournament_table(seed):
    rng, mover = np.random.default_rng(seed), Model(base=1, height=1.2, wounds=18)
    start = TOURNAMENT.coordinates[rng.integers(len(TOURNAMENT.labels))]
    apart = np.linalg.norm(TOURNAMENT.coordinates - start, axis=1)
    spots = [rng.choice(TOURNAMENT.coordinates[abs(apart - far) < 1]) for far in (3, 9, 20)]
    enemies = [
        Enemy(spot, Model(height=tall)) for spot, tall in zip(spots, (1.5, 1, 1.5), strict=True)
    ]
    start = start + np.array([0.1 * (seed % 2), 0, 0])
    moves = rank_moves(TOURNAMENT, start, move=7, unit=mover, enemies=enemies)
    assert (np.diff(moves.scores) <= 0).all()
    for turn in {int(moves.costs.argmin()), *rng.choice(len(moves), 5).tolist()}:
        move = moves[turn]
        for slot, enemy in enumerate(enemies):
            for shots, ends, units in (
                (moves.outgoing, (move.label, enemy.at), (mover, enemy.unit)),
                (moves.incoming, (enemy.at, move.label), (enemy.unit, mover)),
            ):
                sight = arenalos.line_of_sight(
                    TOURNAMENT, *ends, attacker=units[0], target=units[1]
                )
                found = [layer[turn, slot] for layer in shots]
                assert found == [sight.visible, sight.cover, sight.modifier]
        path = points(move.path)
        assert path[0] == pytest.approx(tuple(start)) and move.path[-1] == move.label
        length = sum(
            math.dist(a[:2], b[:2]) + abs(a[2] - b[2]) for a, b in itertools.pairwise(path)
        )
        lost = tabletop.movement_lost(TOURNAMENT, move.path, model=mover) if move.cost else 0
        assert length + lost - 1e-4 <= move.cost <= 7 + 1e-6
        if move.cost and not any(z for _, _, z in (*path, spots[0])):
            assert shapely.LineString(path).distance(shapely.Point(spots[0])) > 1.13 - 0.05
    assert (moves.feature("seen") == moves.outgoing.visible.sum(axis=1)).all()
    assert (moves.feature("cover_against") == moves.incoming.cover.sum(axis=1)).all()
    assert moves.feature("range") == pytest.approx(moves.ranges.min(axis=1))


def test_anticipation():
    wood, enemy = table(Piece(kind="forest", outline=box(10, 6, 12, 14))), (16, 10)
    for pace, feared in (0, 0), (7.5, 1):
        moves = rank_moves(
            wood, (6, 10), move=0, enemies=[Enemy(enemy, move=pace)], anticipate=True
        )
        assert (moves.feature("seen_by")[0], moves.feature("threats")[0]) == (0, feared)
    spots = list(costs(wood, enemy, 7.5))
    share = arenalos.los_matrix(wood, rows=spots, columns=[(6, 10)]).visible.mean()
    assert moves.feature("exposure")[0] == pytest.approx(share)


@pytest.mark.parametrize("model", [Model(), Model(hull=(3, 2)), Model(fly=True)])
@pytest.mark.parametrize("start", [(19, 26), (30.3, 20.1), (3, 3)])
def test_costs_and_paths_are_those_of_the_pathfinder(start, model):
    moves = rank_moves(TOURNAMENT, start, move=9, unit=model)
    walked = moves[moves.modes > 0]
    ways = pathfinder(TOURNAMENT, model, TOURNAMENT.rules)
    reach = ways.reach(np.array([(*start, 0.0)]), TOURNAMENT.coordinates[walked.positions], limit=9)
    assert len(walked) > 50 and walked.costs == pytest.approx(reach.inches, abs=1e-6)
    for goal, move in enumerate(walked):
        assert np.array(points(move.path)) == pytest.approx(reach.path(goal), abs=1e-3)


@pytest.mark.parametrize("rules", ["house", "10th", "11th"])
def test_destinations_in_a_crowd_are_those_that_shapely_leaves(rules):
    made, rng, model, checked = crowded_table(1, rules), np.random.default_rng(1), Model(), 0
    grid, margin, up = made.coordinates, made.rules.engagement_range, made.rules.engagement_height
    while checked < 6:
        start, enemy, friend = crowd(made, rng, 2, 5)
        try:
            moves = rank_moves(made, start, enemies=[enemy], friends=[friend])
        except ArenaError:
            continue
        ways = naive_among(pathfinder(made, model, made.rules), [(enemy, model)])
        inches = ways.reach(start[None], grid, limit=6).inches
        free = np.isfinite(inches) & (grid != start).any(axis=1)
        for other, across, rise in (enemy, margin, up), (friend, 0, 0):
            dz, near = np.abs(grid[:, 2] - other[2]), np.hypot(*(grid - other)[:, :2].T)
            level = (dz < model.height - 1e-3) | (dz <= rise)
            free &= ~(level & (near <= model.base - 2 * SKIN + across))
        walked, checked = moves[moves.modes > 0], checked + 1
        found = dict(zip(walked.positions.tolist(), walked.costs.tolist(), strict=True))
        assert found == pytest.approx({n: inches[n] for n in np.flatnonzero(free)}, abs=1e-6)


def test_a_batch():
    starts, enemies = ["19,26", "3,3"], [["32,40", -1], ["50,22", "19,26"]]
    found = rank_batch(TOURNAMENT, starts, move=[6, 2.5], enemies=enemies, top=None)
    alone = rank_moves(TOURNAMENT, "3,3", move=2.5, enemies=enemies[1])
    assert found.positions[found.first[1] :].tolist() == alone.positions.tolist()
    assert found.features[found.first[1] :].tolist() == alone.features.tolist()


@pytest.mark.parametrize(
    ("rules", "unit"),
    [
        ("house", Model()),
        ("house", Model(hull=(3, 2), facing=30)),
        ("10th", Model(base="60x35mm", kind="monster")),
        ("11th", Model()),
        (TableRules(flyers_climb=False), Model(fly=True)),
    ],
)
def test_a_batch_from_any_points_ranks_as_each_state_does(rules, unit):
    rng, foes = np.random.default_rng(0), [Model(), Model(hull=(4, 2), facing=20), Model()]
    states, singly = [], []
    while len(states) < 16:
        points = rng.choice(TOURNAMENT.coordinates, 5)
        points[4] = points[0] + (2, 1, 0)
        points[:, :2] += rng.uniform(-0.4, 0.4, (5, 2)) * (len(states) % 4 > 0)
        move, absent = rng.uniform(2, 7), len(states) % 3 == 0
        enemies = [Enemy(tuple(at), foe) for at, foe in zip(points[1:], foes, strict=False)]
        others = {"enemies": enemies[absent:], "friends": [tuple(points[4])]}
        with contextlib.suppress(ArenaError):
            singly.append(
                rank_moves(TOURNAMENT, points[0], move=move, unit=unit, rules=rules, **others)
            )
            points[1] = -1 if absent else points[1]
            states.append((points, move))
    points, moves = map(np.array, zip(*states, strict=True))
    given = {"enemies": points[:, 1:4], "friends": points[:, 4:], "enemy_units": foes}
    given |= {"move": moves, "unit": unit, "rules": rules}
    batch = rank_batch(TOURNAMENT, points[:, 0], top=None, **given)
    mask = legal_moves(TOURNAMENT, points[:, 0], **given)
    for state, alone in enumerate(singly):
        own = slice(*batch.first[state : state + 2])
        for name in ("positions", "facings", "modes", "costs", "scores", "features"):
            assert getattr(batch, name)[own].tolist() == getattr(alone, name).tolist()
        assert set(np.flatnonzero(mask[state])) == set(alone.positions) - {-1}
    best = rank_batch(TOURNAMENT, points[:, 0], **given)
    assert best.positions.tolist() == [alone.positions[0] for alone in singly]


@pytest.mark.parametrize(
    ("at", "enemies", "message"),
    [
        ([(3, 3), (16, 22)], None, "state 1: the moving unit at 16,22@0 would be inside"),
        ([(3, 3), (3, 3, 2)], None, "state 1: .* stands on nothing"),
        ([(3, 3), (70, 2)], None, "at: .* off the table"),
        ([(3, 3), (-1, -1)], None, "a position for each state"),
        ([(3, 3)], [[(40, 3), (40.5, 3)]], "enemy 1 at 40,3@0 and enemy 2 .* overlap"),
        ([(3, 3)], [[(40, 3)], [(40, 3)]], "a row for each of the 1 states"),
    ],
)
def test_bad_points_in_a_batch(at, enemies, message):
    with pytest.raises(ArenaError, match=message):
        rank_batch(TOURNAMENT, at, enemies=enemies)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"at": "0512"}, "the moving unit: '0512' names a hex"),
        ({"at": (70, 2)}, "off the table"),
        ({"at": (16, 22)}, "the moving unit at 16,22@0 would be inside the container"),
        ({"at": (3, 3, 2)}, "the moving unit at 3,3@2 stands on nothing"),
        ({"move": -1}, "move must be from 0"),
        ({"move": float("nan")}, "move must be from 0"),
        ({"move": 6, "walk": 6}, "not both"),
        ({"jump": 4}, "jump is for hexes"),
        ({"facing": 2}, "facing is for hexes. On a table, a hull's facing is in its model"),
        ({"tons": 50}, "tons is for hexes"),
        ({"enemies": [(3.5, 3)]}, "the moving unit at 3,3@0 and enemy 1 at 3.5,3@0 overlap"),
        ({"enemies": [(3, 9)], "friends": [(3, 9)]}, "enemy 1 at 3,9@0 and friend 1 at"),
        ({"enemies": [Enemy((3, 9), jump=2)]}, "enemy 1: jump is for hexes"),
        ({"unit": arenalos.Unit()}, "unit must be a Model"),
    ],
)
def test_bad_input(changes, message):
    with pytest.raises(ArenaError, match=message):
        rank_moves(TOURNAMENT, **{"at": (3, 3)} | changes)
