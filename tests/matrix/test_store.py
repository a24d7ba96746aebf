import json
import multiprocessing
import os
import pickle
import shutil
import struct
import sys
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from arenalos import ArenaError, load_matrix
from arenalos._core.matrix.archive import SMALL_FILE, Archive
from arenalos._core.matrix.encodings import Form
from arenalos._core.matrix.matrix import store_of
from arenalos._core.matrix.store import read_matrix
from tests.matrix.made import FORMS, assert_same, layers_of, made, saved

every_form = pytest.mark.parametrize("form", FORMS, ids=lambda form: form.encoding)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "m.npz"


def cells_offset(path):
    with path.open("rb") as file:
        file.seek(zipfile.ZipFile(file).getinfo("cells.npy").header_offset + 26)
        file.seek(sum(struct.unpack("<HH", file.read(4))), 1)
        np.lib.format.read_magic(file)
        np.lib.format.read_array_header_1_0(file)
        return file.tell()


def flip(path, at):
    data = bytearray(path.read_bytes())
    data[at] ^= 0x10
    path.write_bytes(data)


def rewrite(path, save=np.savez, about=(), **members):
    with np.load(path) as file:
        members = {**file, **members}
    members["about"] = json.dumps(json.loads(str(members["about"])) | dict(about))
    save(path, **{name: array for name, array in members.items() if array is not None})


@every_form
@pytest.mark.parametrize("shape", [(7, 13), (0, 5), (5, 0), (1, 1), (300, 500)])
def test_it_reads_back_and_saves_again_to_the_same_bytes(path, form, shape):
    original = made(*shape)[0]
    los = load_matrix(saved(path, original, form))
    assert (los.encoding, los.max_range) == (form.encoding, form.max_range)
    assert_same(los, original, layers_of(form))
    before = path.read_bytes()
    los.save(path)
    assert path.read_bytes() == before
    assert zipfile.ZipFile(path).testzip() is None
    assert cells_offset(path) % 64 == 0


@every_form
def test_numpy_alone_reads_it_as_the_manual_says(path, form):
    los, answers = made(300, 500)
    with np.load(saved(path, los, form), allow_pickle=False) as file:
        about, cells = json.loads(file["about"].item()), file["cells"]
        assert (file["format"], file["encoding"]) == (1, form.encoding)
        assert (tuple(file["rows"]), tuple(file["columns"])) == (los.rows, los.columns)
        assert (about["attacker"], about["rules"]["blocking_points"]) == ({"height": 1}, 4)
        raw = cells.tobytes()
        sums = [zlib.crc32(raw[at : at + 65536]) for at in range(0, len(raw), 65536)]
        assert file["checksums"].tolist() == sums
        if form.max_range is not None:
            listed, cells = cells, np.zeros(about["shape"], np.uint8)
            rows = np.repeat(np.arange(len(cells)), np.diff(file["starts"]))
            cells[rows, listed["column"]] = 1 if form.visibility_only else listed["cell"]
        elif form.visibility_only:
            cells = np.unpackbits(cells, axis=1, count=about["shape"][1])
        visible, cover = cells & 1, cells >> 1 & 1
        modifier = (cells >> 2) + visible * file["target_modifier"] + cover * file["cover_modifier"]
    assert np.array_equal(visible, answers["visible"])
    assert form.visibility_only or np.array_equal(modifier, answers["modifier"])


@pytest.mark.parametrize(("form", "small"), [(Form(), 1), (Form(False, 9.0), 1 << 20)])
@pytest.mark.parametrize("compress", [False, True])
def test_no_flipped_bit_or_cut_is_read_as_another_matrix(path, form, small, compress):
    original = made(3, 4)[0]
    size = len(whole := saved(path, original, form, 2, compress).read_bytes())
    refused = 0
    for at in range(0, size, 3):
        path.unlink()  # some file systems wait for the disk when a file is overwritten
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :])
        try:
            assert_same(read_matrix(Archive(path, small=small)), original)
        except ArenaError as error:
            assert str(error).startswith(str(path))
            refused += 1
    assert refused > size / 3 / 2
    for at in range(0, size, 37):
        path.unlink()
        path.write_bytes(whole[:at])
        with pytest.raises(ArenaError, match=r"damaged|empty"):
            read_matrix(Archive(path, small=small))


