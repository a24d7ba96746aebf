"""Cutting windows out of walls: against a test of each point, and at the limits."""

import numpy as np
import pytest
import shapely
import shapely.ops

import arenalos
from arenalos import ArenaError, Table
from arenalos._table.model.table import solids_of
from arenalos.tabletop import Piece, Wall, Window

SQUARE = [(1, 1), (29, 1), (29, 29), (1, 29)]


@pytest.mark.parametrize("seed", range(8))
def test_a_wall_is_solid_wherever_no_window_is(seed):
    """The wall bends or closes on itself, and its windows overlap and go round its corners."""
    rng = np.random.default_rng(seed)
    turns = np.arange(5) * 2 * np.pi / 5 + rng.uniform(0, 0.5, 5)
    corners = (15 + 11 * np.c_[np.cos(turns), np.sin(turns)]).tolist()
    line = shapely.LineString(corners + corners[: seed % 2])
    windows = []
    for start, length, low, tall in rng.uniform(0, 1, (25, 4)):
        start *= line.length - 5
        path = shapely.ops.substring(line, start, start + 1 + 4 * length)
        windows.append(Window(path=list(path.coords), heights=(4 * low, 4 * low + 0.2 + 2 * tall)))
    wall = Wall(path=list(line.coords), thickness=0.4)
    piece = Piece(kind="ruin", outline=SQUARE, height=5, walls=[wall], windows=windows)
    solids = solids_of(Table(size=(30, 30), pieces=[piece]))

    along = shapely.line_interpolate_point(line, rng.uniform(0, line.length, 3000))
    points = shapely.points(shapely.get_coordinates(along) + rng.uniform(-0.3, 0.3, (3000, 2)))
    z, square = rng.uniform(0, 6, 3000), {"cap_style": "flat", "join_style": "mitre"}
    expected = shapely.contains(line.buffer(0.2, **square), points) & (z < 5)
    for window in windows:
        through = shapely.contains(shapely.LineString(window.path).buffer(0.42, **square), points)
        expected &= ~(through & (window.heights[0] < z) & (z < window.heights[1]))
    point, prism = solids.tree.query(points, "within")
    inside = point[(solids.bottom[prism] < z[point]) & (z[point] < solids.top[prism])]
    assert sorted(inside) == np.flatnonzero(expected).tolist()


def ruins(count, walls, windows):
    """A file of ruins, each with some copies of one wall and a row of windows along it."""
    wall = "{path=[[1,2],[900,2]]}," * walls
    row = "".join(f"{{path=[[{n + 2},2],[{n + 2.5},2]],heights=[1,2]}}," for n in range(windows))
    piece = f'[[piece]]\nkind="ruin"\nbox=[1,1,900,3]\nheight=4\nwalls=[{wall}]\nwindows=[{row}]\n'
    return 'grid="table"\nsize=[901,9]\n' + piece * count


def test_each_window_makes_three_prisms(tmp_path):
    (path := tmp_path / "t.toml").write_text(ruins(1, 1, 500))
    assert len(solids_of(arenalos.load(path)).top) == 3 * 500 + 1


@pytest.mark.parametrize("counts", [(1, 200, 200), (41, 1, 500)])
def test_too_many_openings_are_refused_on_loading(tmp_path, counts):
    (path := tmp_path / "t.toml").write_text(ruins(*counts))
    with pytest.raises(ArenaError, match="openings in walls are over the limit of 20,000"):
        arenalos.load(path)
