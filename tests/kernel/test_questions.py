"""The arguments of `los_matrix` and `line_of_sight`, and the words of an explanation."""

import pickle
import subprocess
import sys
import threading
import tracemalloc

import numpy as np
import pytest

import arenalos
from arenalos import ArenaError, Model, Rules, Unit, line_of_sight, los_matrix
from arenalos._base.threads import run_blocks
from tests.reference import generate
from tests.sight.fuzz import keywords, load, trial

DEPOT = arenalos.load("depot")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rows": [10**6]}, "out of range"),
        ({"rows": np.array([-1])}, "out of range"),
        ({"columns": range(10**30)}, "out of range"),
        ({"rows": [1.5]}, "neither a label"),
        ({"rows": [True]}, "a mask needs a flag for each"),
        ({"rows": np.zeros((2, 2), int)}, "neither a label"),
        ({"rows": slice("a", None)}, "rows cannot be"),
        ({"rows": ["9999"]}, "9999"),
        ({"columns": "0101@-5"}, "under the ground"),
        ({"rules": "diagramm"}, "Did you mean 'diagram'.*two-segment"),
        ({"rules": 3}, "a name or Rules"),
        ({"attacker": 2}, "attacker must be a Unit"),
        ({"target": Model()}, "target must be a Unit"),
        ({"threads": 0}, "threads must be"),
        ({"progress": True}, "progress must be"),
    ],
)
def test_bad_arguments_name_their_cause(options, message):
    with pytest.raises(ArenaError, match=message):
        los_matrix(DEPOT, **options)


def test_bad_values_name_their_cause():
    with pytest.raises(ArenaError, match=r"from arenalos\.load"):
        los_matrix("depot")
    with pytest.raises(ArenaError, match="neither a label"):
        line_of_sight(DEPOT, (1, 2), "0101")
    with pytest.raises(ArenaError, match="height"):
        Unit(height=0)
    with pytest.raises(ArenaError, match="cannot be combined"):
        Rules(intervening="diagram")
    with pytest.raises(ArenaError, match="blocking_points"):
        Rules(blocking_points=2.5)


def test_a_matrix_too_large_for_memory_is_refused_with_its_size():
    with pytest.raises(ArenaError, match=r"needs 99\d"):
        los_matrix(arenalos.from_arrays(np.zeros((999, 999), np.int16)))


def test_every_way_to_choose_rows():
    whole = los_matrix(DEPOT).cells
    mask = np.arange(len(whole)) % 3 == 0
    for rows in (mask, slice(None, None, -2), np.array([5, 5, 2], np.uint8), []):
        np.testing.assert_array_equal(los_matrix(DEPOT, rows=rows).cells, whole[rows])
    for rows in (4, np.int64(4), DEPOT.labels[4], iter([4])):
        np.testing.assert_array_equal(los_matrix(DEPOT, rows=rows).cells, whole[[4]])


@pytest.mark.parametrize("options", [{}, {"rules": "diagram"}, {"rows": [0]}])
def test_progress_only_advances_and_ends_complete(options):
    calls = []
    los_matrix(arenalos.load("factory"), progress=lambda *call: calls.append(call), **options)
    assert calls == sorted(calls)
    assert calls[-1][0] == calls[-1][1]


def test_a_failing_block_stops_the_rest_and_leaves_no_thread():
    done, before = [], threading.active_count()

    def work(block):
        if block == 3:
            raise KeyboardInterrupt
        done.append(block)

    with pytest.raises(KeyboardInterrupt):
        run_blocks(work, range(1_000_000), threads=3)
    assert len(done) < 999_999
    assert threading.active_count() <= before


def test_a_shot_is_explained_without_numba():
    script = (
        "import sys, arenalos; "
        "print(arenalos.line_of_sight(arenalos.load('factory'), '0610@8', '0512@4')); "
        "assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_longest_shot_reads_only_its_own_hexes():
    arena = arenalos.from_arrays(np.zeros((999, 999), np.int16))
    line_of_sight(arena, 0, 1)
    tracemalloc.start()
    assert line_of_sight(arena, "001001", "999999").range == 1497
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8_000_000  # the whole map's voxels take 40 MB


YARD = """
format = 1
grid = "hex"
size = [6, 8]
terrain = [
    { hexes = "0104", level = 3 },
    { hexes = "0202-0204", woods = "light" },
    { hexes = "0607", level = 1 },
]
floor = [{ level = 4, hexes = "0301-0408", holes = "0304" }]
wall = [{ path = ["0504:11", "0504:1"], levels = [0, 3] }]
"""


@pytest.mark.parametrize(
    ("origin", "to", "words"),
    [
        ("0101", "0107", "Blocked by the ground in 0104, which reaches level 3"),
        ("0201", "0206", "Blocked by 3 points of woods, smoke or geysers; it takes 3"),
        ("0201", "0204", "0202 +1, 0203 +1.\n  Woods or smoke around the target: +1"),
        ("0204", "0201", "0203 +1, 0202 +1"),
        ("0301@0", "0307@4", "cut at the hole in 0304, where it passes level 4"),
        ("0401@0", "0407@4", "Blocked by the floor at level 4 in 0402"),
        ("0501", "0507", "Blocked by a wall at 0504"),
        ("0601", "0608", "Partial cover from the ground or building in 0607"),
        ("0104", "0304@0", "The attacker's eye is at level 4 and the target's at 1"),
        ("0102", "0302@0", "the defender picks its right side"),
        ("0302@0", "0102", "the defender picks its left side"),
    ],
)
def test_an_explanation_names_the_cause(tmp_path, origin, to, words):
    (tmp_path / "yard.toml").write_text(YARD)
    sight = line_of_sight(arenalos.load(tmp_path / "yard.toml"), origin, to)
    assert words in str(sight)
    assert pickle.loads(pickle.dumps(sight)) == sight


@pytest.mark.parametrize("kind", generate.KINDS)
def test_a_line_is_said_to_be_blocked_exactly_when_it_is(kind):
    for seed in range(14):
        rng, scene, rules, heights = trial(kind, seed)
        arena = load(scene)
        for _ in range(25):
            ends = rng.choices(arena.labels, k=2)
            sight = line_of_sight(arena, *ends, **keywords(rules, heights))
            assert ("Blocked" in str(sight)) != sight.visible, f"seed {seed}: {sight}"


def test_a_ray_meets_only_the_floor_of_the_half_that_it_is_in(tmp_path):
    """It reaches level 4 in the west half of 0301, and has passed it by the east half."""
    text = """
        format = 1
        grid = "hex"
        size = [5, 1]
        wall = [{ path = ["0301:12", "0301:6"], levels = [0, 1] }]
        floor = [{ level = 4, hexes = "0301HALF" }]
    """
    for half, visible in (("e", True), ("w", False)):
        (tmp_path / "split.toml").write_text(text.replace("HALF", half))
        arena = arenalos.load(tmp_path / "split.toml")
        assert line_of_sight(arena, "0101", "0501@6", rules="geometric").visible == visible
