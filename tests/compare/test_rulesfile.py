"""Custom rules from a TOML file."""

from pathlib import Path

import pytest

from arenalos import ArenaError, Rules, Table, TableRules, from_arrays
from arenalos._api.rulesfile import variants

FORMAT_1 = Path(__file__).with_name("rules-1.toml")
THIN = Rules(floors="ignored", blocking_points=5)


def read(tmp_path, text, arena=None):
    path = tmp_path / "club.toml"
    path.write_bytes(text.encode())
    return variants(arena or from_arrays([[0]], rules=Rules()), path)


def test_format_1():
    arena = from_arrays([[0]], rules="solid-floors")
    assert variants(arena, ["diagram", str(FORMAT_1)]) == [
        ("diagram", Rules.named("diagram")),
        ("thin woods", THIN),
        ("solid-floors with smoke_height=4", Rules(floors="solid", smoke_height=4)),
    ]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('base = "total-warfare"\nblocking_points = 5', "club"),
        ('\ufeffBase = "Total-Warfare"\r\n\r\n\tBLOCKING_POINTS = 5 # thin\r\n', "club"),
        ('name = "ours"\nfloors = "ignored"\nblocking_points = 5', "ours"),
        ('name = "a\u00a0b"\nbase = "total-warfare"\nblocking_points = 5', "a\u00a0b"),
        ('name = "total-warfare"\nblocking_points = 5', "total-warfare with blocking_points=5"),
    ],
)
def test_one_variant_needs_no_heading(tmp_path, text, name):
    assert read(tmp_path, text) == [(name, THIN)]


def test_rules_for_a_table(tmp_path):
    found = read(tmp_path, 'base = "toe-in"\nforest_slows = "127mm"', Table(size=(4, 3)))
    assert found == [("club", TableRules(inside="touching", forest_slows=5))]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "club.toml: is empty"),
        ("# to do", "club.toml: the key 'rules' is missing"),
        ("rules = []", r"has no \[\[rules\]\]"),
        ("[rules]\nsmoke_height = 3", r"head each with \[\[rules\]\]"),
        ("format = 2\nsmoke_height = 3", "format 2 is not known"),
        ('format = "1"\nsmoke_height = 3', "a bare whole number"),
        ("smoke_height = ", "not valid TOML.*"),
        ("[[rules]]\n[[rules]]\nsmoke_hieght = 3", "number 2: unknown key.*'smoke_height'"),
        ("smoke_height = 3\n[[rules]]", "unknown key 'smoke_height'"),
        ("blocking_points = 0", "club.toml: blocking_points must be"),
        ('base = "house"', "unknown rules 'house'.*Known: two-segment"),
        ('intervening = "diagram"', "cannot be combined"),
        (r'name = "a\nb"', "one line of text"),
        ("name = 12", "one line of text"),
        ('grid = "hex"', "is an arena"),
        ('rules = [{name = "a"}, {name = "a", smoke_height = 3}]', "two different rules"),
    ],
)
def test_bad_files(tmp_path, text, message):
    with pytest.raises(ArenaError, match=message):
        read(tmp_path, text)
