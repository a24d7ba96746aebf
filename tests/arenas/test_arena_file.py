import copy
import re
import tomllib
from pathlib import Path

import pytest

import arenalos
from arenalos import ArenaError, Rules
from arenalos._hex.readers.arenafile import read_arena
from tests.arenas.making import HEAD, arena, from_text, geometry, saved_and_read, wall

EVERY_KEY = Path(__file__).with_name("format-1.toml")
SPLIT = wall("0402:12 0404:6")
FLOOR = '[[floor]]\nlevel = 4\nhexes = "{}"\n'
LIFT = '[[lift]]\nhexes = "0403"\nstops = [0, 4]\ndoors = "0403:6"\n'


def upstairs(made):
    return [label for label in made.labels if label.endswith("@4")]


def test_format_1_keeps_its_meaning_and_its_fingerprint():
    made = arenalos.load(EVERY_KEY)
    assert (made.name, made.rules) == ("every key", Rules.named("geometric", blocking_points=4))
    assert " ".join(label for label in made.labels if not label.endswith("@0")) == (
        "0102@1 0103@1 0104@-2 0105@1 0105@2 0106@1 0106@2 0107@1 0301@2 0302@2 0304@2 "
        "0402w@2 0403w@2 0404w@2 0603@3 0604@3 0802@2"
    )
    assert made.fingerprint == "7f2cdb361a66d66cfb9cf8b16cb1eb24283b8bfd219b2612404e87419b8cc213"


def test_every_key_is_written_and_read_back():
    made = arenalos.load(EVERY_KEY)
    again = saved_and_read(made)
    assert (again, again.name, again.describe()) == (made, made.name, made.describe())
    assert again._plan[1:] == made._plan[1:]
    assert geometry(again) == geometry(made)


def places(value, trail=()):
    """The way to every value in a document."""
    for key in value if isinstance(value, dict) else range(len(value)):
        yield (*trail, key)
        if isinstance(value[key], dict | list):
            yield from places(value[key], (*trail, key))


def test_any_wrong_value_is_refused_cleanly_or_gives_a_sound_arena():
    document = tomllib.loads(EVERY_KEY.read_text())
    wrong = [
        None,
        True,
        -1,
        0,
        999,
        10**30,
        1.5,
        float("nan"),
        "",
        "x",
        "0101",
        [],
        [[1]],
        {"a": 1},
    ]
    refused = 0
    for *trail, last in places(document):
        for value in wrong:
            changed = inner = copy.deepcopy(document)
            for key in trail:
                inner = inner[key]
            if value is None:
                del inner[last]
            else:
                inner[last] = value
            try:
                made = read_arena(changed, EVERY_KEY)
            except ArenaError as error:
                assert "format-1.toml" in str(error)
                refused += 1
            else:
                assert saved_and_read(made) == made, (trail, last, value)
                assert abs(made._layout.positions).max() <= 999
    assert refused > 1000


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: ("# © café\n" + text).encode("latin-1"),
        lambda text: text.replace(" = ", "\t=\t").replace("\n", "\n\n"),
        lambda text: re.sub(r'(?m)^\w+|^\[\[\w+|"hex"|"heavy"|\dw', lambda m: m[0].upper(), text),
        lambda text: text.replace("0302-0304 0402w", "0304 - 0302, 0402w"),
        lambda text: text.replace('"0101 1008@0"', '["0101@0", "1008"]'),
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(change):
    assert from_text(change(EVERY_KEY.read_text())) == arenalos.load(EVERY_KEY)


def test_a_stray_byte_in_a_comment_leaves_the_names_whole():
    assert from_text(b"# \xa9\n" + (HEAD + 'name = "año"').encode()).name == "año"


@pytest.mark.parametrize("line", ['name = "año"', 'unpriced = ["año"]', "año = 1", '"año" = 1'])
def test_a_value_in_another_encoding_is_refused(line):
    with pytest.raises(ArenaError, match="Save the file as UTF-8"):
        from_text((HEAD + line).encode("latin-1"))


def test_overlapping_terrain_sets_only_the_keys_that_it_names():
    land = arena(
        '[[terrain]]\nhexes = "0101-0102"\nlevel = 2\nwoods = "light"\n'
        '[[terrain]]\nhexes = "0102-0103"\nwoods = "ultra"'
    )._layout.terrain
    assert land.level[0, :4].tolist() == [2, 2, 0, 0]
    assert land.woods[0, :4].tolist() == [1, 3, 3, 0]
    assert land.foliage[0, :4].tolist() == [2, 3, 3, 0]


def test_floors_holes_and_halves():
    made = arena(SPLIT + FLOOR.format("0401-0403 0404e") + 'holes = "0403w"')
    assert upstairs(made) == ["0401@4", "0402w@4", "0402e@4", "0403e@4", "0404e@4"]
    assert made._plan.holes == {(3, 2, 1, 4)}


def test_a_roof_is_a_floor_but_no_position():
    made = arena(FLOOR.format("0101") + "standable = false")
    assert (upstairs(made), made._layout.floors.tolist()) == ([], [[0, 0, 0, 4]])


def test_a_shaft_cuts_the_floors_that_it_passes():
    made = arena(FLOOR.format("0403-0404") + LIFT)
    assert made._layout.floors.tolist() == [[3, 3, 0, 4]]
    assert upstairs(made) == ["0403@4", "0404@4"]


