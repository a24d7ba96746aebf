import mmap
import os
import pickle
import sys

import numpy as np
import pytest

from arenalos._base import pages

LARGE = (1100, 1001)


@pytest.mark.parametrize("make", [pages.empty, pages.scratch])
@pytest.mark.parametrize("shape", [(0, 5), (3, 7), LARGE])
def test_an_array_like_any_other(make, shape):
    array, expected = make(shape, np.int32), np.arange(np.prod(shape)).reshape(shape)
    array[...] = expected
    assert array.dtype == np.int32 and array.flags.c_contiguous and array.flags.aligned
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(array)), expected)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the pages")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_process_writes_to_its_own_copy():
    array = pages.empty(LARGE, np.int32)
    array[...] = 1
    if not (child := os.fork()):
        array[...] = 2
        os._exit(0)
    os.waitpid(child, 0)
    assert (array == 1).all()


def test_a_system_without_huge_pages(monkeypatch):
    monkeypatch.setattr(mmap, "MADV_HUGEPAGE", -1, raising=False)
    assert pages.empty(LARGE, np.int32).flags.owndata
