"""What is too large is refused before it is built, and what is no arena is told what is."""

import tracemalloc

import pytest

from arenalos import ArenaError
from arenalos._hex.readers import limits
from tests.arenas.making import HEAD, from_text

LARGE = HEAD.replace("8, 8", "999, 999")
ALL = 'hexes = "001001-999999"\n'
TABLE = 'grid = "table"\nsize = [30, 30]\n'
RUIN = '[[piece]]\nkind = "ruin"\nheight = 4\nbox = [2, 2, 8, 8]\n'


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        (f"[[floor]]\nlevel = 4\n{ALL}" * 3, "floor.. number 3: the floors are over the limit"),
        (f"[[building]]\nlevels = [0, 12]\nfloors = [4, 8]\n{ALL}", "the floors are over"),
        (f"[[tank]]\nheight = 2\n{ALL}", "1 to 1000 hexes, not 998001"),
        (f'[[bridge]]\nlevel = 2\n{ALL.replace("hexes", "destroyed")}hexes = "001001"', "998001"),
        (f'[[lift]]\nhexes = "001001-030030"\nstops = {list(range(999))}\n' * 3, "the fixtures"),
    ],
    ids=range(5),
)
def test_a_short_file_is_refused_in_little_more_memory_than_its_terrain(entries, message):
    tracemalloc.start()
    try:
        with pytest.raises(ArenaError, match=message):
            from_text(LARGE + entries)
        assert tracemalloc.get_traced_memory()[1] < 200e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "[[wall]]\n" * (limits.MAX_ENTRIES + 1), "50,001 ..wall.. entries are over"),
        (TABLE + "[[piece]]\n" * 501, "501 ..piece.. entries are over the limit of 500"),
        (TABLE + RUIN + f"windows = [{'{},' * 501}]", "number 1: 501 windows are over"),
        (TABLE + (RUIN + f"floors = [{'{},' * 500}]\n") * 41, "20,500 walls and floors are over"),
    ],
    ids=range(4),
)
def test_entries_are_counted_before_the_first_is_read(text, message):
    with pytest.raises(ArenaError, match=message):
        from_text(text)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.yaml", "format: 1\ngrid: hex\nsize: [8, 8]\n"),
        ("a.json", '{\n  "format": 1,\n  "size" : [8, 8]\n}'),
        ("a.csv", "hex,level\n0101,2\n"),
    ],
)
def test_another_format_is_told_what_can_be_opened(name, text):
    with pytest.raises(ArenaError, match=r"opens MegaMek \.board files, .* TOML .* factory"):
        from_text(text, name)
