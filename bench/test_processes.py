"""What only a new process shows: what it imports, and the peak of memory."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import arenalos
from bench.measure import THREADS, checksum, timed

ROOT = Path(__file__).parents[1]
PEAK = """
import json, resource, sys
import arenalos
matrix = arenalos.los_matrix(arenalos.load(sys.argv[1]), threads=int(sys.argv[2]))
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
peak *= 1 if sys.platform == "darwin" else 1024
if sys.platform == "linux":  # there ru_maxrss starts at the parent's
    peak = 1024 * int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
from bench.measure import checksum
print(json.dumps([peak, matrix.cells.size, checksum(matrix.cells)]))
"""


def python_command(*arguments, **environment):
    """The words and the environment of a Python process."""
    environment = os.environ | {"PYTHONPATH": str(ROOT)} | environment
    return [sys.executable, *map(str, arguments)], environment


def python(*arguments, **environment):
    words, environment = python_command(*arguments, **environment)
    done = subprocess.run(words, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done


def test_help(benchmark, scoreboard):
    seconds, _ = timed(benchmark, lambda: python("-m", "arenalos", "--help"), rounds=3)
    imports = python("-X", "importtime", "-m", "arenalos", "--help").stderr
    modules = [line.rpartition("|")[2].strip() for line in imports.splitlines()]
    assert "click" in modules
    numba = sum(module.partition(".")[0] == "numba" for module in modules)
    scoreboard.record("--help: imports of Numba", numba, "", at_most=0, note=f"{seconds:.2f} s")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no `resource` module")
def test_memory_peak(benchmark, scoreboard, large_board, medium_board):
    arenalos.los_matrix(arenalos.load(medium_board))  # so that the child need not compile
    done = benchmark.pedantic(python, ("-c", PEAK, large_board, THREADS))
    peak, pairs, check = json.loads(done.stdout)
    scoreboard.record(
        f"{large_board.stem}: peak memory of los_matrix",
        peak / 1e6,
        "MB",
        at_most=round(1.25 * pairs / 1e6 + 400),
        check=check,
        note=f"{pairs / 1e6:.0f} million pairs",
    )


def test_picture(benchmark, scoreboard, medium_board, tmp_path):
    picture, origin = tmp_path / "seen.png", "3234"

    def draw():
        python("-m", "arenalos", "show", medium_board, "--from", origin, "-o", picture)

    seconds, _ = timed(benchmark, draw, rounds=1)
    check = checksum(np.fromfile(picture, np.uint8))
    name = f"{medium_board.stem}: the command that draws it"
    scoreboard.record(name, seconds, "s", at_most=6, check=check)
