"""The commands that a referee plays with: `moves --to`, `shots` and `join --turn`."""

import itertools
import json

import pytest
from click.testing import CliRunner

import arenalos
from arenalos import Unit
from arenalos._cli.main import main

FACTORY = arenalos.load("factory")


def run(line):
    return CliRunner().invoke(main, line.split())


def test_the_cheapest_move_of_each_mode_to_a_place():
    line = "moves factory 0107 --facing 4 --walk 2 --jump 2 --to 0109"
    found = json.loads(run(f"{line} --json").stdout)
    assert (found["to"], found["reached"], found["reason"]) == ("0109@0", True, None)
    ways = [(move["mode"], move["cost"]) for move in found["moves"]]
    assert ways == [("walk", 2), ("jump", 2), ("run", 3)]
    assert run(line).stdout.splitlines()[:4] == [
        "0109@0 can be reached.",
        "walk: 2 MP, facing 4",
        "  path: 0107@0 0108@0 0109@0",
        "  orders: forward, forward",
    ]
    assert "walk: 4 MP" in run("moves factory 0107@2 --unit vtol --to 0105@4").stdout
    assert "walk: 3.16 inches" in run("moves tournament 19,26 --to 22,27").stdout


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("0107 --facing 4 --walk 2 --to 0111", "costs 4 MP, more than it has: 0107@0 0108@0"),
        ("0107 --walk 2 --to 0110", "costs 3 MP, more than it has for a walk, and that way cannot"),
        ("0107 --walk 1 --to 0116", "costs 9 MP"),
        ("0713 --jump 2 --to 0513@4", "A jump needs 4 MP."),
        ("0107 --to 0513@8", "No single move of up to 32 MP ends there."),
        ("0107 --jump 2 --to 0509@4", "No jump lands there"),
        ("0107 --to 0106 --enemy 0106", "An enemy stands there"),
        ("0107 --to 0106 --enemy 0101 --friend 0106", "A friend stands there"),
        ("0703 --to 0704", "It bears 10 tons, and the unit weighs 50."),
        ("0703 --to 0704 --unit vehicle", "tracked vehicle cannot stand at 0704@2, because of a"),
        ("0510@8 --facing 3 --tons 101 --walk 8 --to 1009w@8", "too heavy for a deck"),
    ],
)
def test_why_a_place_cannot_be_reached(line, reason):
    result = run(f"moves factory {line} --json")
    found = json.loads(result.stdout)
    assert (result.exit_code, found["reached"], found["moves"]) == (0, False, [])
    assert reason in found["reason"]


def test_shots_gives_each_line_of_sight():
    units = {
        "a": ("0610@8", Unit()),
        "b": ("0512@4", Unit(3)),
        "0107@0": ("0107", Unit(1, "hover")),
    }
    line = "shots factory a=0610@8 b=0512@4:height=3 0107:hover --smoke 0512@4"
    shots = json.loads(run(f"{line} --json").stdout)["shots"]
    assert [(x["attacker"], x["target"]) for x in shots] == list(itertools.permutations(units, 2))
    smoky = arenalos.events.place_smoke(FACTORY, "0512@4").arena
    for shot in shots:
        (origin, attacker), (to, target) = units[shot.pop("attacker")], units[shot.pop("target")]
        sight = arenalos.line_of_sight(smoky, origin, to, attacker=attacker, target=target)
        assert shot == {field: getattr(sight, field) for field in shot}
    assert len(run(line).stdout.splitlines()) == 7
    assert "7.18" in run("shots tournament 12,22 19,27:base=40mm,height=2").stdout


def test_join_turns_a_board(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("join factory factory --turn 2 -o both.toml")
    assert arenalos.load("both.toml") == arenalos.join([FACTORY, FACTORY], turned=[1])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("moves factory 0107 --to 9999", "--to: hex 9999 is off the map"),
        ("moves factory 0107 --to 0513@3", "It has 0513@0, 0513@4"),
        ("moves factory 0107 --to 0108 --all", "leave out -o and --all"),
        ("moves factory 0107 --to 0108 --tons -1", "Error: tons must be"),
        ("shots factory 0107", "two or more"),
        ("shots factory 0107 0107", "both called 0107@0"),
        ("shots factory 0107 0108:tank", "0108:tank: unknown unit"),
        ("shots factory 0107 a=9999", "a=9999: hex 9999 is off the map"),
        ("join factory factory --turn 3 -o both.toml", "numbered from 1 to 2"),
    ],
)
def test_bad_input_is_one_message(line, message):
    result = run(line)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr
