import contextlib
import pickle
import random

import numpy as np
import pytest

import arenalos
from arenalos import ArenaError, events
from arenalos._hex.model.arena import label_of, layout_of, plan_of
from tests.arenas.making import arena, geometry, saved_and_read, wall

FACTORY = arenalos.load("factory")


class Loaded(random.Random):
    """Dice that roll what they are told, and no more."""

    def __init__(self, *faces):
        self.faces = list(faces)

    def randint(self, *_):
        return self.faces.pop(0)


def sees(made, a, b):
    return arenalos.los_matrix(made).visible[made.index(a), made.index(b)]


def car(made):
    return made.describe()["lifts"][0]["car"]


def test_a_lift_moves_its_floor_and_keeps_every_label():
    after, report = events.move_lift(FACTORY, "0509", 8)
    assert (car(FACTORY), car(after), report.turns) == (0, 8, 2)
    assert after.labels == FACTORY.labels
    assert [row[3] for row in layout_of(after).floors.tolist() if row[:2] == [4, 8]] == [8]
    assert sees(after, "0510@8", "0509@8") and not sees(FACTORY, "0510@8", "0509@8")
    assert events.move_lift(after, "SMALL", 0).arena == FACTORY


@pytest.mark.parametrize(("tons", "level"), [(125, 4), (126, 0)])
def test_above_its_limit_the_car_stays_put(tons, level):
    loaded = events.load_lift(FACTORY, "small", tons).arena
    assert car(events.move_lift(loaded, "small", 4).arena) == level
    assert car(events.end_turn(events.call_lift(loaded, "small", "0510@8").arena).arena) == level


def test_a_called_lift_comes_a_storey_a_turn_to_the_first_caller():
    made, report = events.call_lift(FACTORY, "small", "0510@8")
    made, rival = events.call_lift(made, "small", "0409@4")
    assert (report.turns, rival.turns) == (2, 0)
    for level in (4, 8, 8):
        made = events.end_turn(made).arena
        assert car(made) == level
    assert made == events.move_lift(FACTORY, "small", 8).arena


def test_a_wall_section_stands_until_its_cf_is_gone():
    hurt, report = events.damage(FACTORY, "0613e@1", 159)
    assert (geometry(hurt), report.destroyed) == (geometry(FACTORY), ())
    gone, report = events.damage(saved_and_read(hurt), "0613", 1)
    assert (gone, report.destroyed) == (events.destroy(FACTORY, "0613@3").arena, ("0613@0",))
    assert gone.labels == FACTORY.labels
    assert np.argwhere(gone._layout.terrain.rubble).tolist() == [[5, 12]]
    assert sees(gone, "0613e@0", "0613w@0") and not sees(hurt, "0613e@0", "0613w@0")
    assert not sees(gone, "0614e@0", "0614w@0")


def test_a_section_is_one_hex_long_and_one_storey_high():
    whole = wall("0402:12 0404:6", (0, 8), "storey = 4")
    after = events.destroy(arena(whole + '[[floor]]\nlevel = 4\nhexes = "0403w"'), "0403@5").arena
    cut = arena(whole + wall("0403:12 0403:6", (4, 8), kind="window"))
    assert layout_of(after).walls == cut._layout.walls
    assert sorted(label_of(after, place) for place in plan_of(after).rubble) == [
        "0403e@0",
        "0403w@4",
    ]


def test_a_side_is_one_section_from_either_hex():
    hurt = events.damage(FACTORY, "0510:4@0", 100).arena
    assert events.damage(hurt, "0610:10@0", 60).report.destroyed == ("0610:10@0",)


def test_walls_typed_in_two_entries_are_one_section():
    made = arena(wall("0403:12 0403", more="cf = 9") + wall("0403 0403:6", more="cf = 9"))
    assert events.damage(made, "0403", 9).arena._layout.walls == ()


