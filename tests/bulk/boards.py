"""Small random boards, and the check that a folder holds their true matrices."""

import random

import arenalos
from arenalos.bulk import Library
from tests.matrix.made import assert_same

TABLE = """format = 1
grid = "table"
size = [12, 9]

[[piece]]
kind = "container"
box = [4, 3, 7, 6]
height = 2.5
"""


def write_board(path, seed, size=(6, 5)):
    pick = random.Random(seed).choice
    terrain = ["", "", "", "woods:1", "woods:2", "water:1", "building:1;bldg_elev:2"]
    hexes = [
        f'hex 0101 {pick([0, 0, 0, 1, 2])} "{pick(terrain)}" ""' for _ in range(size[0] * size[1])
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join([f"size {size[0]} {size[1]}", *hexes, "end", ""]))
    return path


def assert_complete(folder, count):
    """The folder holds `count` true matrices of default units, all listed, and nothing else."""
    library = Library(folder)
    entries = library.entries()
    assert len(entries) == count
    for entry in entries:
        arena = arenalos.load(entry.source)
        found = library.matrix(arena, rules=entry.rules)
        assert_same(found, arenalos.los_matrix(arena, rules=entry.rules))
    files = {path.name for path in folder.iterdir()} - {"index.json", ".index.lock"}
    assert files == {entry.file for entry in entries}
