import pickle
import platform
import subprocess
import sys

import numpy as np
import pytest

from arenalos._base import pages

LARGE = (1100, 1001)
ROUNDS = """
import resource
import numpy as np
from arenalos._base import pages

for _ in range(2):
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    for _ in range(50):
        [np.ones(100_000, np.uint8) for _ in range(60)]
    print(resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before)
    pages.reuse()
"""


@pytest.mark.parametrize("shape", [(0, 5), (3, 7), LARGE])
def test_an_array_like_any_other(shape):
    array, expected = pages.empty(shape, np.int32), np.arange(np.prod(shape)).reshape(shape)
    array[...] = expected
    assert array.dtype == np.int32 and array.flags.c_contiguous and array.flags.aligned
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(array)), expected)


def test_a_large_array_starts_on_a_huge_page():
    assert pages.empty(LARGE, np.int32).ctypes.data % pages.HUGE_PAGE == 0


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="it is about glibc's allocator")
def test_rounds_of_work_touch_new_pages_only_once():
    done = subprocess.run([sys.executable, "-c", ROUNDS], capture_output=True, check=True)
    without, reusing = map(int, done.stdout.split())
    assert reusing < without / 10
