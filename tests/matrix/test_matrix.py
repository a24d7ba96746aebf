import csv
import dataclasses
import pickle
import tracemalloc

import numpy as np
import pytest

from arenalos import ArenaError, load_matrix
from arenalos._base import memory
from arenalos._core.matrix.encodings import Form
from arenalos._core.matrix.matrix import Matrix, new_cells, provenance_of, store_of
from tests.matrix.made import FORMS, LAYERS, assert_same, layers_of, made, saved

every_form = pytest.mark.parametrize("form", FORMS, ids=lambda form: form.encoding)
both_grids = pytest.mark.parametrize("grid", ["hex", "table"])


@every_form
def test_a_matrix_of_several_blocks_unpacks_and_exports_whole(tmp_path, form):
    original, answers = made(1100, 1000)
    los = load_matrix(saved(tmp_path / "m.npz", original, form))
    assert len(list(store_of(los).spans())) > 1
    los.save(tmp_path / "again.npz")
    for layer in layers_of(form):
        assert np.array_equal(getattr(load_matrix(tmp_path / "again.npz"), layer), answers[layer])
        assert np.array_equal(los.to_sparse(layer).toarray(), answers[layer])


@both_grids
@every_form
def test_layers_rows_and_pairs_agree_with_the_naive_answers(tmp_path, grid, form):
    original, answers = made(grid=grid)
    for los, layers in [
        (original, LAYERS),
        (load_matrix(saved(tmp_path / "m.npz", original, form)), layers_of(form)),
    ]:
        for layer in layers:
            expected = answers[layer]
            assert getattr(los, layer).dtype == (bool if layer in LAYERS[:2] else np.uint8)
            assert np.array_equal(getattr(los, layer), expected)
            for row, attacker in enumerate(los.rows):
                assert np.array_equal(getattr(los.row(attacker), layer), expected[row])
                for column, target in enumerate(los.columns):
                    assert los.pair(attacker, target) == los.pair(np.int64(row), column)
                    assert getattr(los.pair(row, column), layer) == expected[row, column]
                    assert bool(los.pair(row, column)) == answers["visible"][row, column]


def test_one_bit_matrix_does_not_invent_the_other_answers(tmp_path):
    made()[0].save(tmp_path / "m.npz", visibility_only=True)
    los = load_matrix(tmp_path / "m.npz")
    assert los.pair(0, 0).cover is None and los.row(0).modifier is None
    for ask in (lambda: los.cover, lambda: los.hindrance, lambda: los.to_sparse("modifier")):
        with pytest.raises(ArenaError, match="visibility alone"):
            ask()


def test_labels_wait_until_asked_and_visible_makes_no_temporary():
    cells = np.ones((1000, 1000), np.uint8)
    tracemalloc.start()
    visible = Matrix(cells, lambda: pytest.fail("described")).visible
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert visible.all() and peak < 1.05 * cells.size


@pytest.mark.parametrize("form", FORMS[:2], ids=lambda form: form.encoding)
@pytest.mark.parametrize("shape", [(7, 13), (2100, 2100)])
def test_no_answer_can_be_changed(tmp_path, form, shape):
    original = Matrix(np.eye(*shape, dtype=np.uint8), lambda: provenance_of(made(*shape)[0]))
    for los in (original, load_matrix(saved(tmp_path / "m.npz", original, form))):
        row, layers = los.row(0), layers_of(form)
        for array in los.cells, *(getattr(one, name) for one in (los, row) for name in layers):
            with pytest.raises(ValueError, match="read-only"):
                array[:] = 0
        for name in "rows", "columns":
            with pytest.raises(AttributeError):
                setattr(los, name, ())


def test_a_place_without_a_level_is_its_lowest_position():
    labels = ("0101@10", "0101@-1", "0101@4", "0612w@0", "0612e@0")
    source = dataclasses.replace(provenance_of(made(5, 5)[0]), rows=labels)
    los = Matrix(np.eye(5, dtype=np.uint8), lambda: source)
    assert los.row("0101").visible.argmax() == 1
    assert los.row(" 0612E ").visible.argmax() == 4
    with pytest.raises(ArenaError, match=r"no row '0612'\. It has 0612w@0, 0612e@0"):
        los.row("0612")
    with pytest.raises(ArenaError, match="It has 0101@10, 0101@-1, 0101@4"):
        los.row("0101@5")


@pytest.mark.parametrize("bad", [-1, 13, 1.0, True, None, "", "9999", [0], np.zeros(2, int), 2**70])
def test_a_bad_position_is_refused(bad):
    los = made()[0]
    for ask in (lambda: los.pair(bad, 0), lambda: los.pair(0, bad), lambda: los.row(bad)):
        with pytest.raises(ArenaError, match=r"row|column"):
            ask()


@every_form
def test_it_pickles_without_its_unpacked_layers(tmp_path, form):
    original = made(100, 100)[0]
    for los in (original, load_matrix(saved(tmp_path / "m.npz", original, form))):
        size = len(pickle.dumps(los))
        assert_same(pickle.loads(pickle.dumps(los)), original, layers_of(form))
        assert los.visible.any() and len(pickle.dumps(los)) == size


def test_what_would_not_fit_is_refused_with_its_size(monkeypatch):
    monkeypatch.setattr(memory, "available", lambda: 10**9)
    with pytest.raises(ArenaError, match=r"needs 10 GB of memory, but 1 GB is free.*--max-memory"):
        new_cells(10**5, 10**5)
    huge = Matrix(np.broadcast_to(np.uint8(1), (10**5, 10**5)), lambda: None)
    for layer in LAYERS:
        with pytest.raises(ArenaError, match=rf"\.{layer}.* needs 10 GB.*\.row"):
            getattr(huge, layer)


@both_grids
@every_form
def test_exports_list_each_visible_pair(tmp_path, grid, form):
    original, answers = made(grid=grid)
    los = load_matrix(saved(tmp_path / "m.npz", original, form))
    for layer in layers_of(form):
        sparse = los.to_sparse(layer)
        sparse.check_format()
        assert sparse.nnz == answers["visible"].sum()
        assert np.array_equal(sparse.toarray(), answers[layer])
    los.to_csv(tmp_path / "m.csv")
    layers = layers_of(form)[1:]
    with (tmp_path / "m.csv").open(newline="") as file:
        assert next(csv.reader(file)) == ["attacker", "target", *layers]
        assert list(csv.reader(file, quoting=csv.QUOTE_NONNUMERIC)) == [
            [los.rows[row], los.columns[column], *(answers[name][row, column] for name in layers)]
            for row, column in np.argwhere(answers["visible"])
        ]


def test_a_label_is_never_a_spreadsheet_formula(tmp_path):
    source = dataclasses.replace(provenance_of(made(1, 1)[0]), rows=('=1+"1"',))
    Matrix(np.ones((1, 1), np.uint8), lambda: source).to_csv(tmp_path / "m.csv")
    assert list(csv.reader((tmp_path / "m.csv").read_text().splitlines()))[1][0] == '\'=1+"1"'


def test_an_unknown_layer_lists_the_known():
    with pytest.raises(ArenaError, match="Did you mean 'cover'"):
        made()[0].to_sparse("covre")


def test_a_sparse_matrix_can_have_more_columns_than_16_bits_count(tmp_path):
    original, answers = made(3, 70_000)
    los = load_matrix(saved(tmp_path / "m.npz", original, Form(max_range=1.0)))
    assert np.array_equal(los.modifier, answers["modifier"])
    assert los.pair(2, 69_999) == original.pair(2, 69_999)
