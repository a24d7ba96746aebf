"""Each fast kernel against the tracer, on every pair. tests/sight checks the tracer."""

import dataclasses
import functools
import itertools
import random
import tracemalloc

import numpy as np
import pytest

import arenalos
from arenalos import Rules, events, los_matrix
from arenalos._core.rules.hexes import VARIANTS
from arenalos._hex.sight import fill
from arenalos._hex.sight.kernel.arrays import UNRESOLVED
from arenalos._hex.sight.kernel.line import STEP_X, STEP_Y
from arenalos._hex.sight.kernel.sweep import shapes
from arenalos._hex.sight.sweeps import run_sweep
from bench.arenas import landscape
from tests.kernel.jobs import by_storeys, by_sweep, by_views, job_of, traced, unresolved
from tests.reference import generate, plane
from tests.sight.fuzz import keywords, load, trial


@pytest.mark.parametrize("kind", generate.KINDS)
def test_whole_matrices_and_parts(kind):
    """Each kernel gets every matrix that it can take, however small or sparsely built."""
    for seed in range(100, 100 + 2 * len(VARIANTS)):
        rng, scene, rules, heights = trial(kind, seed)
        arena, options = load(scene), keywords(rules, heights)
        count = len(arena.labels)
        rows = None if count < 500 else sorted(rng.sample(range(count), 40))
        expected = traced(arena, rows=rows, **options)
        options["rows"] = rows
        swept = [by_sweep(arena, **options), by_views(arena, **options)]
        for cells, _ in filter(None, [by_storeys(arena, **options), *swept]):
            np.testing.assert_array_equal(cells, expected, seed)
        np.testing.assert_array_equal(los_matrix(arena, **options).cells, expected, seed)
        few = sorted(rng.sample(range(len(expected)), min(3, len(expected))))
        chosen, some = [(rows or range(count))[n] for n in few], slice(rng.randrange(count), None)
        options["rows"] = chosen[::-1] + chosen
        np.testing.assert_array_equal(los_matrix(arena, **options).cells, expected[few[::-1] + few])
        options |= {"rows": chosen, "columns": some}
        swept = [by_sweep(arena, **options), by_views(arena, back=True, **options)]
        for cells, _ in filter(None, [by_storeys(arena, **options), *swept]):
            np.testing.assert_array_equal(cells, expected[few, some], seed)


@pytest.mark.parametrize("kind", ["long", "span-100", "long-arena"])
def test_the_sweep_leaves_both_cells_of_a_pair_or_neither(kind):
    """The kernels after it read only the upper triangle, so a lone cell would stay unresolved."""
    left = []
    for seed in [112, *range(1000, 1024)]:
        _, scene, rules, _ = trial(kind, seed)
        job = job_of(load(scene), rules=rules)
        job.cells.fill(0)
        run_sweep(job, None)
        left.append(job.cells == UNRESOLVED)
    assert sum(cells.any() for cells in left) > 3
    assert all((cells == cells.T).all() for cells in left)


@pytest.mark.parametrize("rules", [*VARIANTS, Rules(blocking_points=2), Rules(blocking_points=5)])
def test_segments_of_any_length_give_one_answer(rules):
    arena = load(generate.board(random.Random(5), (21, 36), decks=False))
    expected = traced(arena, rules=rules)
    assert 0 < np.count_nonzero(expected) < expected.size
    for length in (1, 2, 3, 4, 5):
        job = job_of(arena, rules=rules)
        job.cells.fill(0)
        assert not run_sweep(job, None, length)
        np.fill_diagonal(job.cells, 1)
        np.testing.assert_array_equal(job.cells, expected, length)


@pytest.mark.parametrize("reach", [0, 1, 6, 17, 40])
@pytest.mark.parametrize("name", ["total-warfare", "two-segment", "geometric"])
def test_a_range_of_sight_only_takes_away_what_is_past_it(name, reach):
    arena = load(generate.board(random.Random(8), (24, 50)))
    within, limited = arena.ranges(None, None) <= reach, Rules.named(name, sight_range=reach)
    expected = los_matrix(arena, rules=name).cells * within
    np.testing.assert_array_equal(los_matrix(arena, rules=limited).cells, expected)
    rows, columns = slice(100, 400), slice(250, None)
    part = los_matrix(arena, rules=limited, rows=rows, columns=columns)
    np.testing.assert_array_equal(part.cells, expected[rows, columns])


