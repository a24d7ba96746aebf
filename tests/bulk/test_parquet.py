import sys

import numpy as np
import pytest
from click.testing import CliRunner

import arenalos
from arenalos import ArenaError, ArenaWarning, Model, Unit, precompute
from arenalos._cli.main import main
from arenalos.bulk import Library, write_matrix, write_parquet
from tests.bulk.boards import write_board

parquet = pytest.importorskip("pyarrow.parquet")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "seen.parquet"


def export(*words):
    return CliRunner().invoke(main, ["export", *map(str, words)])


def assert_lists(table, los, ranges):
    """`table` has each visible pair of `los`, in order."""
    rows, columns = los.visible.nonzero()
    assert table["attacker"].to_pylist() == np.take(los.rows, rows).tolist()
    assert table["target"].to_pylist() == np.take(los.columns, columns).tolist()
    assert np.array_equal(table["range"], ranges[rows, columns])
    for layer in "cover", "hindrance", "modifier":
        if "bits" in los.encoding:
            assert table[layer].null_count == len(rows)
        else:
            assert np.array_equal(table[layer], getattr(los, layer)[rows, columns])


@pytest.mark.parametrize("options", [{}, {"max_range": 5, "visibility_only": True}, {"rows": []}])
def test_a_matrix_is_listed_with_its_ranges(tmp_path, path, options):
    arena = arenalos.load("factory")
    los = write_matrix(arena, tmp_path / "m.npz", **options)
    assert export(tmp_path / "m.npz", "-o", path).exit_code == 0
    assert_lists(parquet.read_table(path), los, arena.ranges(los.rows, los.columns))


def test_a_large_map_has_long_labels_and_several_row_groups(path):
    arena = arenalos.from_arrays(np.zeros((11, 101), int))
    write_parquet(los := arenalos.los_matrix(arena), path)
    assert parquet.ParquetFile(path).num_row_groups > 1
    ranges = parquet.read_table(path, columns=["range"])["range"]
    assert np.array_equal(ranges, arena.ranges(los.rows, los.columns).ravel())


@pytest.mark.parametrize("rules", ["house", "11th"])
def test_the_range_on_a_table_is_the_rules_own(tmp_path, path, rules):
    text = arenalos.load("tournament", grid_step=5)
    text.save(tmp_path / "mine.toml")
    mine = (tmp_path / "mine.toml").read_text().replace('name = "tournament"', 'name = "mine"')
    (tmp_path / "mine.toml").write_text(mine)
    table, asked = arenalos.load(tmp_path / "mine.toml"), {"target": Model(base=4), "rules": rules}
    los = write_matrix(table, tmp_path / "m.npz", **asked)
    if rules == "house":  # which measures from a ruin's edge
        with pytest.warns(ArenaWarning, match="ranges on 'mine' are left empty"):
            write_parquet(los, path)
        assert parquet.read_table(path)["range"].unique().to_pylist() == [None]
    given = ["--arena", tmp_path / "mine.toml"] * (rules == "house")
    assert not export(tmp_path / "m.npz", "-o", path, *given).output
    listed = parquet.read_table(path)
    seen = listed[: los.visible.sum()].to_pylist()
    rest = [(row["attacker"], row["target"]) for row in listed[len(seen) :].to_pylist()]
    no_room = np.compress(los.visible.mask.all(axis=0), los.columns)
    assert rest and rest == [("no room", label) for label in no_room]
    for row in seen[:: len(seen) // 40]:
        sight = arenalos.line_of_sight(table, row["attacker"], row["target"], **asked)
        assert sight.visible and row["range"] == pytest.approx(sight.range, abs=1e-3)
    write_parquet(arenalos.los_matrix(text, **asked), path)  # a built-in table is found by name
    assert parquet.read_table(path) == listed


def test_a_library_is_one_table_that_names_each_matrix(boards, out, path):
    precompute(boards / "a.board", out, units=[(Unit(), Unit(1)), (Unit(), Unit(kind="tracked"))])
    precompute(boards / "b.BOARD", out, max_range=2, visibility_only=True)
    precompute(arenalos.load(write_board(boards / "c.board", 3)), out)
    assert export(out, "-o", path).exit_code == 0
    listed, at = parquet.read_table(path), 0
    for entry in Library(out).entries():
        los = arenalos.load_matrix(out / entry.file)
        part = listed[at : (at := at + los.visible.sum())]
        assert_lists(part, los, arenalos.load(boards / "a.board").ranges(None, None))
        for name in "arena", "source", "rules", "encoding", "max_range":
            assert part[name].unique().to_pylist() == [getattr(entry, name)]
    assert at == len(listed)
    units = {"height=1", "height=2", "height=1,kind=tracked"}
    assert set(listed["target_unit"].to_pylist()) == units


def test_what_cannot_be_exported_is_refused(boards, out, path, monkeypatch):
    file = out / precompute("depot", out).written[0].file
    for words, message in [
        ((out, "-o", path.with_suffix(".csv")), "only a .parquet can hold"),
        ((out, "-o", path, "--arena", "depot"), "an arena is for one matrix"),
        ((boards, "-o", path), "lists no matrix"),
        ((file, "-o", path, "--layer", "cover"), "holds every layer"),
        ((file, "-o", path, "--arena", "factory"), "not traced on 'factory'"),
    ]:
        result = export(*words)
        assert result.exit_code == 2 and message in result.stderr
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(ArenaError, match=r"\[parquet\]"):
        write_parquet(Library(out), path)
    assert not path.exists()
