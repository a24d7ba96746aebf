import numpy as np
import pytest

from arenalos import ArenaError
from arenalos._base import memory


def test_this_process_is_measured():
    before = memory.resident()
    held = np.ones(80 << 20, np.uint8)
    assert 0.9 < (memory.resident() - before) / held.size < 1.2


def test_only_what_cannot_fit_is_refused():
    memory.require(100 << 20, "it", "Ask for less")
    with pytest.raises(ArenaError, match=r"it needs 1,000\.0 TB of memory, .* Ask for less"):
        memory.require(10**15, "it", "Ask for less")


@pytest.mark.parametrize(
    ("given", "size"),
    [("500MB", 5e8), ("500 mb", 5e8), ("2G", 2e9), (".5GiB", 2**29), ("123", 123), (123, 123)],
)
def test_sizes_read(given, size):
    assert memory.parse_bytes("it", given) == size


@pytest.mark.parametrize("given", ["", "lots", "-1GB", "0", "1,5GB", "9" * 400, 0, True, 1.5, None])
def test_bad_sizes_are_refused(given):
    with pytest.raises(ArenaError, match="such as 500MB"):
        memory.parse_bytes("it", given)


def test_a_size_may_be_a_whole_float():
    assert memory.parse_bytes("it", 500e6) == 500_000_000