@pytest.mark.parametrize(
    "rules", [Rules(floors="ignored"), Rules(blocking_points=5, woods_height=3)]
)
@pytest.mark.parametrize("span", [6, 22, 23, 100])
def test_views_near_and_far_whether_packed_or_not(span, rules):
    """From a range of 89 on, a view's lines are planned as they are needed."""
    rng, size = np.random.default_rng(span), (104, 110)
    level = np.where(rng.random(size) < 0.01, rng.integers(0, span + 1, size), 0)
    level[0, 0], woods = span, rng.integers(1, 4, size) * (rng.random(size) < 0.01)
    arena = arenalos.from_arrays(level, woods=woods, fields=rng.random(size) < 0.03)
    few = [0, 109, 5000, 11_330, 11_439]
    for unit in arenalos.Unit(1), arenalos.Unit(20):
        options = {"rules": rules, "attacker": unit, "target": arenalos.Unit(1)}
        cells, _ = by_views(arena, rows=few, **options)
        np.testing.assert_array_equal(cells, traced(arena, rows=few, **options))
        assert cells[arena.ranges(few, None) > 90].any()


@pytest.mark.parametrize("name", ["geometric", "diagram"])
@pytest.mark.parametrize("span", [1, 8, 14, 15])
def test_sloping_lines_whether_packed_or_not(span, name):
    """Hexes are packed if the eyes span up to 15 levels."""
    rng, size = np.random.default_rng(span), (62, 7)
    level = np.where(rng.random(size) < 0.1, rng.integers(0, span + 1, size), 0)
    level[0, 0], woods = span, rng.integers(1, 3, size) * (rng.random(size) < 0.03)
    arena = arenalos.from_arrays(level, woods=woods, fields=rng.random(size) < 0.05)
    cells, _ = by_sweep(arena, rules=name)
    np.testing.assert_array_equal(cells, traced(arena, rules=name))
    assert cells[arena.ranges(None, None) > 55].any()


@pytest.mark.parametrize("seed", range(4))
def test_scattered_walls_cast_their_shadows_on_open_ground(seed):
    rng = random.Random(seed)
    scene = generate.arena(rng, (41, 38), storeys=0, walls=14, on_board=seed % 2)
    arena, rules = load(scene), Rules(sight_range=[None, None, 9, 25][seed])
    whole, few = los_matrix(arena, rules=rules).cells, slice(seed, None, 29)
    expected = traced(arena, rows=few, rules=rules)
    np.testing.assert_array_equal(whole[few], expected)
    np.testing.assert_array_equal(by_views(arena, rows=few, rules=rules)[0], expected)
    np.testing.assert_array_equal(by_views(arena, True, columns=few, rules=rules)[0], whole[:, few])


@pytest.mark.parametrize("seed", range(8))
def test_lines_pass_over_low_walls_on_hills(seed):
    rng = random.Random(seed)
    scene = generate.arena(rng, (24, 22), storeys=0, walls=0, on_board=seed % 2)
    base = min(here.level for here in scene.ground.values())
    hills = {
        hex: dataclasses.replace(here, level=here.level + rng.choice([0, 0, 0, 1, 2, 4]))
        for hex, here in scene.ground.items()
    }
    walls, _ = generate.random_walls(rng, scene.size, 8, [base, base + 1, base + 2], True)
    arena = load(dataclasses.replace(scene, ground=hills, walls=walls, windows=[], smokes=[]))
    options = keywords(generate.mixed_rules(rng) if seed > 5 else None, generate.heights(rng))
    expected = traced(arena, **options)
    for way in by_sweep, by_views:
        np.testing.assert_array_equal(way(arena, **options)[0], expected)


@pytest.mark.parametrize("name", ["factory", "depot"])
def test_rows_that_share_a_set_up_do_not_disturb_each_other(name):
    arena, rng = arenalos.load(name), random.Random(1)
    for _ in range(40):
        rows = sorted(rng.sample(range(len(arena.labels)), rng.choice([1, 1, 3, 9])))
        options = {"rows": rows, "attacker": arenalos.Unit(rng.choice([1, 2, 2, 5]))}
        np.testing.assert_array_equal(los_matrix(arena, **options).cells, traced(arena, **options))