def test_the_bridge_falls_with_its_second_hex():
    made, report = events.damage(FACTORY, "0710@8", 109)
    assert report.gone == ()
    made, report = events.damage(made, "0710", 1)
    assert report.gone == ("0710@8",)
    made, report = events.damage(events.light_fire(made, "0809@8").arena, "0909", 110)
    assert report.gone == ("0610@8", "0809@8", "0909@8")
    assert made.describe()["fires"] == ["0809@0"]
    assert set(FACTORY.labels) - set(made.labels) == {"0710@8", *report.gone}
    assert events.destroy(FACTORY, "bridge").arena.labels == made.labels


def test_a_full_tank_explodes_on_six_and_burns():
    hurt, _ = events.damage(FACTORY, "east", 14)
    after, report = events.damage(hurt, "0704", 1, rng=Loaded(4, 3, 3))
    assert report.damaged == ("0603@0", "0604@0", "0703@0", "0705@0", "0803@0", "0804@0")
    assert (report.hits, report.rolls) == ((5, 5), (3, 3))
    assert (report.gone, report.added) == (("0704@2",), ("0704@0",))
    assert report.smoke == ("0603@0", "0604@0", "0705@0")
    assert after.describe()["fires"] == ["0704@0"]
    assert sees(after, "0703", "0705") and not sees(hurt, "0703", "0705")


@pytest.mark.parametrize(
    "options", [{"rng": Loaded(3)}, {"rng": Loaded(6, 2, 3)}, {"physical": True}]
)
def test_a_tank_that_is_empty_lucky_or_kicked_does_not_explode(options):
    after, report = events.damage(FACTORY, "east", 15, **options)
    assert (report.gone, report.damaged, plan_of(after).fires) == (("0704@2",), (), frozenset())


def test_tanks_are_filled_in_secret_and_once():
    made, report = events.fill_tanks(FACTORY, rng=Loaded(4, 3))
    assert [tank.full for tank in made._plan.tanks] == [None, True, False]
    assert report == events.fill_tanks(FACTORY, rng=Loaded(1, 6)).report
    assert made.describe()["tanks"] == FACTORY.describe()["tanks"]
    assert events.fill_tanks(made, rng=Loaded()).arena == made
    assert events.destroy(made, "east", rng=Loaded(6, 6)).report.hits


def test_on_a_clash_the_later_player_rolls_again():
    report = events.roll_starts(FACTORY, 2, rng=Loaded(3, 3, 3, 1)).report
    starts = FACTORY.describe()["starts"]
    assert (report.starts, report.rolls) == ((starts[2], starts[0]), (3, 3, 3, 1))


def play(seed):
    choose, rng = random.Random(seed), np.random.default_rng(seed)
    states = [events.fill_tanks(FACTORY, rng=rng), events.roll_starts(FACTORY, 3, rng=rng)]
    made = states[0].arena
    for _ in range(60):
        at = choose.choice(made.labels)
        half = choose.choice([label for label in made.labels if label[4] != "@"])
        target = choose.choice([at, half, half, "east", "south", "0710", "0909", "0510:4@4"])
        event, *arguments = choose.choice(
            [
                (lambda *given: events.damage(*given, rng=rng), target, choose.randrange(200)),
                (lambda *given: events.destroy(*given, rng=rng), target),
                (events.move_lift, choose.choice(["small", "large"]), choose.choice([0, 4, 8])),
                (events.load_lift, "large", choose.randrange(200)),
                (events.call_lift, "small", "0510@8"),
                (events.end_turn,),
                (events.light_fire, choose.choice([at, "0704@2", "0809@8", "0509"])),
                (events.place_smoke, choose.choice([at, "0306", "0909@8"])),
                (events.turn_wind, choose.randint(1, 6)),
            ]
        )
        with contextlib.suppress(ArenaError):
            states.append(event(made, *arguments))
            made = states[-1].arena
    return states


