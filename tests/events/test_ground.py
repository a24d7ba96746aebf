"""Layers, and the events that change the ground."""

import numpy as np
import pytest

import arenalos
from arenalos import ArenaError, events, from_arrays
from arenalos._base.derived import derived
from arenalos._hex.model.arena import layout_of, plan_of
from arenalos._hex.model.sharing import CLEARED, GROUND, POSITIONS, STRUCTURE
from tests.arenas.making import arena, board, saved_and_read

FLAT = np.zeros((1, 3), int)


@pytest.fixture(scope="module")
def factory():
    return arenalos.load("factory")


def column(made, name):
    return made.layers(name)[name][0].tolist()


def test_layers_are_the_callers_own(factory):
    factory.layers()["level"][:] = 9
    assert factory.layers()["level"].min() == 0
    with pytest.raises(ArenaError, match="unknown layer 'wood'"):
        factory.layers("wood")


def test_new_terrain_keeps_walls_floors_and_fixtures(factory):
    woods = np.zeros(factory.size, int)
    woods[0, :2] = 1, 3
    after = factory.with_terrain(woods=woods)
    assert column(after, "foliage")[:3] == [2, 3, 0]
    assert plan_of(after)[1:] == plan_of(factory)[1:]
    assert after.with_terrain(woods=0 * woods) == factory != after


def test_a_layer_changed_is_as_if_given_from_the_start():
    rng = np.random.default_rng(1)
    names = ("level", "water", "woods", "building", "ice", "road", "bridge", "smoke", "mud")
    old, new = ({name: rng.integers(0, 2, (6, 5)) for name in names} for _ in range(2))
    assert from_arrays(**old).with_terrain(**new) == from_arrays(**new)


def test_woods_of_an_unusual_height_keep_it_and_jungle_follows_its_woods():
    made = board("woods:1;foliage_elev:1", "jungle:3", "jungle:2")
    after = made.with_terrain(woods=[[2, 1, 0]])
    assert (column(after, "foliage"), column(after, "jungle")) == ([1, 2, 0], [0, 1, 0])
    assert column(made.with_terrain(jungle=[[0, 0, 1]]), "woods") == [1, 0, 1]


def test_the_smoke_layer_tells_of_every_storey_and_of_fires(factory):
    smoky = events.place_smoke(factory, "0513@4", density="light").arena
    smoky = events.light_fire(smoky, "0909@0").arena
    layers = smoky.layers()
    assert np.argwhere(layers["smoke"]).tolist() == [[4, 12], [7, 7], [7, 8], [8, 9]]
    assert np.argwhere(layers["fire"]).tolist() == [[8, 8]]
    assert smoky.with_terrain(smoke=0 * layers["smoke"], fire=0 * layers["fire"]) == factory


@pytest.mark.parametrize(
    ("name", "label", "value", "message"),
    [
        ("level", "0512", 5, "hex 0512 would bury the floor at level 4"),
        ("woods", "0101", 4, r"woods\[0, 0\] must be a whole number from 0 to 3"),
        ("industry", "0101", 1000, "from 0 to 999"),
    ],
)
def test_impossible_terrain(factory, name, label, value, message):
    plane, at = factory.layers()[name], factory.index(label)
    plane[factory.columns[at], factory.rows[at]] = value
    with pytest.raises(ArenaError, match=message):
        factory.with_terrain(**{name: plane})


def test_fixtures_are_not_changed_through_layers(factory):
    with pytest.raises(ArenaError, match="holds the tank"):
        factory.with_terrain(tank=np.zeros(factory.size))
    with pytest.raises(ArenaError, match="would bury a stop of lift"):
        factory.with_terrain(building=np.ones(factory.size))
    with pytest.raises(ArenaError, match=r"has the shape \(1, 3\)"):
        factory.with_terrain(woods=FLAT)


def test_woods_burn_down_to_rough():
    made = board("woods:2", "jungle:1;rough:2", "woods:1")
    after, report = events.burn_woods(made, "0101 0102")
    assert after == board("rough:1", "rough:2", "woods:1")
    assert (report.destroyed, after.labels) == (("0101", "0102"), made.labels)
    with pytest.raises(ArenaError, match="hex 0101 has no woods"):
        events.burn_woods(after, [0, 2])