def test_building_on_a_board(tmp_path):
    (tmp_path / "base.board").write_text(
        'size 1 2\nhex 0101 0 "water:1;ice:1;smoke:1" ""\nhex 0102 1 "woods:1" ""'
    )
    (tmp_path / "on.toml").write_text(
        'format = 1\ngrid = "hex"\nboard = "base.board"\n[[terrain]]\nhexes = "0102"\nlevel = 2\n'
        + wall("0101:9 0101:3")
    )
    made = arenalos.load(tmp_path / "on.toml")
    assert made.labels == ("0101n@-1", "0101n@0", "0101s@-1", "0101s@0", "0102@2")
    assert made._layout.smoke.tolist() == [[0, 0, 3, 0, 1], [0, 0, 4, 0, 1]]
    assert (made._layout.terrain.woods[0, 1], made.rules.name) == (1, "two-segment")
    assert saved_and_read(made) == made


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("size = [", "not valid TOML"),
        (HEAD.replace("grid", "gird"), "'grid' .not 'gird'. is missing"),
        (HEAD.replace("hex", "hexes"), "Did you mean 'hex'"),
        (HEAD.replace("1", "2") + "novelty = 1", "upgrade arenalos"),
        (HEAD.replace("1", '"1"'), "write format = 1, a bare whole number"),
        (HEAD + "a" + ".a" * 2000 + " = 1", "nested more than|not valid TOML"),
        (HEAD.replace("8, 8", "0, 0"), "has no hexes"),
        (HEAD.replace("8, 8", "99999, 99999"), "limit of 999 .* GB"),
        (HEAD.replace("8, 8", "9" * 5000 + ", 8"), "not valid TOML"),
        (HEAD + 'board = "base.toml"', "base.toml is an arena file"),
        (HEAD + 'board = "absent.board"', "absent.board: cannot be read"),
        (HEAD + 'rules = "diagramm"', "Did you mean 'diagram'"),
        (HEAD + "wind = 7", "wind must be .* 1 to 6"),
        (HEAD + 'starts = "0101 0101@0"', "starts: a position is listed twice"),
        (HEAD + 'starts = "0101@4"', "starts: '0101@4' is not a position"),
        (HEAD + "[[wal]]", "Did you mean 'wall'"),
        (HEAD + '[floor]\nlevel = 4\nhexes = "0101"', r"head each with \[\[floor"),
        (HEAD + FLOOR.format("0101") + 'hole = "0101"', "number 1: .*Did you mean 'holes'"),
        (HEAD + FLOOR.format("0901"), "hex 0901 is off the map"),
        (HEAD + FLOOR.format("101"), "'101' is not a label"),
        (HEAD + FLOOR.format("0101-"), "a corner on each side"),
        (HEAD + FLOOR.format("0101w"), "hex 0101 is not split"),
        (HEAD + SPLIT + FLOOR.format("0403n"), "write 0403w or 0403e"),
        (
            HEAD + '[[terrain]]\nhexes = "0102"\nlevel = 5\n' + FLOOR.format("0101-0103"),
            "under the ground in hex 0102",
        ),
        (HEAD + '[[terrain]]\nhexes = "0101"\nlevel = "high"', "level must be a whole number"),
        (HEAD + '[[terrain]]\nhexes = "0101"\nwoods = "hevy"', "Did you mean 'heavy'"),
        (HEAD + SPLIT + wall("0403:9 0403:3"), "number 2: hex 0403 is split both"),
        (HEAD + wall("0403:12 0403 0403:3"), "hex 0403 is split both"),
        (HEAD + wall("0403:1 0403:7"), "centre of hex 0403 at a slant"),
        (HEAD + wall("0403:1 0403"), "centre of hex 0403 at a slant"),
        (HEAD + wall("0403:6 0404:12"), "two different points"),
        (HEAD + wall("0403:13 0404:12"), "hour must be from 1 to 12"),
        (HEAD + wall("0403:1 0403:3", (4, 4)), "a bottom and a higher top"),
        (HEAD + wall("0403:1 0403:3", more="thickness = inf"), "thickness must be"),
        (HEAD + wall("0403:1 0403:3", more='destroyed = "0101"'), "no section of this wall"),
        (HEAD + SPLIT + wall("0405:12 0405:6", kind="window"), "window.*no wall from 0405:12 to"),
        (HEAD + SPLIT + wall("0403:12 0403:6", (4, 6), kind="door"), "door.*no wall"),
        (HEAD + SPLIT + '[[smoke]]\nat = "0403@0"', "write 0403w@0 or 0403e@0"),
        (HEAD + '[[smoke]]\nat = "0403@-1"', "under the ground"),
        (HEAD + SPLIT + LIFT, "a lift needs whole hexes"),
        (HEAD + LIFT + "car = 2", "car must be one of the stops"),
        (HEAD + LIFT.replace(":6", ":5"), "not a side of the shaft"),
        (HEAD + LIFT + LIFT, "number 2: hex 0403 is taken by number 1"),
        (HEAD + '[[ramp]]\npath = "0101 0103"', "are not neighbours"),
        (HEAD + '[[bridge]]\nhexes = "0101"\nlevel = 0', "not above the ground in hex 0101"),
    ],
    ids=lambda value: value[-30:],
)
def test_bad_files(text, message):
    with pytest.raises(ArenaError, match=f"test.toml: .*{message}"):
        from_text(text)
