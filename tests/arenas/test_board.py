import contextlib
import itertools
import random

import numpy as np
import pytest

import arenalos
from arenalos import ArenaError, ArenaWarning
from arenalos._hex.model import grid
from arenalos._hex.model.arena import layout_of, plan_of
from arenalos._hex.model.digests import unjoined
from tests.arenas.making import board, from_text, geometry, saved_and_read
from tests.shared import SHARED, needs_shared

CLEAN = """size 2 2
option exit_roads_to_pavement false
description "Hill #2, by the café"
hex 0101 1 "woods:2;foliage_elev:1" ""
hex 0201 0 "water:2;ice:1" "snow"
hex 0102 -1 "building:2;bldg_elev:3;bldg_cf:40" ""
hex 0202 0 "bridge:1:9;bridge_elev:2;smoke:2" ""
end
"""


def read(text):
    return from_text(text, "test.board")


def test_positions_are_roofs_beds_decks_and_ice():
    arena = read(CLEAN)
    assert arena.labels == ("0101@1", "0102@2", "0201@-2", "0201@0", "0202@0", "0202@2")
    assert layout_of(arena).floors.tolist() == [[1, 0, 0, 0], [1, 1, 0, 2]]
    assert layout_of(arena).smoke.tolist() == [[1, 1, 0, 0, 2]]
    assert (arena.rules.name, arena.name, arena.size) == ("total-warfare", "test", (2, 2))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "  \n\n  "),
        CLEAN.replace("\n", ' # a "remark"\n'),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(";", "; ").replace(' ""', ""),
        CLEAN.replace("hex 0201", "hex 9999"),
        CLEAN.upper(),
        CLEAN.removesuffix("\nend\n"),
        CLEAN + "anything at all\n",
        "# Licence\n#\n# size 9 9\n" + CLEAN,
        "/*\n * Licence, version 2\n */\n" + CLEAN,
        "Size and shape may be changed.\nHex maps are free to share.\n" + CLEAN,
        CLEAN.encode("utf-8-sig"),
        ("# © café\n" + CLEAN).replace("\nend", '\ndescription "año"\nend').encode("latin-1"),
    ],
    ids=lambda _: "",
)
def test_a_board_as_people_save_it_reads_as_the_clean_one(text):
    assert read(text) == read(CLEAN)


@pytest.mark.parametrize(
    ("features", "expected"),
    [
        ("woods:1", {"woods": 1, "foliage": 2}),
        ("jungle:3", {"woods": 3, "foliage": 3, "jungle": 1}),
        ("woods:2;foliage_elev:1", {"woods": 2, "foliage": 1}),
        ("foliage_elev:2;road:1:9;geyser:1", {"road": 1, "road_exits": 9, "vent": 1}),
        ("geyser:2;screen:1", {"geyser": 1, "screen": 1}),
        ("heavy_industrial:4;planted_fields:2", {"industry": 4, "fields": 1}),
        ("fuel_tank:1;fuel_tank_elev:2;water:1:63", {"tank": 2, "depth": 1}),
        ("rough:2;rubble:3;impassable:3", {"rough": 2, "rubble": 3, "impassable": 1}),
    ],
)
def test_terrain(features, expected):
    planes = board(features)._layout.terrain._asdict()
    assert {name: plane.item() for name, plane in planes.items() if plane.item()} == expected


def test_interiors_add_each_level_under_a_buildings_roof():
    hexes = (1, "building:1;bldg_elev:2"), "bldg_elev:1;fuel_tank_elev:3", "fuel_tank_elev:2"
    assert board(*hexes).labels == ("0101@3", "0102@3", "0103@2")
    inside = board(*hexes, interiors=True)
    assert inside.labels == ("0101@1", "0101@2", "0101@3", "0102@0", "0102@3", "0103@2")
    assert inside != board(*hexes)


@pytest.mark.parametrize("seed", range(10))
def test_exits_equal_a_plain_reading(seed):
    rng = random.Random(seed)
    spots = [(column, row) for row in range(4) for column in range(5)]
    built = {
        spot: (rng.randint(1, 2), rng.choice([None, rng.randrange(64)]))
        for spot in rng.sample(spots, 14)
    }

    def text(kind, exits):
        return f"bldg_elev:2;building:{kind}" + ("" if exits is None else f":{exits}")

    def leads(a, b, way, presume):
        if built[a][1] is None:
            return presume and built[a][0] == built[b][0]
        return built[a][1] >> way & 1

    exits, presumed = np.zeros((2, 5, 4), int)
    for spot, way in itertools.product(built, range(6)):
        other, back = grid.neighbour(*spot, way + 1), (way + 3) % 6
        for plane, presume in (exits, False), (presumed, True):
            if other in built and (
                leads(spot, other, way, presume) or leads(other, spot, back, presume)
            ):
                plane[spot] += 1 << way
    arena = board(*(text(*built[spot]) if spot in built else "" for spot in spots), columns=5)
    assert layout_of(arena).terrain.exits.tolist() == exits.tolist()
    assert arena.with_terrain(exits=presumed).fingerprint == arena.fingerprint
    assert saved_and_read(arena) == arena


