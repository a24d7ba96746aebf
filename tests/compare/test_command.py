"""`arenalos compare`."""

import csv
import io
import json
import shutil

import pytest
from click.testing import CliRunner

import arenalos
from arenalos._cli.main import main
from tests.compare.test_rulesfile import FORMAT_1


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*words, status=0):
    result = CliRunner().invoke(main, ["compare", *map(str, words)])
    assert result.exit_code == status, result.output
    return result.stderr if status else result.stdout


def test_table():
    text = run("factory", "--rules", "two-segment", "total-warfare", "two-segment")
    variant = arenalos.compare(arenalos.load("factory"), "total-warfare").variants[1]
    row = next(line for line in text.splitlines() if line.startswith("total-warfare  "))
    assert row.split()[1:4] == [f"{variant.share:.2%}", f"{variant.gained:,}", f"{variant.lost:,}"]
    example = variant.examples[0]
    for words in ("range in hexes", "ground -> level 4", variant.most_affected[0].label):
        assert words in text
    for line in f"{example.before}\n{example.after}".splitlines():
        assert line in text
    assert "two-segment against two-segment: no difference" in text


def test_json_for_several_arenas_and_a_rules_file():
    words = "--rules", "diagram,blocking_points=4", FORMAT_1, "--attacker", "vehicle", "--json"
    found = json.loads(run("depot", "factory", *words))
    assert [each["arena"] for each in found] == ["depot", "factory"]
    assert [each["name"] for each in found[1]["variants"]] == [
        "diagram with blocking_points=4",
        "thin woods",
        "two-segment with smoke_height=4",
    ]
    assert found[0]["attacker"] == {"height": 1, "kind": "tracked"}


@pytest.mark.parametrize(
    ("unit", "count"), [("mech", 6), ("tracked", 4), ("hover", 4), ("wheeled", 3)]
)
def test_only_the_hexes_where_a_unit_can_stand(unit, count):
    arena = arenalos.from_arrays([[0] * 6], woods=[[0, 1, 2, 0, 0, 0]], water=[[0, 0, 0, 1, 0, 0]])
    arena.save("strip.toml")
    found = json.loads(run("strip.toml", "--rules", "diagram", "--standable-by", unit, "--json"))
    assert found[0]["positions"] == count


def test_a_table_arena():
    text = run("tournament", "--rules=house", "true-sight", "--grid-step", "6")
    assert "true-sight against house" in text
    assert "range in inches" in text


def test_events_after_a_state():
    words = "factory", "--after", "factory", "--json"
    assert json.loads(run(*words))[0]["variants"][1]["gained"] == 0
    assert json.loads(run(*words, "--destroy", "0613@0"))[0]["variants"][1]["gained"] > 0


def test_csv_sections_add_up():
    rows = list(csv.DictReader(io.StringIO(run("depot", "--rules", "total-warfare", "--csv"))))
    assert [row["section"] for row in rows[:2]] == ["summary"] * 2
    assert {row["section"] for row in rows[2:]} == {"range", "storey", "position", "example"}
    for section in ("range", "storey"):
        gained = sum(int(row["gained"]) for row in rows if row["section"] == section)
        assert gained == int(rows[1]["gained"]) > 0


@pytest.mark.parametrize("name", ["0105", "=1+1", "-x", "@a", "1e5", "3-4", "Mar 3", "TRUE", "5%"])
def test_names_stay_text_in_a_spreadsheet(tmp_path, name):
    (tmp_path / f"{name}.board").write_text('size 1 1\nhex 0101 0 "" ""\nend\n')
    (tmp_path / "rules.toml").write_text(
        f'rules = [{{name = "{name}"}}, {{name = "añejo 2"}}]', "utf-8"
    )
    run(f"./{name}.board", "--rules", "rules.toml", "-o", "out.csv")
    text = (tmp_path / "out.csv").read_text("utf-8")
    assert text.startswith("\ufeff")
    rows = list(csv.DictReader(io.StringIO(text[1:])))
    assert [(row["arena"], row["variant"]) for row in rows] == [
        (f"'{name}", f"'{name}"),
        (f"'{name}", "añejo 2"),
    ]


def test_arenas_of_one_name_are_told_apart(tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "hill.board").write_text('size 1 1\nhex 0101 0 "" ""\nend\n')
    run("a/hill.board", "b/hill.board", "-o", "out.json")
    found = json.loads((tmp_path / "out.json").read_text())
    assert [each["arena"] for each in found] == ["a/hill.board", "b/hill.board"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--rules diagram depot", "name at least one ARENA, before --rules"),
        ("depot --rules digram -o out.csv", "Known: two-segment, total-warfare"),
        ("depot tournament --rules diagram -o out.csv", "tournament: unknown table rules"),
        ("depot --rules diagram,floors=plates", "cannot be combined"),
        ("depot --json --csv", "choose one format"),
        ("depot -o out.xlsx", "end the name in .txt, .json or .csv"),
        ("depot --json -o rules.toml", "is named as an arena is"),
        ("depot --csv -o out.json", "End the name in .csv"),
        ("depot --rules rules.toml --csv -o rules.toml", "is the input"),
        ("depot nowhere.board -o out.csv", "nowhere.board"),
    ],
)
def test_bad_input_writes_nothing(tmp_path, words, message):
    shutil.copy(FORMAT_1, "rules.toml")
    assert message in run(*words.split(), status=2)
    assert [path.name for path in tmp_path.iterdir()] == ["rules.toml"]
    assert (tmp_path / "rules.toml").read_text() == FORMAT_1.read_text()