@every_form
def test_a_large_matrix_checks_only_what_it_reads(path, form):
    original = made(1100, 1000)[0]
    with zipfile.ZipFile(saved(path, original, form), "a") as file:
        file.writestr("ballast", bytes(SMALL_FILE))
    flip(path, cells_offset(path) + 1)
    los = load_matrix(path)
    assert los.pair(1099, 5).visible == original.visible[1099, 5]
    assert np.array_equal(los.row(1099).visible, original.visible[1099])
    reads = [
        lambda: los.pair(0, 0), lambda: los.row(0), lambda: los.visible, lambda: los.cells,
        los.to_sparse, lambda: los.to_csv(f"{path}.csv"), lambda: los.save(f"{path}.npz"),
    ]  # fmt: skip
    for read in reads:
        with pytest.raises(ArenaError, match="damaged: its cells do not match their checksum"):
            read()
    assert list(path.parent.iterdir()) == [path]
    assert load_matrix(path, verify=False).row(1).visible.any()


def test_a_small_damaged_matrix_is_refused_on_opening(path):
    made()[0].save(path)
    flip(path, cells_offset(path))
    with pytest.raises(ArenaError, match="damaged"):
        load_matrix(path)


def test_a_large_matrix_pickles_as_its_path_and_outlives_its_file(path):
    original = made(1500, 1500)[0]
    original.save(path)
    los, pickled = load_matrix(path), pickle.dumps(load_matrix(path))
    assert len(pickled) < 1000
    assert_same(pickle.loads(pickled), original)
    other = made(1500, 1500, seed=1)[0]
    if sys.platform == "win32":
        with pytest.raises(ArenaError, match="it is open"):
            other.save(path)
    else:
        other.save(path)
    assert_same(los, original)
    del los
    other.save(path)
    with pytest.raises(ArenaError, match="has changed"):
        pickle.loads(pickled)


@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize("rows", [9, 2400])
def test_a_file_that_is_written_over_in_place_gives_its_own_answers_or_none(path, compress, rows):
    original = made(2400, 2400)[0]
    los = load_matrix(saved(path, original, Form(), compress=compress))
    assert los.pair(0, 0) == original.pair(0, 0)
    other = saved(path.with_name("other.npz"), made(rows, 2400, seed=1)[0], Form(), 3, compress)
    shutil.copyfile(other, path)
    assert np.array_equal(los.row(0).modifier, original.modifier[0])
    for read in (lambda: los.row(2399), lambda: los.pair(1200, 0), lambda: los.visible):
        with pytest.raises(ArenaError, match="was written over while it was open"):
            read()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_threads_and_forked_processes_read_one_open_file_at_once(path):
    original = made(2400, 2400)[0]
    los = load_matrix(saved(path, original, Form(), compress=True))

    def is_right(_=None):
        return all(np.array_equal(store_of(los).rows(0, 2400), original.cells) for _ in range(2))

    child = multiprocessing.get_context("fork").Process(target=lambda: os._exit(not is_right()))
    child.start()
    with ThreadPoolExecutor(2) as pool:
        assert all(pool.map(is_right, range(2)))
    child.join()
    assert child.exitcode == 0


def test_one_that_numpy_wrote_again_still_opens(path):
    made()[0].save(path)
    rewrite(path)
    assert_same(load_matrix(path), made()[0])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 3}, "in format 3.*upgrade"),
        ({"format": 0}, "damaged"),
        ({"encoding": "runs"}, "'runs'.*upgrade"),
        ({"about": {"rules": {"fog": 1}}}, "rules or units.*upgrade"),
        ({"about": {"shape": [10**6, 10**6]}}, "damaged"),
        ({"about": {"rules": 3}}, "damaged"),
        ({"cells": np.array([{}], object)}, "damaged"),
        ({"starts": np.arange(8)[::-1]}, "out of order"),
        ({"rows": None}, "`rows` is missing"),
        ({"format": None}, "not a saved matrix"),
        ({"save": np.savez_compressed}, "is compressed"),
    ],
)
def test_newer_and_foreign_files_say_what_they_are(path, changes, message):
    rewrite(saved(path, made()[0], Form(max_range=3.0)), **changes)
    with pytest.raises(ArenaError, match=message):
        load_matrix(path)


def test_what_is_no_archive_is_refused(path):
    for given, message in [(path, "No such file"), (path.parent, "cannot be read"), (3, "path")]:
        with pytest.raises(ArenaError, match=message):
            load_matrix(given)
    path.write_text("size 16 17")
    with pytest.raises(ArenaError, match="is not a saved matrix"):
        load_matrix(path)