def test_building_hexes_that_state_no_exits_are_apart_and_keep_their_fingerprint():
    house = "building:2{};bldg_elev:3"
    apart, joined = (board(*[house.format(exits)] * 3, interiors=True) for exits in ("", ":9"))
    seen = [arenalos.line_of_sight(each, "0101@0", "0103@0").visible for each in (apart, joined)]
    assert seen == [False, True] and apart != joined
    assert apart.fingerprint == joined.fingerprint
    assert apart.fingerprint == "182d71479908bce0e8ab72043abc44bde8ba8cbcc805d2d87bc41baf166ad5ff"
    outside = board(*[house.format("")] * 3)
    assert [bool(unjoined(plan_of(each))) for each in (apart, joined, outside)] == [1, 0, 0]


def test_missing_hexes_are_clear_with_a_warning():
    with pytest.warns(ArenaWarning, match="last 3 of its 4 hexes"):
        arena = read('size 2 2\nhex 0101 3 "" ""\nend')
    assert arena.labels == ("0101@3", "0102@0", "0201@0", "0202@0")


@pytest.mark.filterwarnings("ignore:.*unknown keyword")
def test_a_board_that_is_cut_anywhere_is_refused_or_has_lost_nothing():
    text = "size 1 12\n" + 'hex 0101 12 "woods:1;water:10" "snow"\n' * 12 + "end\n"
    whole, loaded = read(text), 0
    for length in range(len(text)):
        with contextlib.suppress(ArenaError):
            assert read(text[:length]) == whole
            loaded += 1
    assert 0 < loaded < 14
    with pytest.raises(ArenaError, match="is cut short: it stops after 11 of its 12 hexes"):
        read(text[:-20])


def test_an_unknown_terrain_warns_once_in_every_file():
    for _ in range(2):
        with pytest.warns(ArenaWarning, match="line 2.*'wods'.*'woods'") as caught:
            arena = board("wods:1", (1, "wods:2;woods:1"))
        assert len(caught) == 1
        assert layout_of(arena).terrain.woods.tolist() == [[0, 1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("just some words", "not a MegaMek board"),
        ("size 0 0\nend", "line 1: size 0 x 0 has no hexes"),
        ("size 16", "two whole numbers"),
        ("size 16 x", "whole number, not 'x'"),
        ("size 100000 100000", "limit of 999 .* needs 880 GB"),
        ("size 1 1\nsize 1 1", "line 2: a second `size`"),
        ('hex 0101 0 "" ""\nsize 1 1', "line 1: a hex comes before"),
        ('size 1 1\nhex 0101 0 "" ""\nhex 0102 0 "" ""', "line 3: more hexes than the 1"),
        ('size 1 1\nhex 0101 high "" ""', "line 2: the level must be a whole number, not 'high'"),
        ('size 1 1\nhex 0101 1.5 "" ""', "not '1.5'"),
        ('size 1 1\nhex 0101 70000 "" ""', "from -999 to 999"),
        ('size 1 1\nhex 0101 998 "woods:1" ""', "hex 0101 reaches level 1000"),
        ('size 1 1\nhex 0101 -999 "water:1" ""', "hex 0101 reaches level -1000"),
        ("size 1 1\nhex 0101", "needs a label and a level"),
        ('size 1 1\nhxe 0101 0 "" ""', "line 2: unknown keyword 'hxe'"),
        ('size 1 1\nhex 0101 0 "woods" ""', "woods:number"),
        ('size 1 1\nhex 0101 0 "woods:7" ""', "woods must be .* 0 to 3"),
        ('size 1 1\nhex 0101 0 "water:-1" ""', "water must be"),
        ('size 1 1\nhex 0101 0 woods:1; water:1 ""', "in double quotes"),
        ("size 1 1\nhex 0101 0 'woods:1' ''", "in double quotes"),
    ],
)
def test_bad_boards(text, message):
    with pytest.raises(ArenaError, match=f"test.board: .*{message}"):
        read(text)


@needs_shared
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("path", sorted(SHARED.glob("boards/*.board")), ids=lambda path: path.stem)
def test_real_boards_have_megameks_positions_and_save(path):
    arena = arenalos.load(path)
    with np.load(path.with_suffix(".npz")) as answers:
        assert set(answers["labels"].tolist()) <= set(arena.labels)
    copy = saved_and_read(arena)
    assert copy == arena
    assert geometry(copy) == geometry(arena)
