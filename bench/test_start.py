"""Start-up: the first run ever, against an earlier commit and from the wheel, and later runs."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from bench.measure import BASELINE, median_time, processes_in_turn
from bench.scoreboard import sampled
from bench.test_processes import ROOT, python, python_command

COMMANDS = {
    "matrix factory": ("-m", "arenalos", "matrix", "factory"),
    "los factory": ("-m", "arenalos", "los", "factory", "0610@8", "0512@4"),
    "compile_kernels()": ("-c", "import arenalos; arenalos.compile_kernels()"),
}
AIMS = {"matrix factory": 5, "matrix on a board": 5, "los factory": 1, "compile_kernels()": 45}
FROM_THE_WHEEL = [
    "matrix factory",
    "matrix tournament --rules 11th",
    "los tournament 2,10 8,10",
    "moves factory 0107 --enemy 0801",
    "compare factory --rules two-segment diagram",
    "report tournament",
    "show factory --from 1414@0 -o {folder}/factory.png",
]


@pytest.fixture(scope="session")
def compiled():
    python("-m", "arenalos", "compile")


def words_for(work, board):
    return COMMANDS.get(work, ("-m", "arenalos", "matrix", board))


def seconds_of(words, **environment):
    """The time of one process."""
    return median_time(lambda: python(*words, **environment), rounds=1)


@pytest.mark.parametrize("work", AIMS)
def test_first_ever(scoreboard, baseline, small_board, tmp_path, work):
    words = words_for(work, small_board)
    commands = [
        python_command(*words, PYTHONPATH=str(package), NUMBA_CACHE_DIR=str(tmp_path / cache))
        for package, cache in ((baseline, "before"), (ROOT / "kernel", "now"))
    ]
    before, first = processes_in_turn(commands, shares=(1, 0.5))
    note = f"{before:.1f} s at {BASELINE}"
    scoreboard.record(
        f"{work}: first ever", first, "s", at_most=round(before / 2, 1), aim=AIMS[work], note=note
    )


@sampled
@pytest.mark.parametrize("work", AIMS)
def test_later(scoreboard, compiled, small_board, work):
    later = seconds_of(words_for(work, small_board))
    scoreboard.record(f"{work}: later", later, "s", at_most=3)


def test_from_the_wheel(scoreboard, tmp_path):
    python(ROOT / "tools" / "build_wheel.py", tmp_path)
    (wheel,), site = tmp_path.glob("*.whl"), tmp_path / "site"
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", site, wheel]
    subprocess.run(pip, check=True)
    for number, command in enumerate(FROM_THE_WHEEL):
        words = "-m", "arenalos", *command.format(folder=tmp_path).split()
        cache = tmp_path / f"cache-{number}"
        environment = {"PYTHONPATH": str(site), "NUMBA_CACHE_DIR": str(cache)}
        first, *later = (seconds_of(words, **environment) for _ in range(4))
        assert not list(Path(cache).rglob("*.kernel")), f"{command} had to compile"
        name = f"{' '.join(command.split()[:2])}: first from the wheel, in later runs"
        scoreboard.record(name, first / np.median(later), at_most=3, note=f"{first:.1f} s")
