import math

import pytest

from arenalos import ArenaError
from arenalos._base import container, memory, threads

VERSION_2 = {
    "proc/self/cgroup": "0::/pod/app\n",
    "sys/fs/cgroup/pod/memory.max": "1000\n",
    "sys/fs/cgroup/pod/memory.current": "700\n",
    "sys/fs/cgroup/pod/memory.stat": "anon 500\nactive_file 50\ninactive_file 150\n",
    "sys/fs/cgroup/pod/cpu.max": "max 100000\n",
    "sys/fs/cgroup/pod/app/memory.max": "max\n",
    "sys/fs/cgroup/pod/app/cpu.max": "250000 100000\n",
}
VERSION_1 = {  # as in Docker, which names the host's group and mounts it as the root
    "proc/self/cgroup": "4:memory:/docker/ab\n2:cpu,cpuacct:/docker/ab\n0::/\n",
    "sys/fs/cgroup/memory/memory.limit_in_bytes": "1000\n",
    "sys/fs/cgroup/memory/memory.usage_in_bytes": "700\n",
    "sys/fs/cgroup/memory/memory.stat": "inactive_file 9\ntotal_inactive_file 200\n",
    "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "250000\n",
    "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000\n",
}
UNLIMITED = VERSION_1 | {
    "sys/fs/cgroup/memory/memory.limit_in_bytes": "9223372036854771712\n",
    "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "-1\n",
}


@pytest.mark.parametrize(
    ("files", "limits"),
    [(VERSION_2, (500, 3)), (VERSION_1, (500, 3)), (UNLIMITED, None), ({}, None)],
)
def test_the_tightest_limits_are_found(tmp_path, files, limits):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    found = container.free_memory(tmp_path), container.cores(tmp_path)
    assert found == (limits or (math.inf, math.inf))


def test_the_defaults_keep_within_them(monkeypatch):
    monkeypatch.setattr(container, "free_memory", lambda: 80_000_000)
    with pytest.raises(ArenaError, match="but 80 MB is free"):
        memory.require(100_000_000, "it", "Ask for less")
    monkeypatch.setattr(container, "cores", lambda: 1)
    monkeypatch.setattr(threads, "_quota", threads._quota.__wrapped__)
    assert (threads.thread_count(None), threads.thread_count(5)) == (1, 5)