def test_a_building_collapses_with_what_lay_on_it():
    hexes = "building:3:8;bldg_elev:2", "building:3:1;bldg_elev:1", "building:1;bldg_elev:1"
    smoky = events.place_smoke(board(*hexes), "0101@2").arena
    after, report = events.collapse_building(smoky, "0101")
    assert after == board("rubble:3;smoke:2", *hexes[1:])
    assert (report.gone, report.added) == (("0101@2",), ("0101@0",))
    assert events.collapse_building(smoky, 0, whole=True).report.destroyed == ("0101", "0102")
    with pytest.raises(ArenaError, match="hex 0101 has no building"):
        events.collapse_building(after, "0101")


def test_a_start_on_a_roof_falls_with_it():
    made = arena('starts = "0101@2"\n[[terrain]]\nhexes = "0101"\nbuilding = 2')
    after = events.collapse_building(made, "0101").arena
    assert saved_and_read(after).describe()["starts"] == ["0101@0"]


def test_fires_are_put_out(factory):
    burning = events.light_fire(factory, "0909@8").arena
    assert events.put_out_fire(burning, "0909@8").arena == factory
    with pytest.raises(ArenaError, match=r"no fire at 0909@0\. Hex 0909 burns at 0909@8"):
        events.put_out_fire(burning, "0909")
    assert events.put_out_fire(board("fire:1", "fire:2"), 1).arena == board("fire:1", "")


def test_smoke_takes_a_density_for_each_position():
    made = from_arrays(FLAT, smoke=[[2, 0, 0]])
    after, report = events.place_smoke(made, slice(None), density=np.array([0, 2, 1]))
    assert column(after, "smoke") == [0, 2, 1]
    assert (report.cleared, report.smoke) == (("0101@0",), ("0102@0", "0103@0"))
    with pytest.raises(ArenaError, match="one for each of the 2 positions"):
        events.place_smoke(made, [0, 1], density=["light"])


def test_values_are_laid_out_as_a_plain_loop_would(factory):
    values = np.random.default_rng(1).integers(0, 99, (2, len(factory.labels)), np.uint8)
    expected = np.full((2, factory.storeys.max() + 1, *factory.size), -1)
    for n, label in enumerate(factory.labels):
        at = np.s_[:, factory.storeys[n], int(label[:2]) - 1, int(label[2:4]) - 1]
        assert at[2:] == (factory.columns[n], factory.rows[n])
        expected[at] = np.maximum(expected[at], values[:, n])
    assert factory.storeys[[factory.index(f"0512@{z}") for z in (0, 4, 8)]].tolist() == [0, 1, 2]
    assert np.array_equal(factory.to_map(values, storey=None, fill=-1), expected)
    assert np.array_equal(factory.to_map(values[0], storey=1, fill=-1), expected[0, 1])
    assert factory.to_map(values > 9).dtype == bool
    with pytest.raises(ArenaError, match=r"one for each of the .* positions"):
        factory.to_map([1, 2])


@pytest.mark.parametrize(
    ("event", "kept"),
    [
        (lambda a: events.place_smoke(a, "0513@4"), 4),
        (lambda a: events.light_fire(a, "0909@8"), 4),
        (lambda a: events.damage(a, "0613@0", 1), 4),
        (lambda a: events.call_lift(a, "small", "0510@8"), 4),
        (lambda a: (a.with_terrain(rough=np.ones(a.size)), None), 3),
        (lambda a: events.load_lift(a, "small", 10), 2),
        (lambda a: (a.with_terrain(mud=np.ones(a.size)), None), 2),
        (lambda a: events.destroy(a, "0613@0"), 1),
        (lambda a: events.move_lift(a, "small", 4), 1),
        (lambda a: events.destroy(a, "0710"), 0),
    ],
)
def test_a_change_shares_what_it_leaves_alone(factory, event, kept):
    after = event(factory)[0]
    values = [
        derived(basis)(lambda _: object()) for basis in (POSITIONS, STRUCTURE, CLEARED, GROUND)
    ]
    same = [value(after) is value(factory) for value in values]
    assert same == [n < kept for n in range(4)]
    assert (after.labels is factory.labels) == (kept > 0)
    assert (layout_of(after).walls is layout_of(factory).walls) == (kept > 1)
    assert layout_of(after).terrain.woods is layout_of(factory).terrain.woods
