"""The options of a benchmark run, and the table that ends it."""

import io
import subprocess
import tarfile
from pathlib import Path

import pytest

from bench import arenas
from bench.measure import BASELINE
from bench.scoreboard import SAMPLES, Scoreboard, failures, medians, table
from bench.test_processes import ROOT, python

SCOREBOARDS = pytest.StashKey[dict[object, dict[pytest.Item, Scoreboard]]]()
"""For each test, a scoreboard for each time that it is run."""


def pytest_addoption(parser):
    group = parser.getgroup("arenalos")
    group.addoption(
        "--boards",
        type=Path,
        metavar="FOLDER",
        help=f"Real boards. {', '.join(arenas.STAND_INS)}, if it has "
        "them, replace the generated boards of those sizes.",
    )
    group.addoption(
        "--arena",
        type=Path,
        metavar="FILE",
        help="A multi-storey arena file, to replace the generated one.",
    )


def pytest_configure(config):
    config.stash[SCOREBOARDS] = {}
    boards, arena = config.getoption("--boards", None), config.getoption("--arena", None)
    if boards and not any(boards.glob("*.board")):
        raise pytest.UsageError(f"--boards: {boards} is not a folder of .board files")
    if arena and not arena.is_file():
        raise pytest.UsageError(f"--arena: {arena} is not a file")


def parameters_of(item):
    return item.callspec.params if hasattr(item, "callspec") else {}


def samples_of(item):
    """The scoreboards of all the runs of a test, by their items."""
    others = {name: value for name, value in parameters_of(item).items() if name != "sample"}
    return item.config.stash[SCOREBOARDS].setdefault((item.function, repr(others)), {})


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Put the rounds of samples at even steps among the files of the other tests."""
    for item in items:
        samples_of(item)[item] = Scoreboard()
    files = list(dict.fromkeys(item.path for item in items))

    def share_of_the_run(item):
        number = parameters_of(item).get("sample")
        return (
            (files.index(item.path) + 0.5) / len(files)
            if number is None
            else number / (SAMPLES - 1)
        )

    items.sort(key=share_of_the_run)


@pytest.fixture(params=range(SAMPLES), ids="sample {}".format)
def sample():
    """Repeats a test that is `sampled`."""


@pytest.fixture
def scoreboard(request):
    """Takes a test's figures: see `Scoreboard.record`."""
    return samples_of(request.node)[request.node]


@pytest.fixture(scope="session")
def generated(tmp_path_factory):
    return tmp_path_factory.mktemp("arenas")


@pytest.fixture(scope="session")
def baseline(tmp_path_factory):
    """The package as it was at BASELINE. Both it and today's get the bytecode of an install."""
    archive = subprocess.run(["git", "archive", BASELINE, "kernel"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this clone does not have the commit {BASELINE}")
    folder = tmp_path_factory.mktemp("baseline")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    python("-m", "compileall", "-q", folder, ROOT / "kernel")
    return folder / "kernel"


@pytest.fixture(scope="session")
def small_board(pytestconfig, generated):
    return arenas.board_path("16x17-battletech", pytestconfig.getoption("--boards"), generated)


@pytest.fixture(scope="session")
def town(pytestconfig, generated):
    return arenas.board_path("32x34-desert-town", pytestconfig.getoption("--boards"), generated)


@pytest.fixture(scope="session")
def city(pytestconfig, generated):
    boards = pytestconfig.getoption("--boards")
    return arenas.board_path("35x35-endo-steel-city", boards, generated)


@pytest.fixture(scope="session")
def medium_board(pytestconfig, generated):
    return arenas.board_path("64x68-dam-valley", pytestconfig.getoption("--boards"), generated)


@pytest.fixture(scope="session")
def large_board(pytestconfig, generated):
    return arenas.board_path("160x170-largest", pytestconfig.getoption("--boards"), generated)


@pytest.fixture(scope="session")
def storeys(pytestconfig, generated):
    return arenas.storeys_path(pytestconfig.getoption("--arena"), generated)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """Fail a test that has a failing row, once its last sample has recorded all its figures."""
    result = yield
    samples = samples_of(item)
    if item is list(samples)[-1] and (failed := failures(medians(samples.values()))):
        pytest.fail("\n".join(failed), pytrace=False)
    return result


@pytest.hookimpl(wrapper=True)
def pytest_terminal_summary(terminalreporter, config):
    result = yield
    if rows := [
        row for test in config.stash[SCOREBOARDS].values() for row in medians(test.values())
    ]:
        terminalreporter.section("measured against the targets")
        for line in table(rows):
            terminalreporter.write_line(line)
    return result
