"""Two threads that make the same public call on a fresh arena both get one thread's answer."""

import copy
import itertools
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import arenalos
from arenalos import ArenaWarning
from tests.interface.calls import GROUPS, content, either_game, jitted, public_functions

FILE_NUMBERS = itertools.count()


def town():
    """Many buildings with interiors, so that preparing it takes long enough to be interrupted."""
    heights = np.random.default_rng(0).integers(0, 4, (12, 12))
    arena = arenalos.from_arrays(heights * 0, building=heights, interiors=True)
    team = {"arena": arena, "at": list(range(0, len(arena.labels), 17))}
    yield arenalos.sight_among, team
    yield arenalos.field_of_view, team
    yield arenalos.los_matrix, {"arena": arena}
    yield arenalos.rank_moves, {"arena": arena, "at": 0, "enemies": [40, 90], "anticipate": True}


def city():
    """Shots inside large buildings, whose numbers are found on first use.

    The map and the batch are so large that one thread is often numbering while the other reads.
    """
    ground = np.zeros((99, 99), int)
    arena = arenalos.from_arrays(ground, building=ground + 2, interiors=True)
    at = [f"{column:02}{row:02}@1" for column in range(69, 99, 5) for row in (17, 18, 19)]
    yield arenalos.sight_among, {"arena": arena, "at": [at] * 50}


RACED = GROUPS | {
    "jitted": jitted,
    "town": town,
    "city": city,
    "factory": lambda: either_game(arenalos.load("factory")),
    "tournament": lambda: either_game(arenalos.load("tournament", grid_step=4)),
}
ROUNDS = {"hex pictures": 1, "table pictures": 1, "factory": 1, "tournament": 1, "city": 50}


@pytest.fixture(autouse=True)
def eager_switches(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ArenaWarning)
        yield
    sys.setswitchinterval(interval)


def with_own_dice_and_files(arguments):
    """The arguments, sharing all but what a caller cannot share: its dice, and where it writes."""
    own = {"rng": copy.deepcopy(arguments["rng"])} if "rng" in arguments else {}
    for name in arguments.keys() & {"path", "folder"}:
        if isinstance(arguments[name], str) and not arguments[name].startswith("given"):
            own[name] = f"{next(FILE_NUMBERS)}-{arguments[name]}"
    return arguments | own


def answers(call, threads):
    """What each of some threads gets from one call, which all start at once on one fresh copy."""
    function, arguments = copy.deepcopy(call)
    barrier = threading.Barrier(threads)

    def ask(own):
        barrier.wait(60)
        return content(function(**own))

    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(ask, [with_own_dice_and_files(arguments) for _ in range(threads)]))


@pytest.mark.parametrize("group", RACED)
def test_two_threads_get_the_answer_of_one(group):
    wrong = []
    for call in list(RACED[group]()):
        alone = answers(call, 1)
        if any(answers(call, 2) != alone * 2 for _ in range(ROUNDS.get(group, 3))):
            wrong.append(call[0].__qualname__)
    assert wrong == []


@pytest.mark.parametrize("name", ["factory", "tournament"])
def test_a_copy_of_an_arena_is_fresh(name):
    used = arenalos.load(name)
    unused = set(vars(copy.deepcopy(used)))
    arenalos.los_matrix(used, rows=[0]).rows  # noqa: B018
    assert set(vars(used)) > unused == set(vars(copy.deepcopy(used)))


def test_a_race_is_noticed():
    def tally(seen):
        seen.append(None)
        return len(seen)

    call = tally, {"seen": []}
    assert answers(call, 2) != answers(call, 1) * 2


def test_every_public_function_is_raced():
    raced = {function.__name__ for group in RACED.values() for function, _ in group()}
    assert public_functions() - raced == {"compile_kernels"}  # it takes no arena, and minutes
