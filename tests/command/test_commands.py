import json
import re
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.sparse import load_npz

import arenalos
from arenalos import Model, Rules, Unit
from arenalos._base import memory
from arenalos._cli.main import main
from arenalos.bulk import Library
from tests.bulk.boards import TABLE, write_board
from tests.matrix.made import assert_same


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_board(Path("a.board"), 0)
    Path("t.toml").write_text(TABLE)


def run(line, status=0):
    result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def as_json(line):
    return json.loads(run(f"{line} --json").stdout)


@pytest.mark.parametrize(
    ("line", "loading", "keywords"),
    [
        ("factory", {}, {}),
        (
            "a.board --interiors --attacker vehicle --target 3 --threads 1 "
            "--rules 'diagram with blocking_points=2, cover-modifier=3'",
            {"interiors": True},
            {
                "attacker": Unit(kind="tracked"),
                "target": Unit(3),
                "rules": Rules.named("diagram", blocking_points=2, cover_modifier=3),
            },
        ),
        ("a.board --rules dead_zones=true", {}, {"rules": "dead-zones"}),
        (
            "depot --rows '0101@9 0202,0303' --rows 3:5 --columns :7",
            {},
            {"rows": ["0101@9", "0202", "0303", "0104", "0105"], "columns": range(7)},
        ),
        (
            "t.toml --grid-step 2 --attacker base=25mm,height=3 --target hull=2x1 --rows 1.5,2",
            {"grid_step": 2},
            {"attacker": Model("25mm", 3), "target": Model(hull=(2, 1)), "rows": [(1.5, 2)]},
        ),
    ],
)
def test_matrix_saves_what_the_library_computes(line, loading, keywords):
    facts = as_json(f"matrix {line} -o m.npz")
    expected = arenalos.los_matrix(arenalos.load(line.split()[0], **loading), **keywords)
    assert_same(arenalos.load_matrix("m.npz"), expected)
    assert (facts["visible"], facts["shape"]) == (expected.visible.sum(), list(expected.shape))
    assert as_json(f"matrix {line}")["visible"] == facts["visible"]
    del facts["seconds"]
    assert as_json("info m.npz") == facts
    assert f"{facts['visible']:,} of {facts['pairs']:,}" in run("info m.npz").stdout
    assert run("info m.npz --labels").stdout.split() == list(expected.rows)


@pytest.mark.parametrize("source", ["a.board", "t.toml"])
def test_runs_and_labels_mix_in_both_games(source):
    labels = arenalos.load(source).labels
    run(f"matrix {source} --rows '{labels[7]} 2:4' --columns :3 -o m.npz")
    los = arenalos.load_matrix("m.npz")
    assert (los.rows, los.columns) == ((labels[7], *labels[2:4]), labels[:3])


def test_size_options_and_exports():
    depot = arenalos.load("depot")
    everyone = range(len(depot.labels))
    near = arenalos.los_matrix(depot).visible & (depot.ranges(everyone, everyone) <= 3)
    small = "--max-range 3 --visibility-only --max-memory 100GB"
    assert as_json(f"matrix depot {small} -o m")["encoding"] == "sparse-bits"
    assert as_json("info m")["visible"] == near.sum()
    run("export m -o sparse.npz")
    assert np.array_equal(load_npz("sparse.npz").toarray(), near)
    run("export m -o one.csv")
    run(f"matrix depot {small} -o two.CSV")
    assert Path("one.csv").read_text() == Path("two.CSV").read_text()
    assert Path("one.csv").read_text().count("\n") == 1 + near.sum()


@pytest.mark.parametrize("words", [("factory", "0610@8", "0512@4"), ("t.toml", "1,4", "11,4.5")])
def test_los_explains(words):
    sight = arenalos.line_of_sight(arenalos.load(words[0]), *words[1:])
    assert run(f"los {' '.join(words)}").stdout == f"{sight}\n"
    facts = as_json(f"los {' '.join(words)}")
    assert (facts["visible"], facts["reasons"]) == (sight.visible, list(sight.reasons))
    assert not [key for key in facts if key.startswith("_")]


