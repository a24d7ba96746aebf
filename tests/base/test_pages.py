import mmap
import os
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from arenalos._base import pages

LARGE = (1100, 1001)
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the pages")


@pytest.fixture(autouse=True)
def nothing_kept():
    pages.release()


@pytest.mark.parametrize("shape", [(0, 5), (3, 7), LARGE])
def test_an_array_like_any_other(shape):
    array, expected = pages.empty(shape, np.int32), np.arange(np.prod(shape)).reshape(shape)
    array[...] = expected
    assert array.dtype == np.int32 and array.flags.c_contiguous and array.flags.aligned
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(array)), expected)


@linux_only
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_process_writes_to_its_own_copy():
    array = pages.empty(LARGE, np.int32)
    array[...] = 1
    if not (child := os.fork()):
        array[...] = 2
        os._exit(0)
    assert os.waitpid(child, 0) == (child, 0)
    assert (array == 1).all()


def address(array):
    return array.ctypes.data


@linux_only
def test_pages_are_used_again_only_when_every_view_is_gone():
    array = pages.empty(LARGE, np.int32)
    array[...], first = 7, address(array)
    for view in (lambda a: a[5:].T.view(np.uint32), memoryview, np.asarray):
        array = view(array)
        other = pages.empty(LARGE, np.int32)
        other[...] = 0
        assert address(other) != first and (np.asarray(array) == 7).all()
    del array
    assert (pages.empty(LARGE, np.int32) == 7).all()


@linux_only
def test_little_is_kept_and_large_work_releases_it():
    def kept():
        return sum(map(len, pages._cache))

    arrays = [pages.empty(LARGE, np.int32) for _ in range(30)]
    del arrays
    assert pages.CACHE_BYTES // 2 < kept() <= pages.CACHE_BYTES
    larger = pages.empty((pages.CACHE_BYTES,), np.uint8)
    assert kept() == 0
    del larger
    assert kept() == 0


def test_threads_never_share_pages():
    all_written = threading.Barrier(4, timeout=30)

    def hold(number):
        array = pages.empty((2 * pages.HUGE_PAGE,), np.uint8)
        array[...] = number
        all_written.wait()
        return array.min() == array.max() == number

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(hold, range(200)))


def test_a_system_without_huge_pages(monkeypatch):
    monkeypatch.setattr(mmap, "MADV_HUGEPAGE", -1, raising=False)
    assert pages.empty(LARGE, np.int32).flags.owndata
