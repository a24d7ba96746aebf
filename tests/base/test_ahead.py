"""Each test runs a new process, as only there has nothing been compiled yet."""

import json
import os
import select
import subprocess
import sys

import pytest

KERNELS = """
from arenalos._jit.decorators import kernel

@kernel
def first(x):
    return x + 1

@kernel
def second(pair):
    return pair[0] * pair[1]
"""
PROGRAM = """
import gc, json, os, sys
import kernels
from arenalos._jit.ahead import compiling_ahead
{before}
with compiling_ahead(kernels.second, lambda: ((1, 2.0),)) as wait:
    kernels.first(1)
    {then}
try:
    left_running = bool(os.waitpid(-1, os.WNOHANG))
except ChildProcessError:
    left_running = False
answer = kernels.second((3, 0.5))
print(json.dumps([answer, len(kernels.second.stats.cache_hits), left_running, gc.isenabled()]))
"""
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="waits for any child")


def run(folder, before="", then="wait()"):
    """Whether the second kernel came from the cache."""
    (folder / "kernels.py").write_text(KERNELS)
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM.format(before=before, then=then)],
        cwd=folder,
        env=os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")},
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, done.stderr) == (0, "")
    answer, hits, left_running, collecting = json.loads(done.stdout)
    assert (answer, left_running, collecting) == (1.5, False, True)
    return hits == 1


def test_the_other_process_compiles_the_kernel(tmp_path):
    assert run(tmp_path)


def test_it_ends_with_the_block(tmp_path):
    assert not run(tmp_path, then="pass")


def test_it_ends_when_its_parent_is_killed(tmp_path):
    """The second process stalls in an import, holding a pipe that closes only when it ends."""
    os.mkfifo(tmp_path / "alive")
    stall = "import sys, time\nif sys.flags.safe_path: held = open('alive', 'w'); time.sleep(60)"
    (tmp_path / "kernels.py").write_text(stall + KERNELS)
    parent = subprocess.Popen(
        [sys.executable, "-c", PROGRAM.format(before="", then="wait()")],
        cwd=tmp_path,
        env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")},
    )
    with parent, (tmp_path / "alive").open() as alive:
        parent.kill()
        assert select.select([alive], [], [], 30)[0]


@pytest.mark.parametrize(
    "before",
    [
        "kernels.first(1)",
        "sys.frozen = True",
        "from arenalos._io import memory; memory.available = lambda: 500 << 20",
        "sys.executable = os.path.abspath('python-that-is-missing')",
        "sys.executable = None",
    ],
)
def test_without_it_the_answer_is_the_same(tmp_path, before):
    assert not run(tmp_path, before)
