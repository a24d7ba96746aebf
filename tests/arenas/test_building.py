"""The `[[building]]` entry, against the same thing written by hand."""

import random

import pytest

from arenalos import ArenaError
from arenalos._hex.model import grid
from tests.arenas.making import arena, geometry, saved_and_read, wall

pytestmark = pytest.mark.filterwarnings("error")

HUT = '[[building]]\nhexes = "0303 0304"\nlevels = [0, 8]\n'
ROUND = "0303:11 0303:1 0303:3 0303:5 0304:3 0304:5 0304:7 0304:9 0304:11 0303:9 0303:11"


def floor(level, hexes="0303 0304", more=""):
    return f'[[floor]]\nlevel = {level}\nhexes = "{hexes}"\n{more}\n'


def test_it_is_the_arena_that_its_parts_make():
    walling = "cf = 40\nstorey = 4\nthickness = 0.2\n"
    window = wall("0303:11 0303:1", (5, 7), kind="window")
    short = arena(
        HUT + walling + 'floors = [4]\nholes = "0304"\ndoors = "0305:12 0303:2@4"\n' + window
    )
    long = arena(
        wall(ROUND, (0, 8), walling)
        + floor(4, more='holes = "0304"')
        + floor(8, more="standable = false")
        + wall("0304:5 0304:7", (0, 4), kind="door")
        + wall("0303:1 0303:3", (4, 8), kind="door")
        + window
    )
    assert short == long == saved_and_read(short)
    assert short.fingerprint == long.fingerprint


def test_the_roof_can_be_left_off_or_stood_on():
    assert arena(HUT + "roof = false") == arena(wall(ROUND, (0, 8)))
    assert arena(HUT + "floors = [8]") == arena(wall(ROUND, (0, 8)) + floor(8))


@pytest.mark.parametrize("seed", range(8))
def test_any_set_of_hexes_is_walled_side_by_side(seed):
    """With courtyards, separate wings and the edges of the map."""
    every = [(column, row) for column in range(8) for row in range(8)]
    chosen = random.Random(seed).sample(every, 8 * seed + 4)
    names = {spot: grid.hex_label((8, 8), *spot) for spot in chosen}
    sides = [
        wall(f"{name}:{(2 * way - 3) % 12} {name}:{2 * way - 1}")
        for spot, name in names.items()
        for way in range(1, 7)
        if grid.neighbour(*spot, way) not in names
    ]
    hexes = " ".join(names.values())
    by_hand = arena("".join(sides) + floor(4, hexes, "standable = false"))
    assert geometry(arena(f'[[building]]\nhexes = "{hexes}"\nlevels = [0, 4]')) == geometry(by_hand)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HUT.replace("0303 0304", ""), "at least one hex"),
        (HUT.replace("0304", "0304w"), "'0304w' is not a label"),
        (HUT + "floors = 4", "floors must be a list of levels"),
        (HUT + "floors = [12]", "floor at level 12 is outside its levels, 0 to 8"),
        (HUT + 'holes = "0303"', "holes are cut in floors"),
        (HUT + 'doors = "0303:6"', "not an outer side of it, such as 0303:12 or 0303:2"),
        (HUT + 'doors = "0303:1"', "not an outer side"),
        (HUT + 'doors = "0303:12@8"', "outside its levels"),
        (HUT + "floor = [4]", "Did you mean 'floors'"),
        (HUT + '[[terrain]]\nhexes = "0303"\nlevel = 9', "under the ground in hex 0303"),
    ],
)
def test_errors_name_the_building(text, message):
    with pytest.raises(ArenaError, match=rf"\[\[building\]\] number 1: .*{message}"):
        arena(text)


def test_a_hole_with_a_level_is_in_that_floor_alone():
    text = '[[building]]\nhexes = "0303-0505"\nlevels = [0, 12]\nfloors = [4, 8]\nholes = "{}"'
    made = arena(text.format("0303 0404-0405@4 0505@8"))
    upstairs = {f"0{c}0{r}@{z}" for c in (3, 4, 5) for r in (3, 4, 5) for z in (4, 8)}
    assert upstairs - set(made.labels) == {"0303@4", "0303@8", "0404@4", "0405@4", "0505@8"}
    for holes, message in ("0404@5", "0404@5 is in none of its floors"), ("0404@", "one level"):
        with pytest.raises(ArenaError, match=message):
            arena(text.format(holes))
