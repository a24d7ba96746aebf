import errno
import json
import os
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import arenalos
from arenalos import ArenaError, ArenaWarning, Model, Rules, Unit, precompute
from arenalos._bulk import corrections
from arenalos._bulk.tasks import Workers
from arenalos.bulk import Library
from tests.bulk.boards import TABLE, assert_complete, write_board
from tests.matrix.made import assert_same


def counts(summary):
    return len(summary.written), len(summary.unchanged), len(summary.failures)


def test_each_arena_gets_the_rules_and_units_of_its_grid(boards, out):
    (boards / "t.toml").write_text(TABLE)
    (boards / "._a.board").write_text("a hidden file")
    (boards / "notes.txt").write_text("no arena")
    custom = Rules.named("diagram", blocking_points=2)
    pairs = [(Unit(2), Unit(1)), (Unit(1), Unit(2))]
    told = []
    summary = precompute(
        [boards, boards / "a.board"],
        out,
        rules=[None, "total-warfare", custom, "true-sight"],
        units=[*pairs, (Model(), Model(height=3))],
        progress=lambda done, total: told.append(done / total),
    )
    assert counts(summary) == (4 * 2 * 2 + 2, 0, 0)
    assert told == sorted(told) and told[-1] == 1
    found = pickle.loads(pickle.dumps(Library(out)))
    for path in (boards / "x/same.board", boards / "y/same.board"):
        for rules in (None, custom):
            for attacker, target in pairs:
                asked = {"rules": rules, "attacker": attacker, "target": target}
                expected = arenalos.los_matrix(arenalos.load(path), **asked)
                assert_same(found.matrix(path, **asked), expected)
    asked = {"rules": "true-sight", "target": Model(height=3)}
    table = arenalos.load(boards / "t.toml")
    assert_same(found.matrix(table, **asked), arenalos.los_matrix(table, **asked))


def test_large_and_small_arenas_share_a_run(boards, out):
    for seed in range(3):
        write_board(boards / f"large{seed}.board", seed, (42, 42))
    assert counts(precompute([boards, "depot"], out, threads=3)) == (8, 0, 0)
    assert_complete(out, 8)


@pytest.mark.parametrize(("side", "threads"), [(44, 1), (70, 3)])
def test_a_board_that_outweighs_the_rest_gets_every_thread(boards, side, threads):
    paths, given = [str(boards / f"large{seed}.board") for seed in range(3)], {}
    for seed, path in enumerate(paths):
        write_board(Path(path), seed, (42, 42) if seed else (side, side))
    Workers(3, None, None).run(lambda _, count, __: iter([count]), paths, given.__setitem__)
    assert given == {0: [threads], 1: [1], 2: [1]}


def test_a_second_run_redoes_only_what_changed(boards, out, monkeypatch):
    assert counts(precompute(boards, out)) == (4, 0, 0)
    stamps = {path: path.stat().st_mtime_ns for path in out.glob("*.npz")}
    (boards / "a.board").write_text("# a comment\n" + (boards / "a.board").read_text())
    assert counts(precompute(boards, out)) == (0, 4, 0)
    assert stamps == {path: path.stat().st_mtime_ns for path in out.glob("*.npz")}

    write_board(boards / "a.board", 99)
    with pytest.raises(ArenaError, match="no matrix of 'a' as it is now"):
        Library(out).matrix(boards / "a.board")
    assert counts(precompute(boards, out)) == (1, 3, 0)
    assert_complete(out, 4)
    assert counts(precompute(boards, out, rules=[None, "diagram"])) == (4, 4, 0)
    assert_complete(out, 8)

    later = corrections.Correction(corrections.results_version() + 1, "hex")
    monkeypatch.setattr(corrections, "CORRECTIONS", [*corrections.CORRECTIONS, later])
    assert counts(precompute(boards, out)) == (4, 0, 0)
    assert len(Library(out).entries()) == 8  # those that it did not redo are kept
    assert counts(precompute(boards, out, rules="diagram")) == (4, 0, 0)
    assert_complete(out, 8)


@pytest.mark.parametrize(
    "option",
    [
        {"visibility_only": True},
        {"max_range": 2},
        {"interiors": True},
        {"units": (Unit(1), Unit(1))},
    ],
)
def test_each_option_has_a_matrix_of_its_own(boards, out, option):
    precompute(boards / "a.board", out)
    assert counts(precompute(boards / "a.board", out, **option)) == (1, 0, 0)
    assert counts(precompute(boards / "a.board", out)) == (0, 1, 0)
    assert len(Library(out).entries()) == len(list(out.glob("*.npz"))) == 2


