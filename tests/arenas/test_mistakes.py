"""Files that load but are not what their authors meant, and their near twins that are."""

import warnings

import pytest

import arenalos
from arenalos import ArenaWarning, events
from tests.arenas.making import FIXTURES, HEAD, from_text, saved_and_read, wall
from tests.shared import SHARED, needs_shared

pytestmark = pytest.mark.filterwarnings("error")


def floor(hexes, level=4, more=""):
    return HEAD + f'[[floor]]\nlevel = {level}\nhexes = "{hexes}"\n{more}\n'


def ground(hexes, level):
    return f'[[terrain]]\nhexes = "{hexes}"\nlevel = {level}\n'


def building(more=""):
    return f'[[building]]\nhexes = "0303-0505"\nlevels = [0, 8]\n{more}\n'


def ruin(box="[2, 2, 8, 8]", more="walls = []"):
    return f'[[piece]]\nkind = "ruin"\nheight = 4\nbox = {box}\n{more}\n'


def window(path="0302:12 0304:6", levels=(1, 3)):
    return wall(path, levels, kind="window")


NORTH_SOUTH = wall("0302:12 0304:6")
RING = [wall("0202:9 0602:3"), wall("0606:3 0602:3"), wall("0606:3 0206:9 0202:9")]
LIFT = '[[lift]]\nhexes = "0505"\nstops = [0, 4]\ndoors = "0505:{}"\n'
RAMP = ground("0303", 1) + ground("0304", 2) + '[[ramp]]\npath = "0302@0 0303@1 0304@2 0305@3"\n'
FIRE = '[[fire]]\nat = "0303@{}"\n'
TABLE = 'format = 1\ngrid = "table"\nsize = [30, 30]\n'
OPENING = (
    "walls = [{path = [[2, 2], [6, 2]]}]\nwindows = [{path = [[4, 2], [%d, 2]], heights = [1, 2]}]"
)
ZONES = "[[zone]]\nbox = [0, 0, 15, 30]\n[[zone]]\nbox = [{}, 0, 30, 30]\n"
MARKERS = "[[objective]]\nat = [5, 5]\n[[objective]]\nat = [5, {}]\n"

