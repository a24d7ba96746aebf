import tracemalloc

import numpy as np
import pytest

import arenalos
from arenalos import ArenaError, Unit
from arenalos._api.games import checked_query
from arenalos._base import memory
from arenalos._bulk import blocks
from arenalos._core.query import Query
from arenalos.bulk import write_matrix
from tests.bulk.boards import TABLE, write_board
from tests.matrix.made import LAYERS, assert_same
from tests.ranges import shot_ranges


@pytest.fixture(params=["factory", "board", "table"])
def arena(request, tmp_path):
    if request.param == "table":
        (tmp_path / "t.toml").write_text(TABLE)
        return arenalos.load(tmp_path / "t.toml")
    if request.param == "board":
        return arenalos.load(write_board(tmp_path / "b.board", 1, (23, 41)))
    return arenalos.load("factory")


def in_thirds(arena, path, *, rows=None, columns=None, visibility_only=False, **keywords):
    """`write_matrix`, with room for a third of the cells at once unless memory is limited."""
    form = blocks.checked_form(visibility_only, keywords.pop("max_range", None))
    limit = blocks.checked_limit(keywords.pop("max_memory", None))
    query = checked_query(arena, **keywords)
    rows, columns = query.positions("rows", rows), query.positions("columns", columns)
    third = len(rows) * len(columns) // 3
    blocks.PendingMatrix(query, form, limit, rows, columns, block=third).save(path)
    return arenalos.load_matrix(path)


@pytest.fixture
def traced(monkeypatch):
    """The shape of every matrix that is traced."""
    shapes, los_matrix = [], Query.matrix

    def spy(*args, **keywords):
        los = los_matrix(*args, **keywords)
        shapes.append(los.shape)
        return los

    monkeypatch.setattr(Query, "matrix", spy)
    return shapes


@pytest.mark.parametrize("visibility_only", [False, True])
def test_blocks_give_the_whole_matrix(tmp_path, arena, traced, visibility_only):
    units = {"target": Unit(1)} if arena.grid == "hex" else {}
    told = []
    los = in_thirds(
        arena,
        tmp_path / "m.npz",
        visibility_only=visibility_only,
        progress=lambda done, total: told.append(done / total),
        **units,
    )
    assert max(rows for rows, _ in traced) <= los.shape[0] / 3
    assert_same(los, arenalos.los_matrix(arena, **units), LAYERS[: 1 if visibility_only else 4])
    assert len(told) >= 3 and told == sorted(told) and told[-1] == 1


@pytest.mark.parametrize("limit", [0, 1, 5, 7.5, 1e6])
def test_a_range_limit_keeps_exactly_the_pairs_in_range(tmp_path, arena, limit):
    everyone = np.arange(len(arena.labels))
    expected = arenalos.los_matrix(arena).cells * (shot_ranges(arena, everyone, everyone) <= limit)
    los = write_matrix(arena, tmp_path / "m.npz", max_range=limit)
    assert np.array_equal(los.cells, expected) and los.max_range == limit


@pytest.mark.parametrize("limit", [None, 6])
@pytest.mark.parametrize("write", [write_matrix, in_thirds])
def test_rows_and_columns_may_come_in_any_order(tmp_path, arena, write, limit):
    rows, columns = np.random.default_rng(3).integers(len(arena.labels), size=(2, 60))
    labels = [arena.labels[row] for row in rows]
    part = arenalos.los_matrix(arena, rows=rows, columns=columns)
    los = write(arena, tmp_path / "m.npz", rows=labels, columns=columns, max_range=limit)
    assert_same(los, part, layers=())
    near = shot_ranges(arena, rows, columns) <= (limit or np.inf)
    assert np.array_equal(los.modifier, part.modifier * near)
    assert np.array_equal(los.visible, part.visible & near)


@pytest.mark.parametrize("options", [{}, {"max_range": 1e6}, {"max_memory": "100GB"}])
@pytest.mark.parametrize("write", [write_matrix, in_thirds])
def test_every_kind_of_selection_works_in_both_games(tmp_path, arena, write, options):
    indices = np.arange(5, 60, 3)
    expected = arenalos.los_matrix(arena, rows=indices, columns=indices)
    mask = np.isin(np.arange(len(arena.labels)), indices)
    for rows, columns in [
        (slice(5, 60, 3), mask),
        (mask.tolist(), range(5, 60, 3)),
        (iter(expected.rows), np.ma.masked_equal([*indices, 10**6], 10**6)),
    ]:
        los = write(arena, tmp_path / "m.npz", rows=rows, columns=columns, **options)
        assert_same(los, expected)
    one = write(arena, tmp_path / "m.npz", rows=5, columns=expected.rows[1], **options)
    assert (one.rows, one.columns) == (expected.rows[:1], expected.rows[1:2])
    assert write(arena, tmp_path / "m.npz", rows=[], columns=[5], **options).shape == (0, 1)
    assert write(arena, tmp_path / "m.npz", rows=[5], columns=[], **options).shape == (1, 0)


def test_the_pairs_traced_follow_the_range_and_not_the_map(tmp_path, traced):
    costs = []
    for side in (64, 128):
        arena = arenalos.from_arrays(np.zeros((side, side), int))
        write_matrix(arena, tmp_path / "m.npz", max_range=4, visibility_only=True)
        costs.append(sum(rows * columns for rows, columns in traced) / side**2)
        traced.clear()
    assert 0 < costs[1] < 1.25 * costs[0] < 64**2 / 2


def peak_of(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


@pytest.mark.parametrize("options", [{}, {"visibility_only": True}, {"max_range": 40}])
def test_what_is_allocated_stays_within_the_limit(tmp_path, monkeypatch, options):
    arena = arenalos.from_arrays(np.zeros((64, 64), int))
    arenalos.los_matrix(arena, rows=range(1024))  # the compiler's memory does not count
    scratch = peak_of(lambda: arenalos.los_matrix(arena, rows=range(1024), threads=1)) - 1024 * 4096
    monkeypatch.setattr(memory, "resident", lambda: scratch)
    # Nearly all of this allowance is for memory that tracemalloc does not see, or `scratch` has.
    allowance = blocks._HEADROOM - 1_000_000 + blocks._SCRATCH_PER_POSITION * 4096
    path, limit = tmp_path / "m.npz", scratch + 9_000_000
    options = options | {"max_memory": limit + allowance, "threads": 1}
    assert peak_of(lambda: write_matrix(arena, path, **options)) < limit
    assert arenalos.load_matrix(path).visible.sum() > 9_000_000


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_memory": "5MB"}, r"5 MB is too low.*needs at least \d+"),
        ({"max_memory": "plenty"}, "such as 500MB"),
        ({"max_range": -1}, "range limit"),
        ({"max_range": float("nan")}, "range limit"),
        ({"max_range": "5"}, "range limit"),
        ({"visibility_only": "no"}, "true or false"),
        ({"rules": "digram"}, "Did you mean 'diagram'"),
        ({"rows": [10**6]}, "1000000|1,000,000"),
        ({"arena": "depot"}, "expected an arena"),
    ],
)
def test_bad_options_write_nothing(tmp_path, options, message):
    with pytest.raises(ArenaError, match=message):
        write_matrix(**{"arena": arenalos.load("depot"), "path": tmp_path / "m.npz", **options})
    assert not list(tmp_path.iterdir())
