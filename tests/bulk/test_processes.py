"""The library in threads, in forked and spawned processes, on Dask and in a read-only install."""

import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import threading
import warnings
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from click.testing import CliRunner

import arenalos
from arenalos import ArenaWarning, Unit, precompute
from arenalos._bulk import relay
from arenalos._cli.main import main
from arenalos._core.matrix.members import DeflatingWriter
from arenalos.bulk import Library
from tests.bulk.boards import assert_complete
from tests.matrix.made import assert_same

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
forks_with_threads = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


@pytest.fixture(autouse=True)
def warm():
    """Compile here, so that no other process has to."""
    arenalos.los_matrix(arenalos.load("depot"), rules="total-warfare")


def pool(method):
    return ProcessPoolExecutor(1, multiprocessing.get_context(method))


def add_oddity(board):
    """Give a board a line that it is warned of."""
    board.write_text(board.read_text().replace("\n", "\nweather fine\n", 1))


def test_each_task_of_a_worker_gets_its_own_warnings_though_they_overlap():
    together, shown = threading.Barrier(3), warnings.showwarning

    def task(name):
        with relay.collected() as warned:
            together.wait(30)
            for _ in range(2):
                warnings.warn(name, ArenaWarning, stacklevel=1)
        return warned

    with ThreadPoolExecutor(3) as threads:
        assert [*threads.map(task, "abc")] == [[(name, ArenaWarning)] * 2 for name in "abc"]
    assert warnings.showwarning is shown


