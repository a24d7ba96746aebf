"""Matrices on random tables: against naive twins, and against themselves."""

import dataclasses
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import shapely

import arenalos
from arenalos import Model, Table, TableRules, line_of_sight, los_matrix
from arenalos._core.rules.tables import VARIANTS
from arenalos.tabletop import fits
from tests.reference.table import SKIN, Density, Reference
from tests.tables.accuracy import CASES, differences
from tests.tables.generate import random_table

LARGE, TANK = Model("80mm", 4, wounds=20), Model(hull=(4.6, 3), height=2, facing=30)
CONTRARY = TableRules(
    inside="touching",
    ruin_cover=False,
    walkway_cover=False,
    own_walkway_cover=True,
    container_top_cover=True,
    forest_cover=False,
    forest_penalty=2,
    same_forest_penalty=False,
    shooting_out_penalty=3,
)
SETTINGS = [
    (Model(), Model(), VARIANTS["house"]),
    (Model(), Model(), VARIANTS["true-sight"]),
    (LARGE, Model(), CONTRARY),
    (Model(), TANK, VARIANTS["wholly-within"]),
    (TANK, TANK, TableRules(ruin_proxy=False, ruin_cover=False, forest_cover=False)),
]


def small(seed):
    return random_table(seed, size=(36, 30), pieces=7, grid_step=1.5)


def test_under_one_pair_in_a_hundred_differs_from_the_dense_reference():
    density = Density(rim=32, heights=7, an_inch=5)
    found = [
        differences(random_table(seed), *case, pairs=250, seed=seed, density=density)[1]
        for seed, case in enumerate(CASES.values())
    ]
    assert np.mean(found) < 0.01