@pytest.mark.parametrize("seed", range(4))
def test_every_state_of_a_game_saves_and_the_same_seed_gives_the_same_game(seed):
    states = play(seed)
    assert len(states) > 40
    assert states == play(seed) != play(seed + 10)
    for made, _ in states[::5]:
        again = saved_and_read(made)
        assert again == made == pickle.loads(pickle.dumps(made))
        assert geometry(again) == geometry(made)
    assert arenalos.load("factory")._plan[1:] == FACTORY._plan[1:]
    assert geometry(arenalos.load("factory")) == geometry(FACTORY)


@pytest.mark.parametrize(
    ("event", "arguments", "message"),
    [
        (events.destroy, ["0101"], "no wall, bridge or tank at 0101"),
        (events.destroy, ["0613@12"], "That hex has 'wall 0613@0'"),
        (events.destroy, ["0510:4@8"], "no wall"),
        (events.destroy, ["0510@0"], "write '0510:2@0' or '0510:4@0'"),
        (events.destroy, ["0510:3"], "is a corner"),
        (events.destroy, ["0509:12"], "lift small, which is indestructible"),
        (events.destroy, ["large"], "indestructible"),
        (events.destroy, ["eest"], "Did you mean 'east'"),
        (events.destroy, ["east"], "pass rng"),
        (events.destroy, [613], "a label or a name"),
        (events.damage, ["0613", -1], "points of damage"),
        (events.damage, ["hollow", 5], "no construction factor"),
        (events.damage, ["bridge", 5], "name one of"),
        (events.move_lift, ["small", 2], "lift small has no storey at level 2"),
        (events.move_lift, ["small", False], "no storey"),
        (events.move_lift, ["0101", 4], "unknown lift '0101'.*small, large"),
        (events.call_lift, ["small", "0512@4"], "not next to the shaft"),
        (events.load_lift, ["small", "heavy"], "load in tons"),
        (events.turn_wind, [7], "wind must be .* 1 to 6, not 7"),
        (events.light_fire, ["0514@4"], "nothing to burn on"),
        (events.light_fire, ["0613"], "0613w or 0613e"),
        (events.place_smoke, [""], "at least one label"),
        (arenalos.smoke_from, ["0909", 0], "wind must be"),
        (lambda made: events.roll_starts(made, 7, rng=Loaded()), [], "players .* 1 to 6"),
        (lambda made: events.fill_tanks(made, rng=1), [], "rng must be a generator"),
        (lambda made: events.end_turn(events.end_turn(made)), [], "pass its `.arena`"),
    ],
)
def test_impossible_events(event, arguments, message):
    with pytest.raises(ArenaError, match=message):
        event(FACTORY, *arguments)


@pytest.mark.parametrize("target", ["0613", "0710", "east"])
def test_nothing_is_destroyed_twice(target):
    made = events.destroy(FACTORY, target, physical=True).arena
    with pytest.raises(ArenaError, match="already"):
        events.destroy(made, target, physical=True)


def test_a_hex_with_two_kinds_of_target_needs_the_kind():
    made = arena(wall("0403:12 0403:6") + '[[bridge]]\nhexes = "0403-0404"\nlevel = 2')
    with pytest.raises(ArenaError, match="'wall 0403@2' or 'bridge 0403@2'"):
        events.destroy(made, "0403@2")
    assert events.destroy(made, "bridge 0403@2").report.gone == ("0403w@2", "0403e@2")
    assert events.destroy(made, "wall 0403@2").arena._layout.walls == ()


def test_a_position_is_an_index_or_a_label():
    labels = ["0510@8", "0612e@0"]
    indices = [FACTORY.index(label) for label in labels]
    for event in events.light_fire, events.place_smoke, arenalos.smoke_from:
        assert event(FACTORY, indices[1]) == event(FACTORY, labels[1])
    called = events.call_lift(FACTORY, "small", labels[0])
    assert events.call_lift(FACTORY, "small", indices[0]) == called
    for several in indices, [indices[0], labels[1]], np.isin(FACTORY.labels, labels):
        assert events.place_smoke(FACTORY, several) == events.place_smoke(FACTORY, labels)
    with pytest.raises(ArenaError, match="labels must be text"):
        events.place_smoke(FACTORY, None)
