"""The terrain that bears on movement: read, saved, and kept apart from stored fingerprints."""

import random
import shutil

import numpy as np
import pytest

import arenalos
from arenalos import ArenaError, ArenaWarning, from_arrays, join
from arenalos._hex.model import grid
from arenalos._hex.model.layers import LIMITS
from arenalos.bulk import Library
from tests.arenas.making import FIXTURES, arena, board, from_text, saved_and_read
from tests.shared import SHARED, needs_shared

CROSSING = arenalos.load(FIXTURES / "crossing.board")


def stated(made, label):
    at = int(label[:2]) - 1, int(label[2:]) - 1
    return {name: plane[at] for name, plane in made.layers().items() if plane[at]}


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("0101", {"road": 1, "road_exits": 8}),
        ("0301", {"level": 1, "woods": 2, "jungle": 2, "foliage": 2, "cliff": 48}),
        ("0401", {"building": 2, "building_type": 3, "building_class": 2, "armoured": 1}),
        ("0202", {"rough": 2, "snow": 2}),
        ("0302", {"rubble": 6, "fire": 1, "smoke": 2}),
        (
            "0103",
            {
                "level": -1,
                "water": 1,
                "rapids": 2,
                "bridge": 1,
                "bridge_height": 1,
                "bridge_exits": 9,
            },
        ),
        ("0303", {"level": -1, "water": 1, "hazardous_liquid": 1}),
        ("0403", {"swamp": 2, "vent": 1}),
        ("0204", {"ice": 1, "tundra": 1}),
        ("0304", {"sand": 1, "fortified": 1}),
        ("0404", {"magma": 2, "vent": 2}),
        ("0305", {"level": -2, "pit": 1}),
    ],
)
def test_a_boards_terrain(label, expected):
    assert stated(CROSSING, label) == expected


def test_it_is_saved_joined_described_and_taken_as_arrays():
    assert saved_and_read(CROSSING) == CROSSING
    assert from_arrays(**CROSSING.layers(), rules=CROSSING.rules) == CROSSING
    both = join([CROSSING, CROSSING])
    for name, plane in CROSSING.layers().items():
        assert np.array_equal(both.layers()[name], np.tile(plane, (2, 1))), name
    facts = saved_and_read(both).describe()
    assert (facts["terrain"]["road"], facts["terrain"]["pit"]) == (6, 2)
    assert facts["terrain"]["black_ice"] == 2


@pytest.mark.parametrize("seed", range(5))
def test_random_layers_are_saved(seed):
    rng = np.random.default_rng(seed)
    made = from_arrays(
        **{
            name: rng.integers(max(least, -2), min(most, 63) + 1, (5, 4))
            * rng.integers(0, 2, (5, 4))
            for name, (least, most) in LIMITS.items()
        }
    )
    assert saved_and_read(made) == made == from_arrays(**made.layers())


@pytest.mark.parametrize("to_pavement", [True, False])
def test_the_exits_of_roads_equal_a_plain_reading(to_pavement):
    rng = random.Random(1)
    kinds = ["", "road:1", "road:1", "road:1:37", "pavement:1"]
    hexes = {(column, row): rng.choice(kinds) for row in range(7) for column in range(6)}
    lines = ["size 6 7", f"option exit_roads_to_pavement {to_pavement}"]
    lines += [f'hex 0000 0 "{text}" ""' for text in hexes.values()]
    exits = from_text("\n".join(lines), "test.board").layers()["road_exits"]
    paved = ("road", "pavement") if to_pavement else "road"
    for spot, text in hexes.items():
        beside = [hexes.get(grid.neighbour(*spot, way + 1), "") for way in range(6)]
        usual = sum(1 << way for way in range(6) if beside[way].startswith(paved))
        assert exits[spot] == {"road:1": usual, "road:1:37": 37}.get(text, 0)


def test_an_arena_file_lays_ice_and_decks_as_floors():
    made = arena(
        '[[terrain]]\nhexes = "0101-0102"\nwater = 1\nbridge_height = 2\n'
        '[[terrain]]\nhexes = "0102"\nice = true\njungle = "heavy"\nroad_exits = [2]'
    )
    assert made.labels[:5] == ("0101@-1", "0101@2", "0102@-1", "0102@0", "0102@2")
    assert stated(made, "0101") == {"water": 1, "bridge": 1, "bridge_height": 2, "bridge_exits": 8}
    assert stated(made, "0102").items() >= {"woods": 2, "road": 1, "road_exits": 2}.items()


def test_an_arena_file_can_take_a_boards_ice_and_deck_away():
    text = f'format = 1\ngrid = "hex"\nboard = "{(FIXTURES / "crossing.board").as_posix()}"\n'
    made = from_text(text + '[[terrain]]\nhexes = "0103 0203"\nice = false\nbridge = false')
    assert set(CROSSING.labels) - set(made.labels) == {"0103@0", "0203@-1"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("snow = 3", "snow must be a whole number from 0 to 2"),
        ('building_type = "stone"', "unknown building_type 'stone'"),
        ("cliff = 1", "cliff must be a list of directions"),
        ("bridge_height = 1000", "reaches level 1000"),
    ],
)
def test_bad_terrain(line, message):
    with pytest.raises(ArenaError, match=message):
        arena(f'[[terrain]]\nhexes = "0101"\n{line}')


def test_what_is_not_modelled_is_named():
    with pytest.warns(ArenaWarning, match="quicksand"):
        made = board("quicksand:1;rail:1:9", "building:5;bldg_elev:1", "bridge:1")
    assert made.describe()["unpriced"] == ["bridge without bridge_elev", "building:5", "quicksand"]


@pytest.mark.parametrize(
    ("one", "other"),
    [("", "mud:1"), ("rough:1", "rough:2"), ("woods:1", "jungle:1"), ("road:1:9", "road:1:18")],
)
def test_arenas_that_move_differently_share_a_fingerprint_and_are_not_equal(one, other):
    assert board(one).fingerprint == board(other).fingerprint
    assert len({board(one), board(other), saved_and_read(board(other))}) == 2


def test_what_the_first_release_stored_still_matches_the_board(tmp_path):
    visible = arenalos.los_matrix(CROSSING).visible
    stored = arenalos.load_matrix(FIXTURES / "crossing-format1.npz")
    assert stored.fingerprint == CROSSING.fingerprint == saved_and_read(CROSSING).fingerprint
    assert np.array_equal(stored.visible, visible)
    library = Library(shutil.copytree(FIXTURES / "library-format1", tmp_path / "library"))
    assert np.array_equal(library.matrix(CROSSING).visible, visible)
    # That release saved no roads, so its copy sees as the board does, and moves otherwise.
    copy = arenalos.load(FIXTURES / "crossing-format1.toml")
    assert copy.fingerprint == CROSSING.fingerprint
    assert copy != CROSSING


def test_a_file_built_on_a_board_keeps_the_fingerprint_of_the_first_release():
    made = arenalos.load(FIXTURES / "flooded.toml")
    assert made.fingerprint == "ed9a04ede794aed0566f4e76c5af18dcb7ad5d525b77bae2b3385d0a9caee43d"
    assert stated(made, "0103")["bridge_height"] == 2
    assert saved_and_read(made) == made


@needs_shared
def test_the_sampler_is_read_whole():
    made = arenalos.load(SHARED / "steps" / "45x45-sampler.board")
    assert not made.describe()["unpriced"]
    assert saved_and_read(made) == made == from_arrays(**made.layers(), rules=made.rules)