@pytest.mark.parametrize(("seed", "setting"), list(enumerate(SETTINGS)))
def test_every_way_of_asking_agrees(seed, setting):
    table, rng = small(10 + seed), np.random.default_rng(seed)
    keywords = dict(zip(("attacker", "target", "rules"), setting, strict=True))
    whole = los_matrix(table, threads=1, **keywords)
    count = len(table.labels)
    assert whole.rows == whole.columns == table.labels
    assert np.array_equal(los_matrix(table, threads=3, **keywords).cells, whole.cells)

    # In another order, pairs fall in other tiles and are traced in both directions.
    rows, columns = rng.permutation(count), rng.integers(count, size=count // 2)
    labels = [table.labels[column] for column in columns]
    part = los_matrix(table, rows=rows, columns=labels, **keywords)
    assert np.array_equal(part.cells, whole.cells[np.ix_(rows, columns)])
    assert part.columns == tuple(labels)
    assert np.array_equal(los_matrix(table, rows=range(5, 9), **keywords).cells, whole.cells[5:9])

    for row, column in rng.integers(count, size=(100, 2)):
        sight = line_of_sight(table, table.labels[row], table.labels[column], **keywords)
        layers = np.asarray(whole.visible), whole.cover, whole.modifier
        assert (sight.visible, sight.cover, sight.modifier) == tuple(x[row, column] for x in layers)


@pytest.mark.parametrize(("seed", "setting"), list(enumerate(SETTINGS)))
def test_sight_is_mutual(seed, setting):
    one, other, rules = setting
    table = small(20 + seed)
    backwards = range(len(table.labels) - 1, -1, -1)  # so that no pair is merely mirrored
    forth = los_matrix(table, attacker=one, target=other, rules=rules, rows=backwards).visible
    back = los_matrix(table, attacker=other, target=one, rules=rules, rows=backwards).visible
    assert np.array_equal(forth[::-1], back[::-1].T)
    assert 0 < forth.mean() < 1


def test_the_tournament_table_favours_neither_side(tournament):
    twins = [tournament.index((60 - x, 44 - y, z)) for x, y, z in tournament.coordinates]
    cells = los_matrix(tournament).cells
    assert (cells != cells[np.ix_(twins, twins)]).mean() < 1e-4
    assert 6.5e6 < cells.size < 7.5e6
    assert len({piece.kind for piece in tournament.pieces}) == 4


def test_a_model_that_does_not_fit_has_no_sight_there(yard):
    big, tight = Model(base=3), yard.index("7,8")
    los = los_matrix(yard, attacker=big)
    assert los.rows == yard.labels
    assert np.array_equal(los.visible.any(axis=1), fits(yard, big))
    assert not fits(yard, big)[tight]
    assert los.visible[:, tight].any()
    assert not los_matrix(yard, target=big, columns=[tight]).visible.any()
    sight = line_of_sight(yard, "7,8@0", "2,8@0", attacker=big)
    assert not sight
    assert "inside the container 'crate'" in str(sight)
    assert "no room for the model" in str(sight).splitlines()[0]
    assert not fits(yard, Model(height=6))[yard.index("12,26@0")]


def test_positions_are_where_the_base_fits(yard):
    labels = set(yard.labels)
    assert {"1,1@0", "7,8@0", "9,8@3", "12,26@0", "12,26@5", "33,23@3", "28,8@0"} <= labels
    assert not {"0,5@0", "8,8@0", "9,8@0", "8,8@3", "12,24@5", "30,23@0", "35,23@3"} & labels
    assert yard.coordinates.tolist() == sorted(yard.coordinates.tolist())
    assert yard.labels[yard.index("9,8")] == "9,8@3"
    assert yard.ranges([yard.index("5,8")], [yard.index("9,8")]).tolist() == [[5]]
    assert "12.5,30@0" in yard.with_grid("12.7mm").labels


def test_positions_match_a_plain_search():
    table = small(3)
    solids = [s for s in Reference(table, table.rules).slabs if s[2] >= 0]
    surfaces = [(shapely.box(0, 0, *table.size), 0)]
    for piece in table.pieces:
        tops = [piece] if piece.kind in ("container", "walkway") else piece.floors
        surfaces += [(shapely.Polygon(top.outline), top.height) for top in tops]
    expected = set()
    for height in {height for _, height in surfaces}:
        area = shapely.union_all([area for area, z in surfaces if z == height])
        walls = [s[1] for s in solids if s[3] > height + SKIN and s[2] < height + 1.5 - SKIN]
        obstacles = shapely.union_all([area.boundary, *walls])
        for x, y in np.ndindex(25, 21):
            centre = shapely.Point(x * 1.5, y * 1.5)
            if area.contains(centre) and obstacles.distance(centre) > 0.63 - SKIN:
                expected.add((x * 1.5, y * 1.5, round(height, 6)))
    assert set(map(tuple, table.coordinates.tolist())) == expected


def test_own_points_and_empty_requests(yard):
    points = np.array([[4.25, 8], [15, 8.5], [15, 16]])
    los = los_matrix(yard, rows=points, columns=points)
    assert los.rows == ("4.25,8@0", "15,8.5@0", "15,16@0")
    assert los.visible.tolist() == [[1, 0, 0], [0, 1, 1], [0, 1, 1]]
    assert los_matrix(yard, rows=[]).visible.shape == (0, len(yard.labels))
    assert not los_matrix(yard, attacker=Model(base=3), rows=["7,8@0"]).visible.any()
    bare = los_matrix(Table(size=(6, 5)))
    assert bare.visible.all()
    assert not bare.cover.any()


def test_a_saved_matrix_reads_back(yard, tmp_path):
    los = los_matrix(yard, target=TANK, rules="toe-in", rows=["20,8@0", (20.5, 8)])
    los.save(tmp_path / "yard.npz")
    saved = arenalos.load_matrix(tmp_path / "yard.npz")
    assert saved.rows == los.rows
    assert np.array_equal(saved.modifier, los.modifier)
    assert saved.modifier.any()
    assert not saved.hindrance.any()


def test_one_table_serves_several_threads_at_once():
    table = small(4)
    expected = los_matrix(dataclasses.replace(table)).cells
    with ThreadPoolExecutor(4) as pool:
        rows = pool.map(lambda row: los_matrix(table, rows=[row]).cells[0], range(60))
    assert np.array_equal(list(rows), expected[:60])


def test_progress_reaches_its_total(tournament):
    calls = []
    los_matrix(tournament, rows=range(200), progress=lambda *call: calls.append(call))
    assert len(calls) > 1
    assert calls[-1][0] == calls[-1][1]