def test_threads_share_an_arena_and_a_matrix():
    asked = [{"target": Unit(1 + n % 2), "rules": ["diagram", None][n // 4]} for n in range(8)]
    expected = [arenalos.los_matrix(arenalos.load("factory"), **one) for one in asked]
    arena, shared = arenalos.load("factory"), arenalos.los_matrix(arenalos.load("depot"))
    together = threading.Barrier(8)

    def work(keywords):
        together.wait(30)
        return shared.modifier, arenalos.los_matrix(arena, threads=2, **keywords)

    with ThreadPoolExecutor(8) as threads:
        for (modifier, los), alone in zip(threads.map(work, asked), expected, strict=True):
            assert modifier is shared.modifier
            assert_same(los, alone)


@forks_with_threads
@pytest.mark.filterwarnings("ignore:.*weather")
@pytest.mark.parametrize("method", [pytest.param("fork", marks=needs_fork), "spawn"])
def test_a_child_process_traces_precomputes_and_looks_up(boards, out, method):
    arena = arenalos.load("factory")
    expected = arenalos.los_matrix(arena, threads=2)
    with pool(method) as child:
        assert_same(child.submit(arenalos.los_matrix, arena, threads=2).result(60), expected)
        add_oddity(boards / "a.board")
        with pytest.warns(ArenaWarning, match="a.board: line 2: the unknown keyword") as given:
            assert not precompute(boards, out, executor=child).failures
        assert len(given) == 1
        found = child.submit(Library(out).matrix, boards / "a.board").result(60)
    assert_same(found, arenalos.los_matrix(arenalos.load(boards / "a.board")))
    assert_complete(out, 4)


@needs_fork
@forks_with_threads
def test_a_rerun_finishes_after_a_kill_in_the_middle_of_a_file(boards, out, monkeypatch):
    put, files = DeflatingWriter.put, iter([True, True, False])

    def fatal(self, name, array):
        if name == "runs" and not next(files):
            os.kill(os.getpid(), signal.SIGKILL)  # only the forked child gets here
        put(self, name, array)

    with monkeypatch.context() as patch, pool("fork") as child:
        patch.setattr(DeflatingWriter, "put", fatal)
        patch.setattr("arenalos._bulk.precompute.remove_stale_temporaries", lambda _: None)
        summary = precompute(boards, out, executor=child)
    assert len(summary.failures) >= 2 and all("lost" in why for why in summary.failures.values())
    assert len(list(out.glob(".*.part"))) == 1
    assert [arenalos.load_matrix(path).shape for path in out.glob("*.npz")] == [(30, 30)] * 2
    assert len(precompute(boards, out).written) == 2
    assert_complete(out, 4)


DIE_ONCE = """
import itertools, os, pathlib
from arenalos._core.matrix.members import DeflatingWriter

def dask_setup(worker, put=DeflatingWriter.put, files=itertools.count()):
    def fatal(self, name, array):
        if name == "runs" and next(files) == 2:
            try:
                pathlib.Path({mark!r}).touch(exist_ok=False)
                os._exit(1)
            except FileExistsError:
                pass
        put(self, name, array)
    DeflatingWriter.put = fatal
"""


@pytest.mark.filterwarnings("ignore:.*weather")
@mock.patch.dict(os.environ)  # Dask leaves its settings for the allocator and for hashes there
def test_dask_finishes_though_a_worker_is_lost_midway(boards, out, tmp_path):
    distributed = pytest.importorskip("distributed")
    mark = tmp_path / "died"
    add_oddity(boards / "a.board")
    with distributed.LocalCluster(
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        n_workers=1,
        threads_per_worker=1,
        local_directory=str(tmp_path / "dask"),
        preload=[DIE_ONCE.format(mark=str(mark))],
        silence_logs=50,
    ) as cluster:
        arguments = ["precompute", str(boards), "-o", str(out)]
        result = CliRunner().invoke(main, [*arguments, "--scheduler", cluster.scheduler_address])
    assert result.exit_code == 0, result.output
    assert mark.exists() and result.stderr.count("the unknown keyword 'weather'") == 1
    assert_complete(out, 4)


DYING_SCHEDULER = """
import asyncio, os, distributed
class Die(distributed.SchedulerPlugin):
    def update_graph(self, scheduler, **_):
        os._exit(1)
async def serve():
    local = {"host": "127.0.0.1", "port": 0, "dashboard_address": "127.0.0.1:0"}
    async with distributed.Scheduler(**local, plugins=[Die()]) as scheduler:
        print(scheduler.address, flush=True)
        await asyncio.sleep(60)
asyncio.run(serve())
"""


@pytest.mark.parametrize("command", ["precompute", "compare"])
def test_a_lost_scheduler_is_one_clear_error(boards, out, command, caplog):
    pytest.importorskip("distributed")
    script = [sys.executable, "-c", DYING_SCHEDULER]
    with subprocess.Popen(script, stdout=subprocess.PIPE, text=True) as scheduler:
        address = scheduler.stdout.readline().strip()
        words = [command, str(boards), "-o", f"{out}.txt", "--scheduler", address]
        result = CliRunner().invoke(main, words)
        scheduler.kill()
    assert result.exit_code == 2
    assert "was lost. Start it, and run again" in result.stderr
    assert "Failed" not in result.stderr
    assert not any(record.exc_info for record in caplog.records)


READ_ONLY = """
import importlib, pkgutil, arenalos
assert arenalos.__file__.startswith({root!r})
for kernels in ("arenalos._hex.sight.kernel", "arenalos._table.sight.kernel"):
    for module in pkgutil.walk_packages(importlib.import_module(kernels).__path__, kernels + "."):
        importlib.import_module(module.name)
from arenalos.tiny import double
print(double(len(arenalos.load("depot").labels)))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="the user's cache folder cannot be moved")
def test_an_install_with_nowhere_to_cache_still_compiles(tmp_path):
    # A file stands wherever a cache folder would go: permissions would not stop root.
    package = tmp_path / "site" / "arenalos"
    shutil.copytree(Path(arenalos.__file__).parent, package, ignore=lambda *_: ["__pycache__"])
    tiny = (
        "from arenalos._jit.decorators import kernel\n@kernel\ndef double(n):\n    return 2 * n\n"
    )
    (package / "tiny.py").write_text(tiny)
    for folder in [package, *(path for path in package.rglob("*") if path.is_dir())]:
        (folder / "__pycache__").touch()
    (home := tmp_path / "home").touch()
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(home))
    before = set(tmp_path.rglob("*"))
    run = subprocess.run(
        [sys.executable, "-c", READ_ONLY.format(root=str(package))],
        env=os.environ | nowhere | {"PYTHONPATH": str(package.parent)},
        capture_output=True,
        text=True,
    )
    assert run.stdout == f"{2 * np.size(arenalos.load('depot').labels)}\n"
    assert "compiled kernels cannot be saved" in run.stderr
    assert set(tmp_path.rglob("*")) == before
