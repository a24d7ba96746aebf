"""Mirror images in a table file."""

from pathlib import Path

import pytest

import arenalos
from arenalos import ArenaError, ArenaWarning
from tests.arenas.making import from_text, saved_and_read

pytestmark = pytest.mark.filterwarnings("error")

HEAD = 'grid = "table"\nsize = [30, 20]\n'
RUIN = """[[piece]]
kind = "ruin"
name = "{}"
height = 4
outline = [[{w}, {s}], [{e}, {s}], [{e}, {n}]]
walls = [{{ path = [[{w}, {s}], [{e}, {s}]] }}]
windows = [{{ path = [[{w}, {s}], [{e}, {s}]], heights = [1, 2] }}]
floors = [{{ height = 3 }}]
"""
KILN = RUIN.format("kiln", w=2, e=8, s=3, n=7)
MARKER = "[[objective]]\nat = [15, 10]\n"


@pytest.mark.parametrize(
    ("mirror", "twin"),
    [
        ("half-turn", {"w": 28, "e": 22, "s": 17, "n": 13}),
        ("left-right", {"w": 28, "e": 22, "s": 3, "n": 7}),
        ("top-bottom", {"w": 2, "e": 8, "s": 17, "n": 13}),
    ],
)
def test_a_mirror_image_is_the_piece_written_out(mirror, twin):
    by_hand = from_text(HEAD + KILN + RUIN.format("kiln (mirrored)", **twin) + MARKER)
    for text in f'mirror = "{mirror}"\n{KILN}', f'{KILN}mirror = "{mirror}"\n':
        table = from_text(HEAD + text + MARKER)
        assert table == by_hand == saved_and_read(table)
        assert table.fingerprint == by_hand.fingerprint


def test_half_of_the_tournament_table_makes_all_of_it():
    text = (Path(arenalos.__file__).parent / "arenas" / "tournament.toml").read_text()
    half = text[: text.index("# The east half")] + text[text.index("# The middle") :]
    table, whole = from_text('mirror = "half-turn"\n' + half), arenalos.load("tournament")
    assert table.labels == whole.labels
    assert {mark.at for mark in table.objectives} == {mark.at for mark in whole.objectives}
    assert [zone.name for zone in table.zones] == ["west", "west (mirrored)"]


def test_an_entry_may_name_its_twin_or_have_none():
    head = HEAD + 'mirror = "half-turn"\n'
    first, second = from_text(head + KILN + 'twin = "oven"').pieces
    assert second.name == "oven"
    assert from_text(head + KILN + 'mirror = "none"').pieces == (first,)


def test_a_twin_that_is_also_written_out_is_named():
    twice = KILN + 'mirror = "left-right"\n' + RUIN.format("oven", w=28, e=22, s=3, n=7)
    with pytest.warns(ArenaWarning, match="mirror image of .*number 1: .*same place as .*number 2"):
        from_text(HEAD + twice)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mirror = true", "unknown mirror True.*half-turn, left-right, top-bottom"),
        (KILN + 'mirror = "halfturn"', "number 1: .*Did you mean 'half-turn'"),
        (KILN + 'twin = "oven"', "number 1: twin names its mirror image, but it has none"),
        (KILN + 'mirror = "half-turn"\ntwin = 3', "name must be"),
        (KILN + 'miror = "half-turn"', "Did you mean 'mirror'"),
    ],
)
def test_errors(text, message):
    with pytest.raises(ArenaError, match=message):
        from_text(HEAD + text)
