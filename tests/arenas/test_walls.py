import itertools
import math
import random
from itertools import groupby

import pytest
import shapely

from arenalos._hex.model import grid, meeting, walls
from arenalos._hex.model.layout import Stretch
from arenalos._hex.model.plan import Opening, Wall
from tests.arenas.making import arena, wall


def scaled(point):
    return point[0] * math.sqrt(3) / 12, point[1] / 4


@pytest.mark.parametrize(
    ("path", "more", "halves"),
    [
        ("0403:12 0403:6", "", ["0403w@0", "0403e@0"]),
        ("0403:12 0403", "", ["0403w@0", "0403e@0"]),
        ("0303:5 0503:7", "", ["0403n@0", "0403s@0"]),
        ("0403:1 0403:5", "thickness = 1", []),
        ("0101:12 0701:12", "", []),
    ],
)
def test_a_path_that_touches_a_centre_splits_the_hex(path, more, halves):
    assert [label for label in arena(wall(path, more=more)).labels if label[4] != "@"] == halves


def test_walls_in_one_line_are_one_stretch_however_they_are_typed():
    whole = arena(wall("0402:12 0404:6"))._layout.walls
    assert whole == (Stretch((18, 4), (18, 16), 0.1, (0, 1, 2, 3), (4,)),)
    assert arena(wall("0404:6 0403 0403:12") + wall("0402:12 0403"))._layout.walls == whole


@pytest.mark.parametrize("seed", range(100))
def test_stretches_equal_a_count_cell_by_cell(seed):
    rng = random.Random(seed)
    dx, dy = rng.choice([(0, 1), (1, 0), (1, 1), (3, -1)])

    def spot(step):
        return 1 + step * dx, 40 + step * dy

    def patch():
        return *sorted(rng.sample(range(10), 2)), *sorted(rng.sample(range(-2, 6), 2))

    built = [(*patch(), rng.choice([0.1, 0.1, 0.5])) for _ in range(rng.randint(1, 5))]
    cut = [patch() for _ in range(rng.randint(0, 3))]
    expected = {}
    for thickness in (0.1, 0.5):
        for z in range(-2, 6):
            for is_top in (False, True):
                cells = [
                    any(
                        a <= step < b
                        and t == thickness
                        and (high == z + 1 if is_top else low <= z < high)
                        for a, b, low, high, t in built
                    )
                    and not any(a <= step < b and low <= z < high for a, b, low, high in cut)
                    for step in range(10)
                ]
                for filled, run in groupby(range(10), cells.__getitem__):
                    if filled:
                        steps = list(run)
                        key = spot(steps[0]), spot(steps[-1] + 1), thickness
                        expected.setdefault(key, ([], []))[is_top].append(z + is_top)
    found = walls.stretches(
        [Wall((spot(b), spot(a)), *rest) for a, b, *rest in built],
        [Opening((spot(a), spot(b)), *rest) for a, b, *rest in cut],
        [],
    )
    assert sorted(found) == sorted((*key, *map(tuple, both)) for key, both in expected.items())


def test_the_segments_of_a_path_in_a_hex_equal_shapelys():
    rng = random.Random(1)
    x, y = grid.centre(3, 2)
    shape = shapely.Polygon([(x + a, y + b) for a, b in map(grid.CLOCK.get, range(1, 12, 2))])
    points = [(x + across, y + down) for across in range(-6, 7) for down in range(-4, 5)]
    corners = [(int(a), int(b)) for a, b in shape.exterior.coords[:-1]]
    crossed = along = 0
    for _ in range(600):
        path = tuple(rng.sample(rng.choice([points, points, corners]), 2))
        line = shapely.LineString(path)
        scale = line.length / (abs(path[0][0] - path[1][0]) or abs(path[0][1] - path[1][1]))
        inside, *sides = (
            scale * sum(end - start for _, start, end in walls.segments(path, (3, 2, hour)))
            for hour in range(0, 13, 2)
        )
        assert sum(sides) == pytest.approx(line.intersection(shape.exterior).length)
        assert inside + sum(sides) == pytest.approx(line.intersection(shape).length, abs=1e-9)
        crossed, along = crossed + (inside > 0), along + any(sides)
    assert crossed > 100 and along > 30


def test_meeting_a_wall_follows_shapelys_distance():
    rng = random.Random(2)
    met, places = 0, list(itertools.product(range(5), repeat=3))
    for _ in range(2000):
        ends = rng.sample(places, 2)
        a, b = (meeting.sight_point(*end) for end in ends)
        start, end = rng.sample([(x, y) for x in range(0, 25, 3) for y in range(0, 17, 2)], 2)
        stretch = Stretch(start, end, rng.choice([0, 0.1, 0.5, 2]), (1,), ())
        line = shapely.MultiPoint([scaled(a), scaled(b)]).convex_hull
        gap = line.distance(shapely.LineString([scaled(start), scaled(end)]))
        expected = gap <= stretch.thickness / 2 + 1e-9
        assert meeting.walled_voxels([stretch], *ends) == ({1} if expected else set())
        met += expected
    assert 300 < met < 1700
