"""Shots among placed models, against matrices, `line_of_sight` and the naive reference."""

import itertools
from dataclasses import replace

import numba
import numpy as np
import pytest
import shapely

import arenalos
from arenalos import ArenaError, Model, Table, TableRules, field_of_view, sight_among, tabletop
from arenalos._core.rules.tables import VARIANTS
from arenalos._table.model.places import hull_corners, within
from arenalos._table.model.shapes import turned
from arenalos.moves import tabletop_shot, tabletop_tracer
from arenalos.tabletop import Piece
from tests.reference.table import footprint, pieces_at
from tests.tables.generate import categorised, random_table

MODELS = [
    Model(),
    Model(base="25mm", height=1.1, has_shot=True),
    Model(base="60mm", height=3, wounds=20, kind="monster"),
    Model(base="120x92mm", height=6, kind="vehicle", towering=True, facing=35, wounds=22),
    Model(base="75x42mm", facing=100),
    Model(hull=(4.6, 3), height=2, facing=70, wounds=18),
    Model(base="50mm", height=2, aircraft=True, kind="vehicle"),
]
RULES = [
    *VARIANTS.values(),
    TableRules.named("11th", cover_share=0.25, hidden_range=9, gone_to_ground_range=4),
    TableRules.named("10th", aircraft="attacker", cover_penalty=2, own_base_hidden=True),
    TableRules.named("10th", aircraft="target", ruin_proxy=True, hidden_in="dense", hidden_range=9),
    TableRules(shooting_out_penalty=2, same_forest_penalty=False, forest_cover=False),
    TableRules(own_base_hidden=True, own_walkway_cover=True, ruin_cover=False, inside="touching"),
]


def scatter(table, rng, count):
    """Points on every surface: half of them on the grid, where edges are met exactly."""
    grid = table.coordinates
    weights = np.where(grid[:, 2] > 0, 4.0, 1.0)
    points = rng.choice(grid, count, p=weights / weights.sum())
    points[::2, :2] += rng.uniform(-0.5, 0.5, points[::2, :2].shape)
    return points


def mixed(count):
    return [MODELS[n % len(MODELS)] for n in range(count)]


def crowded(seed):
    return categorised(random_table(seed, (36, 30), 9), seed)


def answers(shots):
    return np.stack([shots.visible, shots.cover, shots.modifier, shots.range], axis=-1)


@pytest.mark.parametrize("seed", range(len(RULES)))
def test_every_shot_is_as_line_of_sight_gives_it(seed):
    rng, table, rules = np.random.default_rng(seed), crowded(seed), RULES[seed]
    points, models = scatter(table, rng, 70), mixed(70)
    shots = sight_among(table, points, models, rules=rules)
    fit = [tabletop.fits(table, model, [at])[0] for at, model in zip(points, models, strict=True)]
    assert shots.placed.tolist() == fit
    again = sight_among(table, points[::-1], models[::-1], rules=rules)  # with other twins
    assert (answers(again)[::-1, ::-1, :3] == answers(shots)[..., :3]).all()
    assert not shots.visible[~shots.placed].any() and not shots.visible[:, ~shots.placed].any()
    assert 0.1 < shots.visible.mean() < 0.9 and not shots.placed.all()

    # Every pair against a matrix, and some against `line_of_sight`.
    fitting = np.flatnonzero(shots.placed)
    kinds = [fitting[fitting % len(MODELS) == n] for n in range(len(MODELS))]
    found = shots.visible + 2 * shots.cover + 4 * shots.modifier
    for (rows, mine), (columns, theirs) in itertools.product(
        zip(kinds, MODELS, strict=True), repeat=2
    ):
        ends = {"rows": points[rows], "columns": points[columns], "rules": rules}
        cells = arenalos.los_matrix(table, attacker=mine, target=theirs, **ends).cells
        assert (found[np.ix_(rows, columns)] == cells).all()
    for a, b in rng.choice(fitting, (25, 2)):
        ends = {"attacker": models[a], "target": models[b], "rules": rules}
        one = arenalos.line_of_sight(table, points[a], points[b], **ends)
        expected = np.array([one.visible, one.cover, one.modifier, one.range])
        assert answers(shots)[a, b].tolist() == pytest.approx(expected, abs=1.01e-6)


