"""Packing the visible cells of a block as records, against NumPy."""

import numpy as np
import pytest

from arenalos._bulk.kernel.entries import pack_entries
from arenalos._core.matrix.encodings import Form


@pytest.mark.parametrize("visibility_only", [False, True])
@pytest.mark.parametrize("count", [1 << 16, 1 << 20])
def test_records_equal_numpy(count, visibility_only):
    rng, entry = np.random.default_rng(1), Form(visibility_only, 6).entry_type(count)
    for width in (1, 9, 31, 32, 33, 64, 75, 1023, 1024, 2100):
        for share in (0, 0.05, 0.4, 1):
            cells = rng.integers(1, 256, (7, width), np.uint8) * (rng.random((7, width)) < share)
            cells.flags.writeable = False
            columns = np.sort(rng.choice(count, width, replace=False))
            records, counts = pack_entries(cells, columns, entry["column"].itemsize, entry.itemsize)
            found = records[: counts.sum() * entry.itemsize].view(entry)
            np.testing.assert_array_equal(counts, np.count_nonzero(cells, axis=1))
            np.testing.assert_array_equal(found["column"], columns[cells.nonzero()[1]])
            if not visibility_only:
                np.testing.assert_array_equal(found["cell"], cells[cells > 0])
