import pickle

import numpy as np
import pytest

from arenalos._base import pages

LARGE = (1100, 1001)


@pytest.mark.parametrize("shape", [(0, 5), (3, 7), LARGE])
def test_an_array_like_any_other(shape):
    array, expected = pages.empty(shape, np.int32), np.arange(np.prod(shape)).reshape(shape)
    array[...] = expected
    assert array.dtype == np.int32 and array.flags.c_contiguous and array.flags.aligned
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(array)), expected)


def test_a_large_array_starts_on_a_huge_page():
    assert pages.empty(LARGE, np.int32).ctypes.data % pages.HUGE_PAGE == 0
