import json

import numpy as np
import pytest
from click.testing import CliRunner

import arenalos
from arenalos import events
from arenalos._cli.main import main


def info(line):
    return CliRunner().invoke(main, ["info", *line.split(), "--json"])


def test_options_apply_the_same_events_as_python():
    made = events.turn_wind(arenalos.load("factory"), 6).arena
    made = events.move_lift(made, "small", 8).arena
    made = events.move_lift(made, "large", 4).arena
    made = events.damage(made, "0710", 40).arena
    made = events.destroy(made, "0613@0").arena
    made = events.destroy(made, "east", rng=np.random.default_rng(4)).arena
    made = events.light_fire(made, "0909@8").arena
    made = events.place_smoke(made, "0101", density="light").arena
    result = info(
        "factory --fire 0909@8 --lift small=8 --lift 1812@4 --destroy 0613@0 --destroy east "
        "--seed 4 --damage 0710=40 --smoke 0101=light --wind 6"
    )
    assert json.loads(result.stdout)["fingerprint"] == made.fingerprint
    assert "Bridge hex 0710 has CF 70 left." in result.stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("factory --wind 7", "--wind 7: the wind must be"),
        ("factory --lift small", "write it as --lift LIFT=LEVEL"),
        ("factory --wind 1 --destroy 0101", "--destroy 0101: there is no wall"),
        ("factory --destroy east --dice 5,3", "too few dice: roll 2d6 for whether tank east"),
        ("factory --destroy east --dice 5,8", "each die must be"),
        ("factory --destroy east --dice five", "list the faces rolled"),
        ("factory --destroy east --dice 3 --seed 1", "not both"),
        ("factory --put-out 0101", "--put-out 0101: there is no fire"),
        ("factory --fill-tanks --dice 4", "--fill-tanks: too few dice"),
        ("factory --call small", "write it as --call LIFT=POSITION"),
        ("factory --save turn.npz", ".toml"),
        ("tournament --fire 0101", "--fire 0101: events happen on a hex arena"),
    ],
)
def test_an_impossible_event_is_one_message(line, message):
    result = info(line)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr


def test_each_run_rolls_afresh_and_its_printed_seed_repeats_it():
    runs = [info("factory --damage east=15") for _ in range(40)]
    assert {"explodes" in run.stderr for run in runs} == {True, False}  # fails once in 50 million
    for run in runs[:5]:
        seed = run.stderr.split("--seed ")[1].split()[0]
        assert info(f"factory --damage east=15 --seed {seed}").output == run.output
    assert "seed" not in info("factory --damage east=14").stderr


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("--destroy east --dice 4,2,4", "explodes and burns. It was full. Rolled: 2 + 4 = 6"),
        ("--destroy east --dice 4,2,3", "is destroyed. It was full. Rolled: 2 + 3 = 5"),
        ("--destroy east --destroy south --dice 3,6,6,6", "It was empty.\nTank south explodes"),
        ("--destroy east --dice 3,6,6", "Warning: these dice were not needed: 6 6"),
        ("--destroy east --physical", "Tank east is destroyed.\n"),
        ("--starts 2 --dice 1,1,2", "Player 2 starts at 2003@0. Rolled: 1 1 2."),
    ],
)
def test_a_referee_enters_real_dice(line, words):
    result = info(f"factory {line}")
    assert result.exit_code == 0
    assert words in result.stderr
    assert "seed" not in result.stderr


def test_each_end_turn_ends_a_turn():
    for turns, level in enumerate([0, 4, 8]):
        result = info("factory --call small=0510@8" + " --end-turn" * turns)
        assert json.loads(result.stdout)["lifts"][0]["car"] == level


def test_the_secret_roll_and_putting_out_a_fire(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = info("factory --fill-tanks --dice 4 --dice 3 --fire 0909 --save 1.toml")
    assert "in secret: east, south" in result.stderr and "full" not in result.output
    info("1.toml --put-out 0909 --save 2.toml")
    assert arenalos.load("2.toml") == events.fill_tanks(arenalos.load("factory"), dice=[4, 3]).arena


def test_real_dice_in_python():
    factory = arenalos.load("factory")
    filled = events.fill_tanks(factory, dice=np.array([4, 3])).arena
    assert events.destroy(filled, "east", dice=(1, 5)).report.rolls == (1, 5)
    assert not events.damage(filled, "south", 15, dice=[]).report.damaged
    with pytest.warns(arenalos.ArenaWarning, match="not needed: 4"):
        events.destroy(filled, "east", dice=[5, 3, 4])
    for keywords in ({"dice": "534"}, {"dice": 5}, {"dice": [5], "rng": np.random.default_rng(1)}):
        with pytest.raises(arenalos.ArenaError, match="dice"):
            events.destroy(factory, "east", **keywords)


def test_a_game_goes_on_from_the_saved_arena(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    info("factory --damage east=10 --load large=130 --call small=0510@8 --end-turn --save 1.toml")
    info("1.toml --damage east=5 --dice 6,6,6 --end-turn --save 2.toml")
    made = events.load_lift(arenalos.load("factory"), "large", 130).arena
    made = events.move_lift(made, "small", 8).arena
    assert arenalos.load("2.toml") == events.destroy(made, "east", dice=[6, 6, 6]).arena
    before = (tmp_path / "2.toml").read_bytes()
    assert "is the input" in info("2.toml --wind 1 --save 2.toml").stderr
    assert info("factory --destroy 0101 --save 2.toml").exit_code == 2
    twice = CliRunner().invoke(main, ["compare", "factory", "depot", "--save", "2.toml"])
    assert "writes one arena" in twice.stderr
    assert (tmp_path / "2.toml").read_bytes() == before