def test_each_game_is_loaded_with_its_own_option(boards, out):
    (boards / "t.toml").write_text(TABLE)
    precompute([boards / "a.board", boards / "t.toml"], out, interiors=True, grid_step=2)
    library = Library(out)
    assert {e.arena: e.loading for e in library.entries()} == {"a": "interiors", "t": "grid_step=2"}
    for name, option in ("a.board", {"interiors": True}), ("t.toml", {"grid_step": 2}):
        arena = arenalos.load(boards / name, **option)
        assert library.matrix(arena).rows == arena.labels != arenalos.load(boards / name).labels


def test_content_finds_a_matrix_after_a_move_or_a_new_name(boards, out, tmp_path):
    precompute(boards, out, max_range=3, visibility_only=True)
    boards, out = boards.rename(tmp_path / "there"), out.rename(tmp_path / "elsewhere")
    assert counts(precompute(boards, out, max_range=3.0, visibility_only=True)) == (0, 4, 0)
    renamed = shutil.copy(boards / "a.board", tmp_path / "renamed.board")
    assert Library(out).matrix(renamed, max_range=3, visibility_only=True).encoding == "sparse-bits"
    with pytest.raises(ArenaError, match=r"It has: total-warfare, height=2 .* within 3"):
        Library(out).matrix(renamed)


def test_a_file_that_two_sources_share_outlives_an_edit_to_one(boards, out):
    shutil.copy(boards / "x/same.board", boards / "y/same.board")
    precompute(boards, out)
    write_board(boards / "x/same.board", 99)
    precompute(boards / "x", out)
    assert_complete(out, 4)


def test_arenas_given_as_values_may_share_a_name(out):
    arenas = [arenalos.from_arrays([[0, level, 0]], name="../Ñ ?") for level in (0, 3)]
    assert counts(precompute(arenas, out)) == (2, 0, 0)
    assert [Library(out).matrix(arena).pair(0, 2).visible for arena in arenas] == [True, False]


def test_bad_files_are_reported_and_the_rest_go_on(boards, out):
    (boards / "empty.board").touch()
    (boards / "zero.board").write_text("size 0 0\nend\n")
    summary = precompute([boards, boards / "gone.board"], out)
    assert list(summary.failures) == [str(boards / f"{n}.board") for n in ("empty", "gone", "zero")]
    assert [message.count(name) for name, message in summary.failures.items()] == [1, 1, 1]
    assert_complete(out, 4)


@pytest.mark.parametrize("options", [{}, {"max_range": 99}])
def test_a_rerun_finishes_after_writes_are_cut_short(boards, out, options):
    resource = pytest.importorskip("resource")
    large = write_board(boards / "large.board", 7, (50, 50))
    write_board(boards / "medium.board", 8, (30, 30))
    arenalos.los_matrix(arenalos.load(large))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))  # as a disk that fills
    try:
        summary = precompute(boards, out, **options)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert counts(summary) == (4, 0, 2)
    assert all("cannot be written" in message for message in summary.failures.values())
    assert len(list(out.iterdir())) == 4 + 2  # the index and its lock
    assert counts(precompute(boards, out, **options)) == (2, 4, 0)


