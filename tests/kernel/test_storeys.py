"""The storey kernel where its arithmetic is tightest, against the tracer, and its vector types."""

import functools
import itertools
import math
import os
import random
import subprocess
import sys

import numba
import numpy as np
import pytest

import arenalos
from arenalos import events, los_matrix
from arenalos._hex.sight.kernel.storeys import halves
from arenalos._hex.sight.storeys import Storeys
from arenalos._jit import floats, lanes
from arenalos._jit.gather import gather, gather_pairs, list_lanes, scatter
from arenalos._jit.rounding import half_up
from arenalos._jit.shuffle import lane_numbers, load_halves, look_up
from tests.kernel.jobs import by_storeys, traced
from tests.reference import generate
from tests.sight.fuzz import load


def check(arena, storeys=Storeys, **options):
    """Compares the storey kernel's matrix with the tracer's, and gives the share left to that."""
    expected = traced(arena, **options)
    cells, share = by_storeys(arena, storeys, **options)
    np.testing.assert_array_equal(cells, expected)
    assert 0 < np.count_nonzero(expected) < expected.size
    return share


def hall(folder, size, seed):
    """Flat, with a floor full of holes and low walls on both storeys, so that long lines get by."""
    rng = random.Random(seed)
    scene = generate.arena(rng, size, storeys=0, walls=0)
    walls, windows = generate.random_walls(rng, size, max(size) // 12, [0, 2], True)
    built = generate.Scene(
        size, dict.fromkeys(scene.ground, generate.Ground(0)), [], walls, windows
    )
    parts = [(hex, half) for hex in built.ground for half in built.halves(hex)]
    built.floors.append(generate.Floor(4, tuple(p for p in parts if rng.random() < 0.97), True))
    return arenalos.load(built.write(folder))


@pytest.mark.filterwarnings("ignore::arenalos.ArenaWarning")
@pytest.mark.parametrize("rules", ["two-segment", "geometric"])
@pytest.mark.parametrize("size", [(999, 4), (5, 999), (110, 90)])
def test_long_lines_meet_walls_in_the_right_hexes(size, rules, tmp_path):
    """Hexes are found by bytes, which wrap round every 73, and halves by 32-bit products."""
    arena, rng = hall(tmp_path, size, 1), random.Random(2)
    halved = [n for n, label in enumerate(arena.labels) if label.split("@")[0][-1] in "wens"]
    everywhere = range(len(arena.labels))
    rows = sorted({*rng.sample(halved, 10), *rng.sample(everywhere, 10)})
    columns = sorted({*halved, *rng.sample(everywhere, 600)})
    options = {"rows": rows, "columns": columns, "rules": rules}
    if rules == "geometric" and max(size) == 999:  # past its fractions, so the kernel declines
        np.testing.assert_array_equal(los_matrix(arena, **options).cells, traced(arena, **options))
    else:
        assert check(arena, **options) < 0.05 or rules == "geometric"


def test_the_fraction_for_root_3_gives_every_sign():
    """For each b that a map allows, the a nearest to -b * sqrt(3) on either side."""
    for b in range(1, 4 * 999 + 20):
        below = math.isqrt(3 * b * b)
        assert below * halves._ONE < b * halves._ROOT_3 < (below + 1) * halves._ONE


@pytest.mark.filterwarnings("ignore::arenalos.ArenaWarning")
@pytest.mark.parametrize("hours", [(12, 6), (3, 9)])
@pytest.mark.parametrize("side", [(1, 3), (3, 5), (5, 7), (7, 9), (9, 11), (11, 1)])
def test_a_low_wall_gives_cover_as_far_as_a_half_hex_s_far_corner(hours, side):
    """Lines of every length reach each corner, as the rounding differs with it."""
    size, target = (41, 3), (20, 1)
    walls = [generate.Wall(tuple((target, hour) for hour in side), (0, 1))]
    for column in range(0, 41, 2):
        walls.append(generate.Wall(tuple(((column, 1), hour) for hour in hours), (5, 6)))
    ground = dict.fromkeys(itertools.product(*map(range, size)), generate.Ground(0))
    ground[10, 0] = generate.Ground(9)
    check(load(generate.Scene(size, ground, [], walls)))


@pytest.mark.parametrize("hours", [(12, 6), (3, 9), (1, 3)])
def test_a_line_through_a_wall_s_end_is_told_from_one_that_just_misses_it(hours):
    """So far off, the two have the same angle in 16 bits."""
    size, posts = (200, 24), [(98 + 2 * n, 2 + 4 * n) for n in range(5)]
    walls = [generate.Wall(tuple((hex, hour) for hour in hours), (0, 4), 0.0) for hex in posts]
    ground = dict.fromkeys(itertools.product(*map(range, size)), generate.Ground(0))
    check(load(generate.Scene(size, ground, [], walls)), rows=range(72), columns=range(3600, 4800))


@pytest.mark.parametrize("rules", ["two-segment", "solid-floors", "diagram"])
def test_breached_walls(rules):
    arena = arenalos.load("factory")
    for label in ("0613@0", "0212@4", "1005@0", "1808@8"):
        arena = events.destroy(arena, label).arena
    assert check(arena, rules=rules) < 0.015


@pytest.mark.parametrize("pairs_a_block", [700, 23_000, 50_000])
def test_blocks_of_any_height_are_mirrored(pairs_a_block):
    """They are under a tile high, just over one, and two that overlap."""
    check(
        arenalos.load("factory"), functools.partial(Storeys, pairs_a_block=pairs_a_block), threads=2
    )


@pytest.mark.parametrize("rules", ["two-segment", "diagram", "geometric"])
@pytest.mark.parametrize("meetings", [1, 3])
def test_a_line_with_no_room_for_its_meetings_is_traced(rules, meetings):
    arena = load(generate.arena(random.Random(3), (12, 12), 2, 30))
    assert check(arena, functools.partial(Storeys, meetings=meetings), rules=rules) > 0.02


@numba.njit
def real_operations(left, right, out, whole):
    a, b = floats.load_reals(left, 1), floats.load_reals(right, 2)
    floats.store_reals(out, 0, (a + b) * 2 - a / b)
    floats.store_reals(out, 32, floats.square_root(abs(a)) * -b)
    floats.store_reals(out, 64, floats.at_most(a, b) - floats.at_least(a, 0))
    lanes.store(whole, 0, floats.truncated(a))
    lanes.store(whole, 32, lanes.where(floats.bits_of(a), 1, floats.truncated(a) & 0))
    low, high = floats.words_of(floats.to_doubles(floats.truncated(b)) / 3)
    lanes.store(whole, 64, low)
    lanes.store(whole, 96, high)
    lanes.store(whole, 128, floats.truncated(floats.to_singles(lanes.load(whole, 0)) * 0.5))


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_real_operations_equal_numpy(kind):
    left, right = np.random.default_rng(1).uniform(-1000, 1000, (2, 40)).astype(kind)
    a, b, out, whole = left[1:33], right[2:34], np.zeros((3, 32), kind), np.zeros((5, 32), np.int32)
    real_operations(left, right, out, whole)
    expected = (a + b) * 2 - a / b, np.sqrt(abs(a)) * -b, np.minimum(a, b) - np.maximum(a, 0)
    np.testing.assert_allclose(out, expected, 8 * np.finfo(kind).eps)
    words = (b.astype(int) / 3).view(np.int32)
    halved = (a.astype(int) / 2).astype(int)
    np.testing.assert_array_equal(whole, [a.astype(int), a < 0, words[::2], words[1::2], halved])


@numba.njit
def moved(table, indices, gathered, items, scattered):
    lanes.store(gathered, 1, gather(table, indices, 3))
    scatter(scattered, indices, lanes.load(items, 0))
    lanes.store(items, 0, lanes.next_lanes(lanes.load(items, 0)))


def test_gather_and_scatter_write_their_items_and_nothing_else():
    rng = np.random.default_rng(2)
    table, indices = rng.integers(-(2**31), 2**31, 50, np.int32), rng.permutation(50).astype("i4")
    items = rng.integers(-(2**15), 2**15, 32, np.int16)
    gathered, scattered, expected = np.zeros(34, np.int32), *np.zeros((2, 50), np.int16)
    expected[indices[:32]], shifted = items, [*items[1:], 0]
    moved(table, indices, gathered, items, scattered)
    np.testing.assert_array_equal(gathered, [0, *table[indices[3:35]], 0])
    np.testing.assert_array_equal(scattered, expected)
    np.testing.assert_array_equal(items, shifted)


def test_gather_pairs_fetches_both_items():
    @numba.njit
    def run(table, indices, found):
        first, second = gather_pairs(table, indices, 3)
        lanes.store(found, 0, first)
        lanes.store(found, 32, second)

    rng = np.random.default_rng(3)
    table, indices = rng.integers(-(2**31), 2**31, (50, 2), np.int32), rng.permutation(50)
    run(table, indices.astype(np.int32), found := np.zeros((2, 32), np.int32))
    np.testing.assert_array_equal(found.T, table[indices[3:35]])


def test_list_lanes_appends_the_set_bits():
    @numba.njit
    def run(listed, bits):
        return list_lanes(listed, 2, bits, 100)

    for bits in (0, 1, 1 << 31, 2**32 - 1, *np.random.default_rng(4).integers(2**40, size=50)):
        listed, wanted = np.full(50, -1, np.int32), [100 + n for n in range(32) if bits >> n & 1]
        end = run(listed, int(bits))
        assert listed[:end].tolist() == [-1, -1, *wanted]
        assert (listed[end + 8 :] == -1).all()


def test_each_half_looks_up_in_its_own_window():
    @numba.njit
    def run(table, places, found):
        lanes.store(found, 0, look_up(load_halves(table, 3, 40), lanes.load(places, 0)))
        lanes.store(found, 32, half_up(lanes.load(table, 0)) + lane_numbers())

    rng, found = np.random.default_rng(1), np.zeros(64, np.int8)
    table, places = rng.integers(-128, 128, 64, np.int8), rng.integers(-3, 16, 32, np.int8)
    run(table, places, found)
    assert found[:32].tolist() == (table[np.repeat([3, 40], 16) + places] * (places >= 0)).tolist()
    halves = (table[:32].view(np.uint8).astype(int) + 1) // 2
    assert found[32:].view(np.uint8).tolist() == (halves + np.arange(32)).tolist()


def test_the_same_without_avx2():
    script = (
        "from tests.kernel.test_storeys import *; test_real_operations_equal_numpy(np.float64); "
        "test_gather_and_scatter_write_their_items_and_nothing_else(); "
        "test_each_half_looks_up_in_its_own_window()"
    )
    plain = os.environ | {"NUMBA_CPU_NAME": "generic", "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, "-c", script], env=plain, check=True)