@pytest.mark.parametrize("rules", ["house", "toe-in", "wholly-within", "11th"])
def test_ranges_are_those_between_the_naive_outlines(rules):
    table, rules = crowded(7), TableRules.named(rules)
    points, models = scatter(table, np.random.default_rng(7), 42), mixed(42)
    extents = []
    for at, model in zip(points, models, strict=True):
        ruins = pieces_at(table, at, model, rules)["ruin"] if rules.ruin_proxy else []
        outline, heights = (
            footprint(at, model, skin=0),
            (at[2], at[2] + model.height * bool(model.hull)),
        )
        for ruin in ruins:
            outline, heights = table.pieces[ruin].outline, (0, table.pieces[ruin].height)
        extents.append((shapely.Polygon(outline), *heights))
    shapes, bottoms, tops = map(np.array, zip(*extents, strict=True))
    up = np.maximum(bottoms[:, None] - tops, bottoms - tops[:, None]).clip(0)
    expected = np.hypot(shapely.distance(shapes[:, None], shapes), up)
    found = sight_among(table, points, models, rules=rules).range
    assert found == pytest.approx(expected, abs=0.006)  # an oval has 64 corners


@pytest.mark.parametrize("degrees", [0, 17, 30, 45, 133.3])
def test_a_centre_on_an_outline_is_inside_however_the_table_is_turned(degrees):
    corners = turned([(5, 5), (14, 8), (7, 12)], degrees, (10, 10))
    table = Table(size=(20, 20), pieces=[Piece(kind="forest", outline=corners)])
    for outside, inside in (0, True), (1e-4, False):
        edge = [(5 + 0.3 * n, 5 + 0.1 * n - outside) for n in range(31)]
        points = np.array([(*at, 0) for at in turned(edge, degrees, (10, 10))])
        assert (sight_among(table, points).modifier.diagonal() == inside).all()
        assert (within(shapely.Polygon(corners), points, Model()) == inside).all()


def test_a_long_batch_answers_as_its_games_do():
    table = crowded(1)
    games = scatter(table, np.random.default_rng(1), 18).reshape(6, 3, 3)
    expected = answers(sight_among(table, games))
    many = sight_among(table, np.tile(games, (1000, 1, 1)))  # too many for one call of the kernels
    assert (answers(many).reshape(1000, *expected.shape) == expected).all()


@pytest.mark.parametrize("models_block", [False, True])
def test_a_batch_answers_as_its_games_do(models_block):
    rng = np.random.default_rng(0)
    first, second = crowded(1), replace(crowded(2), rules="11th")
    tables = [first, first, second, first]
    points = np.array([scatter(table, rng, 12) for table in tables])
    points[1, 3], points[2, 0], points[3] = -1, np.nan, -1
    models = [[MODELS[n] for n in rng.integers(len(MODELS), size=12)] for _ in tables]
    shots = sight_among(tables, points, models, models_block=models_block)
    for game, table in enumerate(tables):
        own = np.flatnonzero(points[game, :, 0] >= 0)
        units = [models[game][n] for n in own]
        alone = sight_among(table, points[game, own], units, models_block=models_block)
        expected = np.tile([0, 0, 0, -1.0], (12, 12, 1))
        expected[np.ix_(own, own)] = answers(alone)
        assert (answers(shots)[game] == expected).all()
        assert np.flatnonzero(shots.placed[game]).tolist() == own[alone.placed].tolist()


@pytest.mark.parametrize("rules", ["house", "11th"])
def test_max_range_only_ends_longer_shots(rules):
    table = crowded(3)
    points = scatter(table, np.random.default_rng(3), 50)
    whole = sight_among(table, points, mixed(50), rules=rules)
    near = sight_among(table, points, mixed(50), rules=rules, max_range=8)
    assert (near.range == whole.range).all() and near.visible.sum() < whole.visible.sum()
    assert (answers(near)[..., :3] == answers(whole)[..., :3] * (whole.range <= 8)[..., None]).all()


def test_places_in_every_form(tournament):
    expected = answers(sight_among(tournament, [(2, 10, 0), (-1, -1, -1), (8, 10, 0)]))
    first, last = tournament.index("2,10"), tournament.index("8,10")
    for at in (
        ["2,10", -1, "8,10@0"],
        [(2, 10), None, (8, 10, 0)],
        [first, -1, last],
        [first, (np.nan, np.nan), ("8in", 10)],
        np.ma.masked_equal([[2, 10], [99, 99], [8, 10]], 99),
        np.asfortranarray(np.float32([[2, 10], [np.nan, np.nan], [8, 10]])),
    ):
        assert (answers(sight_among(tournament, at)) == expected).all()
        if not np.array_equal(at[-1], last):  # rows of bare numbers are points
            assert (answers(sight_among(tournament, [at, at])) == expected).all()
    assert sight_among(tournament, []).visible.shape == (0, 0)
    lifted = sight_among(tournament, [(16, 22), (2, 22)], elevation=[2.5, 0])
    assert (answers(lifted) == answers(sight_among(tournament, [(16, 22, 2.5), (2, 22)]))).all()