@pytest.mark.parametrize("source", ["factory", "a.board", "t.toml"])
def test_info_describes_an_arena(source):
    arena = arenalos.load(source)
    assert as_json(f"info {source}") == json.loads(json.dumps(arena.describe()))
    assert arena.fingerprint in run(f"info {source}").stdout
    assert as_json(f"info {source} --labels") == list(arena.labels)


def test_events_reach_every_command():
    clear = as_json("los depot 0101 0105")["hindrance"]
    assert as_json("los depot 0101 0105 --smoke 0103")["hindrance"] == clear + 2
    smoky = as_json("info depot --smoke 0103")["fingerprint"]
    assert smoky == as_json("matrix depot --smoke 0103")["fingerprint"]
    assert smoky != arenalos.load("depot").fingerprint


def test_join_lays_boards_in_rows():
    a, b = arenalos.load("a.board"), arenalos.load(write_board(Path("b.board"), 1))
    run("join a.board b.board b.board a.board --across 2 -o big.toml")
    assert arenalos.load("big.toml") == arenalos.join([[a, b], [b, a]])


def test_precompute_reports_a_bad_file_and_goes_on():
    Path("bad.board").write_text("size 0 0\n")
    line = "precompute . -o out --rules own --rules diagram --units 2:1 --units base=1.26,height=3"
    result = run(f"{line} --grid-step 2 --interiors", status=1)
    assert "3 written, 0 unchanged, 1 failed" in result.stdout
    assert result.stderr.count("Failed: ") == result.stderr.count("bad.board") == 1
    Path("bad.board").unlink()
    assert as_json(f"{line} --grid-step 2 --interiors")["unchanged"] == 3
    tall, table = Model(height=3), arenalos.load("t.toml", grid_step=2)
    assert Library("out").matrix(table, attacker=tall, target=tall).rows == table.labels
    board = arenalos.load("a.board", interiors=True)
    assert Library("out").matrix(board, target=Unit(1), rules="diagram").rows == board.labels


