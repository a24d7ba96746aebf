import pickle
import random

import pytest

import arenalos
from arenalos import events, smoke_from
from arenalos._hex.model.arena import label_of
from tests.arenas.making import arena, wall

FACTORY = arenalos.load("factory")


def smoke(made):
    return {label_of(made, tuple(row[:4])): row[4] for row in made._layout.smoke.tolist()}


def floor(level, hexes, more=""):
    return f'[[floor]]\nlevel = {level}\nhexes = "{hexes}"\n{more}\n'


@pytest.mark.parametrize(
    ("fire", "wind", "expected"),
    [
        ("0909@0", 5, ["0808@0", "0809@0", "0910@0"]),
        ("0909@8", 5, ["0808@0", "0809@8", "0910@0"]),
        ("0613e@0", 6, ["0513@4", "0514@8", "0612e@0"]),
    ],
)
def test_the_three_examples_of_the_rules(fire, wind, expected):
    assert smoke_from(FACTORY, fire, wind=wind) == expected
    burning = events.turn_wind(events.light_fire(FACTORY, fire).arena, wind).arena
    assert smoke(burning) == dict.fromkeys(expected, 2)


NORTH_WALL = wall("0404:11 0404:1")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("", ["0403@0"]),
        ('[[terrain]]\nhexes = "0403"\nlevel = -2', ["0403@-2"]),
        ('[[terrain]]\nhexes = "0403"\nwater = 2', ["0403@0"]),
        ('[[terrain]]\nhexes = "0403"\nlevel = 3', ["0403@3"]),
        ('[[terrain]]\nhexes = "0403"\nbuilding = 3', ["0403@3"]),
        ('[[terrain]]\nhexes = "0403"\nlevel = 3\n' + floor(2, "0404"), []),
        (NORTH_WALL, []),
        (wall("0404:11 0404:1", (1, 4)), ["0403@0"]),
        (NORTH_WALL + floor(4, "0403") + floor(8, "0403"), ["0403@4"]),
        (NORTH_WALL + floor(2, "0403") + floor(8, "0403"), ["0403@8"]),
        (NORTH_WALL + floor(4, "0403", "standable = false"), []),
        (NORTH_WALL + floor(4, "0403-0404"), []),
        (wall("0403:9 0403:3", (5, 6)), ["0403s@0"]),
        (
            wall("0403:9 0403:3", (5, 6)) + NORTH_WALL + floor(6, "0403s") + floor(4, "0403n"),
            ["0403n@4"],
        ),
    ],
)
def test_where_smoke_settles_in_the_hex_downwind(body, expected):
    assert [at for at in smoke_from(arena(body), "0404", wind=1) if at[:4] == "0403"] == expected


def test_no_smoke_lies_off_the_map():
    assert smoke_from(arena(), "0101", wind=4) == ["0102@0", "0201@0"]


def test_smoke_follows_the_walls_that_stand():
    burning = events.turn_wind(events.light_fire(FACTORY, "0613e").arena, 6).arena
    report = events.destroy(burning, "0613@0").report
    assert {"0513@0", "0514@0"} <= set(report.smoke)
    assert {"0513@4", "0514@8"} <= set(report.cleared)


def test_placed_smoke_stays_and_the_heavier_counts():
    made = events.place_smoke(arena(), ["0403", "0808"], density="light").arena
    made = events.turn_wind(events.light_fire(made, "0404").arena, 1).arena
    assert smoke(made) == {"0304@0": 2, "0403@0": 2, "0504@0": 2, "0808@0": 1}
    assert smoke(events.turn_wind(made, 4).arena)["0403@0"] == 1
    assert events.place_smoke(made, "0808", density="none").report.cleared == ("0808@0",)


def test_a_report_says_where_smoke_comes_and_goes():
    burning, report = events.light_fire(FACTORY, "0909@0")
    assert str(report) == "A fire burns at 0909@0. Smoke fills 0808@0 0809@0 0910@0."
    turned = str(events.turn_wind(burning, 6).report)
    assert turned.endswith("Smoke fills 0908@0. Smoke clears from 0910@0.")
    assert str(events.place_smoke(burning, "0101").report) == "Heavy smoke lies at 0101@0."


def test_placed_smoke_matches_smoke_worked_out_afresh():
    rng = random.Random(1)
    made = events.light_fire(arenalos.load("factory"), "0909@0", density="light").arena
    near = [label for label in made.labels if label[:4] in ("0808", "0809", "0910", "0612")]
    for _ in range(60):
        at, was = rng.sample(near, rng.randint(1, 4)), smoke(made).keys()
        made, report = events.place_smoke(made, at, density=[rng.randrange(3) for _ in at])
        afresh = pickle.loads(pickle.dumps(made))
        assert [*smoke(made).items()] == [*smoke(afresh).items()]
        now = smoke(made).keys()
        assert (set(report.smoke), set(report.cleared)) == (now - was, was - now)
