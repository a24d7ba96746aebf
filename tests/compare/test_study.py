"""`arenalos.study` against comparing each arena by itself."""

import csv
import dataclasses
import json
import pickle
import statistics
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from click.testing import CliRunner

import arenalos
from arenalos import ArenaError, Model, Rules, Unit, study
from arenalos._cli.main import main
from arenalos._compare.results import TOTALS
from arenalos._core.rules.hexes import VARIANTS

RULES = ["total-warfare", "diagram", "master-rules"]


@pytest.fixture
def boards(tmp_path):
    rng = np.random.default_rng(0)
    (folder := tmp_path / "boards").mkdir()
    for n in range(4):
        level = rng.integers(0, 1 + n, (6, 5 + n))
        arenalos.from_arrays(level, woods=rng.random(level.shape) < 0.2, rules=RULES[0]).save(
            folder / f"{n}.toml"
        )
    return folder


def run(*words):
    return CliRunner().invoke(main, ["compare", *map(str, words)])


def untimed(found):
    return [dataclasses.replace(each, seconds=0) for each in found.total.variants], found.spread


@pytest.mark.parametrize("max_range", [None, 3])
def test_the_total_and_the_spread(boards, max_range):
    found = study(boards, RULES, max_range=max_range, most_affected=2)
    arenas = map(arenalos.load, sorted(boards.iterdir()))
    each = [arenalos.compare(arena, RULES, max_range=max_range, shares=True) for arena in arenas]
    assert found.total.pairs == sum(one.pairs for one in each)
    for n, total in enumerate(found.total.variants):
        for key in TOTALS:
            assert getattr(total, key) == sum(getattr(one.variants[n], key) for one in each)
        for at in total.by_range:
            same = [x for one in each for x in one.variants[n].by_range if x.range == at.range]
            assert at.lost_share == sum(x.lost for x in same) / sum(x.visible_before for x in same)
        assert sum(at.lost for at in total.by_storey) == total.lost
        changes = [one.variants[n].visible / one.variants[0].visible - 1 for one in each]
        spread = found.spread[n]
        assert sorted(spread.changes) == pytest.approx(sorted(changes))
        assert spread.median == pytest.approx(statistics.median(changes))
        assert spread.gaining == sum(x > 0 for x in changes)
        assert spread.losing == sum(x < 0 for x in changes)
    moved = [one.variants[1].gained + one.variants[1].lost for one in each]
    moved = dict(zip(moved, each, strict=True))
    most = max(moved, key=lambda count: count / moved[count].variants[0].visible)
    first, _ = found.spread[1].most_affected
    assert first.gained + first.lost == most
    assert pickle.loads(pickle.dumps(found)) == found


def test_bad_files_and_tables_are_reported_and_the_rest_go_on(boards):
    (boards / "bad.board").write_text("size 2")
    arenalos.Table(size=(3, 3)).save(boards / "table.toml")
    for rules in (RULES, None):
        found = study(boards, rules)
        assert len(found.arenas) == 4
        assert [*found.failures] == [str(boards / "bad.board"), str(boards / "table.toml")]
    result = run(boards, "--rules", *RULES)
    assert result.exit_code == 1
    assert "is played on a table" in result.stderr
    assert result.stdout.startswith("On 4 arenas")


def test_own_rules_differ_among_arenas(boards):
    names = [each.name for each in study(boards).total.variants]
    assert names[0] == "total-warfare"
    assert sorted(names) == sorted(VARIANTS)
    (boards / "club.toml").write_text("[[rules]]\nblocking_points = 1")
    found = study([boards, "depot"], boards / "club.toml")
    assert not found.failures
    assert [each.name for each in found.spread] == ["own", "own with blocking_points=1"]
    assert found.arenas[-1].variants[1].rules == Rules(blocking_points=1)


def test_an_executor_gives_the_same_and_one_that_is_shut_down_says_so(boards):
    with ThreadPoolExecutor(2) as pool:
        assert untimed(study(boards, RULES, executor=pool)) == untimed(study(boards, RULES))
    with pytest.raises(ArenaError, match="was shut down"):
        study(boards, RULES, executor=pool)


def test_sentences():
    hill = arenalos.from_arrays([[0, 0, 0]], woods=[[0, 2, 0]], name="wood")
    found = study(
        hill, {"a": RULES[0], "b": Rules(floors="ignored", blocking_points=2), "c": "core"}
    )
    assert found.summary == (
        "On 1 arena, 100.0% of pairs have sight under a.",
        "b loses 22.2% of that sight.",
        "c differs only in movement, which is not compared.",
    )


def test_the_command_writes_each_format(boards, tmp_path):
    words = [*sorted(boards.iterdir()), "--total", "--max-range", 4, "--rules", *RULES]
    lost = study(boards, RULES, max_range=4).total.variants[1].lost
    assert json.loads(run(*words, "--json").stdout)["total"]["variants"][1]["lost"] == lost
    result = run(*words, "--csv", "--chart", tmp_path / "chart.svg")
    rows = list(csv.DictReader(result.stdout.splitlines()))
    for section in ("summary", "range", "arena"):
        chosen = [row for row in rows if (row["section"], row["variant"]) == (section, "diagram")]
        assert sum(int(row["lost"]) for row in chosen) == lost > 0
    assert "diagram, by range" in (tmp_path / "chart.svg").read_text("utf-8")
    assert "not for a study" in run(boards, "--after", "depot").stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rules": ["diagram", "house"]}, "one game"),
        ({"rules": "diagram", "target": Model()}, "must be a Unit"),
        ({"attacker": Unit(), "standable_by": Model()}, "must be a Unit"),
        ({"rules": "house"}, "is played on hexes.*other 3 failed too"),
        ({"max_range": -1}, "range limit"),
    ],
)
def test_bad_input(boards, options, message):
    with pytest.raises(ArenaError, match=message):
        study(boards, **options)
