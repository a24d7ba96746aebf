"""Compressed files, against the plain cells that went into them."""

import json
import pickle
import zipfile

import numpy as np
import pytest

from arenalos import ArenaError, load_matrix
from arenalos._base import memory
from arenalos._core.matrix import blocked
from arenalos._core.matrix.archive import Archive
from arenalos._core.matrix.encodings import Form
from arenalos._core.matrix.matrix import Matrix, provenance_of, store_of
from tests.matrix.made import FORMS, assert_same, layers_of, made, saved
from tests.matrix.test_store import rewrite

every_form = pytest.mark.parametrize("form", FORMS, ids=lambda form: form.encoding)


def banded(rows, columns):
    """A matrix with sight only in three bands, as a range limit leaves it, and some blind rows."""
    los = made(rows, columns)[0]
    row, column = np.ogrid[:rows, :columns]
    kept = ((column - row // 3) % 700 < 90) & (row // 250 != 2)
    return Matrix(los.cells * kept, lambda: provenance_of(los))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "m.npz"


@every_form
@pytest.mark.parametrize("shape", [(7, 13), (0, 5), (5, 0), (1, 1), (1100, 2001), (3, 140_000)])
def test_every_way_of_reading_gives_what_was_written(path, form, shape):
    original = banded(*shape)
    los = load_matrix(saved(path, original, form, compress=True))
    assert (los.encoding, los.max_range) == (form.encoding, form.max_range)
    assert_same(los, original, layers_of(form))
    assert_same(pickle.loads(pickle.dumps(los)), original, layers_of(form))
    last = layers_of(form)[-1]
    expected = getattr(original, last)
    assert np.array_equal(los.to_sparse(last).toarray(), expected)
    for at in np.random.default_rng(0).permutation(expected.size)[:300]:
        row, column = divmod(at, shape[1])
        assert getattr(los.pair(row, column), last) == expected[row, column]
    for row in range(0, shape[0], 97):
        assert np.array_equal(getattr(los.row(row), last), expected[row])
    los.save(path.with_name("again.npz"))
    plain = saved(path.with_name("plain.npz"), original, form)
    assert path.with_name("again.npz").read_bytes() == plain.read_bytes()
    with zipfile.ZipFile(path) as file:
        assert {member.compress_type for member in file.filelist} == {zipfile.ZIP_DEFLATED}
    with np.load(path) as file:
        assert json.loads(file["about"].item())["results_version"] == 3
        blocks = [file[name] for name in file if name.startswith("cells")]
    assert all(block.size <= blocked.BLOCK or len(block) == 1 for block in blocks)


def test_a_range_limit_leaves_out_the_columns_that_a_block_does_not_see(path):
    with np.load(saved(path, banded(1100, 2001), Form(False, 9.0), compress=True)) as file:
        assert sum(file[name].size for name in file if name.startswith("cells")) < 1100 * 2001 / 3


@pytest.fixture
def reads(monkeypatch):
    """The name of each member that is read."""
    names, array = [], Archive.array
    monkeypatch.setattr(Archive, "array", lambda *given: names.append(given[1]) or array(*given))
    return names


def test_a_look_up_reads_its_own_block_once_and_a_pass_keeps_none(path, reads):
    los = load_matrix(saved(path, made(900, 1000)[0], Form(), 1, compress=True))
    reads.clear()
    los.pair(899, 0), los.pair(898, 5), los.row(897)
    assert reads == ["cells_6"]
    assert store_of(los).visible_pairs() == los.to_sparse().nnz
    assert reads.count("cells_0") > 1 and reads.count("cells_6") == 1


@pytest.mark.parametrize(("free", "times"), [(10**10, 1), (10**6, 2)])
def test_blocks_are_dropped_when_memory_runs_short(path, reads, monkeypatch, free, times):
    los = load_matrix(saved(path, made(300, 4)[0], Form(), 300, compress=True))
    monkeypatch.setattr(memory, "available", lambda: free)
    for row in (*range(300), 0):
        los.pair(row, 0)
    assert reads.count("cells_0") == times


@pytest.mark.parametrize(
    "changes",
    [
        {"blocks": np.array([0, 9], "<i4")},
        {"blocks": np.array([0, 5, 3, 7], "<i4")},
        {"blocks": np.array([], "<i4")},
        {"runs": np.array([[0, 0, 14]], "<i4")},
        {"runs": np.array([[0, 5, 2]], "<i4")},
        {"runs": np.array([[0, 0, 12]], "<i4")},
        {"cells_0": None},
    ],
)
def test_tables_that_do_not_fit_the_cells_are_damage(path, changes):
    rewrite(saved(path, made()[0], Form(), 1, compress=True), np.savez_compressed)
    assert_same(load_matrix(path), made()[0])
    rewrite(path, np.savez_compressed, **changes)
    with pytest.raises(ArenaError, match="is damaged"):
        load_matrix(path).pair(0, 0)
