"""`arenalos moves`, and its picture."""

import json
import shlex
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

import arenalos
from arenalos import ArenaError, Model, Unit, events
from arenalos._cli.main import main
from arenalos.moves import FEATURES, Enemy, Weapon, picture


def run(line, status=0):
    result = CliRunner().invoke(main, ["moves", *shlex.split(line)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def check(line, moves):
    found = json.loads(run(f"{line} --all --json").stdout)
    assert found["count"] == len(moves)
    for record, move, features in zip(found["moves"], moves, moves.features, strict=True):
        assert list(record["features"]) == list(FEATURES)
        assert np.allclose(
            [record["score"], *record["features"].values()], [move.score, *features], atol=1e-4
        )
        for field in "label", "facing", "mode", "cost":
            assert record[field] == getattr(move, field)
        assert (record["path"], record["lifts"]) == (list(move.path), dict(move.lifts))


def test_every_option_on_hexes_reaches_rank_moves():
    line = (
        "factory 0510@4 --lift small=4 --facing 2 --walk 3 --jump 1 --tons 100 --unit vehicle "
        "--enemy 0412@4 --enemy 0710@8:3,walk=1,facing=4 --friend 0409@4 --anticipate "
        "--weights range=1,seen-by=-5 --rules geometric"
    )
    arena = events.move_lift(arenalos.load("factory"), "small", 4).arena
    enemies = ["0412@4", Enemy("0710@8", Unit(3), walk=1, facing=4)]
    options = {
        "tons": 100,
        "unit": Unit(kind="tracked"),
        "friends": ["0409@4"],
        "rules": "geometric",
    }
    options |= {"anticipate": True, "weights": {"range": 1, "seen_by": -5}}
    check(line, arenalos.rank_moves(arena, "0510@4", 2, 3, 1, enemies, **options))


def test_weapons_reach_rank_moves():
    line = (
        "factory 0107 --weapon ppc+AC/20 --weapon 6.5@2/4/6/1/rear --gunnery 3 "
        "--enemy 0110:facing=2,weapons=lrm-10+srm-6,gunnery=2,attacker-modifier=1,"
        "target_modifier=2 --enemy 0208:weapons=none,prone=true,moved=true"
    )
    numbers = {"gunnery": 2, "attacker_modifier": 1, "target_modifier": 2}
    enemies = [
        Enemy("0110", facing=2, weapons=["lrm-10", "srm-6"], **numbers),
        Enemy("0208", weapons=[], prone=True, moved=True),
    ]
    arms = {"weapons": ["ppc", "ac-20", Weapon(6.5, (2, 4, 6), 1, "rear")], "gunnery": 3}
    check(line, arenalos.rank_moves(arenalos.load("factory"), "0107", enemies=enemies, **arms))


def test_the_best_move_is_explained():
    line = (
        "factory 0107 --facing 4 --walk 0 --weapon ppc+ppc+small-laser --enemy 0110:weapons=ac-20"
    )
    assert run(line).stdout.split("\n\n")[1].splitlines() == [
        "Best: stand at 0107@0, facing south. That adds 0 to its own shots, and 0 to those at it.",
        "It can shoot enemy 1 at 0110@0, at range 3 in the front: 2 x ppc on 5+ (83%), "
        "small-laser on 8+ (42%). That is 17.9 expected damage.",
        "Enemy 1 at 0110@0 can shoot it, at range 3 in the front: ac-20 on 4+ (92%). "
        "That is 18.3 expected damage.",
    ]
    told = json.loads(run("factory 0107 --walk 0 --enemy 1818 --json").stdout)["explanation"]
    assert told[1].startswith("It has no shot.") and told[2] == "Nothing comes back."
    assert "It sees enemy 1 at" in run("tournament 3,3 --enemy 8,3").stdout


def test_every_option_on_a_table_reaches_rank_moves():
    line = (
        "tournament 19.5,26 --move 76.2mm --unit base=1 --friend 18,28:base=2 --anticipate "
        "--enemy 30,26:hull=4x2,facing=90,move=2"
    )
    enemy, friend = Enemy((30, 26), Model(hull=(4, 2), facing=90), move=2), ((18, 28), Model(2))
    options = {"unit": Model(1), "enemies": [enemy], "friends": [friend], "anticipate": True}
    check(line, arenalos.rank_moves(arenalos.load("tournament"), (19.5, 26), move=3, **options))


def test_the_list_has_each_positions_best_move():
    moves = arenalos.rank_moves(arenalos.load("factory"), "0713", enemies=["0814"])
    labels = list(dict.fromkeys(move.label for move in moves))
    count, head, *rows = (
        run("factory 0713 --enemy 0814 --top 4").stdout.split("\n\n")[0].splitlines()
    )
    assert count == f"{len(moves)} moves to {len(labels)} positions"
    assert head.split()[:5] == ["to", "facing", "mode", "cost", "score"]
    assert [row.split()[0] for row in rows] == labels[:4]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("factory 0514@4", "not a position"),
        ("factory 0713 --walk -1", "walk must be"),
        ("factory 0713 --enemy 0713", "both at 0713@0"),
        ("factory 0713 --enemy 0801:tnak", "--enemy 0801:tnak: unknown unit"),
        ("factory 0713 --weights range", "write --weights as"),
        ("factory 0713 --weights rnage=1", "Did you mean 'range'"),
        ("factory 0713 -o moves.gif", ".png or .svg"),
        ("factory 0713 --weapon pcc", "unknown weapon 'pcc'"),
        ("factory 0713 --weapon 5@6/3/9", "5@6/3/9: ranges are out of order"),
        ("factory 0713 --weapon=-5@3/6/9", "-5@3/6/9: damage must be"),
        ("factory 0713 --enemy 0801:weapons=5@3", "write a weapon as"),
        ("tournament 3,3 --weapon ppc", "weapons is for hexes"),
        ("tournament 3,3 --jump 2", "jump is for hexes"),
    ],
)
def test_bad_input(line, message):
    result = run(line, 2)
    assert message in result.stderr and not result.stdout


def test_help_imports_nothing_heavy():
    heavy = {"numba", "scipy", "shapely", "matplotlib"}
    script = f"import sys, arenalos._cli.moves; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize("line", ["depot 0101 --enemy 0505 --friend 0102", "tournament 3.5,3"])
def test_the_command_draws(line, tmp_path):
    pytest.importorskip("matplotlib")
    run(f"{line} -o {shlex.quote(str(tmp_path / 'moves.png'))}")
    assert (tmp_path / "moves.png").read_bytes().startswith(b"\x89PNG")


def test_the_picture_names_the_best_move_and_frames_a_large_map():
    pytest.importorskip("matplotlib")
    arena = arenalos.from_arrays(np.zeros((60, 60), int))
    moves = arenalos.rank_moves(arena, "3030", enemies=["3524"])
    figure = picture(moves)
    assert f"to {moves[0].label}" in " ".join(figure.texts[1].get_text().split())
    assert abs(np.diff(figure.axes[0].get_xlim())) < 20
    with pytest.raises(ArenaError, match="one or more moves"):
        picture(moves[:0])


def test_one_move_is_told_in_the_singular():
    assert run("factory 0713 --walk 0").stdout.startswith("1 move to 1 position\n")