@pytest.mark.parametrize("span", [13, 14, 15, 16, 40, 300])
def test_a_few_eyes_far_apart(span):
    rng = np.random.default_rng(span)
    level = rng.choice([0, 1, span - 1, span], (16, 17), p=[0.6, 0.2, 0.1, 0.1])
    level[:, :8] = np.minimum(level[:, :8], 1 + span // 3)
    woods = rng.integers(0, 3, level.shape) * (rng.random(level.shape) < 0.3)
    arena = arenalos.from_arrays(level, woods=woods, fields=(woods == 0) & (level % 2 == 0))
    np.testing.assert_array_equal(los_matrix(arena).cells, traced(arena))


@pytest.mark.parametrize("levels", [1, 2, 14, 15, 16])
@pytest.mark.parametrize("rules", [Rules(blocking_points=1), Rules(), Rules(woods_height=3)])
def test_eyes_whose_ranks_just_fit_four_bits_and_just_do_not(levels, rules):
    rng = np.random.default_rng(levels)
    level = np.arange(18 * 30).reshape(18, 30) * levels // (18 * 30)
    level = np.where(rng.random(level.shape) < 0.1, rng.integers(0, levels, level.shape), level)
    woods = rng.integers(1, 4, level.shape) * (rng.random(level.shape) < 0.15)
    arena = arenalos.from_arrays(level, woods=woods, fields=rng.random(level.shape) < 0.2)
    for unit in arenalos.Unit(1), arenalos.Unit(2):
        options = {"rules": rules, "attacker": unit, "target": unit}
        np.testing.assert_array_equal(los_matrix(arena, **options).cells, traced(arena, **options))


@pytest.mark.parametrize("levels", [15, 16, 17, 18, 19])
@pytest.mark.parametrize("bare", [0, 1, 2])
def test_eyes_over_everything_share_a_rank(levels, bare):
    """The `bare` highest levels have no woods or fields, so fewer tops are over the eyes."""
    rng = np.random.default_rng(levels)
    level = np.arange(18 * 30).reshape(18, 30) * levels // (18 * 30)
    level = np.where(rng.random(level.shape) < 0.1, rng.integers(0, levels, level.shape), level)
    grows = (rng.random((2, *level.shape)) < 0.2) & (level < levels - bare)
    arena = arenalos.from_arrays(level, woods=grows[0] * 2, fields=grows[1])
    for unit in arenalos.Unit(1), arenalos.Unit(2), arenalos.Unit(4):
        options = {"attacker": unit, "target": unit}
        np.testing.assert_array_equal(los_matrix(arena, **options).cells, traced(arena, **options))


def test_every_segment_of_a_line_has_a_shape():
    """The sweep would read one without a shape as a single hex."""
    numbers, seen = shapes.shapes_up_to(5)[1], set()
    directions = {(x, y): turn for turn, (x, y) in enumerate(zip(STEP_X, STEP_Y, strict=True))}
    for far in itertools.product(range(14), range(-18, 19)):
        for version in plane.versions((0, 0), far):
            centres = [(6 * c, 4 * r + 2 * (c & 1)) for (c, r), _, _ in version]
            turns = [directions[plane.minus(b, a)] for a, b in itertools.pairwise(centres)]
            seen |= {tuple(turns[n : n + 4]) for n in range(len(turns))}
    assert len(seen) > 100
    for turns in seen:
        assert numbers[functools.reduce(lambda code, n: code << shapes.TURN_BITS | n, turns, 1)]


@pytest.mark.parametrize("ponds", [3, 300])
def test_a_large_matrix_is_cleared_wherever_the_sweep_does_not_write(ponds):
    """With few units under water only their rows and columns are cleared, and with many, all."""
    rng, water = np.random.default_rng(ponds), np.zeros((46, 46), int)
    water.flat[rng.choice(water.size, ponds)] = 2
    arena = arenalos.from_arrays(rng.integers(0, 9, water.shape) // 7, water=water)
    job = job_of(arena, threads=2)
    fill.fill(job)
    np.testing.assert_array_equal(job.cells[::9], traced(arena, rows=slice(None, None, 9)))
    assert not (job.cells == 0xFD).any()


def test_a_board_with_lakes_and_bridges_needs_no_tracer():
    """So a first matrix of a board does not wait for the tracer to be compiled."""
    scenes = [generate.board(random.Random(seed), (16, 17)) for seed in range(6)]
    assert any(here.depth > 1 for scene in scenes for here in scene.ground.values())
    assert any(here.decks for scene in scenes for here in scene.ground.values())
    assert not any(unresolved(load(scene)) for scene in scenes)


@pytest.mark.parametrize("rules", VARIANTS)
@pytest.mark.parametrize("span", [110, 240, 1900])
def test_levels_far_apart(rules, span):
    rng = np.random.default_rng(span)
    level = rng.integers(0, 6, (14, 15)) * span // 5 - span // 2 + rng.integers(0, 3, (14, 15))
    arena = arenalos.from_arrays(level, woods=rng.integers(0, 3, level.shape))
    assert unresolved(arena, rules=rules) == 0
    np.testing.assert_array_equal(los_matrix(arena, rules=rules).cells, traced(arena, rules=rules))


@pytest.mark.parametrize("rules", [*VARIANTS, Rules(blocking_points=4), Rules(blocking_points=30)])
def test_the_factory_is_left_to_the_vector_kernels(rules):
    """Pairs in one hex, which are the tracer's, are 0.3% of all."""
    factory = arenalos.load("factory")
    smoky = events.place_smoke(factory, slice(None, None, 7)).arena
    assert unresolved(factory, rules=rules) < 0.015
    assert unresolved(smoky, rules=rules, target=arenalos.Unit(1)) < 0.015
    np.testing.assert_array_equal(los_matrix(smoky, rules=rules).cells, traced(smoky, rules=rules))


@pytest.mark.parametrize("kind", ["large-arena", "long-arena"])
def test_random_arenas_are_left_to_the_vector_kernels(kind):
    shares = []
    for seed in range(2 * len(VARIANTS)):
        _, scene, rules, heights = trial(kind, seed)
        shares.append(unresolved(load(scene), **keywords(rules, heights)))
    assert np.median(shares) < 0.05


@pytest.mark.parametrize("rules", VARIANTS)
def test_a_town_is_left_to_the_vector_kernels(rules):
    """With its interiors, lakes and bridges."""
    scene = landscape((30, 30), hills=4, hilly=0.4, wooded=0.2, built=0.15)
    assert unresolved(load(dataclasses.replace(scene, interiors=True)), rules=rules) < 0.02


@pytest.mark.parametrize("name", ["factory", "depot"])
@pytest.mark.parametrize("heights", [(2, 2), (1, 2), (1, 1), (5, 3)])
def test_the_built_in_arenas(name, heights):
    arena, options = arenalos.load(name), keywords(None, heights)
    np.testing.assert_array_equal(los_matrix(arena, **options).cells, traced(arena, **options))


@pytest.mark.parametrize("size", [(999, 2), (1, 999), (3, 700)])
@pytest.mark.parametrize("rules", ["total-warfare", "diagram", "dead-zones", "geometric"])
def test_the_longest_lines_overflow_no_count(size, rules):
    """Long runs of woods and fields would wrap a byte back to a count that lets sight through."""
    level, woods = np.zeros(size, int), np.zeros(size, int)
    level.flat[[0, -1]] = 0, 1
    woods.flat[: woods.size // 2] = 1
    arena = arenalos.from_arrays(level, woods=woods, fields=1 - woods)
    count, options = len(arena.labels), {"rules": rules, "attacker": arenalos.Unit(1)}
    options["target"] = options["attacker"]
    for rows in ([0, count - 1], range(8)):
        for kernel in by_sweep, by_views:
            cells, _ = kernel(arena, rows=rows, **options)
            np.testing.assert_array_equal(cells, traced(arena, rows=rows, **options))


def test_a_few_positions_far_apart_are_not_swept():
    rng = np.random.default_rng(1)
    arena = arenalos.from_arrays(rng.integers(0, 3, (60, 60)) // 2)
    some = np.sort(rng.choice(3600, 30, replace=False))
    assert unresolved(arena, rows=some, columns=some) == 1
    assert unresolved(arena, rows=slice(None, None, 5)) == 0


def test_a_row_never_costs_the_whole_matrix():
    """Its memory grows as the map, not as its square."""
    bytes_a_position = []
    los_matrix(arenalos.from_arrays(np.zeros((9, 9), int)), rows=[0])  # this one may compile
    for side in 50, 200:
        arena = arenalos.from_arrays(np.zeros((side, side), int))
        tracemalloc.start()
        row = los_matrix(arena, rows=[side**2 // 2])
        bytes_a_position.append(tracemalloc.get_traced_memory()[1] / side**2)
        tracemalloc.stop()
        assert row.visible.all()
    assert 1 < bytes_a_position[1] < 2 * bytes_a_position[0]