def test_a_warning_is_one_line():
    Path("short.board").write_text('size 2 2\nhex 0101 0 "" ""\nend\n')
    (line,) = run("info short.board").stderr.splitlines()
    assert line.startswith("Warning: short.board")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("matirx", "Did you mean 'matrix'"),
        ("matrix factroy -o m.npz", "Did you mean 'factory'"),
        ("matrix a.board -o ./a.board", "is the input"),
        ("matrix a.board -o t.toml", "named as an arena"),
        ("matrix a.board -o m.json", "named as a JSON file"),
        ("matrix a.board -o -", "standard output"),
        ("compare a.board --csv -o -", "standard output"),
        ("matrix a.board -o no/m.npz", "cannot be written"),
        ("matrix a.board -o .", "is a folder"),
        ("matrix a.board -o ''", "expected the path"),
        ("matrix a.board --rules house", "unknown rules"),
        ("matrix a.board --rules fog=1", "unknown field"),
        ("matrix a.board --rules diagram,4", "field=value"),
        ("matrix a.board --attacker tank", "unknown unit"),
        ("matrix a.board --attacker 1.5", "whole number"),
        ("matrix a.board --attacker height=1,height=2", "twice"),
        ("matrix a.board --target base=3", "unknown field of a unit"),
        ("matrix t.toml --target 2", "given by its fields"),
        ("matrix t.toml --target hull=2", "hull must"),
        ("matrix t.toml --grid-step fine", "grid_step"),
        ("matrix t.toml --smoke 0101", "--smoke 0101: events happen on a hex arena"),
        ("matrix a.board --rows 5:900 -o m.npz", "within 0:30"),
        ("matrix a.board --rows 9999 -o m.npz", "9999"),
        ("matrix a.board --rows ''", "at least one"),
        ("matrix a.board --max-range nan", "range limit"),
        ("matrix a.board --max-memory 500 -o m.npz", "500 bytes is too low"),
        ("los t.toml 0101 0102", "names a hex"),
        ("info gone.npz", "No such file"),
        ("info gone.npz --interiors", "for an arena"),
        ("export a.board -o m.csv", "not a saved matrix"),
        ("join a.board a.board a.board --across 2 -o j.toml", "do not fill"),
        ("join a.board t.toml -o t.toml", "is the input"),
        ("join a.board t.toml -o j.toml", "only hex arenas"),
        ("join a.board -o j.board", "must end in .toml"),
        ("precompute . -o a.board", "is a file"),
        ("precompute . -o out --rules smoke_hieght=1", "smoke_hieght"),
        ("precompute . -o out --units 2:0", "height"),
        ("precompute . -o out --scheduler ''", "needs an address"),
        ("precompute . -o out --scheduler tcp://127.0.0.1:8786", 'pip install ".[dask]"'),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(line, message, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run(line, status=2)
    assert result.stdout == "" and result.stderr.count("\n") == 1
    assert message in result.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("name", ["m.json", "m.toml", "m.board", "no/m.csv"])
def test_a_wrong_output_is_refused_before_tracing(name, monkeypatch):
    monkeypatch.setattr("arenalos._cli.matrix.PendingMatrix", None)
    assert str(Path(name)) in run(f"matrix a.board -o {name}", status=2).stderr


def test_a_matrix_too_big_is_refused_before_any_work(monkeypatch):
    arenalos.from_arrays(np.zeros((400, 400), int)).save("big.toml")
    monkeypatch.setattr(memory, "available", lambda: 8 * 10**9)
    assert "needs 25.6 GB of memory" in run("matrix big.toml -o m.npz", status=2).stderr


@pytest.mark.parametrize("name", main.list_commands(None))
def test_each_listed_command_has_help(name):
    assert f"Usage: arenalos {name} " in run(f"{name} --help").stdout


def test_units_given_by_height_alone_apply_to_both_grids():
    run("precompute a.board t.toml -o out --units height=2:height=1")
    targets = {entry.arena: entry.target["height"] for entry in Library("out").entries()}
    assert targets == {"a": 1, "t": 1}
    assert not run("precompute a.board -o out --units height=2").stderr


@pytest.mark.parametrize("option", ["--rules true-sight", "--units base=40mm"])
def test_precompute_refuses_options_that_suit_no_arena(option):
    assert "on a table, and none of" in run(f"precompute a.board -o out {option}", status=2).stderr
    assert not Path("out").exists()
    assert not run(f"precompute a.board t.toml -o out {option}").stderr


def test_precompute_does_not_take_a_second_variant_for_a_path():
    result = run("precompute a.board -o out --rules diagram geometric", status=2)
    assert "write --rules geometric" in result.stderr
    assert not Path("out").exists()


def test_rules_may_be_a_file_or_the_arenas_own():
    Path("club.toml").write_text("blocking_points = 5")
    Path("two.toml").write_text("[[rules]]\nsmoke_height = 3\n[[rules]]\nsmoke_height = 4")
    for given in ("club.toml", "own,blocking_points=5"):
        run(f"matrix a.board --rules {given} -o m.npz")
        assert arenalos.load_matrix("m.npz").rules == Rules(floors="ignored", blocking_points=5)
    assert "holds 2 variants" in run("matrix a.board --rules two.toml", status=2).stderr
    run("precompute a.board -o out --rules club.toml")
    (saved,) = Path("out").rglob("*.npz")
    assert arenalos.load_matrix(saved).rules == Rules(floors="ignored", blocking_points=5)


def test_a_saved_matrix_is_not_taken_for_an_arena():
    run("matrix a.board -o m.npz")
    assert "named as a saved matrix" in run("los m.npz 0101 0102", status=2).stderr


@pytest.mark.parametrize(
    "page",
    ["arena-files", "factory", "matrices", "commands", "bulk", "variants", "hex-sight", "pictures"],
)
def test_the_manual_runs(page):
    text = (Path(__file__).parents[2] / "docs" / f"{page}.md").read_text("utf-8")
    examples, names = re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL), {}
    assert examples
    depot = arenalos.load("depot")
    depot.save("mine.toml")
    arenalos.events.place_smoke(depot, "0101").arena.save("mine-revised.toml")
    for language, example in examples:
        if language == "python":
            exec(example, names)
        elif language == "toml":
            Path("example.toml").write_text(example)
            run(
                "info example.toml" if "grid =" in example else "compare depot --rules example.toml"
            )
        elif language in ("sh", "console"):
            for line in example.splitlines():
                run(line.removeprefix("$ ").removeprefix("arenalos "))
