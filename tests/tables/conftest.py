import pytest

import arenalos

# One piece of each kind, well apart.
YARD = """
format = 1
grid = "table"
size = [48, 36]

[[piece]]
kind = "container"
name = "crate"
box = [8, 4, 11, 12]
height = 3

[[piece]]
kind = "forest"
name = "copse"
box = [24, 4, 32, 12]

[[piece]]
kind = "ruin"
name = "mill"
box = [30, 20, 40, 32]
height = 6
walls = [{ path = [[30, 20], [30, 32]], thickness = 0.2 }]
windows = [{ path = [[30, 28], [30, 30]], heights = [1, 2.5] }]
floors = [{ height = 3, box = [30, 20, 35, 26] }]

[[piece]]
kind = "walkway"
name = "bridge"
box = [4, 24, 20, 28]
height = 5

[[zone]]
name = "left"
box = [0, 0, 6, 36]

[[zone]]
name = "right"
box = [42, 0, 48, 36]

[[objective]]
name = "well"
at = [13, 8]
radius = 1
"""


@pytest.fixture(scope="session")
def yard(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "yard.toml"
    path.write_text(YARD)
    return arenalos.load(path)


@pytest.fixture(scope="session")
def tournament():
    return arenalos.load("tournament")