# The mistake, what was meant, the entry, and part of the warning.
CASES = {
    "buried wall": (
        HEAD + ground("0302-0304", 4) + NORTH_SOUTH,
        HEAD + ground("0302-0303", 4) + NORTH_SOUTH,
        "wall 1",
        "underground.* from level 0",
    ),
    "buried hexside": (
        HEAD + ground("0302 0303", 4) + wall("0302:5 0302:7"),
        HEAD + ground("0302", 4) + wall("0302:5 0302:7"),
        "wall 1",
        "underground",
    ),
    "buried window": (
        HEAD + ground("0101-0808", 3) + NORTH_SOUTH + window(),
        HEAD + ground("0101-0808", 3) + NORTH_SOUTH + window(levels=(3, 4)),
        "window 1",
        "levels 1 to 3 are underground",
    ),
    "wall twice": (
        HEAD + NORTH_SOUTH + wall("0304:6 0302:12"),
        HEAD + NORTH_SOUTH + wall("0304:6 0302:12", (4, 8)),
        "wall 2",
        "same wall as .*number 1",
    ),
    "long window": (
        HEAD + NORTH_SOUTH + window("0304:12 0305:6"),
        HEAD + NORTH_SOUTH + window("0304:12 0305:6") + wall("0305:12 0305:6"),
        "window 1",
        "only part of it lies on a wall",
    ),
    "tall window": (
        HEAD + NORTH_SOUTH + window(levels=(3, 6)),
        HEAD + NORTH_SOUTH + window(levels=(3, 6)) + wall("0302:12 0304:6", (4, 8)),
        "window 1",
        "levels 3 to 6, only part",
    ),
    "storey as level": (floor("0303", 1), floor("0303", 2), "floor 1", "levels, not storeys"),
    "storeys of a building": (
        HEAD + building("floors = [4, 5]"),
        HEAD + building("floors = [4, 6]"),
        "building 1",
        "level 5 leaves one level",
    ),
    "stray hole": (
        floor("0303-0505", more='holes = "0404 0604"'),
        floor("0303-0505", more='holes = "0404 0504-0604"'),
        "floor 1",
        "hole at 0604",
    ),
    "half past a wall": (
        floor("0202-0304") + NORTH_SOUTH,
        floor("0202-0204 0302w-0304w 0303e") + NORTH_SOUTH,
        "floor 1",
        "overhangs its wall at 0302e, 0303e, 0304e",
    ),
    "wall inside a floor": (
        floor("0302-0404") + NORTH_SOUTH,
        floor("0202-0404") + NORTH_SOUTH,
        "floor 1",
        "0302w",
    ),
    "floor past a building": (
        floor("0303-0605") + building(),
        floor("0303-0505") + building() + '[[floor]]\nlevel = 4\nhexes = "0603-0605"',
        "floor 1",
        "overhangs its walls at 0603, 0604, 0605",
    ),
    "floor past a ring of walls": (
        floor("0303-0507") + "".join(RING),
        floor("0303-0507") + "".join(RING[1:]),
        "floor 1",
        "overhangs its walls at 0307, 0507",
    ),
    "lift": (
        floor("0303-0505") + LIFT.format(4),
        floor("0303-0505") + LIFT.format(12),
        "lift 1",
        "no door opens on a floor at level 4",
    ),
    "ramp": (
        floor("0303-0305", 3) + RAMP,
        floor("0303-0305", 3, 'holes = "0303 0304"') + RAMP,
        "ramp 1",
        "Put 0304 among",
    ),
    "fire": (floor("0303") + FIRE.format(5), floor("0303") + FIRE.format(4), "fire 1", "0303@4"),
    "box as size": (
        TABLE + ruin("[10, 10, 8, 6]", ""),
        TABLE + ruin("[10, 16, 18, 10]"),
        "piece 1",
        r"write \[10, 10, 18, 16\]",
    ),
    "zone as size": (
        TABLE + "[[zone]]\nbox = [24, 0, 6, 30]",
        TABLE + "[[zone]]\nbox = [24, 0, 30, 30]",
        "zone 1",
        r"write \[24, 0, 30, 30\]",
    ),
    "piece twice": (TABLE + ruin() * 2, TABLE + ruin() + ruin("[3, 2, 8, 8]"), "piece 2", "same"),
    "marker twice": (TABLE + MARKERS.format(5), TABLE + MARKERS.format(6), "objective 2", "same"),
    "bare ruin": (
        TABLE + ruin(more=""),
        TABLE + 'rules = "11th"\n' + ruin(more=""),
        "piece 1",
        "no walls hides nothing",
    ),
    "window past a ruin's wall": (
        TABLE + ruin(more=OPENING % 7),
        TABLE + ruin(more=OPENING % 6),
        "piece 1",
        "only part of window 1",
    ),
    "zones": (TABLE + ZONES.format(14), TABLE + ZONES.format(15), "zone 2", "overlaps .*number 1"),
}


@pytest.mark.parametrize("name", CASES)
def test_a_mistake_gives_one_warning_and_its_fix_none(name):
    mistake, meant, entry, message = CASES[name]
    kind, number = entry.split()
    pattern = rf"test.toml: \[\[{kind}\]\] number {number}: .*{message}"
    with pytest.warns(ArenaWarning, match=pattern) as caught:
        from_text(mistake)
    assert [warning.filename[-9:] for warning in caught] == ["making.py"]
    saved_and_read(from_text(meant))


def test_many_mistakes_of_a_kind_share_a_warning():
    with pytest.warns(ArenaWarning, match="Likewise .*number 6 and 4 more") as caught:
        from_text(HEAD + FIRE.format(3) * 10)
    assert len(caught) == 1


def test_changes_do_not_warn_again():
    with pytest.warns(ArenaWarning):
        made = from_text(CASES["buried wall"][0])
    made = events.light_fire(made, "0101").arena
    made.with_terrain(level=made.layers()["level"] + 1)


@pytest.mark.parametrize("source", ["factory", "depot", "tournament", *FIXTURES.glob("*.toml")])
def test_sound_arenas_and_their_saved_copies_give_none(source):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*: line ")  # of the board under a fixture
        saved_and_read(arenalos.load(source))


@needs_shared
def test_the_shared_drafts_warn_and_the_cases_do_not():
    drafts = list((SHARED / "cases" / "drafts").glob("*.toml"))
    assert drafts
    for path in drafts:
        with pytest.warns(ArenaWarning, match=r"\]\] number \d") as caught:
            arenalos.load(path)
        assert len(caught) == 1, path
    for path in (SHARED / "cases").glob("*.toml"):
        saved_and_read(arenalos.load(path))