def test_an_index_that_cannot_be_written_is_a_failure_that_a_rerun_mends(boards, out, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert "No space left" in precompute(boards, out).failures[str(out / "index.json")]
    assert not precompute(boards, out).failures
    assert_complete(out, 4)


def test_an_interrupted_run_lists_what_it_finished(boards, out):
    def interrupt(done, total):
        if done > total / 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        precompute(boards, out, threads=1, progress=interrupt)
    assert len(Library(out).entries()) >= 2
    assert len(precompute(boards, out).unchanged) >= 2
    assert_complete(out, 4)


@pytest.mark.parametrize("compress", [True, False])
def test_damaged_and_missing_matrices_are_redone(boards, out, compress):
    write_board(boards / "large.board", 7, (40, 40))  # which a rerun does not read through
    written = precompute(boards, out, compress=compress).written
    large, cut, gone, rotten, _ = (out / entry.file for entry in written)
    cut.write_bytes(cut.read_bytes()[:-30])
    gone.unlink()
    for path in large, rotten:
        data = bytearray(path.read_bytes())
        data[data.index(b"cells_0.npy" if compress else b"cells.npy") + 250] ^= 1
        path.write_bytes(data)
    with pytest.raises(ArenaError, match="is damaged"):
        Library(out).matrix("large").row(0)
    assert counts(precompute(boards, out, compress=compress)) == (3, 2, 0)
    assert counts(precompute(boards, out, compress=compress, verify=True)) == (1, 4, 0)
    assert_complete(out, 5)


def test_a_board_that_is_cut_short_fails_and_keeps_its_matrices(boards, out):
    precompute(boards, out)
    whole = (boards / "a.board").read_text()
    (boards / "a.board").write_text(whole[: len(whole) // 2].rpartition("\n")[0])
    assert "is cut short" in precompute(boards, out).failures[str(boards / "a.board")]
    (boards / "a.board").write_text(whole)
    assert_complete(out, 4)


@pytest.mark.parametrize(
    "damage", [lambda text: text[:99], lambda text: text.replace('"a.', '"../a.')]
)
def test_a_damaged_index_is_written_again(boards, out, damage):
    precompute(boards, out)
    (out / "index.json").write_text(damage((out / "index.json").read_text()))
    with pytest.raises(ArenaError, match="is damaged"):
        Library(out).entries()
    with pytest.warns(ArenaWarning, match="was damaged"):
        assert counts(precompute(boards, out)) == (0, 4, 0)
    (out / "damaged-index.json").unlink()
    assert_complete(out, 4)


@pytest.mark.parametrize(
    ("document", "message"), [({"pages": []}, "not an index"), ({"arenalos_index": 2}, "newer")]
)
def test_an_index_that_is_not_ours_is_left_alone(boards, out, document, message):
    out.mkdir()
    (out / "index.json").write_text(json.dumps(document))
    with pytest.raises(ArenaError, match=message):
        precompute(boards, out)
    assert json.loads((out / "index.json").read_text()) == document


def test_runs_at_once_into_one_folder_lose_nothing(boards, out):
    variants = ["diagram", "diagram", "dead-zones", "master-rules"]
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda rules: precompute(boards, out, rules=rules), variants))
    assert not any(run.failures for run in runs)
    assert_complete(out, 4 * 3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sources": []}, "no .board or .toml"),
        ({"sources": 3}, "expected an arena"),
        ({"folder": __file__}, "is a file"),
        ({"rules": ["huose"]}, "Did you mean 'house'"),
        ({"rules": [3]}, "rules must be"),
        ({"rules": range(10**30)}, "rules must be"),
        ({"units": np.array(3)}, "pairs"),
        ({"units": [(2, 1)]}, "pairs"),
        ({"units": [(Unit(), Model())]}, "pairs"),
        ({"units": Unit()}, "pairs"),
        ({"rules": [None, "11th"]}, "rules given are for play on a table"),
        ({"sources": "tournament", "units": (Unit(), Unit())}, "units given are for play on hexes"),
        ({"executor": 4}, "Executor"),
        ({"progress": True}, "function"),
        ({"threads": 0}, "threads"),
        ({"grid_step": -1}, "grid_step"),
        ({"max_memory": "1kB"}, "too low"),
    ],
)
def test_bad_options_stop_the_run_before_it_begins(boards, out, options, message):
    with pytest.raises(ArenaError, match=message):
        precompute(**{"sources": boards, "folder": out, **options})
    assert not out.exists()


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_linked_folders_are_searched_once(boards, out, tmp_path):
    write_board(tmp_path / "elsewhere" / "far.board", 9)
    links = {"one": tmp_path / "elsewhere", "two": tmp_path / "elsewhere", "up": tmp_path}
    for name, target in (links | {"loop": boards, "alias": boards / "x"}).items():
        (boards / name).symlink_to(target)
    write_board(tmp_path / "outside.board", 8)
    found = sorted(entry.arena for entry in precompute(boards, out).written)
    assert found == ["a", "b", "far", "same", "same"]


def test_a_class_is_no_executor_and_a_long_name_no_folder(boards, out):
    with pytest.raises(ArenaError, match="executor must be"):
        precompute(boards, out, executor=ThreadPoolExecutor)
    with pytest.raises(ArenaError, match="is not a folder"):
        Library("x" * 5000)
