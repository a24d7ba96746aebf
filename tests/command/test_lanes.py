"""The distance by which a report keeps its firing lanes apart, against Shapely's."""

import numpy as np
import pytest
import shapely

import arenalos
from arenalos._report.measure import distances_to_segment


@pytest.mark.parametrize("name", ["factory", "tournament"])
def test_distances_to_a_segment(name):
    points = arenalos.load(name).coordinates[:, :2]
    for ends in [[0, 0], *np.random.default_rng(0).integers(len(points), size=(30, 2))]:
        expected = shapely.distance(shapely.LineString(points[ends]), shapely.points(points))
        found = distances_to_segment(points, *points[ends])
        assert np.allclose(found, expected, rtol=0, atol=1e-9)
        assert np.array_equal(found < 5, expected < 5)
