"""Distances between polygons against Shapely, with and without the short cut for convex ones."""

import numpy as np
import pytest
import shapely

from arenalos import Model, TableRules
from arenalos._jit.forward import kernel
from arenalos._table.model.places import footprints
from arenalos._table.model.table import areas_of
from arenalos._table.model.tolerances import SKIN
from arenalos._table.sight.kernel.polygons import distance, from_point
from arenalos._table.sight.kernel.records import REACHES, TOUCHES
from arenalos._table.sight.side import Side
from tests.tables.generate import random_table


@kernel
def measured(a, x, y, b, convex):
    return distance(a, x, y, b, convex)


@kernel
def measured_from(polygon, x, y):
    return from_point(polygon, x, y)


def outline(rng, is_convex):
    """An ellipse, a box with corners along its sides, or else a star. Many face along an axis."""
    count = rng.choice([4, 16, 17, 24, 61, 200])
    points = np.exp(2j * np.pi * (np.arange(count) + rng.integers(count)) / count)
    if not is_convex:
        points *= rng.uniform(0.3, 1, count)
    elif rng.random() < 0.5:
        points /= np.maximum(abs(points.real), abs(points.imag))
    points = points.real * rng.uniform(0.2, 4) + 1j * points.imag * rng.uniform(0.2, 4)
    points = points[:: rng.choice([1, -1])] * np.exp(1j * rng.choice([0, rng.uniform(0, 7)]))
    return np.append(points, points[0]).view(float).reshape(-1, 2)


@pytest.mark.parametrize("convex", [(True, True), (True, False), (False, True), (False, False)])
def test_distances_equal_shapely(convex):
    rng, apart = np.random.default_rng(1), 0
    for _ in range(500):
        a, b = outline(rng, convex[0]), outline(rng, convex[1])
        step = rng.uniform(-8, 8, 2) * (rng.random(2) < 0.8)
        expected = shapely.Polygon(a + step).distance(shapely.Polygon(b))
        assert measured(a, *step, b, convex) == pytest.approx(expected, abs=1e-9)
        apart += expected > 0
    assert 100 < apart < 400


def test_distances_from_points_equal_shapely():
    rng = np.random.default_rng(2)
    for _ in range(300):
        polygon, point = outline(rng, rng.random() < 0.5), rng.uniform(-4, 4, 2)
        expected = shapely.Polygon(polygon).distance(shapely.Point(point))
        assert measured_from(polygon, *point) == pytest.approx(expected, abs=1e-9)
        assert measured_from(polygon, *polygon[:2].mean(axis=0)) == 0


@pytest.mark.parametrize(
    "model", [Model("60mm"), Model("170x105mm", facing=25), Model(hull=(4.6, 3), facing=70)]
)
def test_the_areas_that_a_model_touches_equal_shapely(model):
    table, rng = random_table(3), np.random.default_rng(3)
    spots, areas = (rng.random((3000, 3)) * (*table.size, 0)).round(6), areas_of(table)
    side = Side(table, spots, model, TableRules.named("11th"), np.zeros(len(spots), np.bool_))
    for relation, shapes, skin in (TOUCHES, areas.shapes, SKIN), (REACHES, areas.envelopes, 0):
        bases, radius = footprints(spots, model, skin)
        expected = shapely.dwithin(bases[:, None], shapes, radius)
        assert expected.sum() > 300
        np.testing.assert_array_equal(side.crowd.relations[0] & relation > 0, expected)
