"""Exposure is the count down each column of the matrix."""

import numpy as np
import pytest

import arenalos
from arenalos._api import exposure as _exposure
from arenalos._core import blocks
from tests.ranges import shot_ranges


@pytest.mark.parametrize("max_range", [None, 7])
@pytest.mark.parametrize(("name", "options"), [("factory", {}), ("tournament", {"grid_step": 2})])
def test_it_equals_the_matrix(monkeypatch, name, options, max_range):
    for module in (blocks, _exposure):
        monkeypatch.setattr(module, "BLOCK_PAIRS", 200_000)
    arena = arenalos.load(name, **options)
    seen = arenalos.los_matrix(arena).visible & (shot_ranges(arena) <= (max_range or 999))
    some = np.random.default_rng(0).integers(len(seen), size=300)
    for origins in (slice(None), some, []):
        found = arenalos.exposure(arena, origins, max_range=max_range)
        np.testing.assert_array_equal(found, seen[origins].sum(axis=0))