@pytest.mark.parametrize(
    ("at", "message"),
    [
        ([(1, 1), (61, 2)], "off the table"),
        ([(1, 1), (np.nan, 2)], "x in a place"),
        ([(1, 1, -2)], "z in a place"),
        (np.zeros((3, 4)), r"the shape \(3, 4\)"),
        (np.zeros((1, 1, 2, 2)), "along the last axis"),
        ([1.5, 2.5], "along the last axis"),
        ([["1,1", "2,2"], ["3,3"]], "rows of one length"),
        (["0101"], "names a hex"),
        ([10**6], "index"),
        (None, "a place for each model"),
        (range(10**30), "a place for each model|a list of places"),
    ],
)
def test_bad_places(tournament, at, message):
    with pytest.raises(ArenaError, match=message):
        sight_among(tournament, at)


def test_other_models_block_on_request_and_give_no_cover():
    table, tank = Table(size=(30, 20)), Model(hull=(3, 6), height=3)
    points = [(2, 10), (10, 10), (20, 10), (20, 16.5), (20, 10, 9)]
    models = [Model(), tank, Model(), Model(), Model()]
    assert sight_among(table, points, models).visible.all()
    shots = sight_among(table, points, models, models_block=True)
    assert shots.visible[0].tolist() == [True, True, False, True, True]
    assert (shots.visible == shots.visible.T).all() and not shots.cover.any()


def test_a_model_blocks_as_a_container_of_its_shape_does():
    rng, table = np.random.default_rng(5), random_table(5, (36, 30), 3)
    blocked = 0
    for _ in range(25):
        hull = Model(hull=(5, 3), height=rng.uniform(1, 3), facing=rng.uniform(0, 360))
        middle, step = rng.uniform(9, 21, 2), rng.choice([-1, 1], 2) * rng.uniform(3, 5, 2)
        points = [middle - step, middle + step + rng.uniform(-0.3, 0.3, 2), middle]
        keywords = {"units": [Model(), Model(), hull], "rules": "true-sight"}
        shots = sight_among(table, points, **keywords, models_block=True)
        crate = Piece(kind="container", outline=middle + hull_corners(hull), height=hull.height)
        walled = replace(table, pieces=[*table.pieces, crate]) if shots.placed[2] else table
        assert shots.visible[0, 1] == sight_among(walled, points, **keywords).visible[0, 1]
        blocked += shots.visible[0, 1] != sight_among(table, points, **keywords).visible[0, 1]
    assert blocked


@pytest.mark.parametrize("rules", ["house", "10th", "11th"])
def test_fog_of_war_is_the_union_of_a_team_s_rows(rules):
    table, target = crowded(4), MODELS[1]
    points, models = scatter(table, np.random.default_rng(4), 7), mixed(7)
    fit = sight_among(table, points, models).placed
    rows = [
        arenalos.los_matrix(table, rows=[at], attacker=model, target=target, rules=rules).visible[0]
        for at, model, fits in zip(points, models, fit, strict=True)
        if fits
    ]
    batch = [points, np.full_like(points, -1)]
    seen = field_of_view(table, batch, models, target=target, rules=rules)
    assert (seen[0] == np.any(rows, axis=0)).all() and not seen[1].any()


def test_fog_of_war_within_a_range():
    table = Table(size=(20, 20))
    apart = np.hypot(*(table.coordinates[:, :2] - (9.5, 9)).T)
    assert (field_of_view(table, [(9.5, 9)], max_range=5) == (apart - 1.26 <= 5)).all()


def test_one_shot_from_jitted_code():
    table, ends = crowded(6), {"attacker": MODELS[5], "target": MODELS[0], "rules": "11th"}
    tracer = tabletop_tracer(table, **ends)
    jitted = numba.njit(lambda tracer, origin, to: tabletop_shot(tracer, origin, to))
    for origin, to in scatter(table, np.random.default_rng(6), 200).reshape(-1, 2, 3):
        shot = tabletop_shot(tracer, tuple(origin), tuple(to))
        assert jitted(tracer, tuple(origin), tuple(to)) == shot
        both = sight_among(table, [origin, to], [MODELS[5], MODELS[0]], rules="11th")
        assert list(shot) == [*answers(both)[0, 1], both.placed.all()]
    for point in (37.0, 1.0, 0.0), (1.0, np.nan, 0.0), (1.0, 1.0, -1.0):
        with pytest.raises(ArenaError, match="off the table"):
            tabletop_shot(tracer, (1.0, 1.0, 0.0), point)


def test_models_in_one_long_line_are_all_traced():
    """They cover no area, so the strips that order them have their least width."""
    ruin = Piece(kind="ruin", outline=[(1, 1), (4, 1), (4, 9), (1, 9)], height=3)
    line = [(x, 5.0) for x in (2.0, 3.0, *np.linspace(6, 999, 6000).tolist())]
    los = arenalos.los_matrix(Table(size=(1000, 10), pieces=[ruin]), rows=[(9, 8)], columns=line)
    assert los.visible.all()
