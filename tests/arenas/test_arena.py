import json
import pickle
import subprocess
import sys

import numpy as np
import pytest

import arenalos
from arenalos import ArenaError
from arenalos._base.derived import derived
from arenalos._hex.model.arena import locate_place
from tests.arenas.making import arena, from_text, saved_and_read, wall

FACTORY = arenalos.load("factory")


def test_labels_run_by_column_row_half_and_level():
    made = arena(wall("0101:12 0101:6") + '[[floor]]\nlevel = 3\nhexes = "0101w"')
    assert made.labels[:4] == ("0101w@0", "0101w@3", "0101e@0", "0102@0")
    assert [FACTORY.index(label) for label in FACTORY.labels] == list(range(len(FACTORY.labels)))
    assert FACTORY.index(" 0613E ") == FACTORY.index("0613e@0")


def test_a_side_over_99_gives_three_digits():
    made = arenalos.from_arrays(np.zeros((2, 100), int))
    assert (made.labels[-1], made.index("002001")) == ("002100@0", 100)
    with pytest.raises(ArenaError, match="3 digits each"):
        made.index("0101")


def test_any_level_above_the_ground_can_be_located():
    assert locate_place(FACTORY, "0613e@30") == (5, 12, 2, 30)


@pytest.mark.parametrize(
    ("label", "message"),
    [
        ("0613@4", "write 0613w@4 or 0613e@4"),
        ("0512w", "not split: write 0512"),
        ("0514@4", "not a position of factory. It has 0514@0, 0514@8"),
        ("1205@1", "under the ground, which is at level 2"),
        ("2101", "off the map"),
        ("0101@1000", "levels run from"),
        ("0101:12", "not a label"),
        (512, "not a label"),
    ],
)
def test_bad_labels(label, message):
    with pytest.raises(ArenaError, match=message):
        FACTORY.index(label)


def test_coordinates_and_ranges():
    a, b, c = (FACTORY.index(label) for label in ("0101", "0201", "0613e@0"))
    east = np.sqrt(0.75)
    expected = [[0, 0, 0], [east, 0.5, 0], [5 * east + 0.25, 12.5, 0]]
    assert np.allclose(FACTORY.coordinates[[a, b, c]], expected)
    assert FACTORY.ranges([a, b], [a, b, c]).tolist() == [[0, 1, 15], [1, 0, 14]]
    assert FACTORY.ranges([], [a]).shape == (0, 1)
    with pytest.raises(ArenaError, match="rows: index 676 is out of range"):
        FACTORY.ranges([len(FACTORY.labels)], [0])


def test_equality_is_by_content_and_not_by_name():
    assert len({arena(), arena('name = "other"'), arenalos.from_arrays(np.zeros((8, 8)))}) == 1
    assert len({arena(), arena('rules = "diagram"'), arena("wind = 1"), FACTORY}) == 4
    assert arenalos.from_arrays(np.zeros((4, 16))) != arena()


@pytest.mark.parametrize("protocol", [2, 5])
def test_pickles_are_equal_locked_and_leave_the_cache_behind(protocol):
    unpicklable = derived()(lambda _: lambda: None)
    unpicklable(FACTORY)
    again = pickle.loads(pickle.dumps(FACTORY, protocol))
    assert (again, again.name, unpicklable.peek(again)) == (FACTORY, "factory", None)
    layout = again._layout
    for array in (*layout.terrain, layout.split, layout.floors, layout.smoke, layout.positions):
        assert array.flags.c_contiguous and not array.flags.writeable
    with pytest.raises(AttributeError):
        again.name = "changed"


def test_describe_is_ready_for_json():
    facts = FACTORY.describe()
    assert json.loads(json.dumps(facts)) == facts
    assert (facts["positions"], facts["floor_levels"]) == (len(FACTORY.labels), [4, 8, 12])


def test_any_name_survives_saving():
    name = 'a "name" \\ with ünïcode\xa0👩\u200d🔬'
    assert saved_and_read(arenalos.from_arrays([[0]], name=name)).name == name


@pytest.mark.parametrize("name", ["copy.board", "absent/copy.toml"])
def test_a_save_that_cannot_work_leaves_nothing(tmp_path, name):
    with pytest.raises(ArenaError, match="copy"):
        FACTORY.save(tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("factroy", {}, "Did you mean 'factory'"),
        ("absent.board", {}, "absent.board: cannot be read"),
        ("x" * 5000, {}, "unknown file"),
        (None, {}, "built-in name or the path"),
        ("factory", {"grid_step": 2}, "grid step is for tables"),
        ("factory", {"interiors": "yes"}, "true or false"),
        ("tournament", {"interiors": True}, "interiors are for hex arenas"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_sources(source, options, message):
    with pytest.raises(ArenaError, match=message):
        arenalos.load(source, **options)


def test_an_arena_file_under_another_name_is_told_apart_from_a_board():
    text = 'format = 1\ngrid = "hex"\nsize = [8, 8]\n'
    assert from_text(text, "arena.toml.txt") == from_text(text, "ARENA.TOML") == arena()
    assert from_text('size 1 1\nhex 0101 2 "" ""', "map.txt").labels == ("0101@2",)


def test_loading_and_events_never_import_numba():
    code = (
        "import sys, arenalos; arenalos.events.destroy(arenalos.load('factory'), '0710');"
        "sys.exit('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_top_level_key_under_an_entry_says_where_it_goes():
    with pytest.raises(ArenaError, match="'wind' is a top-level key: move it above"):
        arena('[[floor]]\nlevel = 4\nhexes = "0101"\nwind = 3')


@pytest.mark.parametrize("seed", range(40))
def test_positions_are_the_ground_and_each_floor_in_order(seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(1, 12, 2)
    level, water, building = (rng.integers(0, 3, size) * (rng.random(size) < 0.5) for _ in range(3))
    share = rng.choice([0, 0.1, 0.9])
    floors = {z: (rng.random(size) < share) & (z >= level) for z in (0, 1, 2, 3)}
    roofs = {9: rng.random(size) < share / 2}
    made = arenalos.from_arrays(level, water=water, building=building, floors=floors, roofs=roofs)
    ground = np.where(building > 0, level + building, level - water)

    def above_the_bed(masks):
        return {
            (*spot, 0, z)
            for z, mask in masks.items()
            for spot in np.argwhere(mask & (z > level - water)).tolist()
        }

    places = {(*spot, 0, int(z)) for spot, z in np.ndenumerate(ground)} | above_the_bed(floors)
    assert list(map(tuple, made._layout.positions.tolist())) == sorted(places)
    plates = above_the_bed(floors | roofs)
    assert list(map(tuple, made._layout.floors.tolist())) == sorted(plates)


def test_every_description_has_the_same_keys_and_lists_the_levels_that_occur():
    assert arena().describe().keys() == FACTORY.describe().keys()
    assert FACTORY.describe()["levels"] == [0, 1, 2, 3, 4, 8]
