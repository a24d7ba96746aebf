import numpy as np
import pytest

from arenalos import ArenaError
from arenalos._io import memory

MACHINE = {"proc/meminfo": "MemTotal: 9000 kB\nMemAvailable:    8000 kB\n"}
LIMITS = "Max address space         {:21}unlimited            bytes\n"


@pytest.mark.parametrize(
    ("tree", "room"),
    [
        ({"proc/self/limits": LIMITS.format("unlimited")}, 8_192_000),
        ({"proc/self/limits": LIMITS.format("5024"), "proc/self/status": "VmSize:\t 1 kB"}, 4000),
        (
            {
                "proc/self/cgroup": "0::/jobs/mine\n",
                "sys/fs/cgroup/jobs/mine/memory.max": "max\n",
                "sys/fs/cgroup/jobs/memory.max": "5000\n",
                "sys/fs/cgroup/jobs/memory.current": "4000\n",
                "sys/fs/cgroup/jobs/memory.stat": "anon 3700\ninactive_file 200\nactive_file 100\n",
            },
            1300,
        ),
        (
            {  # a container sees its own group at the top, whatever its name
                "proc/self/cgroup": "5:cpu:/other\n4:memory:/docker/1f\n",
                "sys/fs/cgroup/memory/memory.limit_in_bytes": "5000\n",
                "sys/fs/cgroup/memory/memory.usage_in_bytes": "3000\n",
            },
            2000,
        ),
    ],
)
def test_the_tightest_limit_counts(tmp_path, tree, room):
    for name, text in (MACHINE | tree).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert min(memory.linux_limits(tmp_path)) == room


@pytest.mark.parametrize("has_proc", [True, False])
def test_this_machine_is_measured(monkeypatch, has_proc):
    if not has_proc:
        monkeypatch.setattr(memory, "linux_limits", lambda _: [])
        monkeypatch.setattr(memory, "_counters", lambda _: {})
    held = np.ones(80 << 20, np.uint8)
    assert held.size < memory.resident() < 1 << 36
    assert 1 << 20 < memory.available() < 1 << 50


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
